//! The tokens that a server knows.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{Caller, token_identity::TokenIdentity, tokens::Grant};

/// Tokens are looked up by the names of their identities, so the time that takes tells nothing of
/// any token.
#[derive(Default)]
pub(super) struct Keyring {
    keys: HashMap<String, (TokenIdentity, Caller)>,
    holders: HashSet<Arc<str>>,
}

impl Keyring {
    pub fn add(&mut self, grant: &Grant) {
        let identity = grant.identity();
        self.holders.extend(grant.caller.name.clone());
        self.keys.insert(identity.name.clone(), (identity, grant.caller.clone()));
    }

    /// The holder of the token in an `Authorization` header.
    pub fn caller(&self, header: &[u8]) -> Option<Caller> {
        let (scheme, token) = header.split_at_checked("Bearer ".len())?;
        let (_, caller) = self.keys.get(&TokenIdentity::of(token.trim_ascii()).name)?;
        scheme.eq_ignore_ascii_case(b"Bearer ").then(|| caller.clone())
    }

    /// The identity that a client asks for by `name`.
    pub fn identity(&self, name: &str) -> Option<TokenIdentity> {
        self.keys.get(name).map(|(identity, _)| identity.clone())
    }

    /// The names that belong to tokens.
    pub fn holders(&self) -> &HashSet<Arc<str>> {
        &self.holders
    }
}
