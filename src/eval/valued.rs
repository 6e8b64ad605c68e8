//! A board with what both cost networks start from, and a rough guess at their outputs.

use super::{Eval, Group};
use crate::game::Board;

/// The logarithms of the mean costs if the answer is yes and if it is no, and the log-odds of yes.
pub(crate) const OUTPUTS: usize = 3;

/// The logarithm of one more than a number of moves, by the series for the inverse of `tanh`.
static LOG_MOVES: [f32; 65] = {
    let (mut logs, mut log, mut moves) = ([0.0; 65], 0.0, 1);
    while moves <= 64 {
        let x = 1.0 / (2 * moves + 1) as f64;
        log += 2.0 * x * (1.0 + x * x * (1.0 / 3.0 + x * x * (1.0 / 5.0 + x * x / 7.0)));
        logs[moves] = log as f32;
        moves += 1;
    }
    logs
};

/// A board that the patterns have given a value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Valued {
    pub board: Board,
    /// The mover's legal moves, and those that the opponent would have.
    pub moves: [u64; 2],
    /// The patterns around the corners and edges.
    pub corners: Group,
    pub value: Eval,
}

impl Valued {
    /// The logarithm of one more than each side's moves.
    #[inline(always)]
    pub(super) fn log_moves(&self) -> [f32; 2] {
        let [own, other] = self.moves;
        [LOG_MOVES[own.count_ones() as usize], LOG_MOVES[other.count_ones() as usize]]
    }

    /// The discs by which the value passes `pivot`.
    #[inline(always)]
    pub(super) fn margin(&self, pivot: i32) -> f32 {
        self.value.0 as f32 / Eval::DISC as f32 - pivot as f32
    }

    /// What a network's outputs are added to, for the question at `pivot`: a rough guess at each.
    #[inline(always)]
    pub(super) fn prior(&self, empties: u32, pivot: i32) -> [f32; OUTPUTS] {
        let ([own, other], margin) = (self.log_moves(), self.margin(pivot));
        // The side that loses must try all its moves, so its mobility drives the cost.
        let log_nodes = |lead: f32, loser: f32| {
            let lead = if lead > 0.0 { lead } else { 0.0 };
            (0.62 - 0.0046 * lead) * empties as f32 + 2.2 * loser - 3.5
        };
        [log_nodes(margin, other), log_nodes(-margin, own) + 0.5, margin * (1.0 / 3.5)]
    }
}

/// `discs` and the squares that touch them.
#[inline(always)]
pub(super) fn neighbours(discs: u64) -> u64 {
    const NOT_COLUMN_A: u64 = 0xfefe_fefe_fefe_fefe;
    let row = discs | (discs << 1 & NOT_COLUMN_A) | (discs & NOT_COLUMN_A) >> 1;
    row | row << 8 | row >> 8
}
