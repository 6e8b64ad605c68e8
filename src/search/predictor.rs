//! The cost model applied to boards, with no search.

use super::shallow::Shallow;
use crate::{
    eval::{CostModel, Eval, Model, Tier, Valued, Weights},
    game::{Board, Position, Size},
    kernel::{AnyKernel, Kernel, frame, with_kernel},
    plan::{Costs, Outlook},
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

impl<'a> Predictor<'a> {
    pub fn built_in(size: Size) -> Self {
        Self { kernel: AnyKernel::fastest(), size, weights: Weights::built_in(size), costs: None }
    }

    #[inline(always)]
    fn model(&self) -> &'a CostModel {
        self.costs.unwrap_or_else(|| CostModel::built_in(self.size))
    }

    /// The ordering tier for a side with a wide lead.
    pub(super) fn tier(&self) -> Tier<'a> {
        self.model().tier().unwrap_or(self.weights.tier())
    }

    /// The outlook on whether `board` is worth more than `pivot`.
    pub fn outlook(&self, board: Board, pivot: i32) -> Outlook {
        self.costs(board, pivot).into()
    }

    fn costs(&self, board: Board, pivot: i32) -> Costs {
        with_kernel!(self.kernel, kernel => self.of_valued(kernel, &self.valued(board), pivot))
    }

    /// What the cost model needs to know about `board`.
    pub fn valued(&self, board: Board) -> Valued {
        with_kernel!(self.kernel, kernel => frame!(kernel, (self, board, (), ()), |this, board, (), ()| {
            let mut shallow = Shallow::new(kernel, this.weights, this.size);
            shallow.valued(&shallow.node(board, kernel.moves(board, this.size)))
        }))
    }

    /// As [`outlook`](Self::outlook), for the board of `valued`.
    #[inline(always)]
    pub(super) fn of_valued<K: Kernel>(&self, kernel: K, valued: &Valued, pivot: i32) -> Costs {
        frame!(kernel, (self, valued, pivot, ()), |this, valued, pivot, ()| {
            this.of_valued_inline(kernel, this.size, valued, pivot)
        })
    }

    /// The same in the caller's frame, where the board's `size` is a constant.
    #[inline(always)]
    pub(super) fn of_valued_inline<K: Kernel>(
        &self,
        kernel: K,
        size: Size,
        valued: &Valued,
        pivot: i32,
    ) -> Costs {
        if valued.moves == [0, 0] {
            let score = valued.board.final_score(size);
            return Costs::settled(score > pivot, score);
        } else if valued.moves[0] == 0 {
            return self.costs(valued.board.passed(), -pivot).opposite();
        } else if pivot.abs() > size.squares().into() {
            return Costs::settled(pivot < 0, pivot - pivot.signum());
        }
        let [if_yes, if_no, odds] = self.model().predict(kernel, size, valued, pivot);
        let discs = f64::from(valued.value.0) / f64::from(Eval::DISC);
        Costs::new([if_yes.into(), if_no.into()], odds.into(), discs)
    }
}
