//! The database on disk.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use backon::{BlockingRetryable, ExponentialBuilder};
use rocksdb::{
    ColumnFamily, DB, ErrorKind, IteratorMode, ReadOptions, Snapshot, WriteBatch, WriteOptions,
};
use tempfile::TempDir;

use super::{
    StoreError,
    bulk::DRAFTS,
    directory::{self, WriteLock},
    fact::Record,
    key::Key,
    ledger::{Ledger, Table, Tables, Writes},
    tuning::{database_options, families},
};
use crate::game::Position;

/// A key and its value.
pub(super) type Pair = (Box<[u8]>, Box<[u8]>);

/// An open database. Its calls block, so keep them off async threads.
pub(crate) struct Store {
    // Declared first, so that it closes before the lock goes.
    pub(super) db: DB,
    pub(super) path: PathBuf,
    write_lock: Option<WriteLock>,
}

impl Store {
    /// Opens the database at `path` as its only writer, and creates it if it is missing. A
    /// revocation that was interrupted is finished first.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let mut lock = WriteLock::acquire(path)?;
        let mut options = database_options();
        options.create_if_missing(lock.is_new());
        options.create_missing_column_families(true);
        let db = DB::open_cf_descriptors(&options, path, families(&Table::ALL))
            .map_err(failure(path))?;
        lock.seal()?;
        let store = Self { db, path: path.to_owned(), write_lock: Some(lock) };
        store.finish_revocation().map(|_| store)
    }

    /// Checks that `path` holds a database, without opening it.
    pub fn require(path: &Path) -> Result<(), StoreError> {
        directory::require_database(path)
    }

    /// As [`open`](Self::open), but a missing database is an error.
    pub fn open_existing(path: &Path) -> Result<Self, StoreError> {
        directory::require_database(path).and_then(|()| Self::open(path))
    }

    /// Opens the database at `path` as it is now, and changes none of its files. Another process
    /// may be writing it.
    pub fn open_to_read(path: &Path) -> Result<Self, StoreError> {
        directory::require_database(path)?;
        // It holds only RocksDB's log of events, so it can go as soon as the database is open.
        let scratch = TempDir::with_prefix("outflank-").map_err(directory::failure(path))?;
        // RocksDB's read-only mode is undefined beside a writer; a secondary instance is not.
        let open = || {
            let options = database_options();
            let names = DB::list_cf(&options, path).map_err(failure(path))?;
            // Format 1 has no table of evidence.
            let mut tables = Vec::from(Table::ALL);
            tables.retain(|&t| t != Table::Evidence || names.iter().any(|name| name == t.name()));
            // A secondary instance takes a table file that is missing or will not open for one
            // that is still being written, and shows an older state in silence. Read-only mode
            // reports it. Nothing is read through that, and it is spared the log.
            let mut strict = database_options();
            strict.set_wal_dir(scratch.path());
            let db = DB::open_cf_descriptors_read_only(&strict, path, families(&tables), false)
                .map(drop)
                .and_then(|()| {
                    let tables = families(&tables);
                    DB::open_cf_descriptors_as_secondary(&options, path, scratch.path(), tables)
                })
                .map_err(failure(path))?;
            let store = Self { db, path: path.to_owned(), write_lock: None };
            store.catch_up().map(|()| store)
        };
        // The writer can delete a file between our reading its name and opening it.
        let retries =
            ExponentialBuilder::new().with_min_delay(Duration::from_millis(10)).with_max_times(5);
        open.retry(retries).call()
    }

    /// Lets a reader see what has been committed since it was opened.
    pub fn catch_up(&self) -> Result<(), StoreError> {
        if !self.is_writable() {
            self.db.try_catch_up_with_primary().map_err(failure(&self.path))?;
        }
        match self.ledger().is_revoking()? {
            true => Err(StoreError::Revoking(self.path.clone())),
            false => Ok(()),
        }
    }

    /// Whether it was opened by [`open`](Self::open).
    pub fn is_writable(&self) -> bool {
        self.write_lock.is_some()
    }

    /// A view of what is committed, to read and to gather writes in.
    pub fn ledger(&self) -> Ledger<'_> {
        Ledger::new(self)
    }

    /// Writes all of `ledger`'s changes or none, and returns once they would survive a power cut.
    pub fn commit(&self, ledger: Ledger<'_>) -> Result<(), StoreError> {
        self.write(ledger.into_writes())
    }

    pub(super) fn write(&self, writes: Writes) -> Result<(), StoreError> {
        let mut batch = WriteBatch::default();
        for ((table, key), value) in writes {
            match value {
                Some(value) => batch.put_cf(self.family(table), key, value),
                None => batch.delete_cf(self.family(table), key),
            }
        }
        if batch.is_empty() {
            return Ok(());
        }
        let mut synced = WriteOptions::default();
        synced.set_sync(true);
        self.db.write_opt(batch, &synced).map_err(failure(&self.path))
    }

    /// The size of its files.
    pub fn bytes(&self) -> Result<u64, StoreError> {
        directory::bytes(&self.path)
    }

    /// Every stored position in its canonical form, with fewer empties before more.
    pub fn records(&self) -> impl Iterator<Item = Result<(Position, Record), StoreError>> {
        self.scan(Table::Facts, &[], None).map(|pair| {
            let (key, value) = pair?;
            let key = Key::decode(&key)
                .ok_or_else(|| StoreError::Damaged(format!("the key {key:02x?}")))?;
            let position = *key.position();
            let record = Record::decode(&key, &value);
            Ok((position, record.ok_or_else(|| StoreError::Damaged(position.to_string()))?))
        })
    }

    /// The records of `table` whose keys start with `prefix`, in order, as they are now or at
    /// `snapshot`. It ends after an error.
    pub(super) fn scan<'a>(
        &'a self,
        table: Table,
        prefix: &[u8],
        snapshot: Option<&'a Snapshot<'a>>,
    ) -> impl Iterator<Item = Result<Pair, StoreError>> + use<'a> {
        let mut options = ReadOptions::default();
        options.fill_cache(!prefix.is_empty());
        options.set_iterate_range(rocksdb::PrefixRange(prefix));
        snapshot.inspect(|snapshot| options.set_snapshot(snapshot));
        let family = self.db.cf_handle(table.name());
        let pairs =
            family.map(|found| self.db.iterator_cf_opt(found, options, IteratorMode::Start));
        pairs.into_iter().flatten().map(|pair| pair.map_err(failure(&self.path)))
    }

    pub(super) fn family(&self, table: Table) -> &ColumnFamily {
        self.db.cf_handle(table.name()).expect("a writer opens every table")
    }
}

impl Drop for Store {
    /// Clears away the drafts of table files, those of a writer that was killed included.
    fn drop(&mut self) {
        if self.is_writable() {
            let _ = std::fs::remove_dir_all(self.path.join(DRAFTS));
        }
    }
}

impl Tables for Store {
    fn read(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        let Some(family) = self.db.cf_handle(table.name()) else { return Ok(None) };
        self.db.get_cf(family, key).map_err(failure(&self.path))
    }
}

pub(super) fn failure(path: &Path) -> impl Fn(rocksdb::Error) -> StoreError {
    // RocksDB tells a full disk from other failures of I/O only in the system's words.
    const FULL: [&str; 3] = ["No space left on device", "quota exceeded", "File too large"];
    move |cause| match (path.to_owned(), cause.kind()) {
        (path, ErrorKind::Corruption) => StoreError::Corrupt { path, cause },
        (path, _) if FULL.iter().any(|words| cause.as_ref().contains(words)) => {
            StoreError::Full { path, cause: cause.into_string() }
        }
        (path, _) => StoreError::Rocks { path, cause },
    }
}
