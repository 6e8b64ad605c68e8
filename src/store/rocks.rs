//! The database on disk.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use backon::{BlockingRetryable, ExponentialBuilder};
use rocksdb::{
    BlockBasedOptions, Cache, ColumnFamily, ColumnFamilyDescriptor, DB, DBCompressionType,
    DBRecoveryMode, Options, WriteBatch, WriteOptions,
};
use tempfile::TempDir;

use super::{
    StoreError,
    directory::{self, WriteLock},
    ledger::{Ledger, Table, Tables},
};

const BLOCK_BYTES: usize = 16 << 10;
const CACHE_BYTES: usize = 128 << 20;
/// Bounds the log that is replayed on opening, and so the time that opening takes.
const LOG_BYTES: u64 = 32 << 20;

/// An open database. Its calls block, so keep them off async threads.
pub(crate) struct Store {
    // Declared first, so that it closes before the lock goes.
    db: DB,
    path: PathBuf,
    write_lock: Option<WriteLock>,
}

impl Store {
    /// Opens the database at `path` as its only writer, and creates it if it is missing.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let mut lock = WriteLock::acquire(path)?;
        let mut options = database_options();
        options.create_if_missing(lock.is_new());
        options.create_missing_column_families(lock.is_new());
        let db = DB::open_cf_descriptors(&options, path, families()).map_err(failure(path))?;
        lock.seal()?;
        Ok(Self { db, path: path.to_owned(), write_lock: Some(lock) })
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
            let db =
                DB::open_cf_descriptors_as_secondary(&options, path, scratch.path(), families())?;
            db.try_catch_up_with_primary().map(|()| db)
        };
        // The writer can delete a file between our reading its name and opening it.
        let retries = ExponentialBuilder::new().with_min_delay(Duration::from_millis(20));
        let db = open.retry(retries).call().map_err(failure(path))?;
        Ok(Self { db, path: path.to_owned(), write_lock: None })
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
        let mut batch = WriteBatch::default();
        for ((table, key), value) in ledger.into_writes() {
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

    fn family(&self, table: Table) -> &ColumnFamily {
        self.db.cf_handle(table.name()).expect("every table is opened with the database")
    }
}

impl Tables for Store {
    fn read(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.db.get_cf(self.family(table), key).map_err(failure(&self.path))
    }
}

fn failure(path: &Path) -> impl Fn(rocksdb::Error) -> StoreError {
    move |cause| StoreError::Rocks { path: path.to_owned(), cause }
}

fn database_options() -> Options {
    let mut options = Options::default();
    // A torn last record was never acknowledged. The default would also drop, in silence,
    // everything after damage in the middle of the log.
    options.set_wal_recovery_mode(DBRecoveryMode::TolerateCorruptedTailRecords);
    options.set_max_total_wal_size(LOG_BYTES);
    options.set_keep_log_file_num(4);
    options
}

fn families() -> [ColumnFamilyDescriptor; Table::ALL.len()] {
    let mut blocks = BlockBasedOptions::default();
    blocks.set_block_size(BLOCK_BYTES);
    blocks.set_block_cache(&Cache::new_lru_cache(CACHE_BYTES));
    // Most lookups of a growing proof miss.
    blocks.set_hybrid_ribbon_filter(10.0, 1);
    Table::ALL.map(|table| {
        let mut options = Options::default();
        options.set_block_based_table_factory(&blocks);
        options.set_compression_type(DBCompressionType::Zstd);
        ColumnFamilyDescriptor::new(table.name(), options)
    })
}
