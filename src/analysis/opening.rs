//! What opening books say of a position. None of it is proven.

use std::{
    ops::{AddAssign, Neg},
    sync::Arc,
};

use serde::Serialize;

use super::Opinion;
use crate::game::Move;

/// A move is the book's choice only if it comes this near to the position's own estimate. A book
/// may lack the move on which that rests.
const BORNE_OUT: f64 = 1.0;

/// How the games that reached a position ended, for one side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Games {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

impl AddAssign for Games {
    fn add_assign(&mut self, more: Self) {
        self.wins += more.wins;
        self.draws += more.draws;
        self.losses += more.losses;
    }
}

/// The same games for the other side.
impl Neg for Games {
    type Output = Self;

    fn neg(self) -> Self {
        Self { wins: self.losses, losses: self.wins, ..self }
    }
}

/// One book's score for a position or a move.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BookScore {
    pub discs: f64,
    /// Its standard deviation around the true value.
    pub error: f64,
    /// The plies searched, or 0 if the book does not say.
    pub depth: u32,
    pub book: Arc<str>,
}

impl BookScore {
    pub(super) fn opinion(&self, best: Option<Move>) -> Opinion {
        let (score, depth, error) = (self.discs.round() as i32, self.depth, self.error);
        Opinion { score, best, depth, confidence: 0.0, error, is_from_book: true }
    }
}

/// What the books hold on a position or a move, for the side to move.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BookEntry {
    /// Of several, the one with the least error.
    pub score: Option<BookScore>,
    pub games: Option<Games>,
}

/// What the books hold on a position and on each of its moves.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Opening {
    pub entry: BookEntry,
    /// Empty if there is no book.
    pub moves: Vec<(Move, BookEntry)>,
}

impl Opening {
    /// The move with the highest score, if that accounts for the position's own.
    pub fn best(&self) -> Option<Move> {
        let own = self.entry.score.as_ref()?;
        let scores = self.moves.iter().filter_map(|(turn, it)| Some((*turn, it.score.as_ref()?)));
        let (turn, score) = scores
            .filter(|(_, score)| score.book == own.book || score.error <= own.error)
            .min_by(|a, b| b.1.discs.total_cmp(&a.1.discs))?;
        (score.discs >= own.discs - BORNE_OUT).then_some(turn)
    }

    pub(super) fn opinion(&self) -> Option<Opinion> {
        self.entry.score.as_ref().map(|score| score.opinion(self.best()))
    }

    pub(super) fn of_move(&self, turn: Move) -> BookEntry {
        let found = self.moves.iter().find(|(other, _)| *other == turn);
        found.map(|(_, entry)| entry.clone()).unwrap_or_default()
    }
}
