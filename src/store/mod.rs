//! Proven bounds, their sources, hints, jobs and opening books, in RocksDB. `docs/storage.md` gives the format.
//!
//! All reading and writing goes through a [`Transaction`], which holds its writes until
//! [`Store::commit`] syncs them together. Only a revocation or a dispute loosens a stored
//! bound. A proof that contradicts one is kept beside it, what was derived from the position is
//! withdrawn, and every read of it is an error until the dispute is settled.
//!
//! Nothing here searches, and nothing decides what to prove next.

pub(crate) mod archive;
mod books;
mod engine;
mod error;
mod facts;
mod hints;
mod inspect;
mod jobs;
mod memory;
pub(crate) mod pilot;
mod repair;
#[cfg(test)]
mod tests;
mod transaction;
mod transfer;
mod trust;

pub(crate) use crate::work::{Claim, Prediction, Proof};
pub(crate) use books::{
    BookInfo, BookKind, GameLabel, GamesDraft, LeftOut, ScoresDraft, StoredGame, StoredScore,
    past_pass,
};
pub(crate) use engine::{descriptors::Share, directory::FORMAT, reader::Reader, rocks::Store};
pub(crate) use error::StoreError;
pub(crate) use facts::questions::Problem;
pub(crate) use hints::hint::Hint;
pub(crate) use inspect::stats::{Contribution, Kinds, Layer, Stats};
pub(crate) use jobs::{
    assignment::Assignment,
    checkpoint::KeptCheckpoint,
    cost::RunId,
    job::{Budget, Effort, Entry, Job, JobId, JobState, Order, Submission},
    loan::{LentClaim, Loan},
    progress::{Measurements, Moment, Stratum},
};
pub(crate) use memory::MemoryTables;
pub(crate) use transaction::{Table, Tables, Transaction, Writes};
pub(crate) use transfer::{
    copy::{Chunk, Draft},
    import::{Import, Place},
    intake::Intake,
    intake::Merged,
    merge::{Auditor, Taken},
    parcel::Parcel,
};
pub(crate) use trust::{
    ban::Suspect,
    dispute::Dispute,
    pending::PendingResult,
    revoke::{Revocation, Revoked},
    source::{Source, SourceId},
    sweep::Sweep,
};
