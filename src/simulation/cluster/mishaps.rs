//! What befalls the workers and the coordinator, and what their operator does.

use rand::{Rng, seq::IndexedRandom};

use super::{Cluster, coordinator::Request};
use crate::{
    schedule::Call,
    simulation::{
        conduct::Conduct,
        invariants::Violation,
        network::{Happening, LEASE},
    },
    store::{Revocation, Suspect},
};

impl Cluster<'_> {
    /// Breaks one worker, all of them or the coordinator, or has the operator revoke a position.
    pub(super) fn mishap(&mut self) -> Result<(), Violation> {
        let Some(interval) = self.network.faults().mishaps else { return Ok(()) };
        let next = self.network.within(2 * interval);
        self.network.after(next, Happening::Mishap);
        let slot = self.network.rng.random_range(0..self.workers.len());
        match self.network.rng.random_range(0..20) {
            0..=3 => self.crash_coordinator()?,
            4..=5 => (0..self.workers.len()).for_each(|slot| self.upset(slot)),
            6 => {
                if let Some(&(position, _)) = self.disk.facts()?.choose(&mut self.network.rng) {
                    self.observer.excuse(&position);
                    self.ask(Request::Revoke(Revocation::Positions(vec![position])));
                }
            }
            _ => self.upset(slot),
        }
        Ok(())
    }

    /// Freezes a worker, preempts it or kills it. One that goes is replaced in time.
    fn upset(&mut self, slot: usize) {
        let Some(worker) = &mut self.workers[slot] else { return };
        self.totals.worker_faults += 1;
        let absence = self.network.within(3 * LEASE);
        let fate = self.network.rng.random_range(0..3);
        if fate == 0 {
            worker.frozen_until = self.network.now + absence;
            return;
        } else if fate == 1 {
            worker.leave(self.network.now);
            worker.call(&mut self.network, Vec::new());
        }
        self.retire(slot);
        self.network.after(absence, Happening::Join(slot));
    }

    pub(super) fn retire(&mut self, slot: usize) {
        if let Some(mut worker) = self.workers[slot].take() {
            worker.leave(self.network.now);
            self.totals.busy += worker.busy;
        }
    }

    /// Revokes every faulty worker and readmits any that they have outvoted, unless that has been done.
    pub(super) fn clean_up(&mut self) {
        if std::mem::replace(&mut self.is_cleaned_up, true) {
            return;
        }
        let has_collusion = self.setup.faulty().len() > 1;
        for slot in &self.setup.slots {
            let suspect = Suspect::Worker(slot.name.clone());
            if slot.conduct != Conduct::Honest {
                self.ask(Request::Revoke(Revocation::Source(suspect)));
            } else if has_collusion {
                self.ask(Request::Readmit(suspect));
            }
        }
        // One that has never reported cannot be revoked, so it is mended instead.
        self.conducts.fill(Conduct::Honest);
    }

    /// Has the operator revoke again if one of `calls` is the first report of a faulty worker, which
    /// may have been on its way during the clean-up.
    pub(super) fn clean_up_after(&mut self, calls: &[&Call]) {
        let is_suspect = |call: &&Call| {
            !call.reports.is_empty() && self.setup.faulty().contains(&&*call.worker.name)
        };
        if self.is_cleaned_up && calls.iter().any(is_suspect) && !self.setup.is_foolproof() {
            self.is_cleaned_up = false;
            self.totals.late_first_reports += 1;
            self.network.after(LEASE, Happening::CleanUp);
        }
    }

    fn ask(&mut self, request: Request) {
        self.coordinator.iter_mut().for_each(|process| process.receive(request.clone()));
        self.requests.push(request);
    }
}
