//! The database on disk.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use backon::{BlockingRetryable, ConstantBuilder, ExponentialBuilder};
use prost::Message;
use rocksdb::{
    ColumnFamily, DB, Direction, IteratorMode, ReadOptions, Snapshot, WriteBatch, WriteOptions,
};
use tempfile::TempDir;

use super::{
    directory::{self, WriteLock},
    files::{DRAFTS, WRITER},
    host,
    integrity::{self, Logs},
    ledger,
    reader::ManifestStamp,
    tuning::{cache_bytes, database_options, families, reading_options},
    watermark::Recorder,
};
use crate::{
    game::Position,
    store::{
        StoreError,
        error::failure,
        facts::{fact::Record, filter::Filters},
        transaction::{Facts, Rows, Table, Tables, Transaction, Writes, fact_keys},
        trust::tally,
    },
};

/// A key and its value.
pub(in crate::store) type Pair = (Box<[u8]>, Box<[u8]>);

/// An open database. Its calls block, so keep them off async threads.
pub(crate) struct Store {
    // Declared first, so that it closes before the lock goes.
    pub(in crate::store) db: Arc<DB>,
    pub(in crate::store) path: PathBuf,
    pub(in crate::store) has_packs: AtomicBool,
    pub(in crate::store) filters: Filters,
    recorder: Option<Recorder>,
    write_lock: Option<WriteLock>,
    is_temporary: bool,
}

