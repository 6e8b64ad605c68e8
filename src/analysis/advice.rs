//! What is proven about a position, and apart from that, what is merely likely.

use serde::Serialize;

use super::Analysis;
use crate::game::{Bounds, Move, Size};

/// The outcome of a search that may be wrong. Nothing turns it into [`Bounds`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Opinion {
    /// The likely score in discs.
    pub score: i32,
    pub best: Move,
    /// Plies searched. It is the number of empties if the search went to the end of the game.
    pub depth: u32,
    /// How sure the search was of each branch that it skipped, from 0 to 1.
    pub confidence: f64,
}

impl Opinion {
    /// The `estimate` of a result record.
    pub fn json(self, size: Size) -> impl Serialize {
        #[derive(Serialize)]
        struct Json {
            score: i32,
            r#move: String,
            depth: u32,
            confidence: f64,
        }
        let Self { score, best, depth, confidence } = self;
        Json { score, r#move: best.name(size), depth, confidence }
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
    /// There is one exactly when the value is not proven. It lies within the proven bounds.
    pub estimate: Option<Opinion>,
}

impl Advice {
    /// Corrects `opinion` by what is `proven`.
    pub(super) fn new(proven: Analysis, opinion: Option<Opinion>) -> Self {
        let estimate = opinion.filter(|_| proven.bounds.value().is_none()).map(|opinion| {
            let lower = proven.bounds.lower().discs();
            let of_move = proven.of_move(opinion.best).unwrap_or(proven.bounds);
            let score = within(opinion.score, of_move);
            match proven.best {
                Some(best) if score <= lower => Opinion { score: lower, best, ..opinion },
                _ => Opinion { score: within(score, proven.bounds), ..opinion },
            }
        });
        Self { proven, estimate }
    }

    /// The value, or else the estimate of it.
    pub fn score(&self) -> i32 {
        self.estimate.map_or(self.proven.bounds.lower().discs(), |estimate| estimate.score)
    }

    /// The move to play, unless the game is over.
    pub fn best(&self) -> Option<Move> {
        self.estimate.map(|estimate| estimate.best).or(self.proven.best)
    }
}

/// The score nearest to `discs` that `bounds` allow.
pub(super) fn within(discs: i32, bounds: Bounds) -> i32 {
    discs.clamp(bounds.lower().discs(), bounds.upper().discs())
}
