//! Passing a worker's call to the parts that must hear it, and choosing its next units.

use std::time::Duration;

use super::{auditor::Auditor, strikes::Strikes};
use crate::{
    schedule::{Call, Orders, Scheduler, SessionId},
    store::{StoreError, Transaction},
};

/// The two sources of units, and the record of which units are dangerous.
pub(super) struct Dispatcher {
    pub scheduler: Scheduler,
    pub auditor: Auditor,
    pub strikes: Strikes,
}

impl Dispatcher {
    /// Takes in a call. Returns `false` if a later one of the same worker has overtaken it.
    pub fn hear(
        &mut self,
        txn: &mut Transaction,
        call: Call,
        now: Duration,
    ) -> Result<bool, StoreError> {
        let Self { scheduler, auditor, strikes } = self;
        let (session, is_leaving) = (call.worker.session, call.is_leaving);
        let held = Vec::from_iter(call.held.iter().filter(|_| !is_leaving).map(|held| held.0));
        for report in &call.reports {
            strikes.forgive(&report.unit.claim.position, scheduler);
        }
        let is_current = auditor.hear(scheduler, txn, call, now)?;
        if is_current {
            strikes.watch(session, &held);
        }
        Ok(is_current)
    }

    /// Whether some idle worker might be given a unit.
    pub fn has_work(&self) -> bool {
        self.auditor.queue.has_work() || self.scheduler.has_work() && !self.auditor.is_swamped()
    }

    /// Audits come before all other work.
    pub fn orders(
        &mut self,
        txn: &mut Transaction,
        session: SessionId,
        now: Duration,
    ) -> Result<Orders, StoreError> {
        let Self { scheduler, auditor, strikes } = self;
        let units = match strikes.is_idle(session) {
            true => auditor.take_checks(session, |position| !strikes.is_set_aside(position)),
            false => Vec::new(),
        };
        let mut orders = match auditor.queue.is_busy(session) || auditor.is_swamped() {
            true => scheduler.orders_of(session, units),
            false => scheduler.orders(txn, session, now)?,
        };
        strikes.issue(session, &mut orders.units);
        Ok(orders)
    }
}
