//! The last few moves of an exact search: no table, and no order but parity.

use super::{
    limits::UNSORTED_MAX,
    searcher::{NO_SCORE, Searcher},
};
use crate::{
    game::Board,
    kernel::{Kernel, last_flip_count},
};

/// The empty squares of a board with `N` of them, those in odd quadrants first.
#[inline(always)]
fn by_parity<const N: usize>(empty: u64, odd: u64) -> [u32; N] {
    let (mut left, mut squares) = (empty, [0; N]);
    for square in &mut squares {
        let preferred = narrowed(left, odd);
        *square = preferred.trailing_zeros();
        left ^= preferred & preferred.wrapping_neg();
    }
    squares
}

/// The part of `set` that is in `to`, or all of it if none is.
#[inline(always)]
fn narrowed(set: u64, to: u64) -> u64 {
    std::hint::select_unpredictable(set & to != 0, set & to, set)
}

impl<K: Kernel, const WIDTH: u8> Searcher<'_, K, WIDTH> {
    /// The exact search of a board with at most [`UNSORTED_MAX`] empties.
    #[inline(always)]
    pub fn prove_last(&mut self, board: Board, pivot: i32) -> i32 {
        let empty = board.empty(Self::SIZE);
        match empty.count_ones() {
            0 => {
                self.nodes += 1;
                board.final_score(Self::SIZE)
            }
            1 => self.one(board, pivot, empty.trailing_zeros()),
            2 => self.two(board, pivot, by_parity(empty, 0)),
            3 => self.three(board, pivot),
            4 => self.four(board, pivot),
            _ => self.five(board, pivot, self.moves(board)),
        }
    }

    /// Five empties, with the legal `moves` given.
    #[inline(always)]
    pub fn five(&mut self, board: Board, pivot: i32, moves: u64) -> i32 {
        self.kernel.frame(
            self,
            board,
            pivot,
            moves,
            #[inline(always)]
            |this, board, pivot, moves| {
                this.nodes += 1;
                debug_assert!(Self::empties(board) == 5 && UNSORTED_MAX == 5);
                if moves == 0 {
                    return match this.moves(board.passed()) {
                        0 => board.final_score(Self::SIZE),
                        moves => -this.five(board.passed(), -pivot, moves),
                    };
                }
                if let Some(upper) = this.stability_cutoff(board, pivot, 5) {
                    return upper;
                }
                let odd = board.odd_quadrants(Self::SIZE);
                let (mut left, mut best) = (moves, NO_SCORE);
                while left != 0 && best < pivot {
                    let square = Self::likeliest(left, odd);
                    left ^= 1 << square;
                    let child = board.after(square, this.kernel.flips(board, square));
                    best = best.max(-this.four(child, -pivot));
                }
                best
            },
        )
    }

    /// One of `moves`: in an odd quadrant if there is one, and then a corner if there is one.
    #[inline(always)]
    fn likeliest(moves: u64, odd: u64) -> u32 {
        narrowed(narrowed(moves, odd), Self::SIZE.corners()).trailing_zeros()
    }

    #[inline(always)]
    fn four(&mut self, board: Board, pivot: i32) -> i32 {
        self.kernel.frame(
            self,
            board,
            pivot,
            (),
            #[inline(always)]
            |this, board, pivot, ()| {
                this.nodes += 1;
                if let Some(upper) = this.stability_cutoff(board, pivot, 4) {
                    return upper;
                }
                let mut left = this.moves(board);
                if left == 0 {
                    return match this.moves(board.passed()) {
                        0 => board.final_score(Self::SIZE),
                        _ => -this.four(board.passed(), -pivot),
                    };
                }
                let odd = board.odd_quadrants(Self::SIZE);
                let mut best = NO_SCORE;
                while left != 0 && best < pivot {
                    let square = Self::likeliest(left, odd);
                    left ^= 1 << square;
                    let child = board.after(square, this.kernel.flips(board, square));
                    best = best.max(-this.three(child, -pivot));
                }
                best
            },
        )
    }

    #[inline(always)]
    fn three(&mut self, board: Board, pivot: i32) -> i32 {
        let squares = by_parity(board.empty(Self::SIZE), board.odd_quadrants(Self::SIZE));
        match self.three_moves(board, pivot, squares) {
            NO_SCORE => self.three_passed(board, pivot, squares),
            best => best,
        }
    }

    #[cold]
    fn three_passed(&mut self, board: Board, pivot: i32, squares: [u32; 3]) -> i32 {
        self.kernel.frame(
            self,
            board,
            pivot,
            squares,
            #[inline(always)]
            |this, board, pivot, squares| match this.three_moves(board.passed(), -pivot, squares) {
                NO_SCORE => board.final_score(Self::SIZE),
                best => -best,
            },
        )
    }

    /// The search of the mover's moves on three empties; [`NO_SCORE`] if there is none.
    #[inline(always)]
    fn three_moves(&mut self, board: Board, pivot: i32, [a, b, c]: [u32; 3]) -> i32 {
        self.nodes += 1;
        let mut best = NO_SCORE;
        for (square, rest) in [(a, [b, c]), (b, [a, c]), (c, [a, b])] {
            let flips = self.kernel.flips(board, square);
            if flips != 0 {
                best = best.max(-self.two(board.after(square, flips), -pivot, rest));
                if best > pivot {
                    break;
                }
            }
        }
        best
    }

    #[inline(always)]
    fn two(&mut self, board: Board, pivot: i32, squares: [u32; 2]) -> i32 {
        match self.two_moves(board, pivot, squares) {
            NO_SCORE => match self.two_moves(board.passed(), -pivot, squares) {
                NO_SCORE => board.final_score(Self::SIZE),
                best => -best,
            },
            best => best,
        }
    }

    /// The search of the mover's moves on two empties; [`NO_SCORE`] if there is none.
    #[inline(always)]
    fn two_moves(&mut self, board: Board, pivot: i32, [a, b]: [u32; 2]) -> i32 {
        self.nodes += 1;
        let (flips_a, flips_b) = (self.kernel.flips(board, a), self.kernel.flips(board, b));
        let mut best = NO_SCORE;
        if flips_a != 0 {
            best = -self.one(board.after(a, flips_a), -pivot, b);
        }
        if flips_b != 0 && best < pivot {
            best = best.max(-self.one(board.after(b, flips_b), -pivot, a));
        }
        best
    }

    #[inline(always)]
    fn one(&mut self, board: Board, pivot: i32, square: u32) -> i32 {
        self.nodes += 1;
        // The score if the opponent gets the last square and nothing is flipped.
        let without = 2 * board.mover.count_ones() as i32 - Self::SQUARES;
        let gained = last_flip_count(board.mover, square);
        if gained != 0 || without + 2 < pivot {
            // With no move, the mover can hope for the square at most, which is an upper bound.
            return without + 2 + gained;
        }
        match last_flip_count(board.opponent, square) {
            0 if without >= 0 => without + 2,
            lost => without - lost,
        }
    }
}
