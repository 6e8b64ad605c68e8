//! Choosing a move in a game, so that what a proof has promised is not thrown away.
//!
//! A proof ends in leaves, below which the book knows nothing. An estimate there could lose a game
//! that is proven to be won, so the promised bound is proved again, move by move.

use std::time::{Duration, Instant};

use super::{
    Advice, Advisor, Analysis, Book, BookError, Limits, NoBook, Opinion, calibration::search_error,
    move_between,
};
use crate::game::{Goal, Position, Score};

/// Up to this many empties, a side that has kept its promise also tries for the exact value.
const EXACT_EMPTIES: u32 = 24;

/// A book's move is played at once if its error is no more than that of a search this deep, unless
/// the end of the game is within so many more plies.
const TRUSTED_DEPTH: u32 = 18;
const SOLVED_BEYOND: u32 = 10;

impl Advisor<'_> {
    /// Advice on the last position of `game`. Keeping a promise may take `proof_time` in place of
    /// the time in `limits`.
    pub fn choose(
        &mut self,
        game: &[Position],
        limits: Limits,
        proof_time: Duration,
    ) -> Result<Advice, BookError> {
        let (position, started) = (game.last().expect("a game has a start"), Instant::now());
        let left = || Limits { time: limits.time.saturating_sub(started.elapsed()), ..limits };
        if let Some(promise) = self.promise(game)?.filter(|_| !position.is_over()) {
            let mut kept = self.keep(position, promise, Limits { time: proof_time, ..limits })?;
            if let Some(best) = kept.best.filter(|_| kept.bounds.lower() >= promise) {
                if position.empties() <= EXACT_EMPTIES {
                    self.prove_within(position, &mut kept, Goal::EXACT, left())?;
                }
                let (score, best) = (kept.bounds.lower().discs(), kept.best.or(Some(best)));
                let (depth, confidence, is_from_book) = (0, 0.0, false);
                let error = search_error(position, depth, 0);
                let at_least = Opinion { score, best, depth, confidence, error, is_from_book };
                return Ok(Advice::new(kept, Some(at_least)));
            }
        }
        if let Some(advice) = self.book_advice(position)? {
            return Ok(advice);
        }
        // Even with no time left, a short search is far better than none.
        let limits = Limits { time: left().time.max(limits.time / 4), ..limits };
        match self.advise(position, limits)? {
            advice if advice.best().is_some() => Ok(advice),
            _ => Advisor { solver: self.solver, book: &mut NoBook }.advise(position, limits),
        }
    }

    /// A book's move and score for `position`, if a search would hardly improve on them.
    pub(super) fn book_advice(&self, position: &Position) -> Result<Option<Advice>, BookError> {
        let is_trusted = |opinion: &Opinion| {
            opinion.best.is_some()
                && opinion.error <= search_error(position, TRUSTED_DEPTH, 0)
                && position.empties() > TRUSTED_DEPTH + SOLVED_BEYOND
        };
        let opinion = self.book.opening(position)?.opinion().filter(is_trusted);
        opinion.map(|it| Ok(Advice::new(self.book.recall(position)?, Some(it)))).transpose()
    }

    /// What is proven of `position` after a search for a move that gets at least `promise`.
    fn keep(
        &mut self,
        position: &Position,
        promise: Score,
        limits: Limits,
    ) -> Result<Analysis, BookError> {
        let (mut proven, goal) = (self.book.recall(position)?, Goal::at_least(promise.discs()));
        if proven.best.is_none() && proven.bounds.lower() >= promise {
            // The book looks for the move of a bound that a parent implies, but not of an imported one.
            limits.enforce(|control| {
                self.narrow(position, &mut proven, goal, control)
                    .map(|()| proven.nodes += control.nodes())
            })?;
            if proven.best.is_some() || !proven.is_imported {
                return Ok(proven);
            }
            proven = NoBook.recall(position)?;
            let mut alone = Advisor { solver: self.solver, book: &mut NoBook };
            alone.prove_within(position, &mut proven, goal, limits)?;
            // The book must learn that the move keeps the promise. The solver's table has the proof.
            let keeper = proven.best.filter(|_| proven.bounds.lower() >= promise);
            if let Some(next) = keeper.and_then(|turn| position.play(turn).ok()) {
                self.prove_within(&next, &mut self.book.recall(&next)?, -goal, limits)?;
            }
        } else {
            self.prove_within(position, &mut proven, goal, limits)?;
        }
        Ok(proven)
    }

    fn prove_within(
        &mut self,
        position: &Position,
        proven: &mut Analysis,
        goal: Goal,
        limits: Limits,
    ) -> Result<(), BookError> {
        if goal.is_settled_by(proven.bounds) {
            return Ok(());
        }
        limits.enforce(|control| {
            self.narrow(position, proven, goal, control)?;
            proven.nodes += control.nodes();
            Ok(())
        })
    }

    /// The most that the side to move is proven to get, by an exact value or a bound that does not
    /// lose, at a position of `game` since which all its moves are proven to keep that. Weaker
    /// bounds are mostly the leftovers of other searches, and not worth keeping.
    pub(super) fn promise(&self, game: &[Position]) -> Result<Option<Score>, BookError> {
        let side = game.last().map(Position::side);
        let mut promise = None;
        for (index, position) in game.iter().enumerate() {
            let known = self.book.recall(position)?;
            let is_own = Some(position.side()) == side;
            let least = if is_own { known.bounds.lower() } else { -known.bounds.upper() };
            if known.bounds.value().is_some() || least.discs() >= 0 {
                promise = promise.max(Some(least));
            }
            if let Some(next) = game.get(index + 1).filter(|_| is_own) {
                let played = move_between(position, next).and_then(|turn| known.of_move(turn));
                promise = promise.filter(|&promise| played.is_some_and(|b| b.lower() >= promise));
            }
        }
        Ok(promise)
    }
}
