//! Virtual time, the events that are to come, and what becomes of a message.

use std::{collections::BTreeMap, time::Duration};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{
    coordinator::Reply,
    schedule::{Call, SessionId},
};

/// The coordinator's default lease.
pub(super) const LEASE: Duration = Duration::from_secs(30);
/// The longest that a call is held back, unless units are longer. It is a second in a real cluster;
/// news goes out at once in both, so this only spares events.
pub(super) const HEARTBEAT: Duration = Duration::from_millis(7500);

const LATENCY: Duration = Duration::from_millis(1);

/// Names one call of one run of a worker.
pub(super) type CallId = (SessionId, u64);

#[derive(Clone)]
pub(super) enum Happening {
    Call(Box<Call>),
    Reply(CallId, Reply),
    /// A worker stops waiting for the reply to this call.
    Wake(CallId),
    /// The coordinator must answer a call that it has held back.
    Due,
    /// The coordinator looks at its clock.
    Tick,
    /// The round that this run of the coordinator began is over, and its writes are on disk.
    Synced(u64),
    /// A worker starts in this slot.
    Join(usize),
    Restart,
    /// The operator revokes the faulty workers.
    CleanUp,
    /// The coordinator crashes.
    Crash,
    /// Something breaks.
    Mishap,
}

/// How often things go wrong. By default they never do.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Faults {
    /// The chances that a message is lost, is repeated, and is delayed by up to two leases.
    pub loss: f64,
    pub repetition: f64,
    pub delay: f64,
    /// The chance that the coordinator crashes while a round's writes are not yet synced.
    pub torn_round: f64,
    /// The mean time between crashes and freezes of workers, and other crashes of the coordinator.
    pub mishaps: Option<Duration>,
    /// The chance that the disk drops writes that it has called synced. No design survives that:
    /// it is there to show that the audit notices.
    pub false_sync: f64,
    /// When they all stop.
    pub until: Duration,
}

pub(super) struct VirtualNetwork {
    pub now: Duration,
    pub rng: Pcg64,
    /// Messages that were lost, repeated or delayed.
    pub disturbed: u64,
    faults: Faults,
    events: BTreeMap<(Duration, u64), Happening>,
    issued: u64,
}

impl VirtualNetwork {
    pub fn new(faults: Faults, seed: u64) -> Self {
        let (rng, events) = (Pcg64::seed_from_u64(seed), BTreeMap::new());
        Self { now: Duration::ZERO, rng, disturbed: 0, faults, events, issued: 0 }
    }

    /// The faults that are in force.
    pub fn faults(&self) -> Faults {
        if self.now < self.faults.until { self.faults } else { Faults::default() }
    }

    pub fn after(&mut self, delay: Duration, event: Happening) {
        self.issued += 1;
        self.events.insert((self.now + delay, self.issued), event);
    }

    /// Any time up to `most`.
    pub fn within(&mut self, most: Duration) -> Duration {
        most.mul_f64(self.rng.random())
    }

    pub fn send(&mut self, message: Happening) {
        let Faults { loss, repetition, delay, .. } = self.faults();
        let [is_lost, is_repeated, is_late] =
            [loss, repetition, delay].map(|chance| chance > 0.0 && self.rng.random_bool(chance));
        self.disturbed += u64::from(is_lost || is_repeated || is_late);
        if is_repeated {
            let lag = self.within(2 * LEASE);
            self.after(lag, message.clone());
        }
        if !is_lost {
            let lag = if is_late { self.within(2 * LEASE) } else { LATENCY };
            self.after(lag, message);
        }
    }

    /// Moves time on to the next event.
    pub fn advance(&mut self) -> Option<Happening> {
        let ((time, _), event) = self.events.pop_first()?;
        self.now = time;
        Some(event)
    }
}
