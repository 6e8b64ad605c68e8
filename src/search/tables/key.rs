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
        Self { words, hash: Board { mover: words[0], opponent: words[1] }.mixed(0) }
    }
}
