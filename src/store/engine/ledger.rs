//! A second copy of the counts of revocations, in a file that RocksDB does not manage.
//!
//! A repair that loses a table file can bring back the older records that it had replaced. This
//! copy says which of those had been revoked. It is only ever appended to, a line for each count.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::Path,
};

use super::files::{self, LEDGER};

/// The greatest count under each key, in the ledger of the database at `path`. A line that a crash
/// or damage has spoilt is passed over, and the next writer adds it again.
pub(in crate::store) fn read(path: &Path) -> io::Result<BTreeMap<Vec<u8>, u64>> {
    let text = match fs::read(path.join(LEDGER)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        text => text?,
    };
    let lines = text.split(|&byte| byte == b'\n');
    let mut counts = Vec::from_iter(lines.filter_map(|line| serde_json::from_slice(line).ok()));
    counts.sort();
    Ok(counts.into_iter().collect())
}

/// Adds `counts` to that ledger, and syncs it.
pub(in crate::store) fn append(path: &Path, counts: &[(&[u8], u64)]) -> io::Result<()> {
    if counts.is_empty() {
        return Ok(());
    }
    let mut text = String::new();
    for count in counts {
        text = text + "\n" + &serde_json::to_string(count)?;
    }
    let mut file = File::options().append(true).create(true).open(path.join(LEDGER))?;
    file.write_all(text.as_bytes())?;
    file.sync_data().and_then(|()| files::sync_folder(path))
}
