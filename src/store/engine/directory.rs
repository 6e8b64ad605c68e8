//! The marker file that names a directory as a database, gives its format and locks it.
//!
//! RocksDB rewrites files as it opens, even when it then fails. So everything that can refuse a
//! directory is decided here first.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    process,
};

use super::files;
use crate::{
    store::StoreError,
    system::writing::{MARKER, PREAMBLE},
};

/// The format that this release writes. It reads every earlier one as it is.
pub(crate) const FORMAT: u32 = 5;

enum Contents {
    /// No directory, an empty one, or one whose creation was interrupted.
    Nothing,
    Database {
        format: u32,
    },
}

/// The right to write a database. The system releases it however the process ends.
pub(in crate::store) struct WriteLock {
    path: PathBuf,
    marker: File,
    contents: Contents,
    /// The process that took it.
    holder: u32,
}

/// A forked child shares the lock. It must neither keep it after its holder, nor end it before.
impl Drop for WriteLock {
    fn drop(&mut self) {
        if self.holder == process::id() {
            let _ = self.marker.unlock();
        }
    }
}

impl WriteLock {
    /// Locks the database at `path`, or a place for a new one.
    pub fn acquire(path: &Path) -> Result<Self, StoreError> {
        inspect(path)?;
        let marker = fs::create_dir_all(path)
            .and_then(|()| {
                File::options().write(true).create(true).truncate(false).open(path.join(MARKER))
            })
            .map_err(failure(path))?;
        marker.try_lock().map_err(lock_failure(path))?;
        // Another process may have created the database since the first look.
        Ok(Self { path: path.to_owned(), marker, contents: inspect(path)?, holder: process::id() })
    }

    /// Whether RocksDB's files have yet to be made.
    pub fn is_new(&self) -> bool {
        matches!(self.contents, Contents::Nothing)
    }

    /// Records that RocksDB's files and the watermark exist, so that their absence is damage from now
    /// on. It also brings the database to this format, and so comes before any record is written.
    pub fn seal(&mut self) -> Result<(), StoreError> {
        if !matches!(self.contents, Contents::Database { format: FORMAT }) {
            self.write_marker().map_err(failure(&self.path))?;
            self.contents = Contents::Database { format: FORMAT };
        }
        Ok(())
    }

    fn write_marker(&self) -> io::Result<()> {
        (&self.marker).write_all(format!("{PREAMBLE}{FORMAT}\n").as_bytes())?;
        self.marker.sync_all()?;
        if cfg!(unix) {
            File::open(&self.path)?.sync_all()?;
            // The directory's own name is in its parent, which need not be readable.
            File::open(self.path.join("..")).map_or(Ok(()), |parent| parent.sync_all())?;
        }
        Ok(())
    }
}

/// Checks that `path` holds a database that this release can read.
pub(in crate::store) fn require_database(path: &Path) -> Result<(), StoreError> {
    match inspect(path)? {
        Contents::Database { .. } => Ok(()),
        Contents::Nothing => Err(StoreError::Missing(path.to_owned())),
    }
}

/// Whether the database at `path` has a format whose writers all leave a watermark.
pub(super) fn has_watermark(path: &Path) -> bool {
    matches!(inspect(path), Ok(Contents::Database { format: 5.. }))
}

/// As [`require_database`], but the marker may be damaged.
pub(in crate::store) fn require_remains(path: &Path) -> Result<(), StoreError> {
    match require_database(path) {
        Err(StoreError::Corrupt { .. }) => Ok(()),
        other => other,
    }
}

/// Keeps writers out of the database at `path` until the result is dropped. It fails if one is in.
pub(in crate::store) fn exclude_writers(path: &Path) -> Result<Option<File>, StoreError> {
    let marker = match File::open(path.join(MARKER)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        marker => marker.map_err(failure(path))?,
    };
    marker.try_lock_shared().map(|()| Some(marker)).map_err(lock_failure(path))
}

fn lock_failure(path: &Path) -> impl Fn(TryLockError) -> StoreError {
    move |error| match error {
        TryLockError::WouldBlock => StoreError::Locked(path.to_owned()),
        TryLockError::Error(cause) => failure(path)(cause),
    }
}

pub(in crate::store) fn failure(path: &Path) -> impl Fn(io::Error) -> StoreError {
    move |cause| match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            StoreError::Full { path: path.to_owned(), cause: cause.to_string() }
        }
        _ => StoreError::Io { path: path.to_owned(), cause },
    }
}

/// The size of the files at `path`. A writer may delete some meanwhile.
pub(in crate::store) fn bytes(path: &Path) -> Result<u64, StoreError> {
    let files = fs::read_dir(path).map_err(failure(path))?.flatten();
    let files = files.filter_map(|file| file.metadata().ok()).filter(fs::Metadata::is_file);
    Ok(files.map(|file| file.len()).sum())
}

fn inspect(path: &Path) -> Result<Contents, StoreError> {
    let foreign = || match path.join(files::WATERMARK).exists() {
        true => StoreError::corrupt(path, format!("{MARKER} is missing or damaged")),
        false => StoreError::Foreign(path.to_owned()),
    };
    let marker = match fs::read(path.join(MARKER)) {
        Ok(marker) => marker,
        Err(error) if error.kind() == ErrorKind::NotADirectory => {
            return Err(if path.is_file() { StoreError::File(path.into()) } else { foreign() });
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let is_vacant = is_vacant(path).map_err(failure(path))?;
            return if is_vacant { Ok(Contents::Nothing) } else { Err(foreign()) };
        }
        Err(error) => return Err(failure(path)(error)),
    };
    if marker.is_empty() {
        // Records are written only after the marker, so if there are any it has been emptied.
        let has_records = files::hold_records(path).map_err(failure(path))?;
        return Ok(if has_records { Contents::Database { format: 1 } } else { Contents::Nothing });
    }
    let marker = String::from_utf8_lossy(&marker);
    let format = marker.lines().next().and_then(|line| line.strip_prefix(PREAMBLE)?.parse().ok());
    match format {
        Some(format @ 1..=FORMAT) => Ok(Contents::Database { format }),
        Some(format) if format > FORMAT => {
            Err(StoreError::Newer { path: path.to_owned(), format, newest: FORMAT })
        }
        _ => Err(foreign()),
    }
}

/// Whether `path` is absent or empty. A freshly formatted volume counts as empty.
pub(in crate::store) fn is_vacant(path: &Path) -> io::Result<bool> {
    match fs::read_dir(path) {
        Ok(mut files) => Ok(files.all(|file| file.is_ok_and(|f| f.file_name() == "lost+found"))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
        Err(error) => Err(error),
    }
}
