//! The small, fast tier that orders moves near the end: lower costs are tried first.

use bytemuck::{Pod, Zeroable};

use super::WeightTable;
use crate::game::Size;

/// The fewest empties whose moves the tier orders.
pub(crate) const ORDERING_MIN: u32 = 5;

/// The most empties whose moves the tier orders.
pub(crate) const ORDERING_MAX: u32 = 13;

/// The fewest empties at which looking at the corner patterns pays for itself.
pub(crate) const PATTERN_ORDERING_MIN: u32 = 10;

/// The weights that order moves near the end.
#[derive(Clone, Copy)]
pub(crate) struct Tier<'a> {
    /// What the contents of the corner patterns add to the cost of the move that led to them.
    pub patterns: &'a [WeightTable; 4],
    /// By the number of empties before the move.
    pub terms: &'a [OrderingTerms; 17],
}

/// The parts of a move's cost that need no pattern, for one number of empties.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OrderingTerms {
    /// By [`OrderingTerms::reply_slot`].
    pub replies: [i16; 128],
    /// By [`OrderingTerms::square_slot`].
    pub squares: [i16; 128],
}

impl OrderingTerms {
    /// The fewest replies first, corners counting twice, and then the odd quadrants.
    pub fn prior() -> Self {
        Self {
            replies: std::array::from_fn(|slot| 16 * (slot % 16 + slot / 16) as i16),
            squares: std::array::from_fn(|slot| if slot < 64 { 8 } else { 0 }),
        }
    }

    /// The number of `replies`, of which there are under 16, and of corners among them.
    #[inline(always)]
    pub fn reply_slot(replies: u64, size: Size) -> usize {
        (replies.count_ones() + 16 * (replies & size.corners()).count_ones()) as usize % 128
    }

    /// The square, and whether it is in `odd`, the quadrants with an odd number of empties.
    #[inline(always)]
    pub fn square_slot(square: u32, odd: u64) -> usize {
        (square as usize + 64 * (odd >> square & 1) as usize) % 128
    }

    /// The cost of a move to `square` that leaves `replies`.
    #[inline(always)]
    pub fn cost(&self, size: Size, square: u32, odd: u64, replies: u64) -> i32 {
        i32::from(self.replies[Self::reply_slot(replies, size)])
            + i32::from(self.squares[Self::square_slot(square, odd)])
    }
}
