//! A pair of bitboards and the rules that act on it. Bit 0 is a1 of the full board, bit 7 is h1.

use super::Size;

/// The discs of the side to move and of its opponent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Board {
    pub mover: u64,
    pub opponent: u64,
}

/// Columns b to g: a disc outside them cannot be outflanked sideways, so no line wraps around.
const INNER_COLUMNS: u64 = 0x7e7e_7e7e_7e7e_7e7e;

/// The shift of each axis, and the discs that can be flipped along it.
const AXES: [(u32, u64); 4] =
    [(1, INNER_COLUMNS), (8, u64::MAX), (7, INNER_COLUMNS), (9, INNER_COLUMNS)];

/// The unbroken runs of `through` that start next to `from`, going up and going down an axis.
///
/// A run has from one to six discs. A leap over two discs and then a leap over three, each of which
/// may be left out, cover 0, 2, 3 or 5 of them, and a last single step covers the rest.
#[inline(always)]
fn runs(from: u64, through: u64, shift: u32) -> (u64, u64) {
    let (mut up, mut down, mut landings) = (from, from, through);
    for leap in [2, 3] {
        landings = through & (landings << shift);
        up |= (up << (leap * shift)) & landings;
        down |= (down >> (leap * shift)) & (landings >> ((leap - 1) * shift));
    }
    ((up | up << shift) & through, (down | down >> shift) & through)
}

impl Board {
    /// A quick hash of the discs and of `salt`, for choosing a slot in memory.
    #[inline(always)]
    pub(crate) fn mixed(self, salt: u64) -> u64 {
        let product = u128::from(self.mover ^ 0x9e37_79b9_7f4a_7c15)
            * u128::from((self.opponent ^ 0xd1b5_4a32_d192_ed03).wrapping_add(salt));
        (product >> 64) as u64 ^ product as u64
    }

    /// The empty squares.
    #[inline(always)]
    pub fn empty(self, size: Size) -> u64 {
        !(self.mover | self.opponent) & size.mask()
    }

    /// The squares where the mover may place a disc.
    #[inline(always)]
    pub fn moves(self, size: Size) -> u64 {
        let mut reached = 0;
        for (shift, flippable) in AXES {
            let (up, down) = runs(self.mover, self.opponent & flippable, shift);
            reached |= (up << shift) | (down >> shift);
        }
        reached & self.empty(size)
    }

    /// The discs that a disc on the empty `square` would flip; none if the move is illegal.
    pub fn flips(self, square: u32) -> u64 {
        let mut flips = 0;
        for (shift, flippable) in AXES {
            let (up, down) = runs(1 << square, self.opponent & flippable, shift);
            if (up << shift) & self.mover != 0 {
                flips |= up;
            }
            if (down >> shift) & self.mover != 0 {
                flips |= down;
            }
        }
        flips
    }

    /// The board after a disc on `square` has flipped `flips`, with the other side to move.
    #[inline(always)]
    pub fn after(self, square: u32, flips: u64) -> Self {
        Self { mover: self.opponent ^ flips, opponent: self.mover ^ flips ^ (1 << (square & 63)) }
    }

    /// The same discs with the other side to move.
    #[inline(always)]
    pub fn passed(self) -> Self {
        Self { mover: self.opponent, opponent: self.mover }
    }

    /// As [`odd_quadrants`].
    #[inline(always)]
    pub fn odd_quadrants(self, size: Size) -> u64 {
        odd_quadrants(self.empty(size))
    }

    /// The mover's score if the game ends here: empty squares go to the winner.
    #[inline(always)]
    pub fn final_score(self, size: Size) -> i32 {
        let lead = self.mover.count_ones() as i32 - self.opponent.count_ones() as i32;
        lead + lead.signum() * self.empty(size).count_ones() as i32
    }
}

/// The squares of the quadrants that have an odd number of the `empty` squares.
///
/// Whoever moves first in such a region tends to move last there too.
#[inline(always)]
pub(crate) fn odd_quadrants(empty: u64) -> u64 {
    let mut parity = empty;
    for shift in [1, 2, 8, 16] {
        parity ^= parity >> shift;
    }
    (parity & 0x0000_0011_0000_0011) * 0x0f0f_0f0f
}

/// The numbers of the set bits, lowest first.
#[inline(always)]
pub(crate) fn bits(mut set: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        (set != 0).then(|| {
            let lowest = set.trailing_zeros();
            set &= set - 1;
            lowest
        })
    })
}
