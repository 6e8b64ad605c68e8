//! The cost model applied to boards, with no search.

use super::lookahead::{Lookahead, Node};
use crate::{
    eval::{CostModel, Eval, Inputs, Model, Outlook, Weights},
    game::{Board, Position, Size},
    kernel::{AnyKernel, Children, Kernel, with_kernel},
};

/// The pattern weights and the cost model of one size of board.
#[derive(Clone, Copy)]
pub(crate) struct Predictor<'a> {
    pub kernel: AnyKernel,
    pub size: Size,
    pub weights: &'a Weights,
    /// `None` for the built-in model, which a small search then never has to unpack.
    pub costs: Option<&'a CostModel>,
}

/// The nodes a second that a thread is taken to search where none has been measured.
pub(crate) const TYPICAL_SPEED: f64 = 2.5e7;

/// The built-in model's outlook on whether `position` is worth at least `threshold`.
pub(crate) fn outlook(position: &Position, threshold: i32) -> Outlook {
    Predictor::built_in(position.size()).outlook(position.board(), (threshold - 1) | 1)
}

impl Predictor<'_> {
    pub fn built_in(size: Size) -> Self {
        Self { kernel: AnyKernel::fastest(), size, weights: Weights::built_in(size), costs: None }
    }

    /// The outlook on whether `board` is worth more than `pivot`.
    pub fn outlook(&self, board: Board, pivot: i32) -> Outlook {
        with_kernel!(self.kernel, kernel => kernel.frame(self, board, pivot, (), #[inline(always)] |this, board, pivot, ()| {
            let lookahead = Lookahead::new(kernel, this.weights, this.size);
            this.of_node(kernel, &lookahead.node(board, kernel.moves(board, this.size)), pivot)
        }))
    }

    /// What the network sees of that question. The mover has a legal move.
    pub fn inputs(&self, board: Board, pivot: i32) -> Inputs {
        with_kernel!(self.kernel, kernel => kernel.frame(self, board, pivot, (), #[inline(always)] |this, board, pivot, ()| {
            let mut lookahead = Lookahead::new(kernel, this.weights, this.size);
            let node = lookahead.node(board, kernel.moves(board, this.size));
            Inputs::new(kernel, this.size, (board, node.moves), lookahead.evaluate(&node), pivot)
        }))
    }

    /// Calls `visit` with each legal move of `board`, of which there is one at least: its square,
    /// the board that it leads to, and its outlook on passing `pivot`.
    pub(super) fn for_each_move(
        &self,
        board: Board,
        pivot: i32,
        visit: &mut dyn FnMut(u32, Board, Outlook),
    ) {
        with_kernel!(self.kernel, kernel => kernel.frame(self, board, pivot, visit, #[inline(always)] |this, board, pivot, visit| {
            let lookahead = Lookahead::new(kernel, this.weights, this.size);
            let node = lookahead.node(board, kernel.moves(board, this.size));
            let mut children = Children::<64>::new();
            kernel.expand(board, node.moves, this.size, &mut children);
            for i in 0..children.len() {
                let child = lookahead.child(&node, &children, i);
                visit(children.square(i), child.board, this.of_node(kernel, &child, -pivot).opposite());
            }
        }))
    }

    /// As [`outlook`](Self::outlook).
    #[inline(always)]
    pub(super) fn of_node<K: Kernel>(&self, kernel: K, node: &Node, pivot: i32) -> Outlook {
        kernel.frame(
            self,
            kernel,
            node,
            pivot,
            #[inline(always)]
            |this, kernel, node, pivot| {
                let (board, size) = (node.board, this.size);
                if node.moves == 0 {
                    return this.without_a_move(board, pivot);
                }
                if pivot.abs() > size.squares().into() {
                    return Outlook::settled(pivot < 0, pivot - pivot.signum());
                }
                let value: Eval = Lookahead::new(kernel, this.weights, size).evaluate(node);
                let inputs = Inputs::new(kernel, size, (board, node.moves), value, pivot);
                this.costs
                    .unwrap_or_else(|| CostModel::built_in(size))
                    .outlook(kernel, &inputs, value)
            },
        )
    }

    #[cold]
    fn without_a_move(&self, board: Board, pivot: i32) -> Outlook {
        if board.passed().moves(self.size) == 0 {
            let score = board.final_score(self.size);
            return Outlook::settled(score > pivot, score);
        }
        self.outlook(board.passed(), -pivot).opposite()
    }
}
