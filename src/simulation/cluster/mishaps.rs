//! What befalls the workers and the coordinator.

use rand::Rng;

use super::Cluster;
use crate::simulation::network::{Event, LEASE};

impl Cluster<'_> {
    /// Breaks one worker, all of them, or the coordinator.
    pub(super) fn mishap(&mut self) {
        let Some(interval) = self.network.faults().mishaps else { return };
        let next = self.network.within(2 * interval);
        self.network.after(next, Event::Mishap);
        let slot = self.network.rng.random_range(0..self.workers.len());
        match self.network.rng.random_range(0..10) {
            0..=1 => self.crash_coordinator(),
            2 => (0..self.workers.len()).for_each(|slot| self.upset(slot)),
            _ => self.upset(slot),
        }
    }

    /// Freezes a worker, preempts it or kills it. One that goes is replaced in time.
    fn upset(&mut self, slot: usize) {
        let Some(worker) = &mut self.workers[slot] else { return };
        self.tally.worker_faults += 1;
        let absence = self.network.within(3 * LEASE);
        let fate = self.network.rng.random_range(0..3);
        if fate == 0 {
            worker.frozen_until = self.network.now + absence;
            return;
        } else if fate == 1 {
            worker.call(&mut self.network, true);
        }
        self.retire(slot);
        self.network.after(absence, Event::Join(slot));
    }

    pub(super) fn retire(&mut self, slot: usize) {
        if let Some(mut worker) = self.workers[slot].take() {
            worker.catch_up(self.network.now, |_| true);
            self.tally.busy += worker.busy;
        }
    }

    /// A round in progress sends no replies, and its writes mostly never reach the disk.
    pub(super) fn crash_coordinator(&mut self) {
        let Some(event_loop) = self.event_loop.take() else { return };
        self.tally.coordinator_crashes += 1;
        match event_loop.unsynced.filter(|round| !round.writes.is_empty()) {
            Some(round) if self.network.rng.random_ratio(1, 4) => self.disk.sync(round.writes),
            Some(_) => self.tally.lost_rounds += 1,
            None => {}
        }
        let absence = self.network.within(2 * LEASE);
        self.network.after(absence, Event::Restart);
    }
}
