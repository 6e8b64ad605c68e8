//! One position's series of searches: ever deeper estimates, and last a proof.

use super::{Advice, Analysis, Limits, Opinion};
use crate::{
    eval::{Eval, Model, Weights},
    game::{Move, Position},
    search::{Control, ShallowEval, Solver},
};

/// Iterative deepening ends this many plies short of the end of the game.
const SHORTFALL: u32 = 12;

/// The empties from which each rung of selective search costs much less than the proof.
const RUNG_EMPTIES: [u32; 4] = [14, 18, 24, 32];

/// One search in a position's series.
#[derive(Clone, Copy)]
pub(super) enum Pass {
    Estimate { depth: u32, rung: u32 },
    Prove,
}

impl Pass {
    /// The searches of a position with `empties`, cheapest first. The first takes microseconds.
    ///
    /// Unless the limit says otherwise, each ends at an even number of empties. The evaluation leans
    /// toward the side to move, so searches that share a table must agree on which side that is.
    pub fn series(empties: u32, limits: &Limits) -> Vec<Self> {
        let (reaches_end, first) = (empties <= limits.endgame(), 2 + empties % 2);
        let deepest =
            if reaches_end { empties.saturating_sub(SHORTFALL).max(first) } else { limits.depth };
        let deepest = deepest.min(empties).max(1);
        let midgame = (first..deepest).step_by(2).chain([deepest]);
        let mut passes: Vec<_> = midgame.map(|depth| Self::Estimate { depth, rung: 0 }).collect();
        if reaches_end {
            let rungs =
                (0..).zip(RUNG_EMPTIES).filter(|&(_, least)| (least..64).contains(&empties));
            passes.extend(rungs.map(|(rung, _)| Self::Estimate { depth: empties, rung }));
            passes.push(Self::Prove);
        }
        passes
    }

    /// The search of the position after `turn` that ends where this one does.
    pub fn after(self, turn: Move) -> Self {
        match self {
            Self::Estimate { depth, rung } if turn != Move::Pass => {
                Self::Estimate { depth: depth - 1, rung }
            }
            _ => self,
        }
    }
}

/// A position under study.
#[derive(Clone)]
pub(super) struct Study {
    pub position: Position,
    pub proven: Analysis,
    pub book: Option<Opinion>,
    /// From the last search that ended.
    pub search: Option<Opinion>,
}

impl Study {
    pub fn is_exact(&self) -> bool {
        self.proven.bounds.value().is_some()
    }

    /// Whether no search can add to it. A value that a parent implies still lacks its move.
    pub fn is_done(&self) -> bool {
        let Analysis { best, is_imported, .. } = self.proven;
        self.is_exact() && (best.is_some() || is_imported || self.position.is_over())
    }

    pub fn advice(&self) -> Advice {
        Advice::new(self.proven.clone(), Opinion::surer(self.book, self.search))
    }

    /// `pass`, or the proof that ends its `series` if the search has a wipe-out in sight, since that
    /// is quicker to prove than to look at again.
    pub fn next(&self, pass: Pass, series: &[Pass]) -> Pass {
        let most = i32::from(self.position.size().squares());
        match series {
            [.., Pass::Prove] if self.search.is_some_and(|it| it.score.abs() == most) => {
                Pass::Prove
            }
            _ => pass,
        }
    }
}

/// The opinion of one selective search, which starts from an `earlier` one. `None` if it is stopped.
pub(crate) fn estimate(
    solver: &mut Solver,
    position: &Position,
    (depth, rung): (u32, u32),
    earlier: Option<Opinion>,
    control: &Control,
) -> Option<Opinion> {
    let (discs, best) = if depth == 0 {
        (full_width(position, 0), None)
    } else {
        let guess = earlier.map_or(0, |opinion| opinion.score);
        let found = solver.estimate_at(position, (depth, rung), guess, control)?;
        (found.discs.into(), found.best)
    };
    let first = || position.children().next().map(|(turn, _)| turn);
    let best = best.or(earlier.and_then(|opinion| opinion.best)).or_else(first);
    Some(Opinion::of_search(position, (depth, rung), discs, best))
}

/// The score of `position` by a search of `depth` plies that skips nothing and uses no table.
pub(super) fn full_width(position: &Position, depth: u32) -> f64 {
    if let Some(score) = position.final_score() {
        return score.discs().into();
    }
    if let Ok(passed) = position.play(Move::Pass) {
        return -full_width(&passed, depth);
    }
    let shallow_eval = ShallowEval::new(Weights::built_in(position.size()), position.size());
    f64::from(shallow_eval.value(position.board(), depth).0) / f64::from(Eval::DISC)
}
