//! Everything that is learned for one size of board, and the value that it gives a position.

use bytemuck::{Pod, Zeroable};

use super::{ErrorModel, Eval, Features, GROUPS, OrderingTerms, Tier, WeightTable};
use crate::game::{Board, Size};

/// Numbers of empty squares that share their pattern weights.
pub(crate) const PHASE_SPAN: u32 = 4;

/// Sets of pattern weights.
const PHASES: usize = 15;

/// The phase of a position with `empties`: 1 to 4 are the first.
#[inline(always)]
pub(crate) fn phase_of(empties: u32) -> usize {
    ((empties.saturating_sub(1) / PHASE_SPAN) as usize).min(PHASES - 1)
}

/// What the number of legal moves is worth with one number of empties, in eighths of a disc.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ValueTerms {
    /// By the mover's moves. It includes the constant term.
    pub own_moves: [i16; 32],
    /// By the moves that the opponent would have.
    pub other_moves: [i16; 32],
}

/// The weights of one size of board. Its bytes, little-endian, are the body of a weights file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Weights {
    /// What the contents of each pattern are worth to the mover, in eighths of a disc.
    pub patterns: [[[WeightTable; 4]; GROUPS]; PHASES],
    /// The [`Tier::patterns`] for searches of any kind.
    pub ordering_patterns: [WeightTable; 4],
    /// By the number of empties.
    pub terms: [ValueTerms; 65],
    /// The [`Tier::terms`] that go with them.
    pub ordering: [OrderingTerms; 17],
    /// The error of a shallow search against a deeper one.
    pub midgame_errors: ErrorModel,
    /// The error of a shallow search against the true value.
    pub endgame_errors: ErrorModel,
}

impl Weights {
    pub fn tier(&self) -> Tier<'_> {
        Tier { patterns: &self.ordering_patterns, terms: &self.ordering }
    }

    /// The estimated value of `board`, given its features and both sides' legal moves.
    ///
    /// Only a finished game gets the highest or the lowest score, or rounds to it, so a search that
    /// returns one has seen a forced wipe-out.
    #[inline(always)]
    pub fn evaluate(
        &self,
        size: Size,
        board: Board,
        features: &Features,
        [moves, other_moves]: [u64; 2],
    ) -> Eval {
        if moves | other_moves == 0 {
            return Eval::from_discs(board.final_score(size));
        }
        let empties = board.empty(size).count_ones();
        let terms = &self.terms[empties as usize];
        let ([a, b, c], [x, y, z]) = (&self.patterns[phase_of(empties)], features);
        let sum = i32::from(terms.own_moves[ValueTerms::slot(moves)])
            + i32::from(terms.other_moves[ValueTerms::slot(other_moves)])
            + x.weigh(a)
            + y.weigh(b)
            + z.weigh(c);
        let limit = Eval::from_discs(i32::from(size.squares()) - 2).0;
        Eval((2 * sum).clamp(-limit, limit))
    }
}

impl ValueTerms {
    /// The place of a set of moves in either table.
    #[inline(always)]
    pub fn slot(moves: u64) -> usize {
        moves.count_ones().min(31) as usize
    }
}
