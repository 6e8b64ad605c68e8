//! The file that names a directory as a database.

use std::{
    fs::File,
    io::Read,
    path::{self, Path, PathBuf},
};

pub(crate) const MARKER: &str = "OUTFLANK";
/// How the marker begins. The number of the format follows.
pub(crate) const PREAMBLE: &str = "Outflank database, format ";

/// An output that could overwrite one of a database's files, or be deleted as one.
#[derive(Debug, thiserror::Error)]
#[error("{path} is inside the database at {database}; name a place outside it")]
pub(crate) struct InsideDatabase {
    path: PathBuf,
    database: PathBuf,
}

/// Checks that `path`, which need not exist, is in no database, whatever links lead to it.
pub(crate) fn require_outside_database(path: &Path) -> Result<(), InsideDatabase> {
    let is_database = |folder: &&Path| {
        let mut start = [0; PREAMBLE.len()];
        let read = File::open(folder.join(MARKER)).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && start == PREAMBLE.as_bytes()
    };
    let whole = path::absolute(path).unwrap_or_default();
    let folder = match whole.canonicalize() {
        Ok(target) => target.parent().map(Path::to_owned),
        Err(_) => whole.ancestors().find_map(|folder| folder.canonicalize().ok()),
    };
    match folder.iter().flat_map(|folder| folder.ancestors()).find(is_database) {
        Some(database) => Err(InsideDatabase { path: path.into(), database: database.into() }),
        None => Ok(()),
    }
}
