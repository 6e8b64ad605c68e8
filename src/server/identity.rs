//! Makes a worker who its token says it is, whatever it says itself.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
};

use crate::{
    rpc::{Caller, Denied, ServerAccess},
    schedule::WorkerInfo,
};

pub(super) struct Identities {
    /// The names that belong to tokens.
    names: HashSet<String>,
    /// The secret key of the sessions.
    key: RandomState,
}

impl Identities {
    pub fn new(access: &ServerAccess) -> Self {
        Self { names: access.names().map(str::to_owned).collect(), key: RandomState::new() }
    }

    /// Whether workers can be told apart by their tokens.
    pub fn are_distinct(&self) -> bool {
        !self.names.is_empty()
    }

    /// Gives `worker` the name of its token, and a session that no other identity can reach.
    pub fn impose(&self, caller: &Caller, worker: &mut WorkerInfo) -> Result<(), Denied> {
        match &caller.name {
            Some(name) => worker.name = name.to_string(),
            None if self.names.contains(&worker.name) => {
                return Err(Denied::Forbidden(format!(
                    "the name {} belongs to another token; choose another with --name",
                    worker.name
                )));
            }
            None => {}
        }
        if self.are_distinct() {
            worker.session = self.key.hash_one((&caller.name, worker.session)).max(1);
        }
        Ok(())
    }
}
