//! The book of a search that the server runs itself.

use tokio::runtime::Handle;

use super::backend::Backend;
use crate::{
    analysis::{Analysis, Book, BookError},
    game::{Goal, Position},
    search::{Control, Solution, Solver},
    store::{Claim, Proof},
};

/// Reads the backend, and gathers what is proved. It blocks, so keep it off the async threads.
pub(super) struct CachedSolver {
    pub backend: Backend,
    pub runtime: Handle,
    pub proofs: Vec<Proof>,
}

impl Book for CachedSolver {
    fn recall(&self, position: &Position) -> Result<Analysis, BookError> {
        let answer = self.runtime.block_on(self.backend.answer(*position, false));
        answer.map_err(|error| BookError(error.into()))
    }

    fn prove(
        &mut self,
        solver: &mut Solver,
        position: &Position,
        goal: Goal,
        control: &Control,
    ) -> Result<Solution, BookError> {
        let mut known = self.recall(position)?;
        if let Some(Claim { goal, .. }) = (Claim { position: *position, goal }).beyond(known.bounds)
        {
            let found = solver.solve(position, goal, control);
            self.proofs.extend(Proof::of_search(*position, found));
            known.narrow(position, found)?;
            known.nodes = found.nodes;
        }
        let (bounds, best, nodes, is_imported) =
            (known.bounds, known.best, known.nodes, known.is_imported);
        Ok(Solution { bounds, best, nodes, is_imported })
    }
}
