//! Flips by subtraction: the derivation, its table, and the form for plain integers.
//!
//! Take one line through the move. An opposing disc on it is flipped if its run of opposing discs
//! touches the move at one end and a disc of the mover at the other. That is two conditions, one
//! about the run's low end and one about its high end, and neither depends on the other:
//!
//! | The run lies | Its low end touches | Its high end touches |
//! | --- | --- | --- |
//! | above the move | the move | a disc of the mover |
//! | below the move | a disc of the mover | the move |
//!
//! One subtraction finds every run of the line whose low end is right. Let the line's squares be
//! ones, except for the move and the opposing discs. Subtract a bit at the move, and a bit just
//! above each of the mover's discs that lies below the move. Each borrows from the next one up, and
//! so sets all the bits between, which are those of the run that starts there.
//!
//! ```text
//! low bits first   X O O * O . O X    X the mover, O the opponent, * the move
//! the ones         1 0 0 0 0 1 0 1
//! subtract         0 1 0 1 0 0 0 0
//! low end right    . 1 1 . 1 . 0 .    the difference, at the opposing discs
//! high end right   . 1 1 . 0 . 1 .
//! flipped          . 1 1 . 0 . 0 .
//! ```
//!
//! The high ends are the low ends of the line's mirror image, so the same subtraction finds them.
//! Nothing looks for the end of a run or tests it, and both sides of the move are done at once.

use super::rays::RAYS;
use crate::game::Board;

/// The four lines through a move, by axis, as the subtraction needs them.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Lines {
    /// The squares of the line, other than the move.
    pub squares: [u64; 4],
    /// Those below the move.
    pub below: [u64; 4],
    /// `squares` with the move's bit already subtracted.
    pub minuend: [u64; 4],
}

impl Lines {
    pub const EMPTY: Self = Self { squares: [0; 4], below: [0; 4], minuend: [0; 4] };

    /// Records the line along `axis` that has the squares `below`, `placed` and `above`.
    pub const fn set(&mut self, axis: usize, below: u64, placed: u64, above: u64) {
        self.squares[axis] = below | above;
        self.below[axis] = below;
        self.minuend[axis] = (below | above).wrapping_sub(placed);
    }
}

pub(super) static LINES: [Lines; 64] = {
    let mut all = [Lines::EMPTY; 64];
    let mut i = 0;
    while i < 64 * 4 {
        let (square, axis) = (i / 4, i % 4);
        all[square].set(axis, RAYS[square].down[axis], 1 << square, RAYS[square].up[axis]);
        i += 1;
    }
    all
};

/// The opposing discs on the lines through `square` whose run has the right low end.
#[inline(always)]
fn held_from_below(board: Board, square: u32) -> u64 {
    let lines = &LINES[square as usize % 64];
    let mut held = 0;
    for axis in 0..4 {
        let opposing = board.opponent & lines.squares[axis];
        let starts = (board.mover & lines.below[axis]) << 1;
        held |= opposing & lines.minuend[axis].wrapping_sub(opposing).wrapping_sub(starts);
    }
    held
}

/// As [`Board::flips`]. Reversing the bits mirrors all four lines. They share no disc, so they can
/// be united before the two ends are compared.
#[inline(always)]
pub(super) fn flips(board: Board, square: u32) -> u64 {
    let mirrored =
        Board { mover: board.mover.reverse_bits(), opponent: board.opponent.reverse_bits() };
    held_from_below(board, square) & held_from_below(mirrored, square ^ 63).reverse_bits()
}
