//! The score of a board with one empty square, without a branch.
//!
//! On such a board one side's discs tell the whole position. Each of the four lines through the
//! square is looked up for a *rank*. The ranks are spaced so that their sum tells who gets the
//! square and what that flips, and a second table turns the sum into discs:
//!
//! | Sum of ranks | Who gets the square |
//! | --- | --- |
//! | 0 | nobody can play, so it goes to the winner |
//! | 2 to 38 | the opponent, which flips half that many discs |
//! | 40 and up | the mover, which flips a disc for each whole 40 |
//!
//! Every rank is even, which leaves the lowest bit to say who the winner would be.

use super::{rays::RAYS, scalar};
use crate::game::Size;

/// The rank of a line for each disc that the mover flips in it. No move flips more than 19 discs,
/// so this outweighs all that the opponent can.
const MOVER_FLIP: u32 = 40;

/// Room for every line of up to eight squares, with the move at each place of it.
const ENTRIES: usize = 1 << 12;

/// Where [`RANKS`] starts for a move at `place` in a line of `length` squares.
const fn start(length: u32, place: u32) -> usize {
    // The shorter lines take the sum of n·2^n for n below `length`.
    ((((length + place) << length) + 2) - (2 << length)) as usize
}

/// The discs that the owner of `own` flips in a full line by playing at `place`.
const fn flipped(own: u32, place: u32) -> u32 {
    let (above, below) = (own >> (place + 1), own & ((1 << place) - 1));
    let up = if above == 0 { 0 } else { above.trailing_zeros() };
    let down = if below == 0 { 0 } else { place - 1 - below.ilog2() };
    up + down
}

/// By the mover's discs in a line. Where the mover can flip, the opponent will not get to.
static RANKS: [u8; ENTRIES] = {
    let mut table = [0; ENTRIES];
    let mut length = 1;
    while length <= 8 {
        let mut entry = 0;
        while entry < length << length {
            let (place, all) = (entry >> length, (1 << length) - 1);
            table[start(length, 0) + entry as usize] = match flipped(entry & all, place) {
                0 => 2 * flipped(!entry & all, place),
                flips => MOVER_FLIP * flips,
            } as u8;
            entry += 1;
        }
        length += 1;
    }
    table
};

/// The discs that the mover ends with beyond those that it has, by the sum of four ranks, plus one
/// if it has more than the opponent. There is room for the sum of any four bytes.
static GAINS: [i8; 1024] = {
    let mut table = [0; 1024];
    let mut sum = 0;
    while sum < 1024 {
        table[sum as usize] = match sum {
            0 | 1 => sum as i8,
            2..MOVER_FLIP => -((sum / 2) as i8),
            _ => 1 + (sum / MOVER_FLIP) as i8,
        };
        sum += 1;
    }
    table
};

/// How to read the lines through one square.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Lines {
    diagonals: [u64; 2],
    /// For each diagonal, 56 more than its first column.
    shifts: [u8; 2],
    /// By axis, where [`RANKS`] starts.
    starts: [u16; 4],
}

const COLUMN_A: u64 = 0x0101_0101_0101_0101;

/// By the size's margin and the square.
static LINES: [[Lines; 64]; 3] = [lines(Size::Eight), lines(Size::Six), lines(Size::Four)];

const fn lines(size: Size) -> [Lines; 64] {
    let mut all = [Lines { diagonals: [0; 2], shifts: [0; 2], starts: [0; 4] }; 64];
    let mut left = size.mask();
    while left != 0 {
        let square = left.trailing_zeros();
        left &= left - 1;
        let (lines, rays) = (&mut all[square as usize], &RAYS[square as usize]);
        let (width, margin) = (size.width() as u32, size.margin() as u32);
        lines.starts[0] = start(width, square % 8 - margin) as u16;
        lines.starts[1] = start(width, square / 8 - margin) as u16;
        let mut i = 0;
        while i < 2 {
            let line = (rays.up[2 + i] | rays.down[2 + i] | 1 << square) & size.mask();
            let first = (line.wrapping_mul(COLUMN_A) >> 56).trailing_zeros();
            (lines.diagonals[i], lines.shifts[i]) = (line, 56 + first as u8);
            lines.starts[2 + i] = start(line.count_ones(), square % 8 - first) as u16;
            i += 1;
        }
    }
    all
}

/// The final score of the side to move, which has the discs `own`, if `square` alone is empty.
#[inline(always)]
pub(crate) fn last_move_score(own: u64, square: u32, size: Size) -> i32 {
    let (square, margin) = (square % 64, u32::from(size.margin()));
    let lines = &LINES[margin as usize][square as usize];
    let (discs, half) = (own.count_ones() as i32, i32::from(size.squares() / 2));
    // Each multiplication gathers a line into the top byte.
    let diagonal = |i: usize| {
        scalar(own & lines.diagonals[i]).wrapping_mul(COLUMN_A) >> (lines.shifts[i] % 64)
    };
    let column = ((own >> (square % 8)) & COLUMN_A).wrapping_mul(0x0102_0408_1020_4080);
    let row = (own >> (square & 56)) & 0xff;
    let contents = [row >> margin, column >> (56 + margin), diagonal(0), diagonal(1)];
    let mut sum = u64::from(discs >= half);
    for (start, line) in lines.starts.into_iter().zip(contents) {
        sum += scalar(RANKS[(usize::from(start) + scalar(line) as usize) % ENTRIES].into());
    }
    2 * (discs - half + i32::from(GAINS[sum as usize % GAINS.len()]))
}
