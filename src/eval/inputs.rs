//! What the wide cost network sees of a question.

use super::{OUTPUTS, Valued, valued::neighbours};
use crate::{
    game::{Board, Size, Symmetry, bits},
    kernel::{Kernel, stable_discs},
};

/// A board is cut into the halves of its rows and of its columns, of four squares each.
const HALF_LINES: usize = 32;
const CONTENTS: usize = 81;

/// The sparse inputs: what each half line holds, each side's legal moves, and the empties modulo 4.
pub(crate) const SPARSE: usize = HALF_LINES * CONTENTS + 2 * 64 + 4;

/// The inputs that are numbers.
pub(crate) const DENSE: usize = 12;

/// A board and a pivot, as inputs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inputs {
    board: Board,
    /// The mover's legal moves, and those that the opponent would have.
    moves: [u64; 2],
    pub empties: u32,
    /// Each is of the order of one, and is the same however the board is turned.
    pub dense: [f32; DENSE],
    /// What the network's outputs are added to: a rough guess at each.
    pub prior: [f32; OUTPUTS],
}

impl Inputs {
    /// The question at `pivot` about the board of `valued`.
    #[inline(always)]
    pub fn new(kernel: impl Kernel, size: Size, valued: &Valued, pivot: i32) -> Self {
        let Valued { board, moves, .. } = *valued;
        let empty = board.empty(size);
        let ([own, other], margin) = (valued.log_moves(), valued.margin(pivot));
        // From -1 where the mover is far behind to 1 where it is far ahead.
        let lead = margin / (margin.abs() + 4.0);
        let count = |set: u64| set.count_ones() as f32;
        let dense = [
            1.0,
            margin / 16.0,
            margin.abs() / 16.0 - 1.0,
            lead,
            pivot as f32 / 32.0,
            own - 2.0,
            other - 2.0,
            count(neighbours(board.opponent) & empty) / 8.0 - 1.5,
            count(neighbours(board.mover) & empty) / 8.0 - 1.5,
            count(stable_discs(kernel, board.passed(), size)) / 8.0,
            count(stable_discs(kernel, board, size)) / 8.0,
            (count(board.mover) - count(board.opponent)) / 16.0,
        ];
        let empties = empty.count_ones();
        Self { board, moves, empties, dense, prior: valued.prior(empties, pivot) }
    }

    /// The same question about the board's image under `symmetry`.
    #[inline(always)]
    pub fn turned(&self, symmetry: Symmetry) -> Self {
        let moves = [symmetry.of_set(self.moves[0]), symmetry.of_set(self.moves[1])];
        Self { board: symmetry.of_board(self.board), moves, ..*self }
    }

    /// Calls `visit` with the number of each sparse input that is on.
    #[inline(always)]
    pub fn for_each_sparse(&self, mut visit: impl FnMut(usize)) {
        let mut first = 0;
        for board in [self.board, Symmetry::TRANSPOSITION.of_board(self.board)] {
            let contents = |shift: u32| {
                (ternary(board.mover >> shift) + 2 * ternary(board.opponent >> shift)).to_le_bytes()
            };
            let (low, high) = (contents(0), contents(4));
            for row in 0..8 {
                visit(first + usize::from(low[row]));
                visit(first + CONTENTS + usize::from(high[row]));
                first += 2 * CONTENTS;
            }
        }
        for moves in self.moves {
            for square in bits(moves) {
                visit(first + square as usize % 64);
            }
            first += 64;
        }
        visit(first + self.empties as usize % 4);
    }
}

/// In each byte, its low four bits as the digits of a number in base 3.
#[inline(always)]
fn ternary(bits: u64) -> u64 {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let digit = |place: u32| bits >> place & ONES;
    digit(0) + 3 * digit(1) + 9 * (digit(2) + 3 * digit(3))
}
