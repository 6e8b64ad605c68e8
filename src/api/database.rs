//! A database for users of the library, and as the book of an analysis.

use std::path::Path;

use super::open;
use crate::{
    analysis::{Analysis, Book, BookError, Contradiction, Opening, Question},
    batch::{Answered, Batch, Outcome, SearchBudget, Task},
    game::{Bounds, Goal, Move, Position},
    search::{Control, Solution, Solver},
    store::{Problem, Store, StoreError, archive::Archive},
};

/// Proven bounds on disk: the same database that the `outflank` command reads and writes.
///
/// Rotations, reflections and exchanged colours share one record. Positions and moves go in and
/// come out in the caller's orientation. Every call may block.
///
/// ```
/// use outflank::{Control, Database, Goal, Position, Size, Solver, SolverOptions};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("proofs.db");
/// let start = Position::start(Size::Four);
/// let mut solver = Solver::new(&SolverOptions::default())?;
/// Database::open(&path)?.solve(&mut solver, &start, Goal::EXACT, &Control::default())?;
///
/// let known = Database::open_to_read(&path)?.query(&start)?;
/// assert_eq!(known.bounds.value().map(|score| score.discs()), Some(-10));
/// assert_eq!(known.moves.len(), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Database(Store);

/// Why a [`Database`] cannot be opened, read or written. The message says what to do about it.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct DatabaseError(Cause);

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Contradiction(#[from] Contradiction),
}

fn failure(cause: impl Into<Cause>) -> DatabaseError {
    DatabaseError(cause.into())
}

/// What a [`Database`] has proven about a position.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Known {
    /// The bounds on its value.
    pub bounds: Bounds,
    /// A move proven to reach the lower bound.
    pub best: Option<Move>,
    /// The bounds of each legal move for the side that plays it, best first.
    pub moves: Vec<(Move, Bounds)>,
    /// Whether any of this rests on a value that was imported rather than proved.
    pub is_imported: bool,
}

