//! Quick opinions of a position that need no solver and no table.

use super::lookahead::Lookahead;
use crate::{
    eval::{Eval, Weights},
    game::{Board, Move, Position, Size},
    kernel::{AnyKernel, Children, Kernel, with_kernel},
};

/// Shallow searches with one set of weights.
#[derive(Clone, Copy)]
pub(crate) struct Glance<'a> {
    kernel: AnyKernel,
    weights: &'a Weights,
    size: Size,
}

impl<'a> Glance<'a> {
    pub fn new(weights: &'a Weights, size: Size) -> Self {
        Self { kernel: AnyKernel::fastest(), weights, size }
    }

    /// The value of `board` by a full-width search of `depth` placements.
    pub fn value(self, board: Board, depth: u32) -> Eval {
        with_kernel!(self.kernel, kernel => kernel.frame(self, board, depth, (), #[inline(always)] |this, board, depth, ()| {
            let mut lookahead = Lookahead::new(kernel, this.weights, this.size);
            let node = lookahead.node(board, kernel.moves(board, this.size));
            lookahead.search(&node, depth, Eval(1) - Eval::INFINITY, Eval::INFINITY - Eval(1))
        }))
    }

    /// Passes to `visit` each move's square and the board after it, in the order in which a search
    /// of `reach` plies at `pivot` would try them, for as long as it returns `true`.
    pub fn ranked(
        self,
        board: Board,
        pivot: Eval,
        reach: u32,
        visit: &mut dyn FnMut(u32, Board) -> bool,
    ) {
        with_kernel!(self.kernel, kernel => kernel.frame(self, board, (pivot, reach), visit, #[inline(always)] |this, board, (pivot, reach), visit| {
            let mut lookahead = Lookahead::new(kernel, this.weights, this.size);
            let node = lookahead.node(board, kernel.moves(board, this.size));
            if node.moves != 0 {
                let mut children = Children::<64>::new();
                kernel.expand(board, node.moves, this.size, &mut children);
                let mut queue = lookahead.rank(&node, &children, children.places(), pivot, reach);
                queue.all(|i| visit(children.square(i), children.board(i)));
            }
        }));
    }
}

/// The legal moves, each with its position and its estimated score for the side that makes it, the
/// most promising first for a cheap proof of "at least `threshold`". It takes tens of microseconds.
pub(crate) fn ranked_children(position: &Position, threshold: i32) -> Vec<(Move, Position, i32)> {
    /// Has each likely move searched two plies deep.
    const REACH: u32 = 22;
    let glance = Glance::new(Weights::built_in(position.size()), position.size());
    let mut order = Vec::new();
    glance.ranked(
        position.board(),
        Eval::pivot_at(threshold.clamp(-64, 64) - 1),
        REACH,
        &mut |square, _| {
            order.extend(Move::placing(Some(square)));
            true
        },
    );
    let scored =
        |(turn, child): (Move, Position)| (turn, child, -glance.value(child.board(), 1).discs());
    let mut children: Vec<_> = position.children().map(scored).collect();
    children.sort_by_key(|(turn, ..)| order.iter().position(|other| other == turn));
    children
}
