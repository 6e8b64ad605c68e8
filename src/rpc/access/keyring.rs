//! The tokens that a server knows, which may change while it serves.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, RwLock, RwLockReadGuard},
};

use super::{Caller, Denied, token_identity::TokenIdentity, tokens::Grant};

const UNPOISONED: &str = "nothing panics under this lock";

#[derive(Default)]
pub(super) struct Keyring(RwLock<Keys>);

#[derive(Default)]
struct Keys {
    /// By the names of their identities, so the time of a lookup tells nothing of any token. One
    /// that is withdrawn has no caller.
    tokens: HashMap<String, (TokenIdentity, Option<Caller>)>,
    holders: HashSet<Arc<str>>,
}

impl Keyring {
    /// Adds a token, or changes whether it is withdrawn.
    pub fn set(&self, grant: &Grant, is_withdrawn: bool) {
        let (identity, caller) = (grant.identity(), (!is_withdrawn).then(|| grant.caller.clone()));
        let mut keys = self.0.write().expect(UNPOISONED);
        keys.holders.extend(grant.caller.name.clone());
        keys.tokens.insert(identity.name.clone(), (identity, caller));
    }

    /// The holder of the token in an `Authorization` header, if that is known.
    pub fn caller(&self, header: &[u8]) -> Option<Result<Caller, Denied>> {
        let (scheme, token) = header.split_at_checked("Bearer ".len())?;
        let name = TokenIdentity::of(token.trim_ascii()).name;
        let caller = self.keys().tokens.get(&name)?.1.clone();
        scheme.eq_ignore_ascii_case(b"Bearer ").then(|| caller.ok_or(Denied::Withdrawn))
    }

    /// The identity that a client asks for by `name`.
    pub fn identity(&self, name: &str) -> Option<TokenIdentity> {
        self.keys().tokens.get(name).map(|(identity, _)| identity.clone())
    }

    /// Whether any token has a name.
    pub fn has_names(&self) -> bool {
        !self.keys().holders.is_empty()
    }

    /// Whether `name` belongs to a token, or once did.
    pub fn is_taken(&self, name: &str) -> bool {
        self.keys().holders.contains(name)
    }

    fn keys(&self) -> RwLockReadGuard<'_, Keys> {
        self.0.read().expect(UNPOISONED)
    }
}
