//! Searching one unit.

use std::time::Instant;

use crate::{
    game::Position,
    schedule::{MAX_FINDINGS, Opinion, Report, Unit},
    search::{Control, Solver},
    store::{Claim, Proof},
};

/// After an overrun, an estimate gets this fraction of the failed attempt's nodes.
pub(crate) const AFTERTHOUGHT: u64 = 64;
/// The estimates of all the moves together get this fraction of the position's own.
pub(crate) const GLANCES: u64 = 8;

/// A unit, and the means to watch and stop it from another thread.
#[derive(Clone)]
pub(super) struct Task {
    pub unit: Unit,
    proving: Control,
    scouting: Control,
    scout_nodes: u64,
}

impl Task {
    /// A task that spends about `most_nodes` at most, whatever the unit allows.
    pub fn new(unit: Unit, most_nodes: u64) -> Self {
        let proving = Control::with_budget(unit.proof_nodes.min(most_nodes));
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
                proofs.extend(salvage(solver, &position));
                opinions = self.scout(solver, position).unwrap_or_default();
            }
        }
        Report { unit: self.unit, nodes: self.nodes(), time: started.elapsed(), proofs, opinions }
    }

    /// Estimates of `position` and of its children, or `None` if the task is cancelled.
    fn scout(&self, solver: &mut Solver, position: Position) -> Option<Vec<Opinion>> {
        // After an overrun, the table holds much of the proof of the move that was being tried.
        let (effort, tried) = match self.scout_nodes {
            0 => (
                self.proving.nodes() / AFTERTHOUGHT,
                solver.hint(&position).and_then(|hint| hint.best),
            ),
            effort => (effort, None),
        };
        let mut own = self.opinion(solver, position, effort)?;
        own.estimate.best = tried.or(own.estimate.best);

        // That search has answered the closer moves with replies that were cheap to verify. It knows
        // more about them than a glance does, which looks for the best reply whatever it costs.
        let children = Vec::from_iter(position.children().map(|(_, child)| child));
        let replies = Vec::from_iter(children.iter().map(|child| solver.hint(child)?.best));
        let share = effort / children.len().max(1) as u64;
        let mut opinions = Vec::new();
        for (child, reply) in children.into_iter().zip(replies) {
            let mut opinion = self.opinion(solver, child, share / GLANCES)?;
            if reply.is_some() {
                (opinion.estimate.best, opinion.effort) = (reply, share);
            }
            opinions.push(opinion);
        }
        opinions.push(own);
        Some(opinions)
    }

    fn opinion(&self, solver: &mut Solver, position: Position, effort: u64) -> Option<Opinion> {
        let estimate = solver.estimate(&position, effort, &self.scouting);
        (!self.scouting.is_cancelled()).then_some(Opinion { position, estimate, effort })
    }
}

/// Searches `unit` as a worker would, with no limit but its own.
pub(crate) fn search(solver: &mut Solver, unit: Unit) -> Report {
    Task::new(unit, u64::MAX).run(solver)
}

/// The proven bounds that a stopped search of `position` has left in the table, two plies deep.
pub(super) fn salvage(solver: &Solver, position: &Position) -> Vec<Proof> {
    let children = || position.children().map(|(_, child)| child);
    let grandchildren = children().flat_map(|child| child.children()).map(|(_, next)| next);
    children()
        .chain(grandchildren)
        .filter_map(|position| Proof::of_search(position, solver.known(&position)))
        .take(MAX_FINDINGS - 1)
        .collect()
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use super::*;
    use crate::{game::Goal, search::SolverOptions};

    #[test]
    fn a_scout_passes_on_the_replies_that_its_search_found() {
        let (threads, hash_bytes) = (NonZeroUsize::MIN, 1 << 22);
        let options = SolverOptions { threads, hash_bytes, ..SolverOptions::default() };
        let position: Position = "f5d6c3d3c4f4f6f3e6e7d7c5".parse().unwrap();
        let claim = Claim { position, goal: Goal::EXACT };
        let unit = Unit { id: 0, claim, proof_nodes: 1000, scout_nodes: 400_000 };
        let mut opinions = search(&mut Solver::new(&options).unwrap(), unit).opinions;
        assert_eq!(opinions.pop().unwrap().position, position);

        let share = unit.scout_nodes / position.children().count() as u64;
        assert!(opinions.iter().any(|opinion| opinion.effort == share), "{opinions:?}");
        assert!(opinions.iter().all(|it| it.position.play(it.estimate.best.unwrap()).is_ok()));
    }
}
