//! Passing a worker's call to the parts that must hear it, and choosing its next units.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use rand_pcg::Pcg64;

use super::{AuditRate, Counts, queue::AuditQueue, strikes::Strikes};
use crate::{
    game::Position,
    schedule::{Call, Orders, Scheduler, SessionId},
    store::{JobId, StoreError, Transaction},
    work::LoanId,
};

/// The two sources of units, and the record of which units are dangerous. `auditor` has its
/// methods that open and close audits.
pub(super) struct Dispatcher {
    pub scheduler: Scheduler,
    pub audits: AuditQueue,
    pub strikes: Strikes,
    pub rate: AuditRate,
    /// Whether the plan leaves a position alone while its proof is audited.
    pub waits_for_audits: bool,
    /// How many proofs each name has had drawn for an audit out of merges, in this run.
    pub newcomers: HashMap<String, u64>,
    /// The position of each worker's stored checkpoint.
    pub checkpoints: HashMap<SessionId, Position>,
    /// The loans whose claims are reserved, by their expiry.
    pub loans: BTreeSet<(u64, LoanId, JobId)>,
    /// Secret, so that a worker cannot tell which proofs are audited.
    pub chance: Pcg64,
    /// What has happened in the current round.
    pub counts: Counts,
}

impl Dispatcher {
    /// Takes in a call. Returns `false` if a later one of the same worker has overtaken it.
    pub fn hear(
        &mut self,
        txn: &mut Transaction,
        mut call: Call,
        now: Duration,
    ) -> Result<bool, StoreError> {
        let (session, is_leaving) = (call.worker.session, call.is_leaving);
        let held = Vec::from_iter(call.held.iter().filter(|_| !is_leaving).map(|held| held.0));
        for report in &call.reports {
            self.strikes.forgive(&report.unit.claim.position, &mut self.scheduler);
        }
        self.keep_checkpoint(txn, &mut call)?;
        let is_current = self.audit_call(txn, call, now)?;
        if is_current {
            match is_leaving {
                true => self.redeem_checkpoint(txn, session)?,
                false => {
                    self.review_checkpoint(txn, session, held.iter().map(|it| it.claim.position))
                }
            }
            self.strikes.watch(session, &held);
        }
        Ok(is_current)
    }

    /// Whether some idle worker might be given a unit.
    pub fn has_work(&self) -> bool {
        self.audits.has_work() || self.scheduler.has_work() && !self.is_swamped()
    }

    /// Audits come before all other work.
    pub fn orders(
        &mut self,
        txn: &mut Transaction,
        session: SessionId,
        now: Duration,
    ) -> Result<Orders, StoreError> {
        let worker = self.scheduler.worker(session).filter(|_| self.strikes.is_idle(session));
        let is_safe = |position: &_| !self.strikes.is_set_aside(position);
        let checks = worker.map(|worker| self.audits.take(worker, is_safe)).unwrap_or_default();
        let mut orders = match self.audits.is_busy(session) || self.is_swamped() {
            true => self.scheduler.orders_of(session, checks),
            false => self.scheduler.orders(txn, session, now)?,
        };
        self.strikes.issue(session, &mut orders.units);
        Ok(orders)
    }
}
