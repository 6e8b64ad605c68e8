//! The leaves that wait for a worker, and which of them each worker gets.

use std::{cmp::Reverse, collections::HashSet};

use super::{MAX_HELD, Session, cost::UnitSizes, plan::Leaf, roster::Roster};

/// Leaves in the order of the walk: by job, with all speculation last.
#[derive(Default)]
pub(super) struct Queue(Vec<Leaf>);

impl Queue {
    /// The leaves whose positions nobody holds, each position once.
    pub fn new(mut leaves: Vec<Leaf>, roster: &Roster) -> Self {
        let mut seen = HashSet::new();
        leaves.retain(|leaf| !roster.is_leased(leaf.node) && seen.insert(leaf.node));
        Self(leaves)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Takes out the next leaf for `worker`, with more of its kind if they are small.
    ///
    /// Within the most urgent job, a worker stays where its table is warm, then opens something
    /// that nobody has touched. Failing that it takes from another worker the leaf nearest the
    /// root, which gives it a subtree of its own.
    pub fn take(&mut self, worker: Session, roster: &Roster, sizes: UnitSizes) -> Vec<Leaf> {
        let urgency = |leaf: &Leaf| (leaf.context.is_speculative, leaf.context.owner.job);
        let Some(first) = self.0.first().copied() else { return Vec::new() };
        let urgent = self.0.iter().take_while(|leaf| urgency(leaf) == urgency(&first)).count();
        let mut order: Vec<_> = (0..urgent).collect();
        order.sort_by_cached_key(|&index| {
            let leaf = &self.0[index];
            match leaf.context.home.filter(|&home| roster.is_present(home)) {
                _ if leaf.context.is_speculative => (0, Reverse(0)),
                Some(home) if home == worker => (0, Reverse(0)),
                None => (1, Reverse(0)),
                Some(_) => (2, Reverse(leaf.claim.position.empties())),
            }
        });

        let fair_share = urgent.div_ceil(roster.count().max(1)).min(MAX_HELD);
        let mut room = sizes.bundle(first.context.target);
        let fits = |index: &&usize| {
            room -= self.0[**index].cost;
            room >= 0.0
        };
        let count = order.iter().take(fair_share).take_while(fits).count().max(1);
        order.truncate(count);
        let taken = order.iter().map(|&index| self.0[index]).collect();
        order.sort_unstable();
        for index in order.into_iter().rev() {
            self.0.remove(index);
        }
        taken
    }
}
