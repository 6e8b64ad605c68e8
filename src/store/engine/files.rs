//! The names of the files in a database's directory.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::Path,
};

/// Ours: how much of the manifest and the logs is known to have been written.
pub(in crate::store) const WATERMARK: &str = "COMMITTED";
/// Ours: a second copy of the ids of revocations.
pub(in crate::store) const LEDGER: &str = "REVOKED";
/// Ours: the host of the process that is writing.
pub(in crate::store) const WRITER: &str = "WRITER";
/// Ours: the folder of table files that are being written.
pub(in crate::store) const DRAFTS: &str = "drafts";
/// RocksDB's: the name of the manifest, which is the list of table files.
pub(in crate::store) const CURRENT: &str = "CURRENT";

/// Files by their numbers. RocksDB numbers all of them from one counter.
pub(in crate::store) type Numbered = BTreeMap<u64, String>;

/// The write-ahead logs.
pub(in crate::store) fn logs(path: &Path) -> io::Result<Numbered> {
    numbered(path, ".log")
}

pub(in crate::store) fn tables(path: &Path) -> io::Result<Numbered> {
    numbered(path, ".sst")
}

fn numbered(path: &Path, ending: &str) -> io::Result<Numbered> {
    let mut found = Numbered::new();
    for file in fs::read_dir(path)? {
        let name = file?.file_name().to_string_lossy().into_owned();
        if let Some(number) = name.strip_suffix(ending).and_then(|stem| stem.parse().ok()) {
            found.insert(number, name);
        }
    }
    Ok(found)
}

/// The number and the name of the manifest in use.
pub(in crate::store) fn manifest(path: &Path) -> io::Result<(u64, String)> {
    let text = fs::read_to_string(path.join(CURRENT))?;
    let parse = |name: &str| Some((name.strip_prefix("MANIFEST-")?.parse().ok()?, name.to_owned()));
    text.strip_suffix('\n').and_then(parse).ok_or(io::ErrorKind::InvalidData.into())
}

/// Whether anything has been stored at `path`.
pub(in crate::store) fn hold_records(path: &Path) -> io::Result<bool> {
    let is_written = |log: &String| path.join(log).metadata().is_ok_and(|log| log.len() > 0);
    Ok(!tables(path)?.is_empty() || logs(path)?.values().any(is_written))
}

/// Makes the names in `folder` survive a power cut.
pub(in crate::store) fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}
