//! The contents of every pattern as table indices, kept up to date move by move.
//!
//! An index is a number in base 3: 0 for the mover's disc, 1 for an empty square, 2 for the
//! opponent's. Changing sides is then a subtraction from the highest index. The indices of 16
//! patterns make one vector.

use std::sync::OnceLock;

use super::{GROUPS, shapes};
use crate::{
    game::{Board, Size},
    kernel::{Kernel, Portable},
};

/// One weight for each 16-bit index, so that no look-up needs a bounds check.
pub(crate) type WeightTable = [i8; 1 << 16];

/// The indices of 16 patterns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Group(pub [u16; 16]);

/// The indices of every pattern.
pub(crate) type Features = [Group; GROUPS];

impl Group {
    /// The sum of the patterns' weights: each table is read at four indices. Vector gathers
    /// measure no faster.
    #[inline(always)]
    pub fn weigh(&self, tables: &[WeightTable; 4]) -> i32 {
        let mut sum = 0;
        for (i, &index) in self.0.iter().enumerate() {
            sum += i32::from(tables[i / 4][usize::from(index)]);
        }
        sum
    }

    /// `self + factor * other` in each lane. Parts of a sum may wrap; the whole never does.
    #[inline(always)]
    fn plus(self, kernel: impl Kernel, factor: i16, other: &Self) -> Self {
        Self(kernel.add_multiple(self.0, factor, &other.0))
    }
}

/// What each square adds to the indices of one group.
pub(crate) struct GroupMap {
    /// The place values of any set of squares within one row.
    rows: Box<[[Group; 256]; 8]>,
    /// The indices of an empty board, which are half the highest.
    empty: Group,
}

impl GroupMap {
    #[inline(always)]
    fn place_values(&self, kernel: impl Kernel, set: u64) -> Group {
        let mut sum = Group([0; 16]);
        for (i, row) in self.rows.iter().enumerate() {
            sum = sum.plus(kernel, 1, &row[usize::from((set >> (8 * i)) as u8)]);
        }
        sum
    }

    /// The indices of `board`.
    #[inline(always)]
    pub fn of(&self, kernel: impl Kernel, board: Board) -> Group {
        self.empty.plus(kernel, 1, &self.place_values(kernel, board.opponent)).plus(
            kernel,
            -1,
            &self.place_values(kernel, board.mover),
        )
    }

    /// The indices after a move, for the other side.
    #[inline(always)]
    pub fn after(&self, kernel: impl Kernel, before: &Group, square: u32, flips: u64) -> Group {
        let placed = &self.rows[square as usize / 8 % 8][1 << (square % 8)];
        self.passed(kernel, before).plus(kernel, 1, placed).plus(
            kernel,
            2,
            &self.place_values(kernel, flips),
        )
    }

    #[inline(always)]
    fn passed(&self, kernel: impl Kernel, before: &Group) -> Group {
        self.empty.plus(kernel, 1, &self.empty).plus(kernel, -1, before)
    }
}

/// What each square adds to the indices of every group.
pub(crate) struct FeatureMap([GroupMap; GROUPS]);

impl FeatureMap {
    pub fn for_size(size: Size) -> &'static Self {
        static MAPS: [OnceLock<FeatureMap>; 3] = [const { OnceLock::new() }; 3];
        MAPS[usize::from(size.margin())].get_or_init(|| Self::new(size))
    }

    fn new(size: Size) -> Self {
        let mut squares = [[Group::default(); 64]; GROUPS];
        let images = shapes(size).into_iter().flat_map(|shape| shape.images);
        for (lane, image) in images.enumerate() {
            for (digit, square) in (0..).zip(image) {
                squares[lane / 16][square as usize].0[lane % 16] = 3_u16.pow(digit);
            }
        }
        Self(squares.map(|squares| {
            let mut rows = Box::new([[Group::default(); 256]; 8]);
            for (row, sums) in rows.iter_mut().enumerate() {
                for byte in 1..256_usize {
                    let lowest = &squares[row * 8 + byte.trailing_zeros() as usize];
                    sums[byte] = sums[byte & (byte - 1)].plus(Portable, 1, lowest);
                }
            }
            let empty =
                squares.iter().fold(Group::default(), |sum, square| sum.plus(Portable, 1, square));
            GroupMap { rows, empty }
        }))
    }

    /// The group that the ordering tier reads.
    #[inline(always)]
    pub fn corners(&self) -> &GroupMap {
        &self.0[0]
    }

    /// The indices of `board`.
    #[inline(always)]
    pub fn of(&self, kernel: impl Kernel, board: Board) -> Features {
        [self.0[0].of(kernel, board), self.0[1].of(kernel, board), self.0[2].of(kernel, board)]
    }

    /// The indices after a move, for the other side.
    #[inline(always)]
    pub fn after(
        &self,
        kernel: impl Kernel,
        before: &Features,
        square: u32,
        flips: u64,
    ) -> Features {
        let ([a, b, c], [x, y, z]) = (&self.0, before);
        [
            a.after(kernel, x, square, flips),
            b.after(kernel, y, square, flips),
            c.after(kernel, z, square, flips),
        ]
    }

    /// The indices for the other side.
    #[inline(always)]
    pub fn passed(&self, kernel: impl Kernel, before: &Features) -> Features {
        [
            self.0[0].passed(kernel, &before[0]),
            self.0[1].passed(kernel, &before[1]),
            self.0[2].passed(kernel, &before[2]),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{bits, naive};

    fn read_square_by_square(board: Board, shapes: &[crate::eval::patterns::Shape]) -> Features {
        let mut features = Features::default();
        for (lane, image) in shapes.iter().flat_map(|shape| &shape.images).enumerate() {
            let digit = |at: u32| 1 + (board.opponent >> at & 1) - (board.mover >> at & 1);
            let index = image.iter().rev().fold(0, |index, &at| index * 3 + digit(at));
            features[lane / 16].0[lane % 16] = index as u16;
        }
        features
    }

    #[test]
    fn updated_indices_match_those_read_from_the_board() {
        for position in naive::positions(20, 1..=60).take(500) {
            let (board, size) = (position.board(), position.size());
            let (map, shapes) = (FeatureMap::for_size(size), shapes(size));
            let features = map.of(Portable, board);
            assert_eq!(features, read_square_by_square(board, &shapes));
            assert_eq!(
                map.passed(Portable, &features),
                read_square_by_square(board.passed(), &shapes)
            );
            for square in bits(board.moves(size)) {
                let flips = board.flips(square);
                let expected = read_square_by_square(board.after(square, flips), &shapes);
                assert_eq!(map.after(Portable, &features, square, flips), expected);
            }
        }
    }
}
