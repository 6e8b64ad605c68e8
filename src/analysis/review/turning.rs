//! The turning point: the loser's move after which the game was never again held. In a drawn game
//! it is the last move that let a win go.
//!
//! The rule is a function of what is proven and of the game's [`Rivals`], so it can be applied again,
//! without a search, whenever more has been proved.

use std::cmp::Ordering;

use serde::Serialize;

use super::{are_alike, move_number, result_name};
use crate::{
    analysis::{Analysis, move_between},
    game::{Bounds, Move, Position, Size},
};

/// A drawn game is said to have been won only if an estimate is this far ahead.
const CLEAR_LEAD: i32 = 6;

/// A player who never seemed to hold the game may still have, where the estimate is this near.
const NEAR_MISS: i32 = -2;

/// The best move besides the one that was played, and its likely score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rival {
    pub turn: Move,
    pub score: i32,
}

/// The estimates on which a turning point rests where there is no proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rivals {
    /// For each move of the game, unless it has none that matters.
    pub(super) moves: Vec<Option<Rival>>,
    /// The likely score of the last position.
    pub(super) end: i32,
}

impl Rivals {
    /// A word for each move, such as `c4-2` or nothing, and last the end's score, joined by `_`.
    pub fn spell(&self, size: Size) -> String {
        let word = |rival: &Option<Rival>| {
            rival.map_or("_".to_owned(), |it| format!("{}{}_", it.turn.name(size), it.score))
        };
        String::from_iter(self.moves.iter().map(word)) + &self.end.to_string()
    }

    /// The reverse of [`spell`](Self::spell), if `text` fits `game`.
    #[cfg(any(test, feature = "cluster"))]
    pub fn read(text: &str, game: &[Position]) -> Option<Self> {
        let score = |text: &str| text.parse().ok().filter(|discs| (-64..=64).contains(discs));
        let rival = |(word, position): (&&str, &Position)| {
            let Some((name, discs)) = word.split_at_checked(2) else {
                return word.is_empty().then_some(None);
            };
            let turn = Move::from_name(name, position.size())?;
            position.play(turn).ok().and(Some(Some(Rival { turn, score: score(discs)? })))
        };
        let words = Vec::from_iter(text.split('_'));
        let (end, words) = words.split_last().filter(|_| words.len() == game.len())?;
        let moves = words.iter().zip(game).map(rival).collect::<Option<_>>()?;
        Some(Self { moves, end: score(end)? })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TurningPoint {
    /// Where it stands among the game's moves, from 0.
    pub index: usize,
    pub position: Position,
    pub played: Move,
    pub better: Move,
    /// How the result compares with a draw for its player, after `better` and after `played`.
    pub from: Ordering,
    pub to: Ordering,
    /// Whether both results are proven, and that the result never changed again.
    pub is_proven: bool,
}

/// The result that `bounds` prove.
pub(in crate::analysis) fn decided(bounds: Bounds) -> Option<Ordering> {
    let [lower, upper] = [bounds.lower(), bounds.upper()].map(|score| score.discs().cmp(&0));
    (lower == upper).then_some(lower)
}

/// The result of `game` for the side to move at `position`, if its last position is worth `end`.
pub(super) fn outcome(game: &[Position], end: i32, position: &Position) -> Ordering {
    if game[game.len() - 1].side() == position.side() { end.cmp(&0) } else { 0.cmp(&end) }
}

/// The least estimate that counts as better than `outcome`.
pub(super) fn needed(outcome: Ordering) -> i32 {
    if outcome.is_lt() { 0 } else { CLEAR_LEAD }
}

/// A move that could have been played in place of the game's.
#[derive(Clone, Copy)]
struct Chance {
    index: usize,
    played: Move,
    rival: Rival,
    /// What is proven of the rival.
    bounds: Bounds,
}

impl Chance {
    /// The best one at move `index`, by proofs where there are any and otherwise by the estimate.
    fn at(index: usize, game: &[Position], proven: &Analysis, rivals: &Rivals) -> Option<Self> {
        let (position, estimate) = (&game[index], rivals.moves[index]);
        let played = move_between(position, &game[index + 1])?;
        let others = proven.moves.iter().flatten().filter(|it| !are_alike(position, it.0, played));
        let chances = others.map(|&(turn, bounds)| {
            let (lower, upper) = (bounds.lower().discs(), bounds.upper().discs());
            let estimate = estimate.filter(|it| it.turn == turn);
            let score = estimate.map_or(lower, |it| it.score.clamp(lower, upper));
            Self { index, played, rival: Rival { turn, score }, bounds }
        });
        let mut best = chances.rev().max_by_key(|it| (it.rival.score, it.bounds.lower()))?;
        // An imported bound need not come with its move.
        best.rival.score = best.rival.score.max(proven.bounds.lower().discs());
        Some(best)
    }
}

impl TurningPoint {
    /// That of `game`, whose positions' `proven` bounds have been tightened by each other. There is
    /// none if the result stood from the first position on.
    pub fn of(game: &[Position], proven: &[Analysis], rivals: &Rivals) -> Option<Self> {
        let last = proven.last()?.bounds;
        let end = rivals.end.clamp(last.lower().discs(), last.upper().discs());
        let result = |index: usize| outcome(game, end, &game[index]);
        let moves = (0..game.len() - 1).filter(|&index| result(index).is_le());
        let chances =
            Vec::from_iter(moves.filter_map(|at| Chance::at(at, game, &proven[at], rivals)));

        let holds = |it: &&Chance| {
            it.rival.score >= needed(result(it.index))
                || proven[it.index].bounds.lower().discs().cmp(&0) > result(it.index)
        };
        // The start of 8x8 is a draw, so whoever lost from there had a losing move.
        let is_level = game[0] == Position::start(Size::Eight);
        let may_hold = |it: &&Chance| {
            result(it.index).is_lt()
                && it.bounds.upper().discs() >= 0
                && (is_level || it.rival.score >= NEAR_MISS)
        };
        let nearest = || chances.iter().filter(may_hold).max_by_key(|it| it.rival.score);
        let &Chance { index, played, rival, bounds } =
            chances.iter().rfind(holds).or_else(nearest)?;

        let from = rival.score.max(0).cmp(&0);
        let is_proven = [proven[index].bounds, bounds].map(decided) == [Some(from); 2]
            && (index + 1..game.len()).all(|at| decided(proven[at].bounds) == Some(result(at)));
        let (position, better, to) = (game[index], rival.turn, result(index));
        Some(Self { index, position, played, better, from, to, is_proven })
    }

    pub fn number(&self) -> i32 {
        move_number(&self.position)
    }
}

impl Serialize for TurningPoint {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json {
            index: usize,
            number: i32,
            side: char,
            r#move: String,
            better: String,
            from: &'static str,
            to: &'static str,
            proven: bool,
        }
        let size = self.position.size();
        let json = Json {
            index: self.index,
            number: self.number(),
            side: self.position.side().symbol(),
            r#move: self.played.name(size),
            better: self.better.name(size),
            from: result_name(self.from),
            to: result_name(self.to),
            proven: self.is_proven,
        };
        json.serialize(serializer)
    }
}
