//! A position as the tables see it.

use crate::game::{Board, Size};

/// A whole position and its hash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::search) struct Key {
    /// The two bitboards, with the squares off the board set in both, so that sizes never collide.
    pub(super) words: [u64; 2],
    pub hash: u64,
}

impl Key {
    #[inline(always)]
    pub fn new(board: Board, size: Size) -> Self {
        let words = [board.mover | !size.mask(), board.opponent | !size.mask()];
        let product = u128::from(words[0] ^ 0x9e37_79b9_7f4a_7c15)
            * u128::from(words[1] ^ 0xd1b5_4a32_d192_ed03);
        Self { words, hash: (product >> 64) as u64 ^ product as u64 }
    }
}
