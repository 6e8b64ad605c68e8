//! What the search remembers. Every entry holds its whole position: a hash only chooses a slot.

mod buckets;
mod cache;
mod hints;
mod key;
mod proofs;

pub(super) use cache::Cache;
pub(super) use hints::{Draft, Hint};
pub(super) use key::Key;
pub(super) use proofs::Proof;

use std::io;

use buckets::Buckets;

/// The tables that a solver's threads share. Proofs and hints never meet in one entry.
pub(super) struct Tables {
    pub proofs: Buckets<Proof>,
    pub hints: Buckets<Hint>,
}

impl Tables {
    /// Empty tables of `bytes` in all.
    pub fn new(bytes: u64) -> io::Result<Self> {
        let for_hints = bytes / 8;
        Ok(Self { proofs: Buckets::new(bytes - for_hints)?, hints: Buckets::new(for_hints)? })
    }

    pub fn clear(&mut self) {
        self.proofs.clear();
        self.hints.clear();
    }

    /// Makes what is stored now a little easier to replace than what comes later.
    pub fn grow_older(&mut self) {
        self.proofs.grow_older();
        self.hints.grow_older();
    }
}

/// A square or none, in seven bits. Zero is none.
#[inline(always)]
fn pack_square(square: Option<u32>) -> u32 {
    square.map_or(0, |square| square + 1)
}

#[inline(always)]
fn unpack_square(bits: u32) -> Option<u32> {
    (bits & 127).checked_sub(1)
}
