//! A book's estimate as the start of the scheduler's plan.

use crate::{
    game::Position,
    search::Estimate,
    store::{Hint, StoreError, Transaction},
};

/// The scheduler weighs estimates by the nodes behind them. A score with no error counts as two to
/// the power of the first number, and each disc of error halves that as often as the second says.
const DOUBLINGS: (f64, f64) = (30.0, 4.0);

impl Transaction<'_> {
    /// The `stored` hint for `position`, with the books' estimate unless it has a surer one.
    pub(in crate::store) fn with_book(
        &self,
        position: &Position,
        stored: Option<Hint>,
    ) -> Result<Option<Hint>, StoreError> {
        let Some(score) = self.book_score(position)? else { return Ok(stored) };
        let effort = (DOUBLINGS.0 - DOUBLINGS.1 * score.error).exp2() as u64;
        if stored.is_some_and(|hint| hint.effort >= effort) {
            return Ok(stored);
        }
        let best = self.opening(position)?.best().or(stored.and_then(|hint| hint.estimate.best));
        let estimate = Estimate { discs: score.discs.round() as i32, best };
        Ok(Some(Hint { estimate, effort, ..stored.unwrap_or(Hint::new(estimate, effort)) }))
    }
}
