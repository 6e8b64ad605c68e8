//! Positions that the scheduler is told to leave alone, as if a worker held them.

use super::{Hold, Scheduler, node_info::NodeId};
use crate::{
    game::Position,
    search::Estimate,
    store::{Hint, Proof, StoreError, Transaction},
};

impl Scheduler {
    pub fn hold(&self, position: &Position) -> Option<Hold> {
        self.leases.holds.get(&NodeId::of(position)).map(|&(_, hold)| hold)
    }

    /// Puts `position` on hold, or with `None` releases it.
    pub fn set_hold(&mut self, position: &Position, hold: Option<Hold>) {
        let node = NodeId::of(position);
        match hold {
            Some(hold) => self.leases.holds.insert(node, (*position, hold)),
            None => self.leases.holds.remove(&node),
        };
        self.leases.changed.push(node);
    }

    /// Has the position of `proof`, which was too large to check, proved move by move.
    pub fn split(&mut self, txn: &mut Transaction, proof: &Proof) -> Result<(), StoreError> {
        let (position, bounds, best) = (proof.position(), proof.bounds(), proof.best());
        let discs = if best.is_some() { bounds.lower() } else { bounds.upper() }.discs();
        let hint = txn.hint(position)?.unwrap_or(Hint::new(Estimate { discs, best }, 0));
        txn.set_hint(position, Hint { is_split: true, ..hint });
        self.graph.refresh(txn, position).or_else(|fault| self.block(txn, None, fault))
    }

    /// The positions on hold for one reason, in order.
    pub(super) fn on_hold(&self, reason: Hold) -> impl Iterator<Item = Position> {
        self.leases.holds.values().filter(move |held| held.1 == reason).map(|held| held.0)
    }
}
