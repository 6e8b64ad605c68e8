//! Charging search to jobs, to their entries, and to each position on the way down to its unit.
//!
//! All of these change in one commit, together with the unit's stored assignment, which says how
//! much of it has been charged. So a restart, an expiry or a repeated report neither loses nodes
//! nor counts them twice.

use std::time::Duration;

use super::{
    Call, Report, Scheduler, SessionId, Unit,
    step::{NodeAim, Owner},
};
use crate::store::{Assignment, Source, StoreError, Transaction};

/// The most heartbeats a second whose nodes are written. Those of the others wait for a later one.
const HEARTBEATS_WRITTEN: u64 = 50;

impl Scheduler {
    /// Notes that `unit` is issued for `owner`, by way of `trail`.
    pub(super) fn assign(
        &self,
        txn: &mut Transaction,
        unit: &Unit,
        owner: Owner,
        trail: &[NodeAim],
    ) {
        let root = self.jobs[&owner.job].position_of(owner.entry);
        let path = [root].into_iter().chain(trail.iter().map(|aim| aim.node.position()));
        txn.set_assignment(unit.id, Some(&Assignment::new(owner.job, owner.entry, path)));
    }

    /// Charges the search that `call` tells of.
    pub(super) fn charge_call(
        &mut self,
        txn: &mut Transaction,
        call: &Call,
    ) -> Result<(), StoreError> {
        for report in &call.reports {
            if self.charge(txn, report.unit.id, report.nodes, Some(report))? {
                let source =
                    txn.source_id(&Source::worker(&call.worker.name, &call.worker.build))?;
                txn.count_unit(source, self.run(), report.nodes)?;
            }
        }
        let is_due =
            call.sequence.is_multiple_of(self.leases.count() as u64 / HEARTBEATS_WRITTEN + 1);
        for &(unit, nodes) in call.held.iter().filter(|(_, nodes)| *nodes > 0) {
            let job = self.leases.job_of(call.worker.session, unit.id);
            let has_limit = job.and_then(|id| self.jobs.get(&id));
            if is_due || has_limit.is_some_and(|job| job.record.budget.limits_nodes()) {
                self.charge(txn, unit.id, nodes, None)?;
            }
        }
        Ok(())
    }

    /// Charges what is left of the leases that have ended. A lost worker may yet report its units.
    pub(super) fn charge_ended(&mut self, txn: &mut Transaction) -> Result<(), StoreError> {
        for ended in std::mem::take(&mut self.leases.ended) {
            if self.charge(txn, ended.unit, ended.nodes, None)? && !ended.is_lost {
                txn.set_assignment(ended.unit, None);
            }
        }
        Ok(())
    }

    /// Charges what is new of the `total` nodes of `unit`. Returns whether it had an assignment.
    fn charge(
        &mut self,
        txn: &mut Transaction,
        unit: u64,
        total: u64,
        report: Option<&Report>,
    ) -> Result<bool, StoreError> {
        let Some(mut assignment) = txn.assignment(unit)? else { return Ok(false) };
        let nodes = total.saturating_sub(assignment.nodes);
        if nodes == 0 && report.is_none() {
            return Ok(true);
        }
        assignment.nodes += nodes;
        txn.charge_path(&assignment, self.run(), nodes)?;
        txn.set_assignment(unit, report.is_none().then_some(&assignment));

        let owner = Owner { job: assignment.job, entry: assignment.entry };
        if !self.settings.resumes_jobs && !self.started.contains(&owner.job) {
            // It is paused only in memory, so its record must not be written.
            return Ok(true);
        }
        let time = report.map_or(Duration::ZERO, |report| report.time);
        let mut stored =
            if self.jobs.contains_key(&owner.job) { None } else { txn.job(owner.job)? };
        let mut active = self.jobs.get_mut(&owner.job);
        if let Some(job) = &mut active {
            job.forecaster.trials.charge(assignment.path(), nodes);
        }
        let record = active.as_mut().map(|job| &mut job.record).or(stored.as_mut());
        let Some(record) = record.filter(|job| owner.entry < job.entries) else { return Ok(true) };
        record.nodes = record.nodes.saturating_add(nodes);
        record.units += u64::from(report.is_some());
        record.proved += u64::from(report.and_then(Report::verdict).is_some());
        self.graph.woken.extend(record.budget.limits_nodes().then_some(owner));
        self.restless.extend(active.is_some().then_some(owner.job));
        stored.inspect(|job| txn.set_job(owner.job, job));
        if !active.is_some_and(|job| job.charge(owner.entry, unit, nodes, time)) {
            // The entry is answered, or waits outside the window.
            let mut entry = txn.entry(owner.job, owner.entry)?;
            let effort = entry.effort.as_mut().unwrap_or(&mut entry.spent);
            effort.nodes = effort.nodes.saturating_add(nodes);
            txn.set_entry(owner.job, owner.entry, &entry);
        }
        Ok(true)
    }

    /// Tells the lease table whose job an adopted `unit` is.
    pub(super) fn trace(
        &mut self,
        txn: &Transaction,
        session: SessionId,
        unit: u64,
    ) -> Result<(), StoreError> {
        let job = txn.assignment(unit)?.map(|assignment| assignment.job);
        self.leases.set_job(session, unit, job);
        Ok(())
    }
}
