//! The search that may be wrong: Multi-ProbCut, to a fixed depth or to the end of the game.
//!
//! Where a shallow search is so far from the pivot that a deep one is unlikely to cross it, the
//! deep one is skipped. Its purpose is to find the likely value and to leave good moves in the hint
//! table. It reads proofs, and near the end asks for them, but nothing of its own becomes one.

use super::{
    limits::SELECTIVE_MIN,
    searcher::{Searcher, Stopped},
    shallow::Node,
    split::{Agenda, Guessing, Outcome},
    tables::{Draft, Hint, Proof},
};
use crate::{
    eval::Eval,
    game::Board,
    kernel::{Children, Kernel, frame},
};

/// The deepest search that is left to [`Shallow`](super::shallow::Shallow).
const LOOKAHEAD_MAX: u32 = 2;

/// The tenths of a standard deviation by which a shallow search must clear the pivot on each rung.
const CONFIDENCE: [i32; 4] = [10, 16, 23, 30];

/// The chance that a normal error lies on the near side of each of those margins.
pub(super) const CERTAINTY: [f64; 4] = [0.84, 0.945, 0.989, 0.999];

/// A search to the end is stood in for by one ply for each `EMPTIES_PER_PROBE_PLY` sixteenths of
/// an empty beyond `PROBE_START`, and by `PROBE_MIN` at least.
const PROBE_START: i32 = 6;
const EMPTIES_PER_PROBE_PLY: i32 = 56;
const PROBE_MIN: i32 = 2;

/// No probe is made if the static value falls short of the margin by more discs than this.
const PROBE_SHORTFALL: i32 = 4;

/// Nor is one needed if the static value clears this many sixteenths of the margin, and two discs.
const STATIC_MARGIN: i32 = 32;

/// The depth of the shallow search that stands in for one of `depth`.
fn probe_depth(depth: u32, to_the_end: bool) -> u32 {
    if to_the_end {
        ((depth as i32 - PROBE_START) * 16 / EMPTIES_PER_PROBE_PLY).max(PROBE_MIN) as u32
    } else {
        depth / 4 * 2 - 2 * u32::from(depth >= 4) + depth % 2
    }
}

