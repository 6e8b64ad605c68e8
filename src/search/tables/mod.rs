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

use std::{
    io,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use buckets::Buckets;

/// The tables that a solver's threads share. Proofs and hints never meet in one entry.
pub(super) struct Tables {
    pub proofs: Buckets<Proof>,
    pub hints: Buckets<Hint>,
    nodes_this_generation: AtomicU64,
}

impl Tables {
    /// Empty tables of `bytes` in all.
    pub fn new(bytes: u64) -> io::Result<Self> {
        let for_hints = bytes / 8;
        let (proofs, hints) = (Buckets::new(bytes - for_hints)?, Buckets::new(for_hints)?);
        Ok(Self { proofs, hints, nodes_this_generation: 0.into() })
    }

    pub fn clear(&mut self) {
        self.proofs.clear();
        self.hints.clear();
        self.nodes_this_generation = 0.into();
    }

    /// Counts the `nodes` of a search that has used them.
    pub fn count(&self, nodes: u64) {
        self.nodes_this_generation.fetch_add(nodes, Relaxed);
    }

    /// Whether this generation has stored about a table's worth of positions, which ends it.
    pub fn is_due(&self) -> bool {
        self.is_filled_by(self.nodes_this_generation.load(Relaxed))
    }

    /// If a new generation is due, makes what is stored a little easier to replace than what comes later.
    pub fn grow_older(&self) {
        let restart = |nodes| self.is_filled_by(nodes).then_some(0);
        if self.nodes_this_generation.fetch_update(Relaxed, Relaxed, restart).is_ok() {
            self.proofs.grow_older();
            self.hints.grow_older();
        }
    }

    fn is_filled_by(&self, nodes: u64) -> bool {
        nodes / 128 > self.proofs.capacity()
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
