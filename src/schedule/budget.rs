//! Keeping a job within its nodes.
//!
//! Each unit reserves its limits until its lease ends, and the next may have only what is neither
//! spent nor reserved. So a budget is overshot only by what workers overshoot their limits.

use std::collections::BTreeMap;

use super::{node_info::NodeId, sizes::UnitLimits};

/// Work waits for reservations to come back, rather than start with less than this part of what is
/// left.
const LEAST_FREE: u64 = 16;
/// A unit reserves room for at least the first of these multiples of its predicted cost, and for at
/// most the second, so that a bundle of small ones does not reserve it all.
const ROOM: (f64, f64) = (4.0, 32.0);

/// The nodes that remain of a limit.
#[derive(Clone, Copy, Debug)]
pub(super) struct NodeAllowance {
    /// Those that are not spent.
    pub left: u64,
    /// Those that are not reserved either.
    free: u64,
}

impl NodeAllowance {
    /// What remains of `limit`, if there is one.
    pub fn of(limit: Option<u64>, spent: u64, reserved: u128) -> Option<Self> {
        let left = limit?.saturating_sub(spent);
        Some(Self { left, free: u128::from(left).saturating_sub(reserved) as u64 })
    }

    pub fn is_spent(self) -> bool {
        self.left == 0
    }

    /// Whether a unit may start on it.
    pub fn is_open(self) -> bool {
        self.free > self.left / LEAST_FREE
    }

    /// The `limits` of a unit of `cost`, cut to its share among `workers`. The share is never made
    /// smaller than `floor`, if that much is free.
    pub fn cap(self, limits: UnitLimits, cost: f64, workers: usize, floor: f64) -> UnitLimits {
        let share = (self.left as f64 / workers.max(1) as f64).clamp(ROOM.0 * cost, ROOM.1 * cost);
        limits.within((share.max(floor) as u64).min(self.free))
    }
}

struct Reservation {
    entry: u64,
    node: NodeId,
    nodes: u64,
}

/// A job's units that are out, with the nodes that each may still spend.
#[derive(Default)]
pub(super) struct Reservations {
    units: BTreeMap<u64, Reservation>,
    /// The number of units of each entry that has any, and their nodes.
    entries: BTreeMap<u64, (usize, u128)>,
    nodes: u128,
}

impl Reservations {
    pub fn is_empty(&self) -> bool {
        self.units.is_empty()
    }

    pub fn nodes(&self) -> u128 {
        self.nodes
    }

    /// The nodes that `entry` has reserved, if it has a unit out.
    pub fn nodes_of(&self, entry: u64) -> Option<u128> {
        self.entries.get(&entry).map(|&(_, nodes)| nodes)
    }

    /// The positions of the units.
    pub fn positions(&self) -> impl Iterator<Item = NodeId> {
        self.units.values().map(|unit| unit.node)
    }

    pub fn add(&mut self, unit: u64, entry: u64, node: NodeId, nodes: u64) {
        self.units.insert(unit, Reservation { entry, node, nodes });
        let (count, sum) = self.entries.entry(entry).or_default();
        (*count, *sum) = (*count + 1, *sum + u128::from(nodes));
        self.nodes += u128::from(nodes);
    }

    /// Takes `nodes` that `unit` has spent off its reservation.
    pub fn spend(&mut self, unit: u64, nodes: u64) {
        if let Some(old) = self.take(unit) {
            self.add(unit, old.entry, old.node, old.nodes.saturating_sub(nodes));
        }
    }

    pub fn release(&mut self, unit: u64) {
        self.take(unit);
    }

    fn take(&mut self, unit: u64) -> Option<Reservation> {
        let old = self.units.remove(&unit)?;
        let (count, sum) = self.entries.remove(&old.entry).expect("a unit counts for its entry");
        self.entries
            .extend((count > 1).then(|| (old.entry, (count - 1, sum - u128::from(old.nodes)))));
        self.nodes -= u128::from(old.nodes);
        Some(old)
    }
}
