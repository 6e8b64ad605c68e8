//! The exact search near the end: ordered by the small tier, remembered, and never interrupted.

use super::{
    limits::{NEAR_MAX, UNSORTED_MAX},
    queue::Queue,
    searcher::{NO_SCORE, Searcher},
    stability::Insight,
    tables::Proof,
};
use crate::{
    eval::PATTERN_ORDERING_MIN,
    game::Board,
    kernel::{Children, Kernel, frame},
};

/// The steps in which stable discs are looked for.
const STABLE_STEPS: u32 = 4;

/// What each stable disc that a move gives takes off its cost.
const STABLE_GAIN: i32 = 20;

impl<K: Kernel, const WIDTH: u8> Searcher<'_, K, WIDTH> {
    /// The exact search of a board with at most [`NEAR_MAX`] `empties` and these legal `moves`.
    #[inline(always)]
    pub fn prove_small(&mut self, board: Board, pivot: i32, moves: u64, empties: u32) -> i32 {
        debug_assert!(empties <= NEAR_MAX && pivot % 2 != 0);
        if let Some(upper) = self.stability_cutoff(board, pivot, empties) {
            self.nodes += 1;
            return upper;
        }
        self.small(board, pivot, Insight { moves, stable: 0 }, empties)
    }

    /// The same for a board that is not to be cut off by the opponent's stable discs.
    #[inline(always)]
    fn small(&mut self, board: Board, pivot: i32, insight: Insight, empties: u32) -> i32 {
        if empties >= self.lead.table_min {
            self.near::<16, true>(board, pivot, insight)
        } else if empties > 8 {
            self.near::<16, false>(board, pivot, insight)
        } else if empties > UNSORTED_MAX {
            self.near::<8, false>(board, pivot, insight)
        } else {
            self.prove_last(board, pivot)
        }
    }

    /// A node with at most `N` empties, remembered in the `SHARED` table or the thread's cache.
    #[inline(always)]
    fn near<const N: usize, const SHARED: bool>(
        &mut self,
        board: Board,
        pivot: i32,
        insight: Insight,
    ) -> i32 {
        frame!(
            self.kernel,
            (self, board, pivot, insight),
            |this, board, pivot, Insight { moves, stable }| {
                this.nodes += 1;
                if moves == 0 {
                    return match this.moves(board.passed()) {
                        0 => board.final_score(Self::SIZE),
                        moves => -this.near::<N, SHARED>(
                            board.passed(),
                            -pivot,
                            Insight { moves, stable },
                        ),
                    };
                }
                let empties = Self::empties(board);
                let key = Self::key(board);
                let known =
                    if SHARED { this.tables.proofs.get(&key) } else { this.cache.get(&key) };
                if let Some(bound) = known.and_then(|known| known.answer(pivot)) {
                    return bound;
                }

                let nodes_before = this.nodes;
                let mut children = Children::<N>::new();
                this.kernel.play_all(board, moves, &mut children);
                if Self::may_have_stable_move(board, pivot)
                    && let Some(lower) =
                        this.stable_move((board, pivot), &mut children, stable, STABLE_STEPS)
                {
                    return lower;
                }
                this.kernel.find_replies(&mut children, Self::SIZE);
                let mut queue = Queue::<N>::new();
                this.order_near::<N, SHARED>(
                    board,
                    &children,
                    known.and_then(|known| known.square),
                    &mut queue,
                );
                let (mut best, mut cutoff) = (NO_SCORE, None);
                for i in queue {
                    let child = children.board(i);
                    let insight =
                        Insight { moves: children.replies(i), stable: stable | children.stable(i) };
                    let value = if N > 8 {
                        -this.small(child, -pivot, insight, empties - 1)
                    } else if empties - 1 > UNSORTED_MAX {
                        -this.near::<8, false>(child, -pivot, insight)
                    } else {
                        -this.five(child, -pivot, insight)
                    };
                    best = best.max(value);
                    if value > pivot {
                        cutoff = Some(children.square(i));
                        break;
                    }
                }

                if SHARED {
                    this.tables
                        .proofs
                        .put(&key, Proof::new(best, cutoff, this.nodes - nodes_before));
                } else {
                    this.cache.put(&key, best, cutoff);
                }
                best
            }
        )
    }

    /// Queues `children` by their learned cost, but `favourite` first.
    #[inline(always)]
    pub fn order_near<const N: usize, const SHARED: bool>(
        &mut self,
        board: Board,
        children: &Children<N>,
        favourite: Option<u32>,
        queue: &mut Queue<N>,
    ) {
        let empties = Self::empties(board);
        if SHARED && empties > self.lead.table_min {
            for i in 0..children.len() {
                self.tables.proofs.prefetch(self.kernel, &Self::key(children.board(i)));
            }
        }
        if children.len() == 1 {
            return queue.push(0, 0);
        }
        self.nodes += children.len() as u64;
        let (tier, corners) = (self.lead.tier, self.shallow.map.corners());
        let terms = &tier.terms[empties as usize];
        let odd = board.odd_quadrants(Self::SIZE);
        let patterns = if N > 8 && empties >= PATTERN_ORDERING_MIN {
            Some(corners.of(self.kernel, board))
        } else {
            None
        };
        for i in 0..children.len() {
            let square = children.square(i);
            if empties == self.lead.table_min {
                self.cache.prefetch(self.kernel, &Self::key(children.board(i)));
            }
            let mut cost = terms.cost(Self::SIZE, square, odd, children.replies(i))
                - STABLE_GAIN * children.stable(i).count_ones() as i32;
            if let Some(patterns) = &patterns {
                let after = corners.after(
                    self.kernel,
                    patterns,
                    square,
                    board.opponent ^ children.board(i).mover,
                );
                cost += after.weigh(tier.patterns);
            }
            queue.push(i, if Some(square) == favourite { Queue::<N>::FIRST } else { cost });
        }
    }
}
