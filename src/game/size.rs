//! Board sizes and where each lies in a 64-bit word.

use std::fmt;

/// The size of a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Size {
    /// 4x4.
    Four,
    /// 6x6.
    Six,
    /// 8x8, the standard game.
    #[default]
    Eight,
}

impl Size {
    /// The size whose side has `width` squares, if it is 4, 6 or 8.
    pub const fn from_width(width: u8) -> Option<Self> {
        match width {
            4 => Some(Self::Four),
            6 => Some(Self::Six),
            8 => Some(Self::Eight),
            _ => None,
        }
    }

    /// Squares along one side.
    #[inline(always)]
    pub const fn width(self) -> u8 {
        match self {
            Self::Four => 4,
            Self::Six => 6,
            Self::Eight => 8,
        }
    }

    /// Squares on the board, which is also the highest score.
    #[inline(always)]
    pub const fn squares(self) -> u8 {
        self.width() * self.width()
    }

    /// Unused rows and columns on each side of the board.
    #[inline(always)]
    pub(crate) const fn margin(self) -> u8 {
        (8 - self.width()) / 2
    }

    /// The bits that belong to the board.
    #[inline(always)]
    pub(crate) const fn mask(self) -> u64 {
        match self {
            Self::Four => 0x0000_3c3c_3c3c_0000,
            Self::Six => 0x007e_7e7e_7e7e_7e00,
            Self::Eight => u64::MAX,
        }
    }

    /// The four corners.
    #[inline(always)]
    pub(crate) const fn corners(self) -> u64 {
        match self {
            Self::Four => 0x0000_2400_0024_0000,
            Self::Six => 0x0042_0000_0000_4200,
            Self::Eight => 0x8100_0000_0000_0081,
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{0}x{0}", self.width())
    }
}
