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
        match *name.as_bytes() {
            [column @ (b'a'..=b'h' | b'A'..=b'H'), row @ b'1'..=b'8'] => {
                Square::new(size, column.to_ascii_lowercase() - b'a', row - b'1').map(Self::Place)
            }
            _ => name.eq_ignore_ascii_case("pass").then_some(Self::Pass),
        }
    }

    /// Its lower-case name, such as `f5` or `pass`, or `??` for a square off a board of `size`.
    pub fn name(self, size: Size) -> String {
        self.label(size).to_owned()
    }

    /// As [`name`](Self::name), with no allocation.
    pub(crate) fn label(self, size: Size) -> &'static str {
        const NAMES: &str = "\
            a1b1c1d1e1f1g1h1a2b2c2d2e2f2g2h2a3b3c3d3e3f3g3h3a4b4c4d4e4f4g4h4\
            a5b5c5d5e5f5g5h5a6b6c6d6e6f6g6h6a7b7c7d7e7f7g7h7a8b8c8d8e8f8g8h8";
        match self {
            Self::Pass => "pass",
            Self::Place(square) if square.bit() & size.mask() == 0 => "??",
            Self::Place(square) => {
                &NAMES[2 * usize::from(square.index() - 9 * size.margin())..][..2]
            }
        }
    }
}
