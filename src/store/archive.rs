//! A solver with a database in front of it, in one process.

use std::hash::{BuildHasher, RandomState};

use super::{Claim, Proof, RunId, Source, Store, StoreError, Transaction};
use crate::{
    analysis::{Analysis, Question, analyse},
    game::{Bounds, Goal, Position, Score},
    search::{Control, Solution, Solver},
    work::{build, default_name, salvage},
};

/// Spares a solver what a database knows, and adds to the database what the solver proves.
///
/// If the database is open only for reading, the additions last as long as this does.
pub(crate) struct Archive<'a> {
    store: &'a Store,
    txn: Transaction<'a>,
    has_used_import: bool,
    run: RunId,
    /// The position whose question is being answered, which is charged for all its parts.
    root: Option<Position>,
}

impl<'a> Archive<'a> {
    pub fn new(store: &'a Store) -> Self {
        let run = RandomState::new().hash_one(());
        Self { store, txn: store.transaction(), has_used_import: false, run, root: None }
    }

    /// The database with all the additions.
    pub fn transaction(&self) -> &Transaction<'a> {
        &self.txn
    }

    /// As [`Solver::solve`]. What a stopped search has proved is kept too.
    pub fn solve(
        &mut self,
        solver: &mut Solver,
        position: &Position,
        goal: Goal,
        control: &Control,
    ) -> Result<Solution, StoreError> {
        let mut nodes = 0;
        let mut solve = || {
            if let Some(claim) = self.txn.open_claim(position, goal)? {
                nodes = self.search(solver, claim, control)?.nodes;
            }
            self.txn.solution(position)
        };
        let known = solve().map_err(|error| self.dispute(position, error))?;
        self.has_used_import |= known.is_imported;
        Ok(Solution { nodes, ..known })
    }

    /// Answers `question` by [`solve`](Self::solve), and charges `position` for all its parts.
    pub fn analyse(
        &mut self,
        solver: &mut Solver,
        position: &Position,
        question: Question,
        control: &Control,
    ) -> Result<Analysis, StoreError> {
        (self.root, self.has_used_import) = (Some(*position), false);
        let found = analyse(position, question, |at: &Position, goal| {
            self.solve(solver, at, goal, control)
        });
        self.root = None;
        let found = found.map_err(|error| self.dispute(position, error))?;
        Ok(Analysis { is_imported: self.has_used_import, ..found })
    }

    /// Searches for a move that reaches `lower`, a bound that was imported without one. Returns the
    /// nodes that this took.
    pub fn find_move(
        &mut self,
        solver: &mut Solver,
        position: &Position,
        lower: Score,
        control: &Control,
    ) -> Result<u64, StoreError> {
        if position.is_over() || lower == Bounds::unknown(position.size()).lower() {
            return Ok(0);
        }
        let claim = Claim { position: *position, goal: Goal::at_least(lower.discs()) };
        self.search(solver, claim, control).map(|found| found.nodes)
    }

    /// As [`Store::is_temporary`].
    pub fn is_temporary(&self) -> bool {
        self.store.is_temporary()
    }

    /// Stores the dispute behind `error`, if that is a contradiction met while working on `position`.
    /// Returns the error to report.
    fn dispute(&mut self, position: &Position, error: StoreError) -> StoreError {
        if !error.is_contradiction() {
            return error;
        }
        let found = self.txn.investigate(&error.disputed_position().unwrap_or(*position));
        found.and_then(|found| self.save().map(|()| found)).unwrap_or_else(Some).unwrap_or(error)
    }

    fn save(&mut self) -> Result<(), StoreError> {
        match self.store.is_writable() {
            true => self.store.commit(std::mem::replace(&mut self.txn, self.store.transaction())),
            false => Ok(()),
        }
    }

    /// Searches `claim`, and stores what that proves.
    fn search(
        &mut self,
        solver: &mut Solver,
        Claim { position, goal }: Claim,
        control: &Control,
    ) -> Result<Solution, StoreError> {
        let found = solver.solve(&position, goal, control);
        let mut proofs = Vec::from_iter(Proof::of_search(position, found));
        if !goal.is_settled_by(found.bounds) {
            proofs.extend(salvage(solver, &position));
        }

        let source = Source::worker(&default_name(), &build(solver));
        let source = self.txn.enrol(&source)?;
        let root = self.root.filter(|root| root.canonical().0 != position.canonical().0);
        for charged in [position].into_iter().chain(root) {
            self.txn.charge(&charged, self.run, found.nodes)?;
        }
        // A contradiction is committed like anything else before it is reported.
        let admitted = self.txn.admit_all(&proofs, source);
        self.save()?;
        admitted.map(|()| found)
    }
}
