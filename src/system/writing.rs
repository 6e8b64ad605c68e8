//! Writing a file whole or not at all, and never inside a database, which a marker file names.

use std::{
    fs::File,
    io::{self, Read},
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

/// Puts what `write` writes at `path`. Until that has succeeded, what was there stays.
pub(crate) fn replace_file<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&File) -> Result<T, E>,
) -> Result<T, E> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("it is not a regular file").into());
    }
    require_outside_database(path).map_err(io::Error::other)?;
    let folder = path.parent().unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let written = write(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(path).map_err(|failed| failed.error)?;
    Ok(written)
}
