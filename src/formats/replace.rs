//! Writing a file whole or not at all.

use std::{fs::File, io, path::Path};

/// Puts what `write` writes at `path`. Until that has succeeded, what was there stays.
pub(crate) fn replace_file<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&File) -> Result<T, E>,
) -> Result<T, E> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("it is not a regular file").into());
    }
    super::require_outside_database(path).map_err(io::Error::other)?;
    let folder = path.parent().unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let written = write(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(path).map_err(|failed| failed.error)?;
    Ok(written)
}
