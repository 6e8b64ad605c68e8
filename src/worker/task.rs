//! Searching one unit.

use std::time::Instant;

use super::scout::{Scout, Searching};
use crate::{
    game::Bounds,
    search::{Control, Solver},
    work::{Checkpoint, Claim, MAX_FINDINGS, Opinion, Proof, Report, Unit, salvage},
};

/// After an overrun, an estimate gets this fraction of the failed attempt's nodes.
pub(crate) const AFTERTHOUGHT: u64 = 64;

/// A unit, and the means to watch and stop it from another thread.
#[derive(Clone)]
pub(crate) struct UnitSearch {
    pub unit: Unit,
    proving: Control,
    scouting: Control,
    scout_nodes: u64,
}

impl UnitSearch {
    /// A search that spends about `most_nodes` at most, whatever the unit allows.
    pub fn new(unit: Unit, most_nodes: u64) -> Self {
        let journal = Checkpoint::journal(&unit.claim.position);
        let proving = Control::with_journal(unit.proof_nodes.min(most_nodes), journal);
        let scout_nodes = unit.scout_nodes.min(most_nodes / 2);
        Self { unit, proving, scouting: Control::default(), scout_nodes }
    }

    pub fn cancel(&self) {
        self.proving.cancel();
        self.scouting.cancel();
    }

    pub fn nodes(&self) -> u64 {
        self.proving.nodes() + self.scouting.nodes()
    }

    /// What it has proved so far, if that is worth keeping.
    pub fn checkpoint(&self) -> Option<Checkpoint> {
        Checkpoint::of(self.unit.claim, self.proving.nodes(), self.proving.journal()?)
    }

    /// Decides the claim. Failing that, it gathers what was proved on the way and, unless it was
    /// cancelled, the estimates by which the coordinator will split the position.
    pub fn run(&self, solver: &mut Solver) -> Report {
        let Claim { position, goal } = self.unit.claim;
        let started = Instant::now();
        let (mut proofs, mut opinions) = (Vec::new(), Vec::new());
        if !self.proving.is_cancelled() {
            let solution = solver.solve(&position, goal, &self.proving);
            proofs.extend(Proof::of_search(position, solution));
            if !goal.is_settled_by(solution.bounds) {
                proofs.extend(salvage(solver, &position).take(MAX_FINDINGS - 1));
                opinions = self.scout(solver, solution.bounds).unwrap_or_default();
            }
        }
        Report { unit: self.unit, nodes: self.nodes(), time: started.elapsed(), proofs, opinions }
    }

    /// Estimates of the claim and its moves, or `None` if the search is cancelled.
    fn scout(&self, solver: &mut Solver, known: Bounds) -> Option<Vec<Opinion>> {
        let has_overrun = self.scout_nodes == 0;
        let effort =
            if has_overrun { self.proving.nodes() / AFTERTHOUGHT } else { self.scout_nodes };
        let Claim { position, goal } = self.unit.claim;
        let scout = Scout {
            sight: Searching { solver, control: &self.scouting },
            position,
            effort,
            has_overrun,
        };
        let opinions = scout.run(goal.open_thresholds(known));
        (!self.scouting.is_cancelled()).then_some(opinions)
    }
}

/// Searches `unit` as a worker would, with no limit but its own.
#[cfg(test)]
pub(crate) fn search(solver: &mut Solver, unit: Unit) -> Report {
    UnitSearch::new(unit, u64::MAX).run(solver)
}
