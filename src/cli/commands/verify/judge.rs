//! Solving the leaves of a certificate again, for `verify`.

use std::{cell::RefCell, time::Instant};

use anyhow::{Context, Result, ensure};

use crate::{
    bench::{Cost, Peer},
    certificate::{Disagreement, Leaf, Leaves, ProgressFile, Tally, VerifyError, narrow},
    cli::{flags::resources, process::progress},
    game::{Bounds, Goal, Position},
    search::{Control, Solver, SolverOptions},
};

/// The leaves for one run of the peer, which takes a while to start.
const PEER_BATCH: usize = 256;

/// Who solves the leaves.
pub(super) enum Judge {
    Solver(Box<Solver>),
    /// With the options of the solver that gives a second opinion.
    Peer(Peer, SolverOptions),
}

impl Judge {
    pub fn name(&self) -> &'static str {
        if matches!(self, Self::Peer(..)) { "peer" } else { "outflank" }
    }

    /// The leaves that it is given at once.
    pub fn batch(&self) -> usize {
        if matches!(self, Self::Peer(..)) { PEER_BATCH } else { 1 }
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
        let mut outcome = leaves.resolve(batch, done, solve, |resolved| {
            spinner.set_message(describe(resolved));
            tally.borrow_mut().resolved = resolved;
            Ok(saved.as_mut().map_or(Ok(()), |saved| saved.note(**tally.borrow()))?)
        });
        if let Err(error) = &mut outcome
            && let Some(VerifyError::Invalid { fault, leaf: Some(leaf), .. }) =
                anyhow::Error::downcast_mut(error)
            && let Self::Peer(_, options) = &self
        {
            progress::note(format_args!("the peer says that {fault}; looking for a smaller case"));
            let second = resources::solver(options).and_then(|it| self.compare(it, *leaf, control));
            *fault += &second.unwrap_or_else(|cause| {
                format!(". That is only the peer's word, and either side may be wrong ({cause})")
            });
        }
        outcome
    }

    /// What to add to its word that `leaf` is false, once `solver` has given its own.
    fn compare(&mut self, mut solver: Solver, leaf: Leaf, control: &Control) -> Result<String> {
        let mut ours = |position: &Position, goal| {
            let found = solver.solve(position, goal, control);
            ensure!(!control.is_cancelled(), "stopped");
            Ok((found.bounds, found.best))
        };
        if !leaf.follows_from(ours(&leaf.position, leaf.goal)?.0) {
            return Ok(". The peer and Outflank's own search agree on that".to_owned());
        }
        let theirs = |positions: &[Position], goal| {
            Ok(self.solve(positions, goal, control)?.into_iter().map(|it| it.0).collect())
        };
        let smallest = narrow(leaf, ours, theirs)?.context("the peer then accepted the leaf")?;
        let Disagreement { claim: Leaf { position, .. }, ours, theirs } = smallest;
        Ok(format!(
            ". That is the peer's word, but Outflank's own search proves the leaf, and either may be \
             wrong. They differ down to `{position}`, with {} empties, where Outflank finds {ours} \
             and the peer {theirs}. Ask a third solver about that position",
            position.empties()
        ))
    }

    fn solve(
        &mut self,
        positions: &[Position],
        goal: Goal,
        control: &Control,
    ) -> Result<Vec<(Bounds, Cost)>> {
        let answers = match self {
            Self::Peer(peer, _) => {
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
        ensure!(!control.is_cancelled(), "stopped");
        Ok(answers)
    }
}
