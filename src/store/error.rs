//! What can go wrong with a database, and what the user can do about it.

use std::{io, path::PathBuf};

use super::directory::FORMAT;
use crate::{
    analysis,
    game::{Bounds, Position},
};

/// Two proofs about one position that cannot both be right.
#[derive(Debug, thiserror::Error)]
#[error(
    "contradiction at {position}: {first} according to {first_source}, but {second} according to \
     {second_source}. One of them is faulty: check both machines, and prove it again in a new \
     database"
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
        "the database at {path} has format {format}, and this Outflank reads format {FORMAT}; \
         upgrade Outflank"
    )]
    Newer { path: PathBuf, format: u32 },
    #[error(
        "another process is writing the database at {0}; stop it, send it the work with \
         `outflank submit` if it is a coordinator, or choose another --db"
    )]
    Locked(PathBuf),
    #[error("cannot open the database at {path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error("the database at {path} failed: {cause}")]
    Rocks { path: PathBuf, cause: rocksdb::Error },
    #[error("the database holds a damaged record of {0}; restore it from a copy")]
    Damaged(String),
    #[error(transparent)]
    Contradiction(Box<Contradiction>),
    /// The steps of a line do not fit together.
    #[error(transparent)]
    BrokenLine(#[from] analysis::Contradiction),
}

impl StoreError {
    /// Whether the fault lies in some positions' bounds, and the rest of the database is usable.
    pub fn is_contradiction(&self) -> bool {
        matches!(self, Self::Contradiction(_) | Self::BrokenLine(_))
    }
}
