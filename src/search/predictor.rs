//! The cost model applied to boards, with no search.

use super::shallow::Shallow;
use crate::{
    eval::{CostModel, Eval, Inputs, Model, Weights},
    game::{Board, Position, Size},
    kernel::{AnyKernel, Kernel, frame, with_kernel},
    plan::Outlook,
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
        with_kernel!(self.kernel, kernel => frame!(kernel, (self, board, pivot, ()), |this, board, pivot, ()| {
            let mut shallow = Shallow::new(kernel, this.weights, this.size);
            let node = shallow.node(board, kernel.moves(board, this.size));
            this.of_valued(kernel, (board, node.moves), shallow.evaluate(&node), pivot)
        }))
    }

    /// What the network sees of that question. The mover has a legal move.
    pub fn inputs(&self, board: Board, pivot: i32) -> Inputs {
        with_kernel!(self.kernel, kernel => frame!(kernel, (self, board, pivot, ()), |this, board, pivot, ()| {
            let mut shallow = Shallow::new(kernel, this.weights, this.size);
            let node = shallow.node(board, kernel.moves(board, this.size));
            Inputs::new(kernel, this.size, (board, node.moves), shallow.evaluate(&node), pivot)
        }))
    }

    /// As [`outlook`](Self::outlook), for a board whose legal moves and pattern `value` are given.
    #[inline(always)]
    pub(super) fn of_valued<K: Kernel>(
        &self,
        kernel: K,
        (board, moves): (Board, u64),
        value: Eval,
        pivot: i32,
    ) -> Outlook {
        frame!(
            kernel,
            (self, (board, moves), value, pivot),
            |this, (board, moves), value, pivot| {
                let size = this.size;
                if moves == 0 {
                    return this.without_a_move(board, pivot);
                }
                if pivot.abs() > size.squares().into() {
                    return Outlook::settled(pivot < 0, pivot - pivot.signum());
                }
                let inputs = Inputs::new(kernel, size, (board, moves), value, pivot);
                let model = this.costs.unwrap_or_else(|| CostModel::built_in(size));
                let (nodes, chance) = model.predict(kernel, &inputs);
                Outlook::new(nodes, chance, f64::from(value.0) / f64::from(Eval::DISC))
            }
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
