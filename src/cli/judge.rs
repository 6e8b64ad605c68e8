//! Solving the leaves of a certificate again, for `verify`.

use std::{cell::RefCell, time::Instant};

use anyhow::Result;

use super::progress;
use crate::{
    bench::{Cost, Peer},
    certificate::{Leaves, ProgressFile, Tally},
    game::{Bounds, Goal, Position},
    search::{Control, Solver},
};

/// The leaves for one run of the peer, which takes a while to start.
const PEER_BATCH: usize = 256;

/// Who solves the leaves.
pub(super) enum Judge {
    Solver(Box<Solver>),
    Peer(Peer),
}

impl Judge {
    pub fn name(&self) -> &'static str {
        if matches!(self, Self::Peer(_)) { "peer" } else { "outflank" }
    }

    /// The leaves that it is given at once.
    pub fn batch(&self) -> usize {
        if matches!(self, Self::Peer(_)) { PEER_BATCH } else { 1 }
    }

    /// Solves the `leaves` that `tally` does not count yet, and adds those that hold to it.
    pub fn resolve(
        mut self,
        leaves: Leaves,
        tally: &mut Tally,
        mut saved: Option<&mut ProgressFile>,
        control: &Control,
    ) -> Result<()> {
        let (total, batch, done) = (leaves.count(), self.batch(), tally.resolved);
        let describe = |done| format!("{done} of {total} leaves solved again");
        let spinner = progress::spinner(|_| String::new()).with_message(describe(done));
        let tally = RefCell::new(tally);
        let solve = |positions: &[Position], goal| {
            let answers = self.solve(positions, goal, control)?;
            for &(_, Cost { nodes, seconds }) in &answers {
                let search = Tally { resolved: 0, nodes, seconds, slowest_seconds: seconds };
                tally.borrow_mut().add(search);
            }
            Ok(answers.into_iter().map(|(bounds, _)| bounds).collect())
        };
        leaves.resolve(batch, done, solve, |resolved| {
            spinner.set_message(describe(resolved));
            tally.borrow_mut().resolved = resolved;
            Ok(saved.as_mut().map_or(Ok(()), |saved| saved.note(**tally.borrow()))?)
        })
    }

    fn solve(
        &mut self,
        positions: &[Position],
        goal: Goal,
        control: &Control,
    ) -> Result<Vec<(Bounds, Cost)>> {
        let answers = match self {
            Self::Peer(peer) => {
                let timings = peer.solve(positions, goal, control)?.unwrap_or_default();
                timings.iter().map(|timing| (timing.bounds, timing.cost)).collect()
            }
            Self::Solver(solver) => Vec::from_iter(positions.iter().map(|position| {
                let started = Instant::now();
                let found = solver.solve(position, goal, control);
                (
                    found.bounds,
                    Cost { nodes: found.nodes, seconds: started.elapsed().as_secs_f64() },
                )
            })),
        };
        anyhow::ensure!(!control.is_cancelled(), "stopped");
        Ok(answers)
    }
}
