//! Squares and moves, and their names.

use super::Size;

/// A square. Its name depends on the size of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

impl Square {
    /// The square in `column` and `row`, both counted from 0 at a1, if the board has it.
    pub const fn new(size: Size, column: u8, row: u8) -> Option<Self> {
        if column < size.width() && row < size.width() {
            Some(Self((row + size.margin()) * 8 + column + size.margin()))
        } else {
            None
        }
    }

    /// The square at bit `index` of the 64-bit word, if `index` is below 64.
    pub(crate) const fn from_index(index: u8) -> Option<Self> {
        if index < 64 { Some(Self(index)) } else { None }
    }

    /// The squares of a bitboard, in reading order.
    pub(crate) fn all_of(set: u64) -> impl Iterator<Item = Self> {
        super::bits(set).map(|index| Self(index as u8))
    }

    /// Its bit number in the 64-bit word.
    pub(crate) const fn index(self) -> u8 {
        self.0
    }

    /// A bitboard of this square alone.
    pub(crate) const fn bit(self) -> u64 {
        1 << self.0
    }
}

/// A turn: a disc placed, or a pass when no disc can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Move {
    /// A disc placed on a square.
    Place(Square),
    /// A forced pass.
    Pass,
}

impl Move {
    /// The move to the square at bit `index`, if there is one.
    pub(crate) fn placing(index: Option<u32>) -> Option<Self> {
        Square::from_index(index?.try_into().ok()?).map(Self::Place)
    }

    /// Reads `f5` or `pass`, in either case. `None` if the board has no such square.
    pub fn from_name(name: &str, size: Size) -> Option<Self> {
        match *name.to_ascii_lowercase().as_bytes() {
            [b'p', b'a', b's', b's'] => Some(Self::Pass),
            [column @ b'a'..=b'h', row @ b'1'..=b'8'] => {
                Square::new(size, column - b'a', row - b'1').map(Self::Place)
            }
            _ => None,
        }
    }

    /// Its lower-case name, such as `f5` or `pass`, or `??` for a square off a board of `size`.
    pub fn name(self, size: Size) -> String {
        match self {
            Self::Pass => "pass".to_owned(),
            Self::Place(square) if square.bit() & size.mask() == 0 => "??".to_owned(),
            Self::Place(square) => {
                let column = b'a' + square.index() % 8 - size.margin();
                let row = b'1' + square.index() / 8 - size.margin();
                format!("{}{}", char::from(column), char::from(row))
            }
        }
    }
}
