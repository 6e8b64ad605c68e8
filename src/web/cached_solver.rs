//! The book of a search that the server runs itself.

use tokio::runtime::Handle;

use super::backend::Backend;
use crate::{
    analysis::{Analysis, Book, BookError, Opening},
    game::{Goal, Position},
    search::{Control, Solution, Solver},
    store::{Claim, Proof, StoreError},
};

/// Reads the backend, and may add to it what is proved. It blocks, so keep it off the async threads.
pub(super) struct CachedSolver {
    backend: Backend,
    runtime: Handle,
    saves: bool,
    /// Whether the backend has taken every proof so far.
    is_kept: bool,
}

impl CachedSolver {
    /// If it `saves`, each proof is seen by lookups as soon as it is made.
    pub fn new(backend: &Backend, saves: bool) -> Self {
        Self { backend: backend.clone(), runtime: Handle::current(), saves, is_kept: true }
    }

    /// Tells whether all that was proved is on disk.
    pub fn finish(self) -> Result<bool, StoreError> {
        match self.backend {
            Backend::Database(follower) if self.saves => follower.save(),
            _ => Ok(self.saves && self.is_kept),
        }
    }
}

impl Book for CachedSolver {
    fn recall(&self, position: &Position) -> Result<Analysis, BookError> {
        let answer = self.runtime.block_on(self.backend.answer(*position, false));
        answer.map_err(|error| BookError(error.into()))
    }

    fn opening(&self, position: &Position) -> Result<Opening, BookError> {
        let position = *position;
        let opening =
            self.runtime.block_on(self.backend.look_up(move |txn| txn.opening(&position)));
        opening.map_err(|error| BookError(error.into()))
    }

    fn prove(
        &mut self,
        solver: &mut Solver,
        position: &Position,
        goal: Goal,
        control: &Control,
    ) -> Result<Solution, BookError> {
        let at = *position;
        let read =
            self.backend.look_up(move |txn| Ok((txn.playable(&at)?, txn.open_claim(&at, goal)?)));
        let (known, claim) =
            self.runtime.block_on(read).map_err(|error| BookError(error.into()))?;
        let mut known = Analysis::from(known);
        if let Some(Claim { goal, .. }) = claim {
            let found = solver.solve(position, goal, control);
            if let Some(proof) = Proof::of_search(*position, found).filter(|_| self.saves) {
                self.is_kept &= self.runtime.block_on(self.backend.keep(proof));
            }
            known.narrow(position, found)?;
            known.nodes = found.nodes;
        }
        let (bounds, best, nodes, is_imported) =
            (known.bounds, known.best, known.nodes, known.is_imported);
        Ok(Solution { bounds, best, nodes, is_imported })
    }
}
