//! Quick opinions of a position that need no solver and no table.

use super::shallow::Shallow;
use crate::{
    eval::{Eval, Weights},
    game::{Board, Size},
    kernel::{AnyKernel, Kernel, frame, with_kernel},
};

/// Shallow searches with one set of weights.
#[derive(Clone, Copy)]
pub(crate) struct ShallowEval<'a> {
    kernel: AnyKernel,
    weights: &'a Weights,
    size: Size,
}

impl<'a> ShallowEval<'a> {
    pub fn new(weights: &'a Weights, size: Size) -> Self {
        Self { kernel: AnyKernel::fastest(), weights, size }
    }

    /// The value of `board` by a full-width search of `depth` placements.
    pub fn value(self, board: Board, depth: u32) -> Eval {
        with_kernel!(self.kernel, kernel => frame!(kernel, (self, board, depth, ()), |this, board, depth, ()| {
            let mut shallow = Shallow::new(kernel, this.weights, this.size);
            let node = shallow.node(board, kernel.moves(board, this.size));
            shallow.search(&node, depth, Eval(1) - Eval::INFINITY, Eval::INFINITY - Eval(1))
        }))
    }
}

/// The likely score of `position` in discs, by a search of two plies. It takes microseconds.
#[cfg(feature = "cluster")]
pub(crate) fn shallow_eval(position: &crate::game::Position) -> i32 {
    use crate::eval::Model;
    let size = position.size();
    ShallowEval::new(Weights::built_in(size), size).value(position.board(), 2).discs()
}
