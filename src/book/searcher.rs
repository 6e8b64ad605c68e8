//! The searches that score a leaf's moves.

use crate::{
    analysis::{Opinion, estimate},
    game::{Goal, Position, Score},
    search::{Control, Solver},
    store::{Store, StoreError, StoredScore},
};

/// A move is first searched this many plies less deep than the book's depth.
const FIRST_SHORTFALL: u32 = 4;

/// It is searched to the full depth only if it is then within this many errors of the best move.
const PROMISING: f64 = 1.5;

/// A promising position is solved if it has at most this many more empties than the book's depth.
const SOLVED_BEYOND: u32 = 4;

/// One thread's means of search.
pub(super) struct Searcher<'a> {
    pub store: &'a Store,
    pub solver: &'a mut Solver,
    pub depth: u32,
    pub control: &'a Control,
}

fn solved(position: &Position, value: Score, best: Option<crate::game::Move>) -> StoredScore {
    let discs = value.discs().into();
    StoredScore { discs, error: 0.0, depth: position.empties(), leaf: best.map(|it| (it, discs)) }
}

impl Searcher<'_> {
    /// A quick score for `position`, with a control that never stops.
    pub fn first_look(&mut self, position: &Position) -> Result<StoredScore, StoreError> {
        Ok(self.score(position, 1)?.expect("the search is not stopped"))
    }

    /// The scores of `children`, each with the sign that turns its score into its move's. The
    /// leaf's other moves are worth at most `best_known`. `None` if the search is stopped.
    pub fn children(
        &mut self,
        children: &[(Position, f64)],
        best_known: f64,
    ) -> Result<Option<Vec<(Position, StoredScore)>>, StoreError> {
        let mut moves = Vec::new();
        for &(child, sign) in children {
            let depth = self.depth.saturating_sub(FIRST_SHORTFALL);
            let Some(score) = self.score(&child, depth)? else { return Ok(None) };
            moves.push((child, sign, score));
        }
        // The best first, so that each is measured against moves that have had the full search.
        moves.sort_by(|a, b| (b.1 * b.2.discs).total_cmp(&(a.1 * a.2.discs)));
        let mut best = best_known;
        for (child, sign, score) in &mut moves {
            if score.error > 0.0 && *sign * score.discs + PROMISING * score.error >= best {
                let Some(deeper) = self.score(child, self.depth)? else { return Ok(None) };
                *score = deeper;
            }
            best = best.max(*sign * score.discs);
        }
        Ok(Some(moves.into_iter().map(|(child, _, score)| (child, score)).collect()))
    }

    /// The score of `position` by the database's proofs, a solution, or a search of about `depth`.
    fn score(
        &mut self,
        position: &Position,
        depth: u32,
    ) -> Result<Option<StoredScore>, StoreError> {
        let (mut proven, empties) =
            (self.store.transaction().solution(position)?, position.empties());
        if proven.bounds.value().is_none() && empties <= depth + SOLVED_BEYOND {
            proven = self.solver.solve(position, Goal::EXACT, self.control);
        }
        if let Some(value) = proven.bounds.value() {
            return Ok(Some(solved(position, value, proven.best)));
        }
        // Every search ends at an even number of empties, as those of an analysis do.
        let (first, mut opinion) = (2 - empties % 2, None::<Opinion>);
        for depth in (first..=depth.max(first)).step_by(2) {
            opinion = estimate(self.solver, position, (depth, 0), opinion, self.control);
            if opinion.is_none() {
                break;
            }
        }
        Ok(opinion.map(|Opinion { score, best, depth, error, .. }| {
            let discs = score.clamp(proven.bounds.lower().discs(), proven.bounds.upper().discs());
            StoredScore {
                discs: discs.into(),
                error,
                depth,
                leaf: best.map(|it| (it, discs.into())),
            }
        }))
    }
}
