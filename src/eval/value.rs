//! An estimated score.

use std::ops::{Add, Neg, Sub};

/// An estimate of the mover's score in sixteenths of a disc. It proves nothing.
///
/// Estimates are even, and the pivots that they are compared with are odd, so none is ever a tie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Eval(pub i32);

impl Eval {
    /// Units in a disc.
    pub const DISC: i32 = 16;

    /// Beyond every estimate and pivot.
    pub const INFINITY: Self = Self(66 * Self::DISC);

    #[inline(always)]
    pub const fn from_discs(discs: i32) -> Self {
        Self(discs * Self::DISC)
    }

    /// The pivot just above `discs`.
    #[inline(always)]
    pub const fn pivot_at(discs: i32) -> Self {
        Self(discs * Self::DISC + 1)
    }

    /// The nearest whole number of discs.
    #[inline(always)]
    pub const fn discs(self) -> i32 {
        (self.0 + Self::DISC / 2).div_euclid(Self::DISC)
    }

    /// The nearest even number of discs, the lower one at a tie: as pivots at odd discs divide them.
    #[inline(always)]
    pub const fn even_discs(self) -> i32 {
        (self.0 + Self::DISC - 1).div_euclid(2 * Self::DISC) * 2
    }

    /// The odd number of discs that divides final scores as this pivot does.
    #[inline(always)]
    pub const fn disc_pivot(self) -> i32 {
        self.0.div_euclid(Self::DISC) | 1
    }
}

impl Neg for Eval {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Add for Eval {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Eval {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}
