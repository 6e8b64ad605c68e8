//! Finding lost and cut files before a database is opened. Nothing here changes a file.
//!
//! A writer must not be the one to find them: RocksDB would carry on from an older state, and
//! delete the table files that this state does not list.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, ErrorKind},
    path::Path,
};

use rocksdb::DB;
use tempfile::TempDir;

use super::{
    directory,
    files::{self, CURRENT, Numbered, WATERMARK},
    framing::whole_records,
    tuning::{families, reading_options},
    watermark::{Watermark, oldest_needed_log},
};
use crate::store::{StoreError, error::failure, transaction::Table};

/// Whether to read the records of the logs too. That is safe only while nobody writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::store) enum Logs {
    Replay,
    Skip,
}

/// What a database with a whole manifest and all its table files consists of.
pub(in crate::store) struct Inventory {
    pub tables: Vec<Table>,
    pub table_files: BTreeSet<String>,
    /// What is wrong with the logs.
    pub log_faults: Vec<String>,
}

/// As [`inspect`], but a fault of the logs is an error too.
pub(in crate::store) fn verify(path: &Path, logs: Logs) -> Result<Inventory, StoreError> {
    let inventory = inspect(path, logs)?;
    match inventory.log_faults.first() {
        Some(fault) => Err(StoreError::corrupt(path, fault)),
        None => Ok(inventory),
    }
}

/// Checks the database at `path`. Beside a writer it can fail once and pass the next time.
pub(in crate::store) fn inspect(path: &Path, logs: Logs) -> Result<Inventory, StoreError> {
    let io = directory::failure(path);
    let (is_due, mut unknowable) = (directory::has_watermark(path), None);
    let mut lacking =
        |why| _ = unknowable.insert(format!("{WATERMARK} is {why}, and a cut log would go unseen"));
    let watermark = match Watermark::read(path) {
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            lacking("damaged");
            None
        }
        Ok(None) if is_due => {
            lacking("missing");
            None
        }
        read => read.map_err(&io)?,
    };
    let (number, manifest) = current_manifest(path)?;
    if watermark.as_ref().is_some_and(|mark| mark.manifest.number > number) {
        return Err(StoreError::corrupt(path, format!("{CURRENT} names an old manifest")));
    }
    // Every writer starts a manifest of its own.
    let is_current = watermark.as_ref().is_some_and(|mark| mark.manifest.number == number);
    let mut log_faults = Vec::new();
    if let Some(mark) = &watermark {
        if is_current && let Some(fault) = mark.manifest.fault(path).map_err(&io)? {
            return Err(StoreError::corrupt(path, fault));
        }
        for log in &mark.logs {
            log_faults.extend(log.fault(path).map_err(&io)?.map(|fault| (log.number, fault)));
        }
    }

    // The manifest is read after the logs, so that it accounts for any that a writer has deleted.
    let (db, tables) = open_read_only(path, logs)?;
    let oldest = oldest_needed_log(&db).map_err(failure(path))?;
    let needed = log_faults.into_iter().filter(|&(number, _)| number >= oldest);
    let mut log_faults = Vec::from_iter(needed.map(|(_, fault)| format!("the log {fault}")));
    let log_files = files::logs(path).map_err(&io)?;
    let is_closed = is_current && watermark.is_some_and(|mark| mark.closed);
    if log_files.is_empty() && log_faults.is_empty() && !is_closed {
        log_faults.push("the log, a file named like 000004.log, is missing".to_owned());
    }
    log_faults.extend(unknowable);
    let table_files = table_files(&db, path)?;
    if !is_current && is_cut(path, &manifest, &table_files, &log_files).map_err(&io)? {
        let fault = format!("{manifest} is cut short, and does not list every table file");
        return Err(StoreError::corrupt(path, fault));
    }
    Ok(Inventory { tables, table_files, log_faults })
}

fn current_manifest(path: &Path) -> Result<(u64, String), StoreError> {
    let (number, name) = files::manifest(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => StoreError::corrupt(path, format!("{CURRENT} is missing")),
        ErrorKind::InvalidData => StoreError::corrupt(path, format!("{CURRENT} names no manifest")),
        _ => directory::failure(path)(error),
    })?;
    match path.join(&name).try_exists().map_err(directory::failure(path))? {
        true => Ok((number, name)),
        false => Err(StoreError::corrupt(path, format!("{name} is missing"))),
    }
}

/// RocksDB's read-only mode reports a table file that is missing or will not open. No record is
/// read through it here, since that is undefined beside a writer.
fn open_read_only(path: &Path, logs: Logs) -> Result<(DB, Vec<Table>), StoreError> {
    let mut options = reading_options(path)?;
    let names = DB::list_cf(&options, path).map_err(failure(path))?;
    let (tables, absent): (Vec<_>, Vec<_>) =
        Table::ALL.into_iter().partition(|table| names.iter().any(|name| name == table.name()));
    // Earlier formats lack these tables.
    let is_recent = |table: &Table| matches!(table, Table::Evidence | Table::Books | Table::Costs);
    if let Some(table) = absent.into_iter().find(|table| !is_recent(table)) {
        let fault = format!("the manifest does not list the table `{}`", table.name());
        return Err(StoreError::corrupt(path, fault));
    }
    let no_logs = (logs == Logs::Skip).then(|| TempDir::with_prefix("outflank-"));
    let no_logs = no_logs.transpose().map_err(directory::failure(path))?;
    no_logs.iter().for_each(|folder| options.set_wal_dir(folder.path()));
    let db = DB::open_cf_descriptors_read_only(&options, path, families(&tables), false);
    Ok((db.map_err(failure(path))?, tables))
}

/// The names and lengths of the table files that `db` uses.
pub(in crate::store) fn listed_files(
    db: &DB,
    path: &Path,
) -> Result<BTreeMap<String, u64>, StoreError> {
    let files = db.live_files().map_err(failure(path))?.into_iter();
    Ok(files.map(|file| (file.name.trim_start_matches('/').into(), file.size as u64)).collect())
}

/// The table files of `db`, each of which is there at its full length. RocksDB looks only at those
/// that it may keep open.
fn table_files(db: &DB, path: &Path) -> Result<BTreeSet<String>, StoreError> {
    let listed = listed_files(db, path)?;
    for (name, &bytes) in &listed {
        let fault = match path.join(name).metadata() {
            Ok(found) if found.len() == bytes => continue,
            Ok(found) => format!("{name} has {} bytes, not {bytes}", found.len()),
            Err(error) if error.kind() == ErrorKind::NotFound => format!("{name} is missing"),
            Err(error) => return Err(directory::failure(path)(error)),
        };
        return Err(StoreError::corrupt(path, fault));
    }
    Ok(listed.into_keys().collect())
}

/// Whether a manifest for which there is no watermark has lost its end.
///
/// A crash, too, can leave table files that the manifest does not list. But then the manifest's
/// last record is whole, and if the newest table file is one of them, an older log is still there.
fn is_cut(
    path: &Path,
    manifest: &str,
    listed: &BTreeSet<String>,
    logs: &Numbered,
) -> io::Result<bool> {
    let tables = files::tables(path)?;
    let newest = tables.last_key_value().filter(|(_, name)| !listed.contains(*name));
    let oldest_log = logs.keys().next();
    if newest.zip(oldest_log).is_some_and(|((table, _), log)| log > table) {
        return Ok(true);
    }
    if tables.values().all(|name| listed.contains(name)) {
        return Ok(false);
    }
    fs::read(path.join(manifest)).map(|bytes| whole_records(&bytes, 0) < bytes.len())
}
