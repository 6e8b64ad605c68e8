//! A database that is read beside its writer, and written only for a moment.

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError, RwLock},
    time::{Duration, Instant},
};

use crate::store::{Proof, Source, Store, StoreError, Transaction};

/// How far a lookup may lag behind another process's writes.
const STALENESS: Duration = Duration::from_millis(250);

/// The most proofs that wait for the write lock. Every lookup goes through all of them.
const MOST_UNSAVED: usize = 512;

pub(crate) struct Follower {
    path: PathBuf,
    reader: RwLock<Store>,
    refreshed: Mutex<Instant>,
    /// Whose searches the proofs come from.
    source: Source,
    /// What the running search has proved, or one proved while another process had the write lock.
    /// The oldest is first.
    unsaved: Mutex<Vec<Proof>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Follower {
    /// Creates the database if it is missing.
    pub fn open(path: &Path, source: Source) -> Result<Self, StoreError> {
        let reader = match Store::open_to_read(path) {
            Err(StoreError::Missing(_)) => {
                drop(Store::open(path)?);
                tracing::info!("created the database {}", path.display());
                Store::open_to_read(path)
            }
            opened => opened,
        };
        let (reader, refreshed) = (reader?.into(), Instant::now().into());
        Ok(Self { path: path.to_owned(), reader, refreshed, source, unsaved: Mutex::default() })
    }

    /// Reads the database as it is now, with what is yet to be saved. It blocks.
    pub(super) fn look_up<T>(
        &self,
        read: impl FnOnce(&Transaction) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let mut refreshed = lock(&self.refreshed);
        if refreshed.elapsed() > STALENESS {
            self.refresh()?;
            *refreshed = Instant::now();
        }
        drop(refreshed);
        let unsaved = lock(&self.unsaved).clone();
        let store = self.reader.read().unwrap_or_else(PoisonError::into_inner);
        let mut txn = store.transaction();
        self.learn(&mut txn, &unsaved)?;
        read(&txn)
    }

    fn refresh(&self) -> Result<(), StoreError> {
        let caught_up = self.reader.read().unwrap_or_else(PoisonError::into_inner).catch_up();
        if let Err(error) = caught_up {
            // The writer can delete a file before we have opened it.
            tracing::debug!(%error, "opening the database again");
            let fresh = Store::open_to_read(&self.path)?;
            *self.reader.write().unwrap_or_else(PoisonError::into_inner) = fresh;
        }
        Ok(())
    }

    fn learn(&self, txn: &mut Transaction, proofs: &[Proof]) -> Result<(), StoreError> {
        if proofs.is_empty() {
            return Ok(());
        }
        let source = txn.admit(&self.source)?;
        proofs.iter().try_for_each(|proof| txn.learn(proof, source).map(drop))
    }

    /// Shows `proof` to lookups from now on, and stores it at the next [`save`](Self::save).
    pub(super) fn keep(&self, proof: Proof) {
        lock(&self.unsaved).push(proof);
    }

    /// Stores the proofs that are waiting, and tells whether it could. It blocks. Only one thread at
    /// a time may keep and save.
    pub fn save(&self) -> Result<bool, StoreError> {
        let all = lock(&self.unsaved).clone();
        if all.is_empty() {
            return Ok(true);
        }
        *lock(&self.unsaved) = all[all.len().saturating_sub(MOST_UNSAVED)..].to_vec();
        let writer = match Store::open(&self.path) {
            Ok(writer) => writer,
            Err(StoreError::Locked(_)) => return Ok(false),
            Err(error) => {
                tracing::warn!("results are not saved: {error}");
                return Ok(false);
            }
        };
        let mut txn = writer.transaction();
        // A contradiction is committed like anything else before it is reported.
        let learnt = self.learn(&mut txn, &all);
        writer.commit(txn)?;
        drop(writer);
        self.refresh()?;
        lock(&self.unsaved).clear();
        learnt.map(|()| true)
    }
}
