//! The last few moves of an exact search: no table, and no order but parity.

use std::hint::select_unpredictable;

use super::{
    limits::UNSORTED_MAX,
    searcher::{NO_SCORE, Searcher},
    stability::Insight,
};
use crate::{
    game::{Board, odd_quadrants},
    kernel::{Children, Kernel, Wide, WideBoard, frame, last_move_score},
};

/// What [`Kernel::value_of_four`] counts as: the nodes that a search of four empties takes on
/// average. So counts, budgets and the cost model mean the same with every kernel.
const NODES_OF_FOUR: u64 = 8;

/// The steps in which stable discs are looked for with five empties.
const STEPS_AT_FIVE: u32 = 3;

/// The part of `set` that is in `to`, or all of it if none is.
#[inline(always)]
fn narrowed(set: u64, to: u64) -> u64 {
    select_unpredictable(set & to != 0, set & to, set)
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
            1 => {
                self.nodes += 1;
                last_move_score(board.mover, empty.trailing_zeros(), Self::SIZE)
            }
            2 => self.two(WideBoard::new(self.kernel, board), empty),
            3 => self.three(WideBoard::new(self.kernel, board), pivot, empty),
            4 => self.four(board, pivot, empty),
            _ => self.five(board, pivot, Insight { moves: self.moves(board), stable: 0 }),
        }
    }

    /// The exact search of a board with five empties.
    #[inline(always)]
    pub fn five(&mut self, board: Board, pivot: i32, insight: Insight) -> i32 {
        frame!(
            self.kernel,
            (self, board, pivot, insight),
            |this, board, pivot, Insight { moves, stable }| {
                this.nodes += 1;
                debug_assert!(Self::empties(board) == 5 && UNSORTED_MAX == 5);
                if moves == 0 {
                    return match this.moves(board.passed()) {
                        0 => board.final_score(Self::SIZE),
                        moves => -this.five(board.passed(), -pivot, Insight { moves, stable }),
                    };
                }
                if Self::may_have_stable_move(board, pivot) {
                    let mut children = Children::<8>::new();
                    this.kernel.play_all(board, moves, &mut children);
                    if let Some(lower) =
                        this.stable_move((board, pivot), &mut children, stable, STEPS_AT_FIVE)
                    {
                        return lower;
                    }
                }
                let odd = board.odd_quadrants(Self::SIZE);
                let (mut left, mut best) = (moves, NO_SCORE);
                while left != 0 && best < pivot {
                    let square = Self::likeliest(left, odd);
                    left ^= 1 << square;
                    let child = board.after(square, this.kernel.flips(board, square));
                    best = best.max(-this.four(
                        child,
                        -pivot,
                        board.empty(Self::SIZE) ^ (1 << square),
                    ));
                }
                best
            }
        )
    }

    /// One of `moves`: in an odd quadrant if there is one, and then a corner if there is one.
    #[inline(always)]
    fn likeliest(moves: u64, odd: u64) -> u32 {
        narrowed(narrowed(moves, odd), Self::SIZE.corners()).trailing_zeros()
    }

    /// The flips at each of the `N` squares of `empty`, lowest first, and the squares that have any.
    /// Finding them all at once is quicker than waiting to learn which are needed.
    #[inline(always)]
    fn all_flips<const N: usize>(
        &self,
        board: WideBoard<K::Wide>,
        mut empty: u64,
    ) -> ([K::Wide; N], u64) {
        let (mut all, mut moves) = ([board.mover; N], 0);
        for flips in &mut all {
            *flips = self.kernel.wide_flips(board, empty.trailing_zeros());
            moves |= select_unpredictable(flips.narrow() != 0, empty & empty.wrapping_neg(), 0);
            empty &= empty - 1;
        }
        (all, moves)
    }

    /// The search of the mover's moves on the `N` squares of `empty`, by `search` of each child with
    /// its empty squares; [`NO_SCORE`] if there is no move.
    #[inline(always)]
    fn few<const N: usize>(
        &mut self,
        board: WideBoard<K::Wide>,
        pivot: i32,
        empty: u64,
        search: impl Fn(&mut Self, WideBoard<K::Wide>, u64) -> i32,
    ) -> i32 {
        self.nodes += 1;
        let (flips, mut left) = self.all_flips::<N>(board, empty);
        let (odd, mut best) = (odd_quadrants(empty), NO_SCORE);
        while left != 0 && best < pivot {
            let placed = 1 << Self::likeliest(left, odd);
            left ^= placed;
            let flips = flips[((empty & (placed - 1)).count_ones() as usize).min(N - 1)];
            let child = board.after(self.kernel.widen(placed), flips);
            best = best.max(-search(self, child, empty ^ placed));
        }
        best
    }

    #[inline(always)]
    fn four(&mut self, board: Board, pivot: i32, empty: u64) -> i32 {
        frame!(self.kernel, (self, board, pivot, empty), |this, board, pivot, empty| {
            if let Some(value) = this.kernel.value_of_four(board, empty, Self::SIZE) {
                this.nodes += NODES_OF_FOUR;
                return value;
            }
            match this.few::<4>(
                WideBoard::new(this.kernel, board),
                pivot,
                empty,
                #[inline(always)]
                |this, child, empty| this.three(child, -pivot, empty),
            ) {
                NO_SCORE if this.moves(board.passed()) == 0 => board.final_score(Self::SIZE),
                NO_SCORE => -this.four(board.passed(), -pivot, empty),
                best => best,
            }
        })
    }

    #[inline(always)]
    fn three(&mut self, board: WideBoard<K::Wide>, pivot: i32, empty: u64) -> i32 {
        match self.three_moves(board, pivot, empty) {
            NO_SCORE => -self.three_after_pass(board.narrow().passed(), -pivot, empty),
            best => best,
        }
    }

    /// Three empties, where the opponent has no move. Its own frame keeps it out of [`Self::four`].
    #[inline(always)]
    fn three_after_pass(&mut self, board: Board, pivot: i32, empty: u64) -> i32 {
        frame!(self.kernel, (self, board, pivot, empty), |this, board, pivot, empty| match this
            .three_moves(WideBoard::new(this.kernel, board), pivot, empty,)
        {
            NO_SCORE => board.final_score(Self::SIZE),
            best => best,
        })
    }

    /// As [`Self::few`], for three empties.
    #[inline(always)]
    fn three_moves(&mut self, board: WideBoard<K::Wide>, pivot: i32, empty: u64) -> i32 {
        self.few::<3>(
            board,
            pivot,
            empty,
            #[inline(always)]
            |this, child, empty| this.two(child, empty),
        )
    }

    /// The value of a board with two empties. Both moves are always searched: a cutoff would save
    /// less than a mispredicted branch costs.
    #[inline(always)]
    fn two(&mut self, board: WideBoard<K::Wide>, empty: u64) -> i32 {
        let squares = [empty.trailing_zeros(), (empty & (empty - 1)).trailing_zeros()];
        match self.two_moves(board, squares) {
            NO_SCORE => match self.two_moves(board.passed(), squares) {
                NO_SCORE => board.narrow().final_score(Self::SIZE),
                best => -best,
            },
            best => best,
        }
    }

    /// The best of the mover's moves on two empties; [`NO_SCORE`] if there is none.
    #[inline(always)]
    fn two_moves(&mut self, board: WideBoard<K::Wide>, [a, b]: [u32; 2]) -> i32 {
        let flips_a = self.kernel.wide_flips(board, a).narrow();
        let flips_b = self.kernel.wide_flips(board, b).narrow();
        if flips_a | flips_b == 0 {
            self.nodes += 1;
            return NO_SCORE;
        }
        self.nodes += 1 + u64::from(flips_a != 0) + u64::from(flips_b != 0);
        let opponent = board.opponent.narrow();
        let after_a = -last_move_score(opponent ^ flips_a, b, Self::SIZE);
        let after_b = -last_move_score(opponent ^ flips_b, a, Self::SIZE);
        select_unpredictable(flips_a != 0, after_a, NO_SCORE).max(select_unpredictable(
            flips_b != 0,
            after_b,
            NO_SCORE,
        ))
    }
}
