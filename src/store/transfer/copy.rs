//! Backups. One is a database in its own right, written record by record, so it shares no file
//! with the original, every checksum has been verified, and the records can cross a network.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::{
    store::{
        Store, StoreError,
        engine::{directory, files::sync_folder as sync, rocks::Pair},
        transaction::Table,
    },
    system::writing::MARKER,
};

/// The bytes of records in one chunk, roughly.
const CHUNK_BYTES: usize = 256 << 10;
/// The records in one table file of a copy.
const FILE_RECORDS: usize = 1 << 20;

/// Consecutive records of one table.
pub(crate) struct Chunk {
    pub table: Table,
    pub records: Vec<Pair>,
}

impl Store {
    /// Gives `sink` all records as of one moment, in order.
    pub fn dump<E: From<StoreError>>(
        &self,
        mut sink: impl FnMut(Chunk) -> Result<(), E>,
    ) -> Result<(), E> {
        // A reader's view never changes.
        let snapshot = self.is_writable().then(|| self.db.snapshot());
        for table in Table::ALL {
            let (mut records, mut bytes) = (Vec::new(), 0);
            for pair in self.scan(table, &[], snapshot.as_ref()) {
                let (key, value) = pair?;
                bytes += key.len() + value.len();
                records.push((key, value));
                if bytes >= CHUNK_BYTES {
                    sink(Chunk { table, records: std::mem::take(&mut records) })?;
                    bytes = 0;
                }
            }
            sink(Chunk { table, records })?;
        }
        Ok(())
    }
}

/// A copy that is being written. Nothing has its name until it is finished.
pub(crate) struct Draft {
    // Declared first, so that it closes before its directory goes.
    store: Store,
    scratch: TempDir,
    target: PathBuf,
    waiting: Chunk,
    positions: u64,
}

impl Draft {
    /// Starts a copy for `target`, which must be absent or an empty directory.
    pub fn new(target: &Path) -> Result<Self, StoreError> {
        if !directory::is_vacant(target).unwrap_or(false) {
            return Err(StoreError::Occupied(target.to_owned()));
        }
        // A directory that exists may be a mounted volume, which nothing can be renamed into.
        let home = if target.exists() { target } else { parent(target) };
        let scratch = fs::create_dir_all(home)
            .and_then(|()| TempDir::with_prefix_in(".outflank-draft-", home))
            .map_err(directory::failure(target))?;
        let store = Store::open(&scratch.path().join("db"))?;
        let waiting = Chunk { table: Table::Meta, records: Vec::new() };
        Ok(Self { store, scratch, target: target.to_owned(), waiting, positions: 0 })
    }

    /// Takes the next chunk of a [`dump`](Store::dump).
    pub fn add(&mut self, mut chunk: Chunk) -> Result<(), StoreError> {
        if chunk.table != self.waiting.table || self.waiting.records.len() >= FILE_RECORDS {
            self.write_file()?;
            self.waiting.table = chunk.table;
        }
        self.positions += if chunk.table == Table::Facts { chunk.records.len() as u64 } else { 0 };
        self.waiting.records.append(&mut chunk.records);
        Ok(())
    }

    /// A directory for temporary files, which goes with the draft.
    pub(in crate::store) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// The copy, with all that has been added so far.
    pub(in crate::store) fn store(&mut self) -> Result<&Store, StoreError> {
        self.write_file()?;
        self.store.look_for_packs();
        Ok(&self.store)
    }

    /// Gives the copy its name. Returns its positions and its bytes.
    pub fn finish(mut self) -> Result<(u64, u64), StoreError> {
        self.write_file()?;
        self.store.record_revocations()?;
        let Self { store, scratch, target, positions, .. } = self;
        let draft = store.path.clone();
        drop(store);
        publish(&draft, &target).map_err(directory::failure(&target))?;
        drop(scratch);
        Ok((positions, directory::bytes(&target)?))
    }

    fn write_file(&mut self) -> Result<(), StoreError> {
        let Chunk { table, records } = &mut self.waiting;
        self.store.ingest(*table, records.drain(..))
    }
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn publish(draft: &Path, target: &Path) -> io::Result<()> {
    if !target.exists() {
        return fs::rename(draft, target).and_then(|()| sync(parent(target)));
    }
    // Without its marker, the directory is not taken for a database.
    for name in fs::read_dir(draft)?.map(|file| file.map(|file| file.file_name())) {
        let name = name?;
        if name != MARKER {
            fs::rename(draft.join(&name), target.join(&name))?;
        }
    }
    sync(target)?;
    fs::rename(draft.join(MARKER), target.join(MARKER)).and_then(|()| sync(target))
}
