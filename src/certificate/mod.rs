//! Proofs as files that are checked without the database. `docs/certificates.md` gives the format.
//!
//! A certificate reduces the bounds of a root to claims about leaves. [`Verifier`] checks that
//! reduction with rules of its own, in memory that does not grow with the file. It trusts no list
//! of moves: it works out every claim that is needed, and demands a record for exactly those.
//!
//! Whether the leaves are true is another matter. Nothing here searches; a caller that wants them
//! solved again lends a solver.

mod backlog;
mod claim;
mod error;
mod leaves;
mod read;
mod rules;
mod spool;
#[cfg(test)]
mod tests;
mod verify;
#[cfg(feature = "cluster")]
mod write;

pub(crate) use claim::{Counts, Root};
pub(crate) use error::VerifyError;
pub(crate) use leaves::{Selection, Shard};
pub(crate) use verify::Verifier;
#[cfg(feature = "cluster")]
pub(crate) use write::Writer;

/// The first word of a certificate.
const MAGIC: &str = "outflank-certificate";

/// The format that this release writes. Every later release must read it.
const FORMAT: u64 = 1;
