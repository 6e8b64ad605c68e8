//! Saving the work of units that are never reported.
//!
//! A checkpoint is only kept. Its proofs face the audits and become facts when its worker is lost or
//! leaves, or when the coordinator starts again. So a unit that ends well adds nothing to the database.

use super::dispatch::Dispatcher;
use crate::{
    game::Position,
    store::{KeptCheckpoint, Source, StoreError, Transaction},
    work::{Call, SessionId},
};

impl Dispatcher {
    /// Keeps the checkpoint in `call`, if it is of a unit that the plan wants from that worker.
    pub fn keep_checkpoint(
        &mut self,
        txn: &mut Transaction,
        call: &mut Call,
    ) -> Result<(), StoreError> {
        let worker = &call.worker;
        let is_wanted = |at: &Position| self.scheduler.holder(at) == Some(worker.session);
        let Some(checkpoint) = call.checkpoint.take().filter(|it| is_wanted(&it.claim.position))
        else {
            return Ok(());
        };
        self.checkpoints.insert(worker.session, checkpoint.claim.position);
        let source = Source::worker(&worker.name, &worker.build);
        let audit_share = self.audit_share(&worker.name);
        txn.keep_checkpoint(worker.session, &KeptCheckpoint { checkpoint, source, audit_share })
    }

    /// Drops the checkpoint of `session`, unless its unit is among those `held`.
    pub fn review_checkpoint(
        &mut self,
        txn: &mut Transaction,
        session: SessionId,
        mut held: impl Iterator<Item = Position>,
    ) {
        if self.checkpoints.get(&session).is_some_and(|&kept| held.all(|at| at != kept)) {
            self.checkpoints.remove(&session);
            txn.discard_checkpoint(session);
        }
    }

    /// Takes in the checkpoint of `session`, which will not finish its unit, if it has one.
    pub fn redeem_checkpoint(
        &mut self,
        txn: &mut Transaction,
        session: SessionId,
    ) -> Result<(), StoreError> {
        self.checkpoints.remove(&session);
        let Some(KeptCheckpoint { checkpoint, source, audit_share }) =
            txn.take_checkpoint(session)?
        else {
            return Ok(());
        };
        let claim = checkpoint.claim;
        if !txn.is_open(claim)?
            || self.audits.is_auditing(&claim.position)
            || txn.ban(&source)?.is_some()
        {
            return Ok(());
        }
        // Those who would have audited it may be gone too, and that must not spare it.
        let share = audit_share.max(self.audit_share(&source.name));
        let search = (claim, checkpoint.nodes, &checkpoint.proofs[..]);
        self.screen(txn, &source, search, share, false)?;
        checkpoint.trail.iter().try_for_each(|(at, tried)| self.scheduler.resume(txn, at, *tried))
    }
}