impl Store {
    /// Opens the database at `path` as its only writer, and creates it if it is missing. A
    /// revocation that was interrupted is finished first.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let (filters, mut lock) = (Filters::new(cache_bytes()?), WriteLock::acquire(path)?);
        if !lock.is_new() {
            integrity::verify(path, Logs::Replay)?;
        }
        host::announce(path).map_err(directory::failure(path))?;
        let mut options = database_options();
        options.create_if_missing(lock.is_new());
        options.create_missing_column_families(true);
        let db = DB::open_cf_descriptors(&options, path, families(&Table::ALL))
            .map_err(failure(path))?;
        let db = Arc::new(db);
        let recorder = Recorder::start(Arc::clone(&db), path).map_err(directory::failure(path))?;
        lock.seal()?;
        let store = Self {
            db,
            path: path.to_owned(),
            has_packs: false.into(),
            filters,
            recorder: Some(recorder),
            write_lock: Some(lock),
            is_temporary: false,
        };
        store.look_for_packs();
        store.merge_small_files()?;
        store.record_revocations()?;
        store.finish_revocation().map(|_| store)
    }

    /// See [`Database::abandon`](crate::Database::abandon).
    pub fn abandon(mut self) {
        drop(self.write_lock.take());
        std::mem::forget(self);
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
    /// on this host may be writing it.
    pub fn open_to_read(path: &Path) -> Result<Self, StoreError> {
        let cache = directory::require_database(path).and_then(|()| cache_bytes())?;
        let open = || {
            host::require_local_writer(path)?;
            let manifest = ManifestStamp::read(path).ok();
            let db = open_secondary(path).map(Arc::new);
            // The writer may have moved a log into table files between our reading the one and the other.
            if manifest != ManifestStamp::read(path).ok() {
                return Err(StoreError::Restless(path.to_owned()));
            }
            let (path, has_packs, filters) = (path.to_owned(), true.into(), Filters::new(cache));
            let store = Self {
                db: db?,
                path,
                has_packs,
                filters,
                recorder: None,
                write_lock: None,
                is_temporary: false,
            };
            store.look_for_packs();
            store.require_no_revocation().map(|()| store)
        };
        let is_restless = |error: &StoreError| matches!(error, StoreError::Restless(_));
        let soon = ConstantBuilder::new().with_delay(Duration::from_millis(20)).with_max_times(100);
        // The writer can delete a file between our reading its name and opening it.
        let later =
            ExponentialBuilder::new().with_min_delay(Duration::from_millis(10)).with_max_times(5);
        let open_at_rest = || open.retry(soon.with_jitter()).when(is_restless).call();
        open_at_rest.retry(later).when(|error| !is_restless(error)).call()
    }

    /// A database to read, with what `fill` writes. Messages call it `name`. Its files are deleted
    /// as soon as they are open, so they go however the process ends.
    pub fn temporary(
        name: &Path,
        fill: impl FnOnce(&Self) -> Result<(), StoreError>,
    ) -> Result<Self, StoreError> {
        let folder = TempDir::with_prefix("outflank-");
        let folder = folder.map_err(directory::failure(&std::env::temp_dir()))?;
        fill(&Self::open(folder.path())?)?;
        let mut store = Self::open_to_read(folder.path())?;
        (store.path, store.is_temporary) = (name.into(), true);
        Ok(store)
    }

    /// Whether it was made by [`temporary`](Self::temporary), and so never changes.
    pub fn is_temporary(&self) -> bool {
        self.is_temporary
    }

    /// Lets a reader see what has been added to the logs. That is all that has happened only if the
    /// manifest is as it was.
    pub(super) fn catch_up(&mut self) -> Result<(), StoreError> {
        host::require_local_writer(&self.path)?;
        self.filters = Filters::new(cache_bytes()?);
        self.db.try_catch_up_with_primary().map_err(failure(&self.path))?;
        self.look_for_packs();
        Ok(())
    }

    /// While a source is being revoked, any bound might yet be withdrawn.
    pub(super) fn require_no_revocation(&self) -> Result<(), StoreError> {
        match self.transaction().is_revoking()? {
            true => Err(StoreError::Revoking(self.path.clone())),
            false => Ok(()),
        }
    }

    /// Gives each revocation an id and a line in the ledger, if it has none.
    pub(in crate::store) fn record_revocations(&self) -> Result<(), StoreError> {
        let (mut txn, io) = (self.transaction(), directory::failure(&self.path));
        let (tallies, copied) = (txn.tallies()?, ledger::read(&self.path).map_err(&io)?);
        let mut lacking = Vec::new();
        for tally in &tallies {
            // One that is added here reaches the ledger with its commit.
            if txn.add_tally(tally)?.is_none() && copied.get(&tally.key) != Some(&tally.ids) {
                lacking.push((&tally.key[..], tally.ids.clone()));
            }
        }
        ledger::append(&self.path, &lacking).map_err(&io)?;
        self.commit(txn)
    }

    /// Whether it was opened by [`open`](Self::open).
    pub fn is_writable(&self) -> bool {
        self.write_lock.is_some()
    }

    /// A view of what is committed, to read and to gather writes in.
    pub fn transaction(&self) -> Transaction<'_> {
        Transaction::new(self)
    }

    /// Writes all of `txn`'s changes or none, and returns once they would survive a power cut.
    pub fn commit(&self, txn: Transaction<'_>) -> Result<(), StoreError> {
        self.write(txn.into_writes())
    }

    /// As [`commit`](Self::commit), for writes that have left their transaction.
    pub fn write(&self, writes: Writes) -> Result<(), StoreError> {
        let mut batch = WriteBatch::default();
        let mut revocations = Vec::new();
        for ((table, key), value) in &writes {
            let family = self.family(*table);
            match value {
                Some(value) => batch.put_cf(family, key, value),
                None if self.may_be_packed(*table) => batch.put_cf(family, key, []),
                None => batch.delete_cf(family, key),
            }
            let ids = value
                .as_deref()
                .filter(|_| *table == Table::Meta && key.starts_with(tally::PREFIX));
            revocations
                .extend(ids.and_then(|ids| Some((&key[..], tally::Ids::decode(ids).ok()?.ids))));
        }
        self.filters.around(fact_keys(&writes), || self.write_batch(batch))?;
        ledger::append(&self.path, &revocations).map_err(directory::failure(&self.path))
    }

    pub(in crate::store) fn write_batch(&self, batch: WriteBatch) -> Result<(), StoreError> {
        if batch.is_empty() {
            return Ok(());
        }
        let mut synced = WriteOptions::default();
        synced.set_sync(true);
        self.db.write_opt(batch, &synced).map_err(failure(&self.path))
    }

    /// The size of its files.
    pub fn bytes(&self) -> Result<u64, StoreError> {
        match self.is_temporary {
            true => Ok(integrity::listed_files(&self.db, &self.path)?.values().sum()),
            false => directory::bytes(&self.path),
        }
    }

    /// Every stored position in its canonical form, with fewer empties before more.
    pub fn records(&self) -> impl Iterator<Item = Result<(Position, Record), StoreError>> {
        self.scan(Table::Facts, &[], None).map(|pair| {
            let (key, value) = pair?;
            Record::parse(&key, &value)
        })
    }

    /// The records of `table` whose keys start with `prefix`, in order, as they are now or at
    /// `snapshot`. It ends after an error.
    pub(in crate::store) fn scan<'a>(
        &'a self,
        table: Table,
        prefix: &[u8],
        snapshot: Option<&'a Snapshot<'a>>,
    ) -> impl Iterator<Item = Result<Pair, StoreError>> + use<'a> {
        self.records_from(table, prefix, prefix, snapshot)
    }

    /// As [`scan`](Self::scan), beginning at the key `from`.
    pub(in crate::store) fn records_from<'a>(
        &'a self,
        table: Table,
        prefix: &[u8],
        from: &[u8],
        snapshot: Option<&'a Snapshot<'a>>,
    ) -> Box<dyn Iterator<Item = Result<Pair, StoreError>> + 'a> {
        match table {
            Table::Facts => Box::new(self.facts_from(prefix, from, snapshot)),
            _ => Box::new(self.stored(table, prefix, from, snapshot)),
        }
    }

    /// The same as RocksDB has them, with no pack opened.
    pub(in crate::store) fn stored<'a>(
        &'a self,
        table: Table,
        prefix: &[u8],
        from: &[u8],
        snapshot: Option<&'a Snapshot<'a>>,
    ) -> impl Iterator<Item = Result<Pair, StoreError>> + use<'a> {
        let (mut options, start) =
            (ReadOptions::default(), IteratorMode::From(from, Direction::Forward));
        options.fill_cache(!prefix.is_empty());
        options.set_iterate_range(rocksdb::PrefixRange(prefix));
        snapshot.inspect(|snapshot| options.set_snapshot(snapshot));
        let family = self.db.cf_handle(table.name());
        let pairs = family.map(|found| self.db.iterator_cf_opt(found, options, start));
        pairs.into_iter().flatten().map(|pair| pair.map_err(failure(&self.path)))
    }

    pub(in crate::store) fn family(&self, table: Table) -> &ColumnFamily {
        self.db.cf_handle(table.name()).expect("a writer opens every table")
    }
}

