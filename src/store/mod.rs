//! Proven bounds, their sources, hints, jobs and opening books, in RocksDB. `docs/database.md` gives the format.
//!
//! All reading and writing goes through a [`Transaction`], which holds its writes until
//! [`Store::commit`] syncs them together. Only a revocation or a dispute loosens a stored
//! bound. A proof that contradicts one is kept beside it, what was derived from the position is
//! withdrawn, and every read of it is an error until the dispute is settled.
//!
//! Nothing here searches, and nothing decides what to prove next.

mod answer;
mod assignment;
mod ban;
mod book;
mod bulk;
mod check;
mod copy;
mod cost;
mod descriptors;
mod directory;
mod dispute;
mod error;
mod evidence;
mod fact;
mod files;
mod framing;
mod hint;
mod host;
mod import;
mod import_files;
mod integrity;
mod job;
mod key;
mod learn;
mod memory;
mod merge;
mod pack;
mod packed;
mod parcel;
mod parents;
mod pending;
mod proof;
mod pruning;
mod repair;
mod revoke;
mod rocks;
mod sorter;
mod source;
mod stats;
mod sweep;
#[cfg(test)]
mod tests;
mod transaction;
mod tuning;
mod watermark;
mod withdraw;

pub(crate) use answer::{Claim, Problem};
pub(crate) use assignment::Assignment;
pub(crate) use ban::Suspect;
pub(crate) use book::{BookInfo, BookKind, GamesDraft, ScoresDraft, StoredScore, past_pass};
pub(crate) use copy::{Chunk, Draft};
pub(crate) use cost::RunId;
pub(crate) use descriptors::Share;
pub(crate) use directory::RECORD_FORMAT;
pub(crate) use dispute::Dispute;
pub(crate) use error::StoreError;
pub(crate) use hint::{Hint, Prediction};
pub(crate) use import::{Import, Intake, Place};
pub(crate) use import_files::{ImportEvent, Imported};
pub(crate) use job::{Budget, Effort, Entry, Job, JobId, JobState, Order, Submission};
pub(crate) use memory::MemoryTables;
pub(crate) use parcel::{Merged, Parcel};
pub(crate) use pending::PendingResult;
pub(crate) use proof::Proof;
pub(crate) use revoke::{Revocation, Revoked};
pub(crate) use rocks::Store;
pub(crate) use source::{Source, SourceId};
pub(crate) use stats::{Contribution, Kinds, Layer, Stats};
pub(crate) use sweep::Sweep;
pub(crate) use transaction::{Table, Tables, Transaction, Writes};
