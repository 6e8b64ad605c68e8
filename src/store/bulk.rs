//! Writing and rewriting many records at once.

use rocksdb::{
    BottommostLevelCompaction, CompactOptions, IngestExternalFileOptions, SstFileWriter,
    WaitForCompactOptions, properties,
};

use super::{
    Ledger, Store, StoreError, Writes, directory, ledger::Table, rocks::failure,
    tuning::table_options,
};

/// The changes that a long task gathers before it commits them.
pub(super) const CHANGES_PER_COMMIT: u64 = 10_000;
/// The fewest facts that are worth a table file of their own.
pub(super) const BATCH: usize = 1 << 16;
/// The folder of table files that are being written.
pub(super) const DRAFTS: &str = "drafts";

impl Store {
    /// As [`commit`](Self::commit), but many facts go past the log into a file of their own, after
    /// the other changes.
    pub(super) fn commit_in_bulk(&self, ledger: Ledger<'_>) -> Result<(), StoreError> {
        let (is_large, mut writes, mut facts) =
            (ledger.changes() >= BATCH, Writes::new(), Vec::new());
        for change in ledger.into_writes() {
            match change {
                ((Table::Facts, key), Some(value)) if is_large => facts.push((key, value)),
                (slot, value) => _ = writes.insert(slot, value),
            }
        }
        self.write(writes)?;
        self.ingest(Table::Facts, facts.into_iter())
    }

    /// Adds `records`, which are in order, as one synced table file.
    pub(super) fn ingest<B: AsRef<[u8]>>(
        &self,
        table: Table,
        mut records: impl ExactSizeIterator<Item = (B, B)>,
    ) -> Result<(), StoreError> {
        if records.len() == 0 {
            return Ok(());
        }
        let drafts = self.path.join(DRAFTS);
        let folder = std::fs::create_dir_all(&drafts).and_then(|()| tempfile::tempdir_in(&drafts));
        let folder = folder.map_err(directory::failure(&self.path))?;
        let (options, file) = (table_options(), folder.path().join("table"));
        let mut moved = IngestExternalFileOptions::default();
        moved.set_move_files(true);
        let mut write = || {
            let mut writer = SstFileWriter::create(&options);
            writer.open(&file)?;
            records.try_for_each(|(key, value)| writer.put(key, value))?;
            writer.finish()?;
            self.db.ingest_external_file_cf_opts(self.family(table), &moved, vec![&file])
        };
        write().map_err(failure(&self.path))
    }

    /// Ends a task that has `added` facts: compacts if they are many and much of the database, and
    /// otherwise only flushes.
    pub fn tidy(&self, added: u64) -> Result<(), StoreError> {
        let facts = self.family(Table::Facts);
        let all = self.db.property_int_value_cf(facts, properties::ESTIMATE_NUM_KEYS);
        let all = all.map_err(failure(&self.path))?.unwrap_or(0);
        if added >= (all / 4).max(BATCH as u64) { self.compact() } else { self.flush() }
    }

    /// Commits `ledger` and starts it afresh once it has grown large, so that memory stays flat.
    pub(super) fn relieve<'a>(&'a self, ledger: &mut Ledger<'a>) -> Result<(), StoreError> {
        match ledger.changes() as u64 {
            CHANGES_PER_COMMIT.. => self.commit(std::mem::replace(ledger, self.ledger())),
            _ => Ok(()),
        }
    }

    /// Moves what is in the log to the tables, so that the next reader need not replay it.
    fn flush(&self) -> Result<(), StoreError> {
        let flush = |table| self.db.flush_cf(self.family(table)).map_err(failure(&self.path));
        Table::ALL.into_iter().try_for_each(flush)
    }

    /// Rewrites every table in its smallest form.
    pub fn compact(&self) -> Result<(), StoreError> {
        self.flush()?;
        let mut options = CompactOptions::default();
        options.set_bottommost_level_compaction(BottommostLevelCompaction::ForceOptimized);
        for table in Table::ALL {
            self.db.compact_range_cf_opt(
                self.family(table),
                None::<&[u8]>,
                None::<&[u8]>,
                &options,
            );
        }
        // The bindings drop a compaction's own error, but the database remembers it.
        self.db.wait_for_compact(&WaitForCompactOptions::default()).map_err(failure(&self.path))
    }
}
