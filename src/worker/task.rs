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

    /// A search within the unit's own limits, which ends when `stop` is cancelled.
    pub fn under(unit: Unit, stop: &Control) -> Self {
        let (proving, scouting) = (stop.part(unit.proof_nodes, None), stop.part(u64::MAX, None));
        Self { unit, proving, scouting, scout_nodes: unit.scout_nodes }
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

#[test]
fn a_checkpoint_holds_true_bounds_along_a_trail_of_legal_moves() {
    use crate::{Goal, Position, SolverOptions};

    let game = "f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5e3b4c8g6g4c2e8d1f7e2g3h4f1e1";
    let position: Position = game.parse().unwrap();
    let options =
        SolverOptions { threads: 1.try_into().unwrap(), hash_bytes: 1 << 24, ..Default::default() };
    let solver = &mut Solver::new(&options).unwrap();
    let claim = Claim { position, goal: Goal::at_most(0) };
    let search =
        UnitSearch::new(Unit { id: 1, claim, proof_nodes: 5_000_000, scout_nodes: 1 }, u64::MAX);
    assert_eq!((search.checkpoint(), search.run(solver).verdict()), (None, None));

    let Checkpoint { proofs, trail, .. } = search.checkpoint().unwrap();
    assert_eq!(trail[0].0, position);
    let reached =
        |at: &Position| trail.iter().any(|(above, _)| above.children().any(|it| it.1 == *at));
    assert!(trail[1..].iter().all(|(at, _)| reached(at)) && !proofs.is_empty());
    solver.clear();
    for proof in proofs {
        let (at, bounds) = (proof.position(), proof.bounds());
        let mut holds = |at: &Position, most: crate::Score| {
            solver.solve(at, Goal::at_most(most.discs()), &Control::default()).bounds.upper()
                <= most
        };
        assert!(reached(at) && holds(at, bounds.upper()), "{proof:?}");
        assert!(
            proof.best().is_none_or(|best| holds(&at.play(best).unwrap(), -bounds.lower())),
            "{proof:?}"
        );
    }
}
