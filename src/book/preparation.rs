//! Preparing for an opponent: one book's counts, the games that reach a position, and the moves that
//! the book's player makes again and again.

use std::cmp::Reverse;

use serde::Serialize;

use crate::{
    analysis::{Games, Habit, Opening, move_between},
    formats::Roster,
    game::{Color, Position},
    store::{BookInfo, GameLabel, StoreError, StoredGame, Transaction, past_pass},
};

/// Habits are looked for in this many of the latest games, and this many moves deep.
const HABIT_GAMES: usize = 5000;
const HABIT_PLIES: usize = 30;

/// A game that reaches a position.
pub(crate) struct Visit {
    game: StoredGame,
    /// The moves after which it is there.
    ply: usize,
}

/// A [`Visit`] as it is shown.
#[derive(Serialize)]
pub(crate) struct ListedGame {
    pub book: String,
    pub black: Option<String>,
    pub white: Option<String>,
    pub event: Option<String>,
    pub date: Option<String>,
    /// Black's, at the end.
    pub score: i32,
    /// The game's move there, in the orientation of the position that was asked about.
    pub played: Option<String>,
    pub start: String,
    /// All its moves as the book has them, with each pass.
    pub moves: String,
    pub ply: usize,
}

/// The final score of `game` for `side`.
fn score(game: &[Position], side: Color) -> i32 {
    let last = game[game.len() - 1];
    last.final_score().map_or(0, |it| if last.side() == side { it.discs() } else { -it.discs() })
}

impl Visit {
    /// Those of `games` that reach `position`, the latest first.
    pub fn all(games: Vec<StoredGame>, position: &Position) -> Result<Vec<Self>, StoreError> {
        let mut visits = Vec::new();
        for game in games {
            visits.extend(game.reaches(position)?.map(|ply| Self { game, ply }));
        }
        visits.sort_by_cached_key(|Self { game: StoredGame { label, .. }, .. }| {
            (Reverse((label.year, label.date.clone())), label.event.clone(), label.black.clone())
        });
        Ok(visits)
    }

    /// How it is shown to somebody who asked about `position`.
    pub fn listed(&self, position: &Position) -> Result<ListedGame, StoreError> {
        let (game, size) = (self.game.positions()?, position.size());
        let GameLabel { year, black, white, event, date } = self.game.label.clone();
        let next = game.get(self.ply + usize::from(!position.must_pass())).map(Position::canonical);
        let is_next = |child: &Position| next.is_some_and(|next| next.0 == child.canonical().0);
        let moves = game.windows(2).filter_map(|pair| move_between(&pair[0], &pair[1]));
        Ok(ListedGame {
            book: self.game.book.to_string(),
            black,
            white,
            event,
            date: date.or((year > 0).then(|| year.to_string())),
            score: score(&game, Color::Black),
            played: position.children().find(|it| is_next(&it.1)).map(|it| it.0.name(size)),
            start: game[0].to_string(),
            moves: moves.map(|turn| turn.name(size)).collect(),
            ply: self.ply,
        })
    }
}

/// What `only` that book, or else all books, hold on `position` and its moves. A book's games all
/// count here, also those that it shares with another.
pub(crate) fn opening(
    txn: &Transaction,
    position: &Position,
    only: Option<&BookInfo>,
) -> Result<Opening, StoreError> {
    let Some(book) = only else { return txn.opening(position) };
    let mut opening = txn.opening_in(std::slice::from_ref(book), position)?;
    let mut shared = if book.repeated > 0 { txn.games(only)? } else { Vec::new() };
    shared.retain(|game| !game.is_counted);
    let children =
        position.children().zip(&mut opening.moves).map(|(child, it)| (child.1, &mut it.1));
    for (at, entry) in children.chain([(*position, &mut opening.entry)]) {
        for game in &shared {
            let Some(ply) = game.reaches(&at)? else { continue };
            let (game, is_own) = (game.positions()?, past_pass(&at).0.side() == position.side());
            let lead = score(&game, game[ply].side()) * if is_own { 1 } else { -1 };
            let [wins, draws, losses] = [lead > 0, lead == 0, lead < 0].map(u64::from);
            *entry.games.get_or_insert_default() += Games { wins, draws, losses };
        }
    }
    Ok(opening)
}

/// The player who took part in every one of `games`, if exactly one did, as a number in `roster`.
fn player(games: &[StoredGame], roster: &mut Roster) -> Option<usize> {
    let numbers = games.iter().map(|StoredGame { label, .. }| {
        Vec::from_iter(label.black.iter().chain(&label.white).map(|name| roster.enter(name)))
    });
    let common = numbers.reduce(|all, own| all.into_iter().filter(|it| own.contains(it)).collect());
    common.and_then(|common| (common.len() == 1).then(|| common[0]))
}

/// The one player of all `games`, if they have one, and that player's habits from `position` on.
/// If they have none, the habits are both sides'.
pub(crate) fn habits(
    games: Vec<StoredGame>,
    position: &Position,
) -> Result<(Option<String>, Vec<Habit>), StoreError> {
    let (mut roster, root) = (Roster::default(), past_pass(position).0);
    let player = player(&games, &mut roster);
    let mut lines = Vec::new();
    for Visit { game, ply } in Visit::all(games, position)?.into_iter().take(HABIT_GAMES) {
        let line = Vec::from_iter(game.positions()?.into_iter().skip(ply).take(HABIT_PLIES + 1));
        let colour = if game.label.black.map(|name| roster.enter(&name)) == player {
            Color::Black
        } else {
            Color::White
        };
        let side = if colour == line[0].side() { root.side() } else { root.side().other() };
        lines.push((line, player.and(Some(side))));
    }
    Ok((player.map(|number| roster.name(number).to_owned()), Habit::of_games(&root, &lines)))
}
