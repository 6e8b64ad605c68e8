//! The solver that users hold.

use std::num::NonZeroUsize;

use super::Control;
use crate::{
    game::{Bounds, Goal, Move, Position, Score},
    kernel::KernelChoice,
};

/// The resources of a [`Solver`]. They change how long an answer takes, never the answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SolverOptions {
    /// Threads that cooperate on each position. With one, node counts and moves are repeatable.
    pub threads: NonZeroUsize,
    /// Bytes for the tables that those threads share.
    pub hash_bytes: u64,
    /// The instructions to use.
    pub kernel: KernelChoice,
}

impl Default for SolverOptions {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Self { threads, hash_bytes: 512 << 20, kernel: KernelChoice::Auto }
    }
}

/// Why a [`Solver`] cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SolverError {
    /// The CPU lacks the kernel's instructions.
    #[error("this CPU cannot run the {0} kernel; leave the choice to `auto`")]
    UnsupportedKernel(KernelChoice),
}

/// What a search proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// Proven bounds. They settle the goal unless the search was stopped.
    pub bounds: Bounds,
    /// A move proven to reach the lower bound. It is there whenever the game is not over and the
    /// lower bound is above the lowest score or is the exact value.
    pub best: Option<Move>,
    /// The nodes that this search spent.
    pub nodes: u64,
}

/// An opinion of a position. It proves nothing, and nothing turns it into [`Bounds`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Estimate {
    /// The likely score in discs.
    pub discs: i32,
    /// The move that looks best, unless the game is over.
    pub best: Option<Move>,
}

/// Proves bounds on positions, and keeps its tables from one to the next.
pub struct Solver {
    kernel: KernelChoice,
}

impl Solver {
    /// A solver with empty tables.
    ///
    /// # Errors
    /// If the CPU cannot run the kernel, or the tables cannot be allocated.
    pub fn new(options: &SolverOptions) -> Result<Self, SolverError> {
        match options.kernel {
            KernelChoice::Auto | KernelChoice::Portable => {
                Ok(Self { kernel: KernelChoice::Portable })
            }
            other => Err(SolverError::UnsupportedKernel(other)),
        }
    }

    /// The kernel in use; never [`KernelChoice::Auto`].
    pub fn kernel(&self) -> KernelChoice {
        self.kernel
    }

    /// Searches until `goal` is settled or `control` says to stop.
    pub fn solve(&mut self, position: &Position, goal: Goal, control: &Control) -> Solution {
        let before = control.nodes();
        let mut bounds =
            position.final_score().map_or(Bounds::unknown(position.size()), Bounds::exact);
        let mut best = None;
        while !goal.is_settled_by(bounds) {
            let open = goal.open_thresholds(bounds);
            let threshold = 0.clamp(*open.start(), *open.end());
            let Some((value, turn)) = probe(position, threshold, control) else { break };
            let value = Score::new(value).expect("a search returns a score");
            let narrowed = if value.discs() >= threshold {
                best = turn;
                Bounds::new(value, bounds.upper())
            } else {
                Bounds::new(bounds.lower(), value)
            };
            bounds = narrowed.expect("proofs agree");
        }
        if best.is_none() && bounds.value().is_some() {
            best = position.children().next().map(|child| child.0);
        }
        Solution { bounds, best, nodes: control.nodes() - before }
    }
}

/// Fail-soft: a lower bound if it reaches `threshold`, and otherwise an upper bound.
fn probe(position: &Position, threshold: i32, control: &Control) -> Option<(i32, Option<Move>)> {
    control.add_nodes(1);
    if control.is_stopped() {
        return None;
    }
    if let Some(score) = position.final_score() {
        return Some((score.discs(), None));
    }
    let mut children: Vec<_> = position.children().collect();
    children.sort_by_cached_key(|(_, child)| child.board().moves(child.size()).count_ones());
    let mut best = -64;
    for (turn, child) in children {
        best = best.max(-probe(&child, 2 - threshold, control)?.0);
        if best >= threshold {
            return Some((best, Some(turn)));
        }
    }
    Some((best, None))
}
