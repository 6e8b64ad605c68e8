//! One thread's memory of positions too small to be worth sharing.

use bytemuck::Zeroable;

use super::{Key, Proof};
use crate::kernel::Kernel;

/// Small enough to stay in a core's second-level cache.
const SLOT_BITS: u32 = 14;

#[derive(Clone, Copy, Zeroable)]
struct Slot {
    words: [u64; 2],
    value: i8,
    /// The move that proves `value` a lower bound, or `NO_CUTOFF` if it is an upper one.
    cutoff: u8,
}

const NO_CUTOFF: u8 = 64;

/// The latest exact result for each slot. A zeroed slot names a board with no disc, which has no
/// move and is never looked up.
#[derive(Zeroable)]
pub(in crate::search) struct Cache([Slot; 1 << SLOT_BITS]);

impl Cache {
    #[inline(always)]
    fn place(key: &Key) -> usize {
        (key.hash >> (64 - SLOT_BITS)) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, kernel: impl Kernel, key: &Key) {
        kernel.prefetch(&self.0[Self::place(key)]);
    }

    #[inline(always)]
    pub fn get(&self, key: &Key) -> Option<Proof> {
        let slot = &self.0[Self::place(key)];
        let cutoff = (slot.cutoff != NO_CUTOFF).then_some(slot.cutoff.into());
        let differing = (slot.words[0] ^ key.words[0]) | (slot.words[1] ^ key.words[1]);
        (differing == 0).then(|| Proof::new(slot.value.into(), cutoff, 0))
    }

    /// Stores the result of an exact search, given as for [`Proof::new`].
    #[inline(always)]
    pub fn put(&mut self, key: &Key, value: i32, cutoff: Option<u32>) {
        let cutoff = cutoff.map_or(NO_CUTOFF, |square| square as u8);
        self.0[Self::place(key)] = Slot { words: key.words, value: value as i8, cutoff };
    }
}
