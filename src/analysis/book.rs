//! What an analysis consults before it searches.

use std::error::Error;

use super::{Analysis, Contradiction, Opening, Question, analyse};
use crate::{
    game::{Bounds, Goal, Position},
    search::{Control, Solution, Solver},
};

/// A database has failed, or proofs contradict each other.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(crate) struct BookError(pub Box<dyn Error + Send + Sync>);

impl From<Contradiction> for BookError {
    fn from(contradiction: Contradiction) -> Self {
        Self(contradiction.into())
    }
}

/// A keeper of proven bounds, and apart from them, of opening books.
pub(crate) trait Book {
    /// What is proven of `position` and of each of its moves, without a search.
    fn recall(&self, position: &Position) -> Result<Analysis, BookError>;

    /// What opening books say of `position` and of each of its moves.
    fn opening(&self, _position: &Position) -> Result<Opening, BookError> {
        Ok(Opening::default())
    }

    /// Counts the finished `game` in the opening books, if there is anywhere to keep it.
    fn learn(&mut self, _game: &[Position]) -> Result<(), BookError> {
        Ok(())
    }

    /// As [`Solver::solve`]. A book may spare the search what it knows, and keep the result.
    fn prove(
        &mut self,
        solver: &mut Solver,
        position: &Position,
        goal: Goal,
        control: &Control,
    ) -> Result<Solution, BookError> {
        Ok(solver.solve(position, goal, control))
    }
}

/// Stands in where there is no database. It knows only the scores of finished games.
pub(crate) struct NoBook;

impl Book for NoBook {
    fn recall(&self, position: &Position) -> Result<Analysis, BookError> {
        let question = Question { goal: Goal::EXACT, all_moves: true, line: false };
        analyse(position, question, |child: &Position, _| {
            Ok(Solution::proven(Bounds::unknown(child.size()), None, 0))
        })
    }
}
