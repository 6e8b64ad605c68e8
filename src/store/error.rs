//! What can go wrong with a database, and what the user can do about it.

use std::{
    io,
    path::{Path, PathBuf},
};

use rocksdb::ErrorKind;

use crate::{
    analysis,
    game::{Bounds, Position},
};

/// Two proofs about one position that cannot both be right.
#[derive(Debug, thiserror::Error)]
#[error(
    "contradiction at {position}: {first} according to {first_source}, but {second} according to \
     {second_source}. One of them is faulty. A coordinator has another worker decide which; or withdraw \
     the source or the position with `outflank db revoke`"
)]
pub(crate) struct Contradiction {
    pub position: Position,
    pub first: Bounds,
    pub first_source: String,
    pub second: Bounds,
    pub second_source: String,
}

/// Why a database cannot be opened, read or written.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("there is no database at {0}; name one with --db, or make one with `outflank prove`")]
    Missing(PathBuf),
    #[error("{0} is not an Outflank database; give --db a database, or a new or empty directory")]
    Foreign(PathBuf),
    #[error(
        "{0} is not an Outflank database, but a file; commands that only read take a certificate in \
         place of one, and `outflank db import` adds a certificate to one"
    )]
    File(PathBuf),
    #[error("OUTFLANK_CACHE must be a size from 1MiB to 100GiB, such as 2GiB")]
    CacheSize,
    #[error("the certificate {path} cannot be used: {cause}")]
    Certificate { path: PathBuf, cause: String },
    #[error(
        "the database at {path} has format {format}, and this Outflank reads up to format \
         {newest}; upgrade Outflank"
    )]
    Newer { path: PathBuf, format: u32, newest: u32 },
    #[error(
        "another process is writing the database at {0}; stop it, or choose another --db. If it \
         is a coordinator, `submit`, `query` and `db merge` reach it with --coordinator"
    )]
    Locked(PathBuf),
    #[error("cannot open the database at {path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error("the database at {path} failed: {cause}")]
    Rocks { path: PathBuf, cause: rocksdb::Error },
    #[error(
        "the disk of {path} is full ({cause}); free some space and run the command again. All \
         that was acknowledged is safe"
    )]
    Full { path: PathBuf, cause: String },
    #[error(
        "the database at {path} is corrupt ({cause}); restore it from a backup, or salvage it with \
         `outflank db repair`"
    )]
    Corrupt { path: PathBuf, cause: String },
    #[error(
        "the database at {path} is being written on the host {host}, and cannot be read safely \
         from another; run this there, or reach it with --coordinator"
    )]
    OtherHost { path: PathBuf, host: String },
    #[error("{0} exists and is not an empty directory; nothing is overwritten, so name another")]
    Occupied(PathBuf),
    #[error(
        "bounds are being revoked in the database at {0}; if that was interrupted, finish it with \
         `outflank db revoke --resume`"
    )]
    Revoking(PathBuf),
    #[error("the database has nothing from {0}; `outflank db stats` lists its sources")]
    UnknownSource(String),
    #[error("{0}; its results are not stored until `outflank db readmit` lets it in again")]
    Unwelcome(String),
    #[error(
        "the other database has bounds from {0}, which no audit can check; merge it with --trust"
    )]
    Unauditable(String),
    #[error(
        "{0} positions contradict the database, so the rest were not tried; withdraw their source \
         with `outflank db revoke`"
    )]
    Overwhelmed(u64),
    #[error(
        "the files of the database at {0} change too often to be read; try again, or reach it with \
         --coordinator"
    )]
    Restless(PathBuf),
    #[error(
        "the database holds a damaged record of {0}; restore it from a backup, or salvage it with \
         `outflank db repair`"
    )]
    Damaged(String),
    #[error(transparent)]
    Contradiction(Box<Contradiction>),
    /// The steps of a line do not fit together.
    #[error(transparent)]
    BrokenLine(#[from] analysis::Contradiction),
}

impl StoreError {
    pub(super) fn corrupt(path: &Path, cause: impl Into<String>) -> Self {
        Self::Corrupt { path: path.to_owned(), cause: cause.into() }
    }

    /// The position whose bounds cross, if that is the error.
    pub fn disputed_position(&self) -> Option<Position> {
        if let Self::Contradiction(contradiction) = self {
            Some(contradiction.position)
        } else {
            None
        }
    }

    /// Whether the fault lies in some positions' bounds, and the rest of the database is usable.
    pub fn is_contradiction(&self) -> bool {
        matches!(self, Self::Contradiction(_) | Self::BrokenLine(_))
    }
}

pub(super) fn failure(path: &Path) -> impl Fn(rocksdb::Error) -> StoreError {
    // RocksDB tells a full disk from other failures of I/O only in the system's words.
    const FULL: [&str; 3] = ["No space left on device", "quota exceeded", "File too large"];
    move |cause| match (path.to_owned(), cause.kind()) {
        (path, ErrorKind::Corruption) => StoreError::corrupt(&path, cause.into_string()),
        (path, _) if FULL.iter().any(|words| cause.as_ref().contains(words)) => {
            StoreError::Full { path, cause: cause.into_string() }
        }
        (path, _) => StoreError::Rocks { path, cause },
    }
}
