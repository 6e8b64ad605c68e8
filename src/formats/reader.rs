//! The ways in: entries for commands, whole games for training, and one position from a string.

use std::{iter, str::FromStr};

use super::{
    BadEntry, Entry, ParsePositionError, ReadOptions, Source,
    entry::{Item, Origin, Place},
    fault::{Fault, fault},
    game::Game,
    single,
    source::Items,
};
use crate::game::{Position, Size};

/// The entries of `sources` in order, read as they are asked for.
pub(crate) fn entries(
    sources: Vec<Source>,
    options: ReadOptions,
) -> impl Iterator<Item = Result<Entry, BadEntry>> + Send + use<> {
    entries_with_history(sources, options).map(|entry| entry.map(|(entry, _)| entry))
}

/// As [`entries`], each with the positions that came before it if it is from a game.
pub(crate) fn entries_with_history(
    sources: Vec<Source>,
    options: ReadOptions,
) -> impl Iterator<Item = Result<(Entry, Vec<Position>), BadEntry>> + Send + use<> {
    items(sources, options).map(move |(id, origin, item)| {
        match item.and_then(|item| Ok((item.at(options.empties)?, item))) {
            Ok(((position, answer), Item { game, goal, .. })) => {
                let before = game.positions().iter().copied().take_while(|&it| it != position);
                Ok((Entry { id, origin, position, goal, answer }, before.collect()))
            }
            Err(fault) => Err(BadEntry { id, origin, fault }),
        }
    })
}

/// The whole games of `sources` in order. A board is a game with no moves.
pub(crate) fn games(
    sources: Vec<Source>,
    options: ReadOptions,
) -> impl Iterator<Item = Result<Game, BadEntry>> + Send + use<> {
    items(sources, options).map(|(id, origin, item)| match item {
        Ok(item) => Ok(item.game),
        Err(fault) => Err(BadEntry { id, origin, fault }),
    })
}

/// Every item with its id and origin. A source without any is a fault, so none goes unnoticed.
fn items(
    sources: Vec<Source>,
    options: ReadOptions,
) -> impl Iterator<Item = (u64, Origin, Result<Item, Fault>)> + Send {
    let is_alone = sources.len() == 1;
    let located = sources.into_iter().flat_map(move |source| {
        let name = source.name();
        let whole = |fault| (Place::Whole, Err(fault));
        let items: Items = match source.open(options) {
            Ok(mut items) => {
                let first =
                    items.next().unwrap_or_else(|| whole(fault!("it holds no position or game")));
                Box::new(iter::once(first).chain(items))
            }
            // So that a whole WTHOR folder can be named with `*`.
            Err(Fault::Names) if !is_alone => {
                tracing::warn!("{name}: {}", Fault::Names);
                Box::new(iter::empty())
            }
            Err(fault) => Box::new(iter::once(whole(fault))),
        };
        let is_one_line = matches!(&source, Source::Text(text) if !text.contains('\n'));
        items.map(move |(place, item)| {
            let place = if is_one_line { Place::Whole } else { place };
            (Origin { source: name.clone(), place }, item)
        })
    });
    (1..).zip(located).map(|(id, (origin, item))| (id, origin, item))
}

/// Reads `start`, a board with its side to move, or a move list on 8x8. It never opens a file.
///
/// ```
/// use outflank::{Color, Position};
///
/// let position: Position = "f5 d6 c3".parse()?;
/// assert_eq!((position.empties(), position.side()), (57, Color::White));
/// assert_eq!(position.to_string().parse::<Position>()?, position);
/// assert!("f5f5".parse::<Position>().is_err());
/// # Ok::<(), outflank::ParsePositionError>(())
/// ```
impl FromStr for Position {
    type Err = ParsePositionError;

    fn from_str(text: &str) -> Result<Self, ParsePositionError> {
        single::parse(text.trim(), Size::Eight).map(|it| it.game.last()).map_err(ParsePositionError)
    }
}
