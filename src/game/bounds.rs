//! Final scores and proven bounds on them. Estimates have types of their own elsewhere.

use std::{fmt, ops::Neg};

use super::Size;

/// A final disc difference for the side to move, with empty squares going to the winner.
///
/// It is always even and between -64 and 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Score(i8);

impl Score {
    /// The score of `discs`, if a game can end so.
    pub const fn new(discs: i32) -> Option<Self> {
        if discs % 2 == 0 && -64 <= discs && discs <= 64 { Some(Self(discs as i8)) } else { None }
    }

    /// The highest score on a board of `size`.
    pub(crate) const fn highest(size: Size) -> Self {
        Self(size.squares() as i8)
    }

    /// The disc difference.
    pub const fn discs(self) -> i32 {
        self.0 as i32
    }
}

impl Neg for Score {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => f.pad("0"),
            discs => f.pad(&format!("{discs:+}")),
        }
    }
}

/// What is proven about a position's value. The lower bound never exceeds the upper one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    lower: Score,
    upper: Score,
}

impl Bounds {
    /// The bounds from `lower` to `upper`, unless they cross.
    pub fn new(lower: Score, upper: Score) -> Option<Self> {
        (lower <= upper).then_some(Self { lower, upper })
    }

    /// The bounds that hold for every position on a board of `size`.
    pub fn unknown(size: Size) -> Self {
        let upper = Score::highest(size);
        Self { lower: -upper, upper }
    }

    /// Bounds that meet at `value`.
    pub fn exact(value: Score) -> Self {
        Self { lower: value, upper: value }
    }

    /// The value is at least this.
    pub fn lower(self) -> Score {
        self.lower
    }

    /// The value is at most this.
    pub fn upper(self) -> Score {
        self.upper
    }

    /// The value, if the bounds meet.
    pub fn value(self) -> Option<Score> {
        (self.lower == self.upper).then_some(self.lower)
    }

    /// What both say together, or `None` if they contradict each other.
    pub fn intersect(self, other: Self) -> Option<Self> {
        Self::new(self.lower.max(other.lower), self.upper.min(other.upper))
    }

    /// The minimax rule: the bounds of a position, from those of all its `moves` for the side that
    /// makes them. `None` if it has none.
    pub(crate) fn of_moves(moves: impl IntoIterator<Item = Self>) -> Option<Self> {
        let either =
            |a: Self, b: Self| Self { lower: a.lower.max(b.lower), upper: a.upper.max(b.upper) };
        moves.into_iter().reduce(either)
    }
}

/// The same bounds as the opponent sees them.
impl Neg for Bounds {
    type Output = Self;

    fn neg(self) -> Self {
        Self { lower: -self.upper, upper: -self.lower }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value() {
            Some(value) => value.fmt(f),
            None => f.pad(&format!("{}..{}", self.lower, self.upper)),
        }
    }
}
