//! Advice on a position and on each of its moves, all at one depth.

use std::{cmp::Reverse, sync::Arc};

use super::{
    Advice, Advisor, Analysis, Book, BookEntry, BookError, Contradiction, Games, Limits, Opening,
    Opinion,
    path::join,
    study::{Pass, Study},
};
use crate::game::{Bounds, Move, Position};

/// What can be said of one move, for the side that plays it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MoveAdvice {
    pub turn: Move,
    pub bounds: Bounds,
    /// `None` once the value is proven, and where nothing was searched and no book has the move.
    pub estimate: Option<Opinion>,
    /// The likely or proven answer to it.
    pub reply: Option<Move>,
    /// Those that reached the position after it, by any order of moves.
    pub games: Option<Games>,
    /// The book that the estimate is from.
    pub book: Option<Arc<str>>,
}

impl MoveAdvice {
    /// The value, or else the estimate of it, or else the least that it can be.
    pub fn score(&self) -> i32 {
        self.estimate.map_or(self.bounds.lower().discs(), |estimate| estimate.score)
    }
}

/// All that can be said of a position.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Survey {
    /// It does not list the moves again.
    pub advice: Advice,
    /// Best first. Empty if they were not asked for.
    pub moves: Vec<MoveAdvice>,
    pub(super) lists_moves: bool,
    /// The likely line of play, if one was asked for and the value is not proven.
    pub line: Option<Vec<Move>>,
    pub games: Option<Games>,
    /// The book that the estimate is from.
    pub book: Option<Arc<str>>,
}

/// The name of the book of `entry`, if `estimate` is from there.
fn credit(entry: &BookEntry, estimate: Option<Opinion>) -> Option<Arc<str>> {
    estimate.filter(|it| it.is_from_book).and(entry.score.as_ref()).map(|it| Arc::clone(&it.book))
}

impl Survey {
    /// What proofs and books say of `position` and its moves, without a search.
    pub fn recall(book: &dyn Book, position: &Position) -> Result<Self, BookError> {
        Ok(Self::gather(position, book.recall(position)?, &book.opening(position)?, &[])?)
    }

    /// What is `proven` of `position` and its moves, together with the books' `opening`.
    #[cfg(feature = "cluster")]
    pub fn without_search(
        position: &Position,
        proven: Analysis,
        opening: &Opening,
    ) -> Result<Self, Contradiction> {
        Self::gather(position, proven, opening, &[])
    }

    /// `advice` on `position` with what `book` has on it, and nothing on its moves.
    pub fn without_moves(
        book: &dyn Book,
        position: &Position,
        mut advice: Advice,
    ) -> Result<Self, BookError> {
        advice.proven.moves = None;
        let entry = book.opening(position)?.entry;
        let (games, book) = (entry.games, credit(&entry, advice.estimate));
        Ok(Self { advice, moves: Vec::new(), lists_moves: false, line: None, games, book })
    }

    /// Puts together what was known of `position` and the `studies` of the positions after it.
    /// Symmetric moves share a study, which is of the first of them.
    fn gather(
        position: &Position,
        mut proven: Analysis,
        opening: &Opening,
        studies: &[Study],
    ) -> Result<Self, Contradiction> {
        let mut searched = Vec::new();
        for (turn, child) in position.children() {
            let study = studies.iter().find(|it| it.position.canonical().0 == child.canonical().0);
            if let Some(study) = study {
                join(&mut proven, turn, &mut study.proven.clone())
                    .ok_or(Contradiction(*position))?;
            }
            let reply = study.filter(|it| it.position == child).and_then(|it| it.advice().best());
            searched.push((turn, study.and_then(|it| it.search), reply));
        }
        proven.nodes += studies.iter().map(|study| study.proven.nodes).sum::<u64>();

        let mut moves = Vec::from_iter(searched.into_iter().map(|(turn, search, reply)| {
            let bounds = proven.of_move(turn).unwrap_or(Bounds::unknown(position.size()));
            let entry = opening.of_move(turn);
            let book = entry.score.as_ref().map(|score| score.opinion(Some(turn)));
            let estimate = Opinion::surer(book, search.map(|it| it.before(turn)));
            let estimate = estimate.and_then(|it| it.within(bounds));
            let (games, book) = (entry.games, credit(&entry, estimate));
            MoveAdvice { turn, bounds, estimate, reply, games, book }
        }));
        moves.sort_by_key(|it| {
            let played = it.games.map(|games| games.wins + games.draws + games.losses);
            let is_proven_best = proven.best == Some(it.turn);
            Reverse((it.score(), is_proven_best, it.estimate.is_none(), played))
        });

        // The best move may be proven, and then the doubt is whether the next one is better.
        let doubt = moves.iter().find_map(|it| it.estimate).filter(|_| !studies.is_empty());
        let of_moves =
            doubt.map(|it| Opinion { score: moves[0].score(), best: Some(moves[0].turn), ..it });
        let mut advice = Advice::new(proven, Opinion::surer(opening.opinion(), of_moves));
        advice.proven.moves = None;
        let book = credit(&opening.entry, advice.estimate);
        Ok(Self { advice, moves, lists_moves: true, line: None, games: opening.entry.games, book })
    }
}

impl Advisor<'_> {
    /// The best that can be said of every move of `position` within `limits`. `progress` is told
    /// how things stand after each depth but the last.
    pub fn survey(
        &mut self,
        position: &Position,
        limits: Limits,
        mut progress: impl FnMut(&Survey),
    ) -> Result<Survey, BookError> {
        let (mut known, opening) = (self.book.recall(position)?, self.book.opening(position)?);
        let (mut studies, mut passes) = (Vec::<Study>::new(), Vec::new());
        for (turn, child) in position.children() {
            if studies.iter().all(|it| it.position.canonical().0 != child.canonical().0) {
                let mut study = self.begin(&child)?;
                join(&mut known, turn, &mut study.proven).ok_or(Contradiction(*position))?;
                studies.push(study);
            }
            if passes.is_empty() {
                let series = Pass::series(position.empties(), &limits);
                passes.extend(series.into_iter().map(|pass| pass.after(turn)));
            }
        }
        let gather = |studies: &[Study]| Survey::gather(position, known.clone(), &opening, studies);
        self.deepen_together(&mut studies, &passes, limits, |studies| {
            progress(&gather(studies)?);
            Ok(())
        })?;
        Ok(gather(&studies)?)
    }
}