/// RocksDB's read-only mode is undefined beside a writer; a secondary instance is not.
fn open_secondary(path: &Path) -> Result<DB, StoreError> {
    let before = integrity::verify(path, Logs::Skip)?;
    // It holds only RocksDB's log of events, so it can go as soon as the database is open.
    let scratch = TempDir::with_prefix("outflank-").map_err(directory::failure(path))?;
    let (options, tables) = (reading_options(path)?, families(&before.tables));
    let db = DB::open_cf_descriptors_as_secondary(&options, path, scratch.path(), tables)
        .map_err(failure(path))?;
    // A secondary instance takes a table file that will not open for one that is still being
    // written, and shows an older state in silence. So it may lack only what a writer has dropped.
    let lacking = &before.table_files - &integrity::listed_files(&db, path)?.into_keys().collect();
    if !lacking.is_empty() {
        let after = integrity::verify(path, Logs::Skip)?;
        if let Some(name) = lacking.intersection(&after.table_files).next() {
            return Err(StoreError::corrupt(
                path,
                format!("{name} or an older file will not open"),
            ));
        }
    }
    Ok(db)
}

impl Drop for Store {
    /// Leaves nothing in the log, and clears away the drafts of table files, those of a writer that
    /// was killed included.
    fn drop(&mut self) {
        let Some(recorder) = self.recorder.take() else { return };
        // After a failure the log still has everything, and the watermark says that it is needed.
        let is_flushed = self.flush().is_ok();
        self.db.cancel_all_background_work(true);
        recorder.finish(is_flushed);
        let _ = std::fs::remove_dir_all(self.path.join(DRAFTS));
        let _ = std::fs::remove_file(self.path.join(WRITER));
    }
}

impl Tables for Store {
    fn filters(&self) -> &Filters {
        &self.filters
    }

    fn read(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        let Some(family) = self.db.cf_handle(table.name()) else { return Ok(None) };
        let found = self.db.get_cf(family, key).map_err(failure(&self.path))?;
        if table == Table::Facts { self.loose_or_packed(key, found) } else { Ok(found) }
    }

    fn read_sorted(
        &self,
        table: Table,
        keys: &[Vec<u8>],
    ) -> Vec<Result<Option<Vec<u8>>, StoreError>> {
        let Some(family) = self.db.cf_handle(table.name()) else {
            return keys.iter().map(|_| Ok(None)).collect();
        };
        let found = self.db.batched_multi_get_cf(family, keys, true).into_iter();
        found.map(|it| Ok(it.map_err(failure(&self.path))?.map(|value| value.to_vec()))).collect()
    }

    fn layer_from(&self, layer: u8, from: &[u8]) -> Facts<'_> {
        self.inline_facts_from(&[layer], from.max(&[layer]), None)
    }

    fn page(
        &self,
        table: Table,
        prefix: &[u8],
        from: &[u8],
        most: usize,
    ) -> Result<Rows, StoreError> {
        let pairs = self.records_from(table, prefix, from, None).take(most);
        pairs.map(|pair| pair.map(|(key, value)| (key.into(), value.into()))).collect()
    }
}
