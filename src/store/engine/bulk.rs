//! Writing and rewriting many records at once.

use rocksdb::{
    BottommostLevelCompaction, CompactOptions, IngestExternalFileOptions, SstFileWriter,
    WaitForCompactOptions,
};

use super::{directory, files::DRAFTS, tuning::table_options};
use crate::store::{Store, StoreError, Transaction, Writes, error::failure, transaction::Table};

/// The changes that a long task gathers before it commits them.
pub(in crate::store) const CHANGES_PER_COMMIT: u64 = 10_000;
/// The fewest facts that are worth a table file of their own.
pub(in crate::store) const BATCH: usize = 1 << 16;
/// A table may have this many files, and one more for each `BYTES_PER_FILE` that it holds.
const SPARE_FILES: u64 = 8;
/// An eighth of the size that RocksDB aims for.
const BYTES_PER_FILE: u64 = 8 << 20;
/// About what a packed fact takes.
const BYTES_PER_FACT: u64 = 8;

impl Store {
    /// As [`write`](Self::write), but many facts go past the log into a file of their own, after
    /// the other changes.
    pub(in crate::store) fn write_in_bulk(&self, all: Writes) -> Result<(), StoreError> {
        let (is_large, mut writes, mut facts) = (all.len() >= BATCH, Writes::new(), Vec::new());
        for change in all {
            match change {
                ((Table::Facts, key), Some(value)) if is_large => facts.push((key, value)),
                (slot, value) => _ = writes.insert(slot, value),
            }
        }
        self.write(writes)?;
        let ingest = || self.ingest(Table::Facts, facts.iter().map(|(key, value)| (key, value)));
        self.filters.around(facts.iter().map(|(key, _)| &key[..]), ingest)
    }

    /// Adds `records`, which are in order, as one synced table file.
    pub(in crate::store) fn ingest<B: AsRef<[u8]>>(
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
        let (options, file) = (table_options(table), folder.path().join("table"));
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
        let bytes = self.db.get_column_family_metadata_cf(self.family(Table::Facts)).size;
        let all = bytes / BYTES_PER_FACT;
        if added >= (all / 4).max(BATCH as u64) { self.compact() } else { self.flush() }
    }

    /// Commits `txn` and starts it afresh once it has grown large, so that memory stays flat.
    pub(in crate::store) fn relieve<'a>(
        &'a self,
        txn: &mut Transaction<'a>,
    ) -> Result<(), StoreError> {
        match txn.changes() as u64 {
            CHANGES_PER_COMMIT.. => self.commit(std::mem::replace(txn, self.transaction())),
            _ => Ok(()),
        }
    }

    /// Moves what is in the log to the tables, so that the next reader need not replay it.
    pub(in crate::store) fn flush(&self) -> Result<(), StoreError> {
        let flush = |table| self.db.flush_cf(self.family(table)).map_err(failure(&self.path));
        Table::ALL.into_iter().try_for_each(flush)
    }

    /// Deletes the hints that a coordinator had yet to prune when it stopped.
    pub fn finish_pruning(&self) -> Result<(), StoreError> {
        let mut txn = self.transaction();
        while txn.prune_hints(&[], |_| false)? {
            self.relieve(&mut txn)?;
        }
        self.commit(txn)
    }

    /// Rewrites every table in its smallest form. Nothing else may write meanwhile.
    pub fn compact(&self) -> Result<(), StoreError> {
        self.pack_facts().and_then(|()| self.merge_files())
    }

    /// Has RocksDB rewrite every table with the records that it has.
    pub(in crate::store) fn merge_files(&self) -> Result<(), StoreError> {
        self.flush()?;
        Table::ALL.into_iter().try_for_each(|table| self.compact_table(table))
    }

    /// Compacts each table that has many more files than its size calls for. Every short command
    /// leaves a small file, and RocksDB never merges those whose keys do not overlap.
    pub(in crate::store) fn merge_small_files(&self) -> Result<(), StoreError> {
        for table in Table::ALL {
            let found = self.db.get_column_family_metadata_cf(self.family(table));
            if found.file_count as u64 > SPARE_FILES + found.size / BYTES_PER_FILE {
                self.compact_table(table)?;
            }
        }
        Ok(())
    }

    fn compact_table(&self, table: Table) -> Result<(), StoreError> {
        let mut options = CompactOptions::default();
        options.set_bottommost_level_compaction(BottommostLevelCompaction::ForceOptimized);
        self.db.compact_range_cf_opt(self.family(table), None::<&[u8]>, None::<&[u8]>, &options);
        // The bindings drop a compaction's own error, but the database remembers it.
        self.db.wait_for_compact(&WaitForCompactOptions::default()).map_err(failure(&self.path))
    }
}
