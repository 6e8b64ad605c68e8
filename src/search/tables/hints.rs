//! What a search that may be wrong thought of a position.

use super::{buckets::Record, pack_square, unpack_square};
use crate::eval::Eval;

/// How thorough a selective search is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::search) struct Draft {
    /// Discs still to be placed; no more than the empties, and under 64.
    pub depth: u32,
    /// The rung of the ladder, from 0 to 3. Higher ones prune less.
    pub rung: u32,
}

impl Draft {
    /// Whether a result of this draft can stand in for one of `wanted`.
    #[inline(always)]
    pub fn covers(self, wanted: Self) -> bool {
        self.depth >= wanted.depth && self.rung >= wanted.rung
    }
}

/// One likely bound, and a move that looked good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::search) struct Hint {
    pub value: Eval,
    /// Whether `value` is a likely lower bound, not a likely upper one.
    pub is_lower: bool,
    pub square: Option<u32>,
    pub draft: Draft,
}

impl Hint {
    /// The likely bound that answers a search at `pivot`, if this is one.
    #[inline(always)]
    pub fn answer(self, pivot: Eval) -> Option<Eval> {
        (self.is_lower == (self.value > pivot)).then_some(self.value)
    }
}

impl Record for Hint {
    #[inline(always)]
    fn pack(self) -> u32 {
        let value = (self.value.0 / 2 + 1024) as u32 & 2047;
        let draft = self.draft.depth << 2 | self.draft.rung;
        pack_square(self.square) | value << 7 | u32::from(self.is_lower) << 18 | draft << 19
    }

    #[inline(always)]
    fn unpack(bits: u32) -> Self {
        Self {
            square: unpack_square(bits),
            value: Eval(((bits >> 7 & 2047) as i32 - 1024) * 2),
            is_lower: bits >> 18 & 1 != 0,
            draft: Draft { rung: bits >> 19 & 3, depth: bits >> 21 & 63 },
        }
    }

    #[inline(always)]
    fn updated(self, newer: Self) -> Self {
        let (kept, other) = if newer.draft >= self.draft { (newer, self) } else { (self, newer) };
        Self { square: kept.square.or(other.square), ..kept }
    }

    #[inline(always)]
    fn worth(self) -> u32 {
        self.draft.depth + self.draft.rung
    }
}
