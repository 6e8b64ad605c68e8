//! The eight symmetries of the board.

use super::{Board, Move, Square};

/// A reflection or rotation: bit 0 mirrors the columns, bit 1 the rows, then bit 2 transposes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Symmetry(u8);

/// Exchanges the bits of `mask` with those `distance` above them.
#[inline(always)]
const fn swap_bits(set: u64, mask: u64, distance: u32) -> u64 {
    let differing = (set ^ (set >> distance)) & mask;
    set ^ differing ^ (differing << distance)
}

impl Symmetry {
    /// The reflection that exchanges rows and columns.
    pub const TRANSPOSITION: Self = Self(4);

    /// All eight, the identity first.
    pub const ALL: [Self; 8] =
        [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7)];

    /// The same, in turn.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter()
    }

    /// The symmetry that undoes this one.
    #[cfg(any(test, feature = "cluster"))]
    pub fn inverse(self) -> Self {
        match self.0 {
            5 => Self(6),
            6 => Self(5),
            _ => self,
        }
    }

    /// The image of a set of squares.
    #[inline(always)]
    pub const fn of_set(self, mut set: u64) -> u64 {
        if self.0 & 1 != 0 {
            set = set.reverse_bits().swap_bytes();
        }
        if self.0 & 2 != 0 {
            set = set.swap_bytes();
        }
        if self.0 & 4 != 0 {
            set = swap_bits(set, 0x00aa_00aa_00aa_00aa, 7);
            set = swap_bits(set, 0x0000_cccc_0000_cccc, 14);
            set = swap_bits(set, 0x0000_0000_f0f0_f0f0, 28);
        }
        set
    }

    /// The image of a board.
    #[inline(always)]
    pub fn of_board(self, board: Board) -> Board {
        Board { mover: self.of_set(board.mover), opponent: self.of_set(board.opponent) }
    }

    /// The image of a move.
    pub fn of_move(self, turn: Move) -> Move {
        match turn {
            Move::Pass => Move::Pass,
            Move::Place(square) => {
                let image = Square::all_of(self.of_set(square.bit())).next();
                Move::Place(image.expect("a symmetry maps a square to a square"))
            }
        }
    }
}