impl Database {
    /// Opens the database at `path` as its only writer, and creates it if it is missing.
    ///
    /// # Errors
    /// If another writer has it open, its files are damaged, or `path` holds something else.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, DatabaseError> {
        Store::open(path.as_ref()).map(Self).map_err(failure)
    }

    /// Opens the database at `path` as it is now. Another process on this host may be writing it.
    ///
    /// `path` may be a certificate instead. Its structure is checked, but its leaves are vouched for
    /// and not re-solved, so every result that rests on it is marked as imported.
    ///
    /// # Errors
    /// If there is no database at `path`, its files are damaged, or another host is writing it; or
    /// if the certificate is invalid.
    pub fn open_to_read(path: impl AsRef<Path>) -> Result<Self, DatabaseError> {
        open::to_read(path.as_ref()).map(Self).map_err(failure)
    }

    /// Lets go of a database that this process has inherited by `fork`, and leaves its files and
    /// its lock to the parent. Any other use would wait for threads that the child does not have.
    pub fn abandon(self) {
        self.0.abandon();
    }

    /// What is proven about `position` and each of its moves. It never searches.
    ///
    /// # Errors
    /// If the disk fails, or stored proofs contradict each other.
    pub fn query(&self, position: &Position) -> Result<Known, DatabaseError> {
        let answer = self.0.transaction().answer(&Problem::lookup(*position, false));
        let Analysis { bounds, best, moves, is_imported, .. } = answer.map_err(failure)?;
        Ok(Known { bounds, best, moves: moves.unwrap_or_default(), is_imported })
    }

    /// As [`query`](Self::query), and with `line` also perfect play to the end of the game if all
    /// of it is proven. The outcome is settled if the value, and the line if asked for, are known.
    ///
    /// # Errors
    /// As for [`query`](Self::query).
    pub fn look_up(&self, position: &Position, line: bool) -> Result<Outcome, DatabaseError> {
        let answer = self.0.transaction().answer(&Problem::lookup(*position, line));
        let question = Question { line, ..Question::new(Goal::EXACT) };
        Ok(Outcome::new((*position, question), answer.map_err(failure)?, 0.0))
    }

    /// As [`look_up`](Self::look_up) for each of `positions`, in their order. A few thousand at a
    /// time are quicker than one by one, since they are read in the order of the database.
    ///
    /// # Errors
    /// As for [`query`](Self::query), if that would fail for any of them.
    pub fn look_up_each(
        &self,
        positions: &[Position],
        line: bool,
    ) -> Result<Vec<Outcome>, DatabaseError> {
        let question = Question { line, ..Question::new(Goal::EXACT) };
        let answers = positions.iter().zip(self.0.transaction().look_up_each(positions, line));
        answers
            .map(|(&at, it)| Ok(Outcome::new((at, question), it.map_err(failure)?, 0.0)))
            .collect()
    }

    /// The bounds stored for `position` itself. It is one lookup, and may say less than
    /// [`query`](Self::query), which also draws on the position's moves.
    ///
    /// Bare bounds cannot say whether they were imported rather than proved. Where that matters,
    /// use [`stored_solution`](Self::stored_solution), which is as fast.
    ///
    /// # Errors
    /// As for [`query`](Self::query).
    pub fn stored(&self, position: &Position) -> Result<Bounds, DatabaseError> {
        Ok(self.stored_solution(position)?.bounds)
    }

    /// As [`stored`](Self::stored), with the stored move, if any, and the mark of an import.
    ///
    /// # Errors
    /// As for [`query`](Self::query).
    pub fn stored_solution(&self, position: &Position) -> Result<Solution, DatabaseError> {
        let fact = self.0.transaction().fact(position).map_err(failure)?;
        let is_imported = fact.is_imported();
        Ok(Solution { bounds: fact.bounds, best: fact.best, nodes: 0, is_imported })
    }

    /// As [`Solver::solve`], but searches only for what is not known yet. What it proves is on
    /// disk when it returns, unless the database was opened to read. [`Solution::is_imported`] says
    /// whether the result rests on an import.
    ///
    /// # Errors
    /// If the disk fails, or the result contradicts a stored proof.
    pub fn solve(
        &mut self,
        solver: &mut Solver,
        position: &Position,
        goal: Goal,
        control: &Control,
    ) -> Result<Solution, DatabaseError> {
        Archive::new(&self.0).solve(solver, position, goal, control).map_err(failure)
    }

    /// As [`Solver::solve_each`], but searches only for what is not known yet, and stores what it
    /// proves as [`solve`](Self::solve) does. The entries take turns, each with all the threads.
    ///
    /// # Errors
    /// If the disk fails, or a result contradicts a stored proof.
    pub fn solve_each(
        &mut self,
        solver: &mut Solver,
        questions: impl IntoIterator<Item = (Position, Question), IntoIter: Send>,
        budget: &SearchBudget,
        control: &Control,
        mut take: impl FnMut(Outcome) + Send,
    ) -> Result<(), DatabaseError> {
        let (mut archive, mut batch) = (Archive::new(&self.0), Batch::new(budget, control));
        batch.is_serial = true;
        let together = |solver: &mut Solver, (position, question): Task, control: &Control| {
            Ok::<_, Cause>(archive.analyse(solver, &position, question, control)?)
        };
        let take = |task, answered: Option<Answered>| {
            answered.into_iter().for_each(|answered| take(answered.outcome(task)));
            Ok(())
        };
        let tasks = questions.into_iter().map(|task| (task, Some(task)));
        batch.run(solver, tasks, together, take).map_err(DatabaseError)
    }
}

impl From<StoreError> for BookError {
    fn from(error: StoreError) -> Self {
        Self(error.into())
    }
}

impl Book for Archive<'_> {
    fn recall(&self, position: &Position) -> Result<Analysis, BookError> {
        Ok(self.transaction().answer(&Problem::lookup(*position, false))?)
    }

    fn opening(&self, position: &Position) -> Result<Opening, BookError> {
        Ok(self.transaction().opening(position)?)
    }

    fn prove(
        &mut self,
        solver: &mut Solver,
        position: &Position,
        goal: Goal,
        control: &Control,
    ) -> Result<Solution, BookError> {
        Ok(self.solve(solver, position, goal, control)?)
    }
}
