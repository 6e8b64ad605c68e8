//! Proofs as files that are checked without the database. `docs/certificates.md` gives the format.
//!
//! A certificate reduces the bounds of its roots to claims about leaves. [`Verifier`] checks that
//! reduction with rules of its own, in memory that does not grow with the file. It trusts no list
//! of moves: it works out every claim that is needed, and demands a record for exactly those.
//!
//! Whether the leaves are true is another matter. Nothing here searches; a caller that wants them
//! solved again lends a solver.

mod backlog;
mod claim;
mod collect;
#[cfg(feature = "cluster")]
mod contents;
mod digest;
#[cfg(feature = "cluster")]
mod draft;
mod error;
mod leaves;
#[cfg(feature = "cluster")]
mod lines;
mod narrow;
mod progress;
mod read;
#[cfg(feature = "cluster")]
mod reasons;
mod rules;
#[cfg(test)]
mod tests;
mod verify;
#[cfg(feature = "cluster")]
mod write;

pub(crate) use claim::{Counts, Leaf, Root};
pub(crate) use collect::Collection;
#[cfg(feature = "cluster")]
pub(crate) use contents::{is_certificate, read_bounds};
pub(crate) use digest::DigestingReader;
pub(crate) use error::VerifyError;
pub(crate) use leaves::{Leaves, Selection, Shard};
pub(crate) use narrow::{Disagreement, narrow};
pub(crate) use progress::{ProgressError, ProgressFile, Tally, Task};
#[cfg(feature = "cluster")]
pub(crate) use reasons::Statement;
pub(crate) use verify::Verifier;
#[cfg(feature = "cluster")]
pub(crate) use write::{WriteError, text, write};

/// The first word of a certificate.
const MAGIC: &str = "outflank-certificate";

/// The format that is written. It differs from format 1 only in having any number of roots. Every later
/// release must read both.
const FORMAT: u64 = 2;

/// The most `root` and `move` lines together, all of which a verifier holds in memory.
const MOST_ROOT_LINES: usize = 1 << 22;
