//! Discs that can never be flipped.

use super::{
    Kernel,
    rays::{AXES, inside},
    scalar,
};
use crate::game::{Board, Size};

/// For steps of 1, 2 and 4 squares on each axis, the squares on which such a step towards the high
/// bits can land without wrapping around the board.
pub(super) const LANDINGS: [[u64; 4]; 3] = {
    const COLUMN_A: u64 = 0x0101_0101_0101_0101;
    let mut all = [[0; 4]; 3];
    let mut round = 0;
    while round < 3 {
        let rightwards = COLUMN_A * ((0xff << (1 << round)) & 0xff);
        let leftwards = COLUMN_A * (0xff >> (1 << round));
        all[round] = [rightwards, u64::MAX, leftwards, rightwards];
        round += 1;
    }
    all
};

/// As [`Kernel::open_lines`].
#[inline(always)]
pub(super) fn open_lines(empty: u64) -> [u64; 4] {
    let mut open = [empty; 4];
    for (round, landings) in LANDINGS.iter().enumerate() {
        for axis in 0..4 {
            let (set, step) = (open[axis], AXES[axis] << round);
            open[axis] |= ((set << step) & landings[axis]) | ((set & landings[axis]) >> step);
        }
    }
    open
}

/// Some of the opponent's discs that no play can flip; never one that can be.
///
/// A disc is stable if on each axis its line is full, or it is next to the edge or to a stable disc
/// of its own colour.
#[inline(always)]
pub(crate) fn stable_discs(kernel: impl Kernel, board: Board, size: Size) -> u64 {
    let open = kernel.open_lines(board.empty(size));
    let (row, column) = (!(open[0] & inside(size, 0)), !(open[1] & inside(size, 1)));
    let (rising, falling) = (!(open[2] & inside(size, 2)), !(open[3] & inside(size, 3)));
    let mut stable = board.opponent & row & column & rising & falling;
    loop {
        // What a shift wraps lands on an edge, which is safe anyway.
        let safe =
            |axis: usize, held: u64| scalar(held | stable << AXES[axis] | stable >> AXES[axis]);
        let grown = (board.opponent & safe(0, row) & safe(1, column))
            & (safe(2, rising) & safe(3, falling));
        if grown == stable {
            return stable;
        }
        stable = grown;
    }
}
