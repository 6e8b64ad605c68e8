//! Units with which workers keep vanishing.
//!
//! A crash looks the same as a preemption, so a unit is never given up: it is set aside for a time
//! that doubles with each further loss.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use crate::{
    game::Position,
    schedule::{Hold, Scheduler, SessionId, Unit},
};

/// A unit is set aside once this many workers have been lost with it.
const STRIKES: u32 = 3;
/// The first pause, in leases.
const FIRST_PAUSE: u32 = 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 3600);
/// Counts on positions that the plan has left behind are forgotten beyond this many.
const MOST_COUNTED: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Strikes {
    lease: Duration,
    /// The positions that each busy worker holds.
    held: HashMap<SessionId, Vec<Position>>,
    /// By canonical position.
    counts: HashMap<Position, u32>,
    /// When each position that is set aside comes back.
    returns: BTreeSet<(Duration, Position)>,
}

impl Strikes {
    pub fn new(lease: Duration) -> Self {
        Self { lease, ..Self::default() }
    }

    pub fn is_idle(&self, session: SessionId) -> bool {
        !self.held.contains_key(&session)
    }

    pub fn is_set_aside(&self, position: &Position) -> bool {
        self.returns.iter().any(|(_, resting)| resting == position)
    }

    /// Notes all that `session` holds.
    pub fn watch(&mut self, session: SessionId, units: &[Unit]) {
        match units {
            [] => self.held.remove(&session),
            _ => self.held.insert(session, units.iter().map(|unit| unit.claim.position).collect()),
        };
    }

    /// Notes the `units` that an idle worker is given. One that has a strike goes alone, so that
    /// the next falls on the right one; the worker's next call hands back the rest.
    pub fn issue(&mut self, session: SessionId, units: &mut Vec<Unit>) {
        let is_struck = |unit: &Unit| self.counts.contains_key(&unit.claim.position.canonical().0);
        if let Some(first) = units.iter().position(is_struck) {
            units.truncate(first.max(1));
        }
        if !units.is_empty() {
            self.watch(session, units);
        }
    }

    /// Counts a strike against all that the lost `session` held.
    pub fn strike(&mut self, session: SessionId, now: Duration, scheduler: &mut Scheduler) {
        if self.counts.len() > MOST_COUNTED {
            self.counts.retain(|_, &mut count| count >= STRIKES);
        }
        for position in self.held.remove(&session).unwrap_or_default() {
            let count =
                *self.counts.entry(position.canonical().0).and_modify(|n| *n += 1).or_insert(1);
            if count >= STRIKES && !self.is_set_aside(&position) {
                let leases = FIRST_PAUSE << (count - STRIKES).min(20);
                let pause = self.lease.saturating_mul(leases).min(LONGEST_PAUSE);
                tracing::error!(
                    "{count} workers were lost with the unit {position}; it is set aside for {}",
                    humantime::format_duration(pause)
                );
                let hold = scheduler.hold(&position).or(Some(Hold::SetAside));
                scheduler.set_hold(&position, hold);
                self.returns.insert((now + pause, position));
            }
        }
    }

    /// Clears `position`, on which a worker has reported.
    pub fn forgive(&mut self, position: &Position, scheduler: &mut Scheduler) {
        if self.counts.remove(&position.canonical().0).is_some() {
            self.returns.retain(|(_, resting)| resting != position);
            restore(position, scheduler);
        }
    }

    /// Brings back the units whose pause is over at `now`, or all of them.
    pub fn release(&mut self, now: Option<Duration>, scheduler: &mut Scheduler) {
        while self.returns.first().is_some_and(|&(due, _)| now.is_none_or(|now| due <= now))
            && let Some((_, position)) = self.returns.pop_first()
        {
            restore(&position, scheduler);
        }
    }
}

fn restore(position: &Position, scheduler: &mut Scheduler) {
    if scheduler.hold(position) == Some(Hold::SetAside) {
        scheduler.set_hold(position, None);
    }
}
