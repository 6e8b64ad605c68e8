//! What is proven about a position.

use super::{buckets::Record, pack_square, unpack_square};

/// Proven bounds in discs, and the move that proves the lower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::search) struct Proof {
    pub lower: i32,
    pub upper: i32,
    /// Present whenever `lower` is above -64.
    pub square: Option<u32>,
    /// The logarithm of the nodes that it took.
    cost: u32,
}

impl Proof {
    pub const NOTHING: Self = Self { lower: -64, upper: 64, square: None, cost: 0 };

    /// The result of an exact search of `nodes`: a lower bound if `cutoff` is the move that passed
    /// the pivot, and an upper bound if none did.
    #[inline(always)]
    pub fn new(value: i32, cutoff: Option<u32>, nodes: u64) -> Self {
        let (lower, upper) = if cutoff.is_some() { (value, 64) } else { (-64, value) };
        Self { lower, upper, square: cutoff, cost: (nodes | 1).ilog2() }
    }

    /// The bound that answers a search at `pivot`, if either does.
    #[inline(always)]
    pub fn answer(self, pivot: i32) -> Option<i32> {
        if self.lower > pivot {
            Some(self.lower)
        } else {
            (self.upper < pivot).then_some(self.upper)
        }
    }
}

impl Record for Proof {
    #[inline(always)]
    fn pack(self) -> u32 {
        let (lower, upper) = ((self.lower + 64) as u32 / 2, (64 - self.upper) as u32 / 2);
        pack_square(self.square) | lower << 7 | upper << 14 | self.cost << 21
    }

    #[inline(always)]
    fn unpack(bits: u32) -> Self {
        Self {
            square: unpack_square(bits),
            lower: (bits >> 7 & 127) as i32 * 2 - 64,
            upper: 64 - (bits >> 14 & 127) as i32 * 2,
            cost: bits >> 21 & 63,
        }
    }

    #[inline(always)]
    fn updated(self, newer: Self) -> Self {
        let higher = if newer.lower > self.lower { newer } else { self };
        Self { upper: self.upper.min(newer.upper), cost: self.cost.max(newer.cost), ..higher }
    }

    #[inline(always)]
    fn worth(self) -> u32 {
        self.cost
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_proof_survives_packing_and_zero_says_nothing() {
        assert_eq!(Proof::unpack(0), Proof::NOTHING);
        for value in (-64..=64).step_by(2) {
            for cutoff in (0..64).map(Some).chain([None]) {
                let proof = Proof::new(value, cutoff, u64::MAX);
                assert_eq!(Proof::unpack(proof.pack() | 0xf000_0000), proof);
                assert!(proof.pack() < 1 << 28);
            }
        }
    }
}
