//! Reading a database as it is at each moment, while other processes write or replace it.
//!
//! RocksDB's secondary mode can follow a log that grows, and no more than that. Once the writer has
//! moved a log into table files, rows that the reader took from that log hide newer ones (RocksDB's
//! issues 14444 and 15051), and it never notices that a directory has been replaced. Each such
//! event changes the manifest. So a reader catches up only under an unchanged manifest, and
//! otherwise opens the database again.

use std::{
    fs, io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::{PoisonError, RwLock},
    time::SystemTime,
};

use super::files;
use crate::store::{Store, StoreError};

/// Tells one state of a manifest from every other.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct ManifestStamp {
    name: String,
    inode: u64,
    bytes: u64,
    modified: SystemTime,
}

impl ManifestStamp {
    pub fn read(path: &Path) -> io::Result<Self> {
        let (_, name) = files::manifest(path)?;
        let file = fs::metadata(path.join(&name))?;
        Ok(Self { name, inode: file.ino(), bytes: file.len(), modified: file.modified()? })
    }
}

/// Tells one state of a database from every other: its manifest, and the length of each log.
#[derive(Clone, PartialEq, Eq)]
struct Stamp(ManifestStamp, Vec<(u64, u64)>);

impl Stamp {
    /// `None` if a file is missing, as it may be for a moment.
    fn read(path: &Path) -> Option<Self> {
        let length = |(number, name)| Some((number, fs::metadata(path.join(name)).ok()?.len()));
        let logs = files::logs(path).ok()?.into_iter().map(length).collect::<Option<_>>()?;
        Some(Self(ManifestStamp::read(path).ok()?, logs))
    }
}

pub(crate) struct Reader {
    path: PathBuf,
    /// The database, and a stamp that was taken before it was last brought up to date.
    open: RwLock<(Store, Option<Stamp>)>,
}

impl Reader {
    /// `open` is [`Store::open_to_read`], or gives a temporary database instead.
    pub fn open(
        path: &Path,
        open: impl FnOnce(&Path) -> Result<Store, StoreError>,
    ) -> Result<Self, StoreError> {
        let stamp = Stamp::read(path);
        Ok(Self { path: path.to_owned(), open: (open(path)?, stamp).into() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs `read` on all that had been committed when this was called. It blocks.
    pub fn read<T>(
        &self,
        read: impl FnOnce(&Store) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let mut open = self.open.read().unwrap_or_else(PoisonError::into_inner);
        if !open.0.is_temporary() && (open.1.is_none() || open.1 != Stamp::read(&self.path)) {
            drop(open);
            self.refresh()?;
            open = self.open.read().unwrap_or_else(PoisonError::into_inner);
        }
        open.0.require_no_revocation()?;
        read(&open.0)
    }

    fn refresh(&self) -> Result<(), StoreError> {
        let (store, known) = &mut *self.open.write().unwrap_or_else(PoisonError::into_inner);
        let now = Stamp::read(&self.path);
        if now.is_some() && *known == now {
            return Ok(());
        }
        // Should this fail, the next call tries again.
        let manifest = known.take().map(|stamp| stamp.0);
        let is_unchanged =
            || manifest.is_some() && manifest == ManifestStamp::read(&self.path).ok();
        if !(is_unchanged() && store.catch_up().is_ok() && is_unchanged()) {
            *store = Store::open_to_read(&self.path)?;
        }
        *known = now;
        Ok(())
    }
}
