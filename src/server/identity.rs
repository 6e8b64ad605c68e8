//! Makes a worker who its token says it is, whatever it says itself.

use std::hash::{BuildHasher, RandomState};

use crate::{
    rpc::{Caller, Denied, Right, ServerAccess},
    work::{MAX_NAME_BYTES, WorkerInfo},
};

pub(super) struct Identities {
    access: ServerAccess,
    /// The secret key of the sessions.
    key: RandomState,
}

impl Identities {
    pub fn new(access: &ServerAccess) -> Self {
        Self { access: access.clone(), key: RandomState::new() }
    }

    /// Whether workers can be told apart by their tokens.
    pub fn are_distinct(&self) -> bool {
        self.access.has_names()
    }

    /// Gives `worker` the name of its token, and a session that no other identity can reach.
    pub fn impose(&self, caller: &Caller, worker: &mut WorkerInfo) -> Result<(), Denied> {
        match &caller.name {
            Some(name) => worker.name = name.to_string(),
            None if self.access.is_taken(&worker.name) => {
                return Err(Denied::Forbidden(format!(
                    "the name {} belongs to another token; choose another with --name",
                    worker.name
                )));
            }
            None => {}
        }
        worker.session = self.key.hash_one((&caller.name, worker.session)).max(1);
        Ok(())
    }

    /// The same for the `worker` that a returned file names. A worker's own named token vouches for
    /// the file. Any other caller may be handing in a stranger's, which must not share the credit
    /// of a connected worker, nor escape its audits.
    pub fn impose_on_file(&self, caller: &Caller, worker: &mut WorkerInfo) -> Result<(), Denied> {
        let mut caller = caller.clone();
        if caller.name.is_none() || caller.require(Right::Admin).is_ok() {
            (caller.name, worker.name) = (None, format!("offline-{}", worker.name));
            while worker.name.len() > MAX_NAME_BYTES {
                worker.name.pop();
            }
        }
        self.impose(&caller, worker)
    }
}
