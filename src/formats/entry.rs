//! What reading yields, and where it came from.

use std::{fmt, sync::Arc};

use super::{Answer, Provenance, fault::Fault, game::Game, table::Row};
use crate::game::{Goal, Position};

/// A position to work on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Its place among all the entries of the input, bad and unselected ones included, from 1.
    pub id: u64,
    pub(crate) origin: Origin,
    /// In the input's orientation and colours.
    pub position: Position,
    /// The window of a row with `alpha` and `beta`, which goes before the command's goal.
    pub goal: Option<Goal>,
    /// What the input says the result is.
    pub(crate) answer: Option<Answer>,
    /// Where it came from. The entries of one game share it.
    pub provenance: Arc<Provenance>,
}

/// An entry that cannot be read. It is displayed as its origin and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{origin}: {fault}")]
pub struct BadEntry {
    /// As [`Entry::id`].
    pub id: u64,
    pub(super) origin: Origin,
    pub(super) fault: Fault,
}

impl BadEntry {
    /// Whether it is one of the files of names that come with WTHOR's games.
    #[cfg(feature = "cluster")]
    pub fn holds_only_names(&self) -> bool {
        self.fault == Fault::Names
    }

    /// Whether the system failed, rather than the input being wrong.
    pub fn is_io(&self) -> bool {
        matches!(self.fault, Fault::Io(_))
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> String {
        self.fault.to_string()
    }

    /// The line of the fault, from 1, if it is in a text of several lines or a text file.
    pub fn line(&self) -> Option<u64> {
        self.origin.place.line()
    }
}

/// The file or argument of an entry, and its place there.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(super) source: Arc<str>,
    pub(super) place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Whole,
    Line(u64),
    /// A record of a binary file, from 1.
    Game(u64),
    /// A row of a Parquet file, from 1.
    #[cfg(feature = "parquet")]
    Row(u64),
}

impl Place {
    pub fn line(self) -> Option<u64> {
        match self {
            Self::Whole | Self::Game(_) => None,
            Self::Line(line) => Some(line),
            #[cfg(feature = "parquet")]
            Self::Row(row) => Some(row),
        }
    }
}

impl From<String> for Origin {
    fn from(text: String) -> Self {
        Self { source: text.into(), place: Place::Whole }
    }
}

#[cfg(feature = "cluster")]
impl Origin {
    /// Its line, or 0.
    pub fn line(&self) -> u64 {
        self.place.line().unwrap_or(0)
    }

    /// The row here as a bad entry, which has no id.
    pub fn refuse(self, cause: &str) -> BadEntry {
        BadEntry { id: 0, origin: self, fault: Fault::Invalid(cause.to_owned()) }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place::Whole => write!(f, "{}", self.source),
            Place::Line(line) => write!(f, "{}, line {line}", self.source),
            Place::Game(game) => write!(f, "{}, game {game}", self.source),
            #[cfg(feature = "parquet")]
            Place::Row(row) => write!(f, "{}, row {row}", self.source),
        }
    }
}

/// What a format's parser finds.
#[derive(Clone, Debug)]
pub(super) struct Item {
    /// A board is a game with no moves.
    pub game: Game,
    pub is_board: bool,
    /// A board's answer. A game holds its own, which depend on where it is taken.
    pub answer: Option<Answer>,
    pub goal: Option<Goal>,
    /// The row that it is, if it comes from a table.
    #[cfg_attr(not(feature = "cluster"), expect(dead_code))]
    pub row: Option<Row>,
}

impl Item {
    pub fn board(position: Position, answer: Option<Answer>) -> Self {
        Self { game: Game::new(position), is_board: true, answer, goal: None, row: None }
    }

    /// The position that it stands for, and its answer. Only a game heeds `empties`.
    pub fn at(&self, empties: Option<u32>) -> Result<(Position, Option<Answer>), Fault> {
        let (position, claimed) = self.game.at(empties.filter(|_| !self.is_board))?;
        Ok((position, self.answer.clone().or(claimed)))
    }
}

impl From<Game> for Item {
    fn from(game: Game) -> Self {
        Self { game, is_board: false, answer: None, goal: None, row: None }
    }
}

/// An item or the reason why there is none, with its place.
pub(super) type Found = (Place, Result<Item, Fault>);