impl<K: Kernel, const WIDTH: u8> Searcher<'_, K, WIDTH> {
    /// A likely lower bound above `pivot`, or a likely upper bound below it.
    #[inline(always)]
    pub fn guess(
        &mut self,
        board: Board,
        pivot: Eval,
        moves: u64,
        draft: Draft,
    ) -> Result<Eval, Stopped> {
        frame!(
            self.kernel,
            (self, board, (pivot, moves), draft),
            |this, board, (pivot, moves), draft| {
                let empties = Self::empties(board);
                let to_the_end = draft.depth >= empties;
                if to_the_end && empties < SELECTIVE_MIN {
                    return Ok(Eval::from_discs(this.prove_small(
                        board,
                        pivot.disc_pivot(),
                        moves,
                        empties,
                    )));
                }
                let node = this.shallow.node(board, moves);
                if draft.depth <= LOOKAHEAD_MAX {
                    return Ok(this.shallow.search(&node, draft.depth, pivot, pivot));
                }
                this.check_stop()?;
                this.nodes += 1 + this.shallow.take_nodes();
                if moves == 0 {
                    return match this.moves(board.passed()) {
                        0 => Ok(Eval::from_discs(board.final_score(Self::SIZE))),
                        moves => Ok(-this.guess(board.passed(), -pivot, moves, draft)?),
                    };
                }

                let key = Self::key(board);
                let hint = this.tables.hints.get(&key);
                if let Some(value) =
                    hint.filter(|hint| hint.draft.covers(draft)).and_then(|hint| hint.answer(pivot))
                {
                    return Ok(value);
                }
                let mut known = Proof::NOTHING;
                if to_the_end {
                    known = this.tables.proofs.get(&key).unwrap_or(known);
                    let bound = known.answer(pivot.disc_pivot());
                    if let Some(bound) = bound.or_else(
                        #[inline(always)]
                        || this.stability_cutoff(board, pivot.disc_pivot(), empties),
                    ) {
                        return Ok(Eval::from_discs(bound));
                    }
                }
                if let Some(value) = this.probcut(&node, pivot, draft)? {
                    return Ok(value);
                }
                Ok(this
                    .guess_moves(
                        &node,
                        pivot,
                        draft,
                        hint.and_then(|hint| hint.square).or(known.square),
                    )?
                    .best)
            }
        )
    }

    /// Searches the moves of `node`, of which there is at least one, and stores the result.
    #[inline(always)]
    pub fn guess_moves(
        &mut self,
        node: &Node,
        pivot: Eval,
        draft: Draft,
        favourite: Option<u32>,
    ) -> Result<Outcome<Eval>, Stopped> {
        frame!(
            self.kernel,
            (self, node, (pivot, draft), favourite),
            |this, node, (pivot, draft), favourite| {
                let mut children = Children::<64>::new();
                this.kernel.expand(node.board, node.moves, Self::SIZE, &mut children);
                if draft.depth > LOOKAHEAD_MAX + 1 {
                    for i in 0..children.len() {
                        let key = Self::key(children.board(i));
                        this.tables.hints.prefetch(this.kernel, &key);
                        if draft.depth >= Self::empties(node.board) {
                            this.tables.proofs.prefetch(this.kernel, &key);
                        }
                    }
                }
                let nothing = Outcome { best: -Eval::INFINITY, cutoff: None };
                let outcome = this.search_children(
                    Guessing { pivot, draft },
                    node,
                    &children,
                    Agenda { open: children.places(), favourite, hopeless: false },
                    nothing,
                )?;
                let hint = Hint {
                    value: outcome.best,
                    is_lower: outcome.cutoff.is_some(),
                    square: outcome.cutoff,
                    draft,
                };
                this.tables.hints.put(&Self::key(node.board), hint);
                Ok(outcome)
            }
        )
    }

    /// A value just past `pivot`, if a shallow search says that the deep one would very likely be.
    #[inline(always)]
    fn probcut(&mut self, node: &Node, pivot: Eval, draft: Draft) -> Result<Option<Eval>, Stopped> {
        let empties = Self::empties(node.board);
        let to_the_end = draft.depth >= empties;
        let weights = self.shallow.weights;
        let errors = if to_the_end { &weights.endgame_errors } else { &weights.midgame_errors };
        let depth = probe_depth(draft.depth, to_the_end);
        let deviation = errors.deviation(empties, depth, draft.depth);
        let confidence = CONFIDENCE[draft.rung as usize % 4] as f32 / 10.0;
        let margin = Eval((confidence * deviation * Eval::DISC as f32) as i32 & !1);

        // The static value says on which side a cut is possible, and whether it is worth a try.
        let standing = self.shallow.evaluate(node);
        let above = standing > pivot;
        let lead = if above { standing - pivot } else { pivot - standing };
        let (target, verdict) = if above {
            (pivot + margin, pivot + Eval(1))
        } else {
            (pivot - margin, pivot - Eval(1))
        };
        if lead.0 < margin.0 - PROBE_SHORTFALL * Eval::DISC
            || target.0.abs() > Eval::from_discs(Self::SQUARES).0
        {
            return Ok(None);
        }
        let seen = if depth == 0 || lead.0 > margin.0 * STATIC_MARGIN / 16 + 2 * Eval::DISC {
            standing
        } else if depth <= LOOKAHEAD_MAX {
            self.shallow.search(node, depth, target, target)
        } else {
            self.guess(node.board, target, node.moves, Draft { depth, rung: draft.rung })?
        };
        Ok(((seen > target) == above).then_some(verdict))
    }
}
