//! Proven bounds, their sources, hints and jobs, in RocksDB. `docs/database.md` gives the format.
//!
//! All reading and writing goes through a [`Ledger`], which holds its writes until
//! [`Store::commit`] syncs them together. A stored bound is never loosened: a proof that
//! contradicts one is kept beside it, and every later read of that position is an error.
//!
//! Nothing here searches, and nothing decides what to prove next.

mod answer;
mod directory;
mod error;
mod fact;
mod hint;
mod job;
mod key;
mod ledger;
mod promise;
mod rocks;
mod source;
#[cfg(test)]
mod tests;

pub(crate) use answer::{Claim, Problem};
pub(crate) use error::StoreError;
pub(crate) use fact::Proof;
pub(crate) use hint::Hint;
pub(crate) use job::{Effort, Entry, Job, JobId, JobState, Submission};
#[cfg(test)]
pub(crate) use ledger::MemoryTables;
pub(crate) use ledger::{Ledger, Table, Tables, Writes};
pub(crate) use promise::{promise, promising};
pub(crate) use rocks::Store;
pub(crate) use source::{Source, SourceId};
