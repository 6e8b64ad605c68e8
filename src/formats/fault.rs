//! Why something cannot be read, in words that are safe to show.

use std::io;

use super::entry::Place;
use crate::system::terminal::printable;

/// The cause of a bad entry.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    /// The input is wrong, ambiguous or beyond a limit.
    #[error("{0}")]
    Invalid(String),
    /// The file comes with WTHOR's games, and holds none itself.
    #[error("this WTHOR file holds names of players or tournaments; games are in .wtb files")]
    Names,
    /// The system could not deliver the input.
    #[error("cannot read it: {0}")]
    Io(String),
}

/// A [`Fault::Invalid`] from a format string.
macro_rules! fault {
    ($($message:tt)*) => { $crate::formats::fault::Fault::Invalid(format!($($message)*)) };
}
pub(super) use fault;

/// The refusal of a game with other rules.
pub(super) fn another_game(name: &str) -> Fault {
    if name.to_ascii_lowercase().contains("anti") {
        fault!("this is anti-Othello, another game, where the fewest discs win")
    } else {
        fault!("this is another game, {}, not Othello", quote(name))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => fault!("no such file"),
            io::ErrorKind::IsADirectory => fault!("this is a folder; name the files in it"),
            io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => fault!("{error}"),
            _ => Self::Io(error.to_string()),
        }
    }
}

/// Why a text is neither a board nor a move list.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ParsePositionError(pub(super) Fault);

/// The `entries` of one file, until it has shown that it is of some other kind, so that a large
/// wrong file costs neither minutes nor a million messages.
pub(super) fn until_hopeless<T>(
    entries: impl Iterator<Item = (Place, Result<T, Fault>)>,
) -> impl Iterator<Item = (Place, Result<T, Fault>)> {
    const MOST_BAD: u32 = 1000;
    // Each good entry makes up for an earlier bad one.
    let (mut entries, mut bad) = (entries, 0);
    std::iter::from_fn(move || {
        let (place, entry) = (bad <= MOST_BAD).then(|| entries.next())??;
        bad = if entry.is_ok() { bad.saturating_sub(1) } else { bad + 1 };
        let last =
            |it| fault!("{it}; after {MOST_BAD} more bad entries than good, reading stops here");
        Some((place, entry.map_err(|fault| if bad > MOST_BAD { last(fault) } else { fault })))
    })
}

/// The start of `text` in backticks, for a message.
pub(super) fn quote(text: &str) -> String {
    const SHOWN: usize = 40;
    let text = text.trim();
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("`{}…`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}
