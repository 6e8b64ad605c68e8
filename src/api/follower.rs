//! A database that is read beside its writer for as long as a server or an engine runs, and is
//! written only for a moment.

use std::{
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use super::open;
use crate::{
    analysis::{Analysis, Book, BookError, Opening},
    game::{Goal, Position},
    search::{Control, Solution, Solver},
    store::{Problem, Proof, Reader, Source, Store, StoreError, Transaction},
};

/// The most proofs that wait for the write lock. Every lookup goes through all of them.
const MOST_UNSAVED: usize = 512;

pub(crate) struct Follower {
    reader: Reader,
    /// Whose searches the proofs come from.
    source: Source,
    /// What the running search has proved, or one proved while another process had the write lock.
    /// The oldest is first.
    unsaved: Mutex<Vec<Proof>>,
}

impl Follower {
    pub fn open(path: &Path, source: Source) -> Result<Self, StoreError> {
        Ok(Self { reader: Reader::open(path, open::to_read)?, source, unsaved: Mutex::default() })
    }

    /// As [`open`](Self::open), and creates the database if it is missing.
    pub fn open_or_create(path: &Path, source: Source) -> Result<Self, StoreError> {
        if let Err(StoreError::Missing(_)) = Store::require(path) {
            drop(Store::open(path)?);
            tracing::info!("created the database {}", path.display());
        }
        Self::open(path, source)
    }

    fn unsaved(&self) -> MutexGuard<'_, Vec<Proof>> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Forgets all but the newest of the proofs that wait.
    fn trim(&self) {
        let mut unsaved = self.unsaved();
        let excess = unsaved.len().saturating_sub(MOST_UNSAVED);
        unsaved.drain(..excess);
    }

    /// Reads the database as it is now, with what is yet to be saved. It blocks.
    pub fn look_up<T>(
        &self,
        read: impl FnOnce(&Transaction) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let unsaved = self.unsaved().clone();
        self.reader.read(|store| {
            let mut txn = store.transaction();
            match self.admit(&mut txn, &unsaved) {
                // The reads that a contradiction concerns meet its dispute, and no others.
                Err(error) if !error.is_contradiction() => Err(error),
                _ => read(&txn),
            }
        })
    }

    fn admit(&self, txn: &mut Transaction, proofs: &[Proof]) -> Result<(), StoreError> {
        if proofs.is_empty() {
            return Ok(());
        }
        let source = txn.enrol(&self.source)?;
        txn.admit_all(proofs, source)
    }

    /// Shows `proof` to lookups from now on, and stores it at the next [`save`](Self::save).
    pub fn keep(&self, proof: Proof) {
        self.unsaved().push(proof);
    }

    /// Stores the proofs that are waiting, and tells whether it could. It blocks. Only one thread at
    /// a time may keep and save.
    pub fn save(&self) -> Result<bool, StoreError> {
        let all = self.unsaved().clone();
        if all.is_empty() {
            return Ok(true);
        }
        self.trim();
        let Some(admitted) = self.write(|txn| self.admit(txn, &all))? else { return Ok(false) };
        self.unsaved().clear();
        admitted.map(|()| true)
    }

    /// Stores the dispute behind a contradiction that was met at `position` or along its line, unless
    /// another process is writing. It blocks.
    pub fn investigate(&self, position: &Position) -> Result<(), StoreError> {
        self.write(|txn| txn.investigate(position))?.transpose().map(drop)
    }

    /// Runs `change` as the writer, if it can become that. A contradiction is committed like anything
    /// else before it is reported.
    fn write<T>(
        &self,
        change: impl FnOnce(&mut Transaction) -> T,
    ) -> Result<Option<T>, StoreError> {
        let writer = match Store::open_existing(self.reader.path()) {
            Ok(writer) => writer,
            Err(StoreError::Locked(_) | StoreError::File(_)) => return Ok(None),
            Err(error) => {
                tracing::warn!("results are not saved: {error}");
                return Ok(None);
            }
        };
        let mut txn = writer.transaction();
        let changed = change(&mut txn);
        writer.commit(txn).map(|()| Some(changed))
    }
}

/// What it proves lasts as long as it does, and is never saved.
impl Book for Follower {
    fn recall(&self, position: &Position) -> Result<Analysis, BookError> {
        Ok(self.look_up(|txn| txn.answer(&Problem::lookup(*position, false)))?)
    }

    fn opening(&self, position: &Position) -> Result<Opening, BookError> {
        Ok(self.look_up(|txn| txn.opening(position))?)
    }

    fn learn(&mut self, game: &[Position]) -> Result<(), BookError> {
        match Store::open_existing(self.reader.path())?.learn_game(game)? {
            true => Ok(()),
            false => Err(BookError("the game is not over".into())),
        }
    }

    fn prove(
        &mut self,
        solver: &mut Solver,
        position: &Position,
        goal: Goal,
        control: &Control,
    ) -> Result<Solution, BookError> {
        let mut nodes = 0;
        if let Some(claim) = self.look_up(|txn| txn.open_claim(position, goal))? {
            let found = solver.solve(position, claim.goal, control);
            Proof::of_search(*position, found).into_iter().for_each(|proof| self.keep(proof));
            self.trim();
            nodes = found.nodes;
        }
        Ok(Solution { nodes, ..self.look_up(|txn| txn.solution(position))? })
    }
}
