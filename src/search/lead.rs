//! What the search takes for granted below a node that one side should win by a wide margin.
//!
//! The winner's moves have an ordering tier of their own there, fitted to such proofs. Positions
//! seldom come twice, so small ones are not worth a trip to the shared table. If the lead is
//! illusory, only time is lost.

use super::limits::{DEEP_MIN, DEEP_MIN_IF_LOPSIDED, TABLE_MIN, TABLE_MIN_IF_LOPSIDED};
use crate::eval::{Tier, Weights};

/// How a thread searches the part of the tree that it is in.
#[derive(Clone, Copy)]
pub(super) struct Lead<'a> {
    /// The pivot of the side that should win. If neither should it is zero, which no pivot is.
    winning_pivot: i32,
    pub tier: Tier<'a>,
    /// Where the layers meet, as in [`limits`](super::limits).
    pub table_min: u32,
    pub deep_min: u32,
}

impl<'a> Lead<'a> {
    /// For a close fight, or one of which nothing is known.
    pub fn none(weights: &'a Weights) -> Self {
        Self { winning_pivot: 0, tier: weights.tier(), table_min: TABLE_MIN, deep_min: DEEP_MIN }
    }

    /// For a search that should pass `winning_pivot`.
    pub fn wide(tier: Tier<'a>, winning_pivot: i32) -> Self {
        let (table_min, deep_min) = (TABLE_MIN_IF_LOPSIDED, DEEP_MIN_IF_LOPSIDED);
        Self { winning_pivot, tier, table_min, deep_min }
    }

    /// Whether a search at `pivot` should succeed.
    #[inline(always)]
    pub fn favours(&self, pivot: i32) -> bool {
        pivot == self.winning_pivot
    }
}
