//! Opening what is left of a database, without changing it.

use std::{fs, io, os::unix::fs::symlink, path::Path};

use rocksdb::{DB, DBRecoveryMode};

use super::is_well_formed;
use crate::store::{
    Store, StoreError,
    engine::{
        directory, files,
        integrity::{self, Logs},
        tuning::{families, reading_options, table_options},
    },
    error::failure,
    facts::key::Key,
    transaction::{Table, Writes},
};

/// A key that no record has. It makes a table file exist for a table that would have none.
pub(super) const PLACEHOLDER: &[u8] = &[0xff; 32];

/// Opens the database at `path` to read, by its manifest if that and the table files are whole, and
/// otherwise by a new manifest in `scratch`.
pub(super) fn open(
    path: &Path,
    scratch: &Path,
    losses: &mut Vec<String>,
) -> Result<DB, StoreError> {
    let (path, tables) = match integrity::inspect(path, Logs::Skip) {
        Ok(inventory) => {
            let mut faults = inventory.log_faults;
            if faults.is_empty() {
                faults.extend(damage(integrity::inspect(path, Logs::Replay).map(drop))?);
            }
            losses
                .extend(faults.iter().map(|fault| format!("{fault}, so recent work may be lost")));
            (path.to_owned(), inventory.tables)
        }
        Err(error) => {
            let fault = damage(Err(error))?;
            losses.extend(fault.map(|fault| format!("{fault}; the other files were read instead")));
            let rebuilt = scratch.join("rebuilt");
            rebuild(path, scratch, &rebuilt, losses)?;
            (rebuilt, Table::ALL.into())
        }
    };
    let mut options = reading_options(&path)?;
    options.set_wal_recovery_mode(DBRecoveryMode::SkipAnyCorruptedRecord);
    DB::open_cf_descriptors_read_only(&options, &path, families(&tables), false)
        .map_err(failure(&path))
}

/// The cause, if `outcome` is that files are corrupt. Any other failure stops the repair.
fn damage(outcome: Result<(), StoreError>) -> Result<Option<String>, StoreError> {
    match outcome {
        Err(StoreError::Corrupt { cause, .. }) => Ok(Some(cause)),
        other => other.map(|()| None),
    }
}

/// Has RocksDB write a manifest in `rebuilt` for links to the table files and logs of `path`.
///
/// RocksDB finds a file's table and its records' ages in the file. Those that a backup or a large
/// import wrote have neither. They are first rewritten as the oldest records of their tables, so
/// that nothing which was revoked since comes back.
fn rebuild(
    path: &Path,
    scratch: &Path,
    rebuilt: &Path,
    losses: &mut Vec<String>,
) -> Result<(), StoreError> {
    let io = directory::failure(path);
    let path = &path.canonicalize().map_err(&io)?;
    let (tables, logs) = (files::tables(path).map_err(&io)?, files::logs(path).map_err(&io)?);
    let link = |name: &String| symlink(path.join(name), rebuilt.join(name));
    fs::create_dir(rebuilt).and_then(|()| logs.values().try_for_each(link)).map_err(&io)?;

    let oldest = Store::open(&scratch.join("oldest"))?;
    let (mut probe, mut has_bulk_facts) = (Probe::new(scratch)?, false);
    for name in tables.values() {
        let file = path.join(name);
        // RocksDB ingests only the files that were written outside a database.
        if probe.store.db.ingest_external_file(vec![&file]).is_err() {
            link(name).map_err(&io)?;
            continue;
        }
        match std::mem::replace(&mut probe, Probe::new(scratch)?).table() {
            Some(table) => {
                has_bulk_facts |= table == Table::Facts;
                let ingested = oldest.db.ingest_external_file_cf(oldest.family(table), vec![&file]);
                ingested.map_err(failure(path))?;
            }
            None => losses.push(format!("{name} is unreadable")),
        }
    }
    if has_bulk_facts && tables.len() > 1 {
        losses.push("bounds that a large import tightened may be as they were before".to_owned());
    }
    let placeholders = Table::ALL.map(|table| ((table, PLACEHOLDER.to_vec()), Some(Vec::new())));
    oldest.write(Writes::from(placeholders))?;
    oldest.merge_files()?;
    let folder = oldest.path.clone();
    drop(oldest);
    let unused = tables.keys().chain(logs.keys()).max().map_or(1, |last| last + 1);
    for (number, name) in (unused..).zip(files::tables(&folder).map_err(&io)?.values()) {
        fs::rename(folder.join(name), rebuilt.join(format!("{number:06}.sst"))).map_err(&io)?;
    }

    DB::repair(&table_options(Table::Facts), rebuilt).map_err(failure(path))?;
    // RocksDB sets aside there what it has rejected.
    match files::tables(&rebuilt.join("lost")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        lost => losses.extend(lost.map_err(&io)?.values().map(|n| format!("{n} is unreadable"))),
    }
    Ok(())
}

/// An empty database, in which one table file is looked at.
struct Probe {
    // Declared first, so that it closes before its directory goes.
    store: Store,
    _folder: tempfile::TempDir,
}

impl Probe {
    fn new(scratch: &Path) -> Result<Self, StoreError> {
        let folder = tempfile::tempdir_in(scratch).map_err(directory::failure(scratch))?;
        Ok(Self { store: Store::open(folder.path())?, _folder: folder })
    }

    /// The one table that all its records fit, if they can be read. Facts and hints have the same
    /// keys, so records that could be either are neither: an estimate must never become a bound.
    fn table(&self) -> Option<Table> {
        let mut tables = Vec::from(Table::ALL);
        for pair in self.store.scan(Table::Meta, &[], None) {
            let (key, value) = pair.ok()?;
            tables.retain(|&table| self.fits(table, &key, &value));
        }
        match tables[..] {
            [table] | [table @ Table::Sources, Table::Jobs] => Some(table),
            _ => None,
        }
    }

    fn fits(&self, table: Table, key: &[u8], value: &[u8]) -> bool {
        let is_number = key.first() == Some(&0);
        match table {
            Table::Meta => key.first().is_some_and(u8::is_ascii_lowercase),
            Table::Facts | Table::Evidence | Table::Books | Table::Costs => {
                is_well_formed(table, key, value)
            }
            Table::Hints => Key::decode(key).is_some_and(|found| {
                let mut txn = self.store.transaction();
                txn.write(table, key.to_vec(), value.to_vec());
                txn.hint(found.position()).is_ok()
            }),
            Table::Sources => is_number && key.len() == 8,
            Table::Jobs => is_number && matches!(key.len(), 8 | 16 | 17),
        }
    }
}
