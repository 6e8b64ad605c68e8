//! Turning away a reader whose database is being written from another host.
//!
//! A reader relies on seeing the writer's files in the order written, and on keeping a file that the
//! writer deletes. One kernel gives both, and a network file system neither.

use std::{fs, io, path::Path};

use super::{directory, files::WRITER};
use crate::store::StoreError;

/// The running kernel, which containers on one host share whatever their names.
fn kernel() -> String {
    match fs::read_to_string("/proc/sys/kernel/random/boot_id") {
        Ok(id) => id.trim().to_owned(),
        Err(_) => name(),
    }
}

fn name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

/// Notes that this host writes the database at `path`. The note counts only while it is locked.
pub(in crate::store) fn announce(path: &Path) -> io::Result<()> {
    fs::write(path.join(WRITER), format!("{}\n{}\n", name(), kernel()))
}

/// Fails if another host is writing the database at `path`.
pub(in crate::store) fn require_local_writer(path: &Path) -> Result<(), StoreError> {
    let note = match fs::read(path.join(WRITER)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        note => note.map_err(directory::failure(path))?,
    };
    match Vec::from_iter(String::from_utf8_lossy(&note).lines())[..] {
        [host, theirs] if theirs != kernel() => match directory::exclude_writers(path) {
            Err(StoreError::Locked(path)) => {
                Err(StoreError::OtherHost { path, host: crate::system::terminal::printable(host) })
            }
            unlocked => unlocked.map(drop),
        },
        _ => Ok(()),
    }
}
