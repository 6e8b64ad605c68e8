//! Principal-variation search: the exact search of a small position within any window.

use super::{
    limits::PRINCIPAL_MAX,
    queue::Queue,
    searcher::{NO_SCORE, Searcher},
};
use crate::{
    game::{Board, Move},
    kernel::{Children, Kernel, frame},
};

impl<K: Kernel, const WIDTH: u8> Searcher<'_, K, WIDTH> {
    /// Searches between the odd pivots `alpha` and `beta`, which may be equal. A result between
    /// them is the value, one below `alpha` is an upper bound, and one above `beta` a lower bound.
    /// The move reaches a result that is above `alpha`.
    #[inline(always)]
    pub fn principal(&mut self, board: Board, alpha: i32, beta: i32) -> (i32, Option<Move>) {
        frame!(self.kernel, (self, board, alpha, beta), |this, board, mut alpha, beta| {
            this.nodes += 1;
            let (moves, empties) = (this.moves(board), Self::empties(board));
            debug_assert!(empties <= PRINCIPAL_MAX && alpha <= beta);
            if moves == 0 {
                return match this.moves(board.passed()) {
                    0 => (board.final_score(Self::SIZE), None),
                    _ => (-this.principal(board.passed(), -beta, -alpha).0, Some(Move::Pass)),
                };
            }
            let mut children = Children::<16>::new();
            this.kernel.expand(board, moves, Self::SIZE, &mut children);
            let mut queue = Queue::<16>::new();
            this.order_near::<16, false>(board, &children, None, &mut queue);

            let (mut best, mut best_move) = (NO_SCORE, None);
            for i in queue {
                let (child, replies) = (children.board(i), children.replies(i));
                // After the first move, a null window shows whether another is worth a full one.
                let value = if best == NO_SCORE && alpha < beta {
                    -this.principal(child, -beta, -alpha).0
                } else {
                    match -this.prove_small(child, -alpha, replies, empties - 1) {
                        lower if alpha < lower && lower < beta => {
                            -this.principal(child, -beta, 1 - lower).0
                        }
                        bound => bound,
                    }
                };
                best = best.max(value);
                if value > alpha {
                    best_move = Move::placing(Some(children.square(i)));
                    alpha = value + 1;
                    if value > beta {
                        break;
                    }
                }
            }
            (best, best_move)
        })
    }
}
