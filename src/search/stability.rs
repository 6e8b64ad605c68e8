//! Cutoffs by discs that can never be flipped.
//!
//! Near the end, a node looks for the stable discs that each of its moves would give, all at once.
//! A move that passes the pivot by those alone is then found before any other is searched, and the
//! counts help to order the rest. What is stable stays so, and is handed down the search.

use super::searcher::Searcher;
use crate::{
    game::Board,
    kernel::{Children, Kernel, StableQuery, stable_discs},
};

/// The discs of score by which a mover may trail the pivot before its move, and still have its
/// children's stable discs counted.
const STABLE_SLACK: i32 = 3;

/// The legal moves of a board, and some of its stable discs, of either colour.
#[derive(Clone, Copy)]
pub(super) struct Insight {
    pub moves: u64,
    pub stable: u64,
}

impl<K: Kernel, const WIDTH: u8> Searcher<'_, K, WIDTH> {
    /// An upper bound below `pivot`, if the opponent's stable discs give one.
    #[inline(always)]
    pub fn stability_cutoff(&self, board: Board, pivot: i32, empties: u32) -> Option<i32> {
        // Counting is wasted unless the opponent has discs to spare, and more of them further out.
        let if_all_stable = Self::SQUARES - 2 * board.opponent.count_ones() as i32;
        if if_all_stable + 4 + 2 * empties as i32 > pivot {
            return None;
        }
        let stable = stable_discs(self.kernel, board, Self::SIZE);
        let upper = Self::SQUARES - 2 * stable.count_ones() as i32;
        (upper < pivot).then_some(upper)
    }

    /// Whether the mover has discs enough that a move might pass `pivot` by stable ones.
    #[inline(always)]
    pub fn may_have_stable_move(board: Board, pivot: i32) -> bool {
        2 * board.mover.count_ones() as i32 - Self::SQUARES + STABLE_SLACK > pivot
    }

    /// A lower bound above `pivot`, if the mover's stable discs in one of `children` give one. They
    /// are found from the `known` ones, in so many `steps`.
    #[inline(always)]
    pub fn stable_move<const N: usize>(
        &mut self,
        (board, pivot): (Board, i32),
        children: &mut Children<N>,
        known: u64,
        steps: u32,
    ) -> Option<i32> {
        let wanted = ((Self::SQUARES + pivot + 1) / 2).max(0) as u32;
        let query = StableQuery { empty: board.empty(Self::SIZE), known, steps, wanted };
        match self.kernel.find_stable(children, query, Self::SIZE) {
            0 => None,
            places => {
                self.nodes += 1;
                let stable = children.stable(places.trailing_zeros() as usize);
                Some(2 * stable.count_ones() as i32 - Self::SQUARES)
            }
        }
    }
}
