//! Which of the input's entries are wanted.

use std::{
    collections::{HashMap, HashSet},
    str::FromStr,
};

use super::{Entry, Game, Player, Provenance};
use crate::game::{Board, Color, Goal, Position, Size};

/// The user's choice among the entries. The default takes them all, and games at their ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Takes each game at these numbers of empty squares.
    pub empties: Option<Empties>,
    /// Passes over a number of `empties` that a game never has, which is otherwise a bad entry.
    pub skip_short: bool,
    pub unique: bool,
    pub player: Option<Player>,
    /// The colour that the `player` must have had, where games are taken whole.
    pub side: Option<Color>,
    /// Stops reading after this many good entries.
    pub limit: Option<u64>,
}

/// Numbers of empty squares, at least one. They are read from `12`, `10-14` or `10,12,20-22`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Empties(Vec<u32>);

impl Empties {
    /// `None` if there is no number, or one above 64.
    pub fn new(numbers: impl IntoIterator<Item = u32>) -> Option<Self> {
        let is_possible = |number: u32| (number <= 64).then_some(number);
        let mut numbers: Vec<_> = numbers.into_iter().map(is_possible).collect::<Option<_>>()?;
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        numbers.dedup();
        (!numbers.is_empty()).then_some(Self(numbers))
    }

    /// The numbers in the order in which a game reaches them.
    pub fn numbers(&self) -> &[u32] {
        &self.0
    }
}

impl FromStr for Empties {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |part: &str| {
            let (from, to) = part.split_once(['-', '–']).unwrap_or((part, part));
            let (from, to) = (from.trim().parse::<u32>().ok()?, to.trim().parse::<u32>().ok()?);
            Some(from.min(to)..=from.max(to))
        };
        let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
        ranges
            .and_then(|ranges| Self::new(ranges.into_iter().flatten()))
            .ok_or("give numbers from 0 to 64, such as 20, 10-14 or 10,12,14")
    }
}

/// A [`Selection`] at work, with what it has seen so far.
pub(super) struct Filter {
    pub selection: Selection,
    /// Canonical boards. Rows with different windows are different questions.
    boards: HashMap<(Size, Option<Goal>), HashSet<Board>>,
    games: HashSet<Vec<Position>>,
    taken: u64,
    has_warned_of_names: bool,
}

impl Filter {
    pub fn new(selection: Selection) -> Self {
        let (boards, games, taken, has_warned_of_names) = Default::default();
        Self { selection, boards, games, taken, has_warned_of_names }
    }

    pub fn is_full(&self) -> bool {
        self.selection.limit.is_some_and(|limit| self.taken >= limit)
    }

    /// Counts something as taken that no other rule applies to.
    #[cfg(feature = "cluster")]
    pub fn count(&mut self) {
        self.taken += 1;
    }

    pub fn has_taken_any(&self) -> bool {
        self.taken > 0
    }

    /// Whether the player, if one is wanted, took part.
    pub fn wants_players(&mut self, provenance: &Provenance) -> bool {
        let Some(player) = &self.selection.player else { return true };
        let mut names = provenance.black.iter().chain(&provenance.white).peekable();
        if names.peek().is_none() && !std::mem::replace(&mut self.has_warned_of_names, true) {
            tracing::warn!(
                "passing over entries that name no player; for WTHOR, the file WTH.JOU must lie \
                 beside the games"
            );
        }
        names.any(|name| player.matches(name))
    }

    /// Whether `entry` is new enough to be taken, in which case it counts.
    pub fn takes_entry(&mut self, Entry { position, goal, .. }: &Entry) -> bool {
        let is_taken = !self.selection.unique || {
            let boards = self.boards.entry((position.size(), *goal)).or_default();
            boards.insert(position.canonical().0.board())
        };
        self.taken += u64::from(is_taken);
        is_taken
    }

    /// As [`takes_entry`](Self::takes_entry), for a whole game.
    pub fn takes_game(&mut self, game: &Game) -> bool {
        if let Some((player, side)) = self.selection.player.as_ref().zip(self.selection.side) {
            let Provenance { black, white, .. } = &game.provenance;
            let name = if side == Color::Black { black } else { white };
            if !name.as_ref().is_some_and(|name| player.matches(name)) {
                return false;
            }
        }
        let Selection { empties, skip_short, unique, .. } = &self.selection;
        let mut numbers = empties.iter().flat_map(Empties::numbers);
        let canonical = || game.positions().iter().map(|at| at.canonical().0).collect();
        let is_taken = (!skip_short || numbers.all(|&number| game.at(Some(number)).is_ok()))
            && (!unique || self.games.insert(canonical()));
        self.taken += u64::from(is_taken);
        is_taken
    }
}
