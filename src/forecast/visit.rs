//! The search behind one sampled question.

use std::time::Instant;

use rustix::time::{ClockId, clock_gettime};

use super::Pilot;
use crate::{
    game::{Goal, Position},
    plan::{Particle, Plan, Retry, after_overrun},
    search::{Control, Effort, Solution, Solver},
};

/// A leaf is stopped at this many times the largest leaf's predicted cost.
const OVERRUN: f64 = 20.0;

/// What became of a question.
#[derive(Default)]
pub(super) struct Visit {
    /// The search or the lookahead that it had, and the CPU time of that.
    pub nodes: f64,
    pub seconds: f64,
    /// The nodes that a leaf is predicted to need beyond those, if it was stopped.
    pub rest: f64,
    /// It is split by this, unless it is a leaf.
    pub plan: Option<Plan>,
}

/// The effort for each question of a ply.
#[derive(Clone, Copy)]
pub(super) struct Efforts {
    /// The greatest predicted cost at which a question is a leaf.
    pub leaf_nodes: f64,
    /// The most nodes of lookahead, for each node of a question's mass.
    pub lookahead: f64,
    pub deadline: Option<Instant>,
}

impl Efforts {
    /// Whether the question of `particle` is solved, and not split. Past the deadline all are, and
    /// their searches stop at once.
    pub fn is_leaf(&self, particle: &Particle) -> bool {
        particle.nodes <= self.leaf_nodes || self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    /// Solves or plans the question of `particle` with a `solver` of one thread.
    pub fn visit(&self, particle: &Particle, solver: &mut Solver) -> Visit {
        let clock = ClockId::ThreadCPUTime;
        if self.is_leaf(particle) {
            let Ok(visit) = self.solve(particle, clock, |position, goal, control| {
                Ok::<_, std::convert::Infallible>(solver.solve(position, goal, control))
            });
            return visit;
        }
        let effort = Effort::AsInProof { most: self.lookahead * particle.mass() };
        let (control, start) = (Control::default(), seconds(clock));
        let plan = Some(solver.plan_with(&particle.position, particle.threshold, effort, &control));
        Visit { nodes: control.nodes() as f64, seconds: seconds(clock) - start, rest: 0.0, plan }
    }

    /// Has `pilot` solve the question of `particle`.
    pub fn prove<E>(&self, particle: &Particle, pilot: &mut dyn Pilot<E>) -> Result<Visit, E> {
        self.solve(particle, ClockId::ProcessCPUTime, |position, goal, control| {
            pilot.prove(position, goal, control)
        })
    }

    fn solve<E>(
        &self,
        particle: &Particle,
        clock: ClockId,
        prover: impl FnOnce(&Position, Goal, &Control) -> Result<Solution, E>,
    ) -> Result<Visit, E> {
        let control = Control::default().part((OVERRUN * self.leaf_nodes) as u64, self.deadline);
        if control.is_stopped() {
            return Ok(Visit { rest: particle.nodes, ..Visit::default() });
        }
        let (goal, start) = (Goal::at_least(particle.threshold), seconds(clock));
        let solution = prover(&particle.position, goal, &control)?;
        let nodes = solution.nodes as f64;
        let rest = match goal.is_settled_by(solution.bounds) {
            true => 0.0,
            false => after_overrun(particle.nodes - nodes, nodes, Retry::Elsewhere),
        };
        Ok(Visit { nodes, seconds: seconds(clock) - start, rest, plan: None })
    }
}

fn seconds(clock: ClockId) -> f64 {
    let time = clock_gettime(clock);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
