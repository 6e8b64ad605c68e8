//! Positions that the scheduler is told to leave alone, as if a worker held them.

use super::{Scheduler, Session, dossier::NodeId};
use crate::{
    game::Position,
    search::Estimate,
    store::{Hint, Ledger, Proof, SourceId, StoreError},
};

/// Why a position is not given out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Custody {
    /// A result on it is being checked. Meanwhile the proofs in reports of it are not taken.
    Audit,
    /// Too many workers were lost with it.
    SetAside,
}

impl Scheduler {
    pub fn custody(&self, position: &Position) -> Option<Custody> {
        self.roster.custody.get(&NodeId::of(position)).map(|&(_, custody)| custody)
    }

    /// Takes `position` into custody, or with `None` releases it.
    pub fn set_custody(&mut self, position: &Position, custody: Option<Custody>) {
        let node = NodeId::of(position);
        match custody {
            Some(custody) => self.roster.custody.insert(node, (*position, custody)),
            None => self.roster.custody.remove(&node),
        };
        self.roster.changed.push(node);
    }

    /// Takes a proof that has passed its audit.
    pub fn accept(
        &mut self,
        ledger: &mut Ledger,
        proof: &Proof,
        source: SourceId,
    ) -> Result<(), StoreError> {
        self.learn(ledger, proof, source).or_else(|fault| self.blame(None, fault))
    }

    /// Has the position of `proof`, which was too large to check, proved move by move.
    pub fn split(&mut self, ledger: &mut Ledger, proof: &Proof) -> Result<(), StoreError> {
        let (position, bounds, best) = (proof.position(), proof.bounds(), proof.best());
        let discs = if best.is_some() { bounds.lower() } else { bounds.upper() }.discs();
        let hint = ledger.hint(position)?.unwrap_or(Hint::new(Estimate { discs, best }, 0));
        ledger.set_hint(position, Hint { is_split: true, ..hint });
        self.graph.refresh(ledger, position).or_else(|fault| self.blame(None, fault))
    }

    /// The orders for a worker that is busy with something else: the units that it should stop.
    pub fn cancellations(&mut self, session: Session) -> Vec<u64> {
        self.roster.cancellations(session)
    }

    /// The positions in custody for one reason, in order.
    pub(super) fn in_custody(&self, reason: Custody) -> impl Iterator<Item = Position> {
        self.roster.custody.values().filter(move |held| held.1 == reason).map(|held| held.0)
    }
}
