//! A second copy of the ids of revocations, in a file that RocksDB does not manage.
//!
//! A repair that loses a table file can bring back the older records that it had replaced. This
//! copy says which of those had been revoked. It is only ever appended to, a line for each change.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::Path,
};

use super::files::{self, LEDGER};

/// The ids under each key, in the ledger of the database at `path`. A line that a crash
/// or damage has spoilt is passed over, and the next writer adds it again.
pub(in crate::store) fn read(path: &Path) -> io::Result<BTreeMap<Vec<u8>, Vec<u64>>> {
    let text = match fs::read(path.join(LEDGER)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        text => text?,
    };
    let lines = text.split(|&byte| byte == b'\n');
    // Each line has all the ids of its key so far.
    Ok(lines.filter_map(|line| serde_json::from_slice::<(_, _)>(line).ok()).collect())
}

/// Adds `changes` to that ledger, and syncs it.
pub(in crate::store) fn append(path: &Path, changes: &[(&[u8], Vec<u64>)]) -> io::Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    let mut text = String::new();
    for change in changes {
        text = text + "\n" + &serde_json::to_string(change)?;
    }
    let mut file = File::options().append(true).create(true).open(path.join(LEDGER))?;
    file.write_all(text.as_bytes())?;
    file.sync_data().and_then(|()| files::sync_folder(path))
}
