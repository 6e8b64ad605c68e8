//! What is proven about a position, and apart from that, what is merely likely.

use serde::Serialize;

use super::{Analysis, calibration};
use crate::{
    game::{Bounds, Move, Position, Size},
    search::Solver,
};

/// What a search that may be wrong, or a book, says. Nothing turns it into [`Bounds`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Opinion {
    /// The likely score in discs.
    pub score: i32,
    /// A search always names a move. A book may not.
    pub best: Option<Move>,
    /// Plies searched. It is the number of empties if the search went to the end of the game.
    pub depth: u32,
    /// How sure the search was of each branch that it skipped, from 0 to 1.
    pub confidence: f64,
    /// The standard deviation of the score around the true value, in discs.
    pub error: f64,
    pub is_from_book: bool,
}

/// The `estimate` of a result record.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct OpinionJson {
    score: i32,
    r#move: Option<String>,
    depth: u32,
    confidence: f64,
    error: f64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    book: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<Vec<String>>,
}

impl Opinion {
    /// The opinion of a search of `position`, to `depth` plies on `rung`, that scored it `discs`.
    pub(super) fn of_search(
        position: &Position,
        (depth, rung): (u32, u32),
        discs: f64,
        best: Option<Move>,
    ) -> Self {
        let most = f64::from(position.size().squares());
        // A wipe-out was seen, not evaluated, so it has no lean.
        let lean = if discs.abs() < most { calibration::lean(position, depth) } else { 0.0 };
        Self {
            score: (discs - lean).clamp(-most, most).round() as i32,
            best,
            depth,
            confidence: Solver::confidence(rung),
            error: calibration::search_error(position, depth, rung),
            is_from_book: false,
        }
    }

    /// The opinion of `turn` that follows from this one of the position after it.
    pub(super) fn before(self, turn: Move) -> Self {
        let ply = u32::from(turn != Move::Pass && !self.is_from_book);
        Self { score: -self.score, best: Some(turn), depth: self.depth + ply, ..self }
    }

    /// The one with the less error. A book that names no move borrows the search's.
    pub(super) fn surer(book: Option<Self>, search: Option<Self>) -> Option<Self> {
        match (book, search) {
            (Some(book), Some(search)) if book.error <= search.error => {
                Some(Self { best: book.best.or(search.best), ..book })
            }
            _ => search.or(book),
        }
    }

    /// The same opinion inside `bounds`, unless they leave nothing to estimate.
    pub(super) fn within(self, bounds: Bounds) -> Option<Self> {
        let half_width = f64::from(bounds.upper().discs() - bounds.lower().discs()) / 2.0;
        let (score, error) = (within(self.score, bounds), self.error.min(half_width));
        bounds.value().is_none().then_some(Self { score, error, ..self })
    }

    pub fn json(self, size: Size) -> OpinionJson {
        let Self { score, best, depth, confidence, error, is_from_book: book } = self;
        let (r#move, error) = (best.map(|best| best.name(size)), to_a_tenth(error));
        OpinionJson { score, r#move, depth, confidence, error, book, line: None }
    }

    /// The confidence as a whole percentage below 100, which programs take to mean a proof.
    pub fn percent(self) -> u32 {
        ((self.confidence * 100.0) as u32).min(99)
    }
}

/// The best that could be said of a position in the time given.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Advice {
    /// It lists every move.
    pub proven: Analysis,
    /// After a search there is one exactly when the value is not proven. It lies within the proven
    /// bounds.
    pub estimate: Option<Opinion>,
}

impl Advice {
    /// Corrects `opinion` by what is `proven`.
    pub(super) fn new(proven: Analysis, opinion: Option<Opinion>) -> Self {
        let estimate = opinion.and_then(|opinion| {
            let of_move = opinion.best.and_then(|best| proven.of_move(best));
            let score = within(opinion.score, of_move.unwrap_or(proven.bounds));
            let is_outdone = score <= proven.bounds.lower().discs();
            let best = proven.best.filter(|_| is_outdone).or(opinion.best);
            Opinion { score, best, ..opinion }.within(proven.bounds)
        });
        Self { proven, estimate }
    }

    /// The value, or else the estimate of it.
    pub fn score(&self) -> i32 {
        self.estimate.map_or(self.proven.bounds.lower().discs(), |estimate| estimate.score)
    }

    /// The move to play, unless the game is over.
    pub fn best(&self) -> Option<Move> {
        self.estimate.and_then(|estimate| estimate.best).or(self.proven.best)
    }
}

/// The score nearest to `discs` that `bounds` allow.
fn within(discs: i32, bounds: Bounds) -> i32 {
    discs.clamp(bounds.lower().discs(), bounds.upper().discs())
}

pub(super) fn to_a_tenth(discs: f64) -> f64 {
    (discs * 10.0).round() / 10.0
}
