//! The lines through each square.

use crate::game::Size;

/// The bit distance between neighbours in a row, a column and the two diagonals.
pub(super) const AXES: [u64; 4] = [1, 8, 7, 9];

/// For each axis, the discs that can be flipped along it. Leaving out the outer columns stops a
/// run from wrapping around the board.
pub(super) const FLIPPABLE: [u64; 4] = [INNER_COLUMNS, u64::MAX, INNER_COLUMNS, INNER_COLUMNS];
const INNER_COLUMNS: u64 = 0x7e7e_7e7e_7e7e_7e7e;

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

/// The squares that have a neighbour on both sides along `axis`.
#[inline(always)]
pub(super) const fn inside(size: Size, axis: usize) -> u64 {
    (size.mask() << AXES[axis]) & (size.mask() >> AXES[axis]) & size.mask() & FLIPPABLE[axis]
}

/// The squares beyond one square on each axis, towards higher and towards lower bits.
#[repr(C, align(64))]
pub(super) struct Rays {
    pub up: [u64; 4],
    pub down: [u64; 4],
}

/// The squares from `square`, exclusive, to the edge, in steps of `down` rows and `right` columns.
const fn ray(square: usize, down: i32, right: i32) -> u64 {
    let (mut row, mut column) = (square as i32 / 8 + down, square as i32 % 8 + right);
    let mut ray = 0;
    while 0 <= row && row < 8 && 0 <= column && column < 8 {
        ray |= 1 << (row * 8 + column);
        row += down;
        column += right;
    }
    ray
}

pub(super) static RAYS: [Rays; 64] = {
    let mut all = [const { Rays { up: [0; 4], down: [0; 4] } }; 64];
    let mut at = 0;
    while at < 64 {
        all[at].up = [ray(at, 0, 1), ray(at, 1, 0), ray(at, 1, -1), ray(at, 1, 1)];
        all[at].down = [ray(at, 0, -1), ray(at, -1, 0), ray(at, -1, 1), ray(at, -1, -1)];
        at += 1;
    }
    all
};
