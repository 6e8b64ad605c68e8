//! Timing the solver, alone or in turn with a user's Edax on the same work.
//!
//! Both start each position with an empty table of the same size, and neither is charged for
//! starting up or for clearing it. They take turns every few seconds, so drift hits both.

mod edax;
mod report;

use std::{
    ops::AddAssign,
    time::{Duration, Instant},
};

pub(crate) use edax::{Peer, PeerError};

use crate::{
    game::{Bounds, Goal, Move, Position},
    search::{Control, Solver},
};

/// Our turn lasts about this long. It is well above the time that Edax takes to start.
const TURN: Duration = Duration::from_secs(2);

/// The most positions in a turn.
const MOST_POSITIONS: usize = 10_000;

/// What some searches cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cost {
    pub nodes: u64,
    pub seconds: f64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.nodes = self.nodes.saturating_add(other.nodes);
        self.seconds += other.seconds;
    }
}

impl Cost {
    /// This time over the `other`, unless that was too short to measure.
    pub fn ratio(self, other: Self) -> Option<f64> {
        (other.seconds > 0.0).then(|| self.seconds / other.seconds)
    }
}

/// One program's answer for one position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    pub bounds: Bounds,
    pub best: Option<Move>,
    pub cost: Cost,
}

/// Both programs' answers for one position, with the caller's `tag` for it.
pub(crate) struct Comparison<T> {
    pub tag: T,
    pub position: Position,
    pub ours: Timing,
    pub peer: Option<Timing>,
}

impl<T> Comparison<T> {
    /// Whether the answers can both be right. Each settles the goal, so then they settle it alike.
    pub fn agrees(&self) -> bool {
        self.peer.is_none_or(|peer| peer.bounds.intersect(self.ours.bounds).is_some())
    }
}

/// The sums over a run.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub positions: u64,
    pub ours: Cost,
    pub peer: Option<Cost>,
    pub disagreements: u64,
}

/// A run. Positions go in one at a time, and comparisons come out in order, a turn at a time.
pub(crate) struct Bench<T> {
    solver: Solver,
    peer: Option<Peer>,
    control: Control,
    /// What the peer has yet to solve, all with one goal.
    waiting: Vec<Comparison<T>>,
    goal: Goal,
    spent: Duration,
    totals: Totals,
}

impl<T> Bench<T> {
    /// A run that `control` can stop. A stopped search gives no comparison.
    pub fn new(solver: Solver, peer: Option<Peer>, control: Control) -> Self {
        let totals = Totals { peer: peer.as_ref().map(|_| Cost::default()), ..Totals::default() };
        Self {
            solver,
            peer,
            control,
            waiting: Vec::new(),
            goal: Goal::EXACT,
            spent: Duration::ZERO,
            totals,
        }
    }

    /// Times the solver on `position`, and returns the comparisons that are now complete.
    pub fn add(
        &mut self,
        tag: T,
        position: Position,
        goal: Goal,
    ) -> Result<Vec<Comparison<T>>, PeerError> {
        let mut complete = if goal == self.goal { Vec::new() } else { self.flush()? };
        self.goal = goal;
        let cleared = Instant::now();
        self.solver.clear();
        let started = Instant::now();
        let solution = self.solver.solve(&position, goal, &self.control);
        let cost = Cost { nodes: solution.nodes, seconds: started.elapsed().as_secs_f64() };
        self.spent += cleared.elapsed();
        if goal.is_settled_by(solution.bounds) {
            let ours = Timing { bounds: solution.bounds, best: solution.best, cost };
            self.waiting.push(Comparison { tag, position, ours, peer: None });
        }
        // The peer's first turn comes at once, so that one that cannot run wastes no time.
        let is_first = self.totals.positions == 0;
        if self.peer.is_none()
            || is_first
            || self.spent >= TURN
            || self.waiting.len() >= MOST_POSITIONS
        {
            complete.append(&mut self.flush()?);
        }
        Ok(complete)
    }

    /// Gives the peer its turn, and returns the comparisons that were waiting for it.
    pub fn flush(&mut self) -> Result<Vec<Comparison<T>>, PeerError> {
        let mut complete = std::mem::take(&mut self.waiting);
        self.spent = Duration::ZERO;
        if let Some(peer) = self.peer.as_ref().filter(|_| !complete.is_empty()) {
            let positions: Vec<_> = complete.iter().map(|waiting| waiting.position).collect();
            let Some(timings) = peer.solve(&positions, self.goal, &self.control)? else {
                return Ok(Vec::new());
            };
            complete.iter_mut().zip(timings).for_each(|(both, timing)| both.peer = Some(timing));
        }
        for both in &complete {
            self.totals.positions += 1;
            self.totals.disagreements += u64::from(!both.agrees());
            self.totals.ours += both.ours.cost;
            if let Some((total, peer)) = self.totals.peer.as_mut().zip(both.peer) {
                *total += peer.cost;
            }
        }
        Ok(complete)
    }

    /// The sums over the comparisons returned so far.
    pub fn totals(&self) -> Totals {
        self.totals
    }
}
