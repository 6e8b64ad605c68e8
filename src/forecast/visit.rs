//! The search behind one sampled question.

use std::time::Instant;

use super::{Particle, allowance::Allowance};
use crate::{
    game::Goal,
    search::{Control, Effort, Plan, Solver},
};

/// A leaf is stopped at this many times the largest leaf's predicted cost, and is then taken to
/// need as much again.
const OVERRUN: f64 = 20.0;

/// What became of a question.
pub(super) enum Visit {
    Solved {
        nodes: f64,
        seconds: f64,
    },
    Split(Plan),
    /// The deadline came first, so its prediction stands.
    Skipped,
}

/// The effort for each question of a ply.
#[derive(Clone, Copy)]
pub(super) struct Efforts {
    /// The greatest predicted cost at which a question is solved.
    pub leaf_nodes: f64,
    pub lookahead: f64,
}

/// Solves or plans the question of `particle`, and returns the nodes that would take as long too.
pub(super) fn visit(
    solver: &mut Solver,
    particle: &Particle,
    Efforts { leaf_nodes, lookahead }: Efforts,
    allowance: &Allowance,
) -> (Visit, f64) {
    let Particle { position, threshold, nodes, .. } = particle;
    if allowance.is_late() {
        return (Visit::Skipped, 0.0);
    }
    if *nodes > leaf_nodes {
        let effort = Effort::AsInProof { most: lookahead };
        let plan = solver.plan_with(position, *threshold, effort, &Control::default());
        let spent = plan.effort;
        return (Visit::Split(plan), spent);
    }
    let (goal, started) = (Goal::at_least(*threshold), Instant::now());
    let solution =
        solver.solve(position, goal, &Control::with_budget((OVERRUN * leaf_nodes) as u64));
    let (spent, seconds) = (solution.nodes as f64, started.elapsed().as_secs_f64());
    let factor = if goal.is_settled_by(solution.bounds) { 1.0 } else { 2.0 };
    (Visit::Solved { nodes: factor * spent, seconds: factor * seconds }, spent)
}
