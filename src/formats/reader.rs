//! The ways in: entries for commands, whole games for training, and one position from a string.

use std::{iter, path::PathBuf, str::FromStr, sync::Arc};

use encoding_rs::Encoding;

use super::{
    BadEntry, Empties, Entry, ParsePositionError, ReadOptions, Selection, Source,
    entry::{Item, Origin, Place},
    fault::{Fault, fault},
    game::Game,
    selection::Filter,
    single,
    source::Items,
};
use crate::game::{Color, Position, Size};

/// Reads positions and games in every format that the `outflank` command takes, as a stream.
///
/// ```
/// use outflank::Reader;
///
/// let games = Reader::text("f5d6c3d3c4\nf5f6e6f4\n").empties(57..=59)?.unique();
/// let entries = games.entries().collect::<Result<Vec<_>, _>>()?;
/// let empties: Vec<_> = entries.iter().map(|entry| entry.position.empties()).collect();
/// assert_eq!(empties, [59, 58, 57, 58, 57]);
/// assert_eq!(entries[4].provenance.game, Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reader {
    sources: Vec<Source>,
    options: ReadOptions,
    selection: Selection,
}

/// A setting that a [`Reader`] cannot take.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadSetting(&'static str);

impl Reader {
    pub(crate) fn new(sources: Vec<Source>, options: ReadOptions, selection: Selection) -> Self {
        Self { sources, options, selection }
    }

    /// A reader of files, each of which is recognised by its content.
    pub fn files(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let sources = paths.into_iter().map(|path| Source::File(path.into())).collect();
        Self::new(sources, ReadOptions::default(), Selection::default())
    }

    /// A reader of boards, diagrams, move lists or game records in `text`. It never opens a file.
    pub fn text(text: &str) -> Self {
        let sources = vec![Source::Text(text.trim().to_owned())];
        Self::new(sources, ReadOptions::default(), Selection::default())
    }

    /// Plays `start` and move lists on a board of `size`.
    pub fn size(mut self, size: Size) -> Self {
        self.options.size = size;
        self
    }

    /// Gives the move to `side` on boards that state no side.
    pub fn side(mut self, side: Color) -> Self {
        self.options.side = Some(side);
        self
    }

    /// Reads files in the encoding with this name, such as `shift_jis`.
    ///
    /// # Errors
    /// If no encoding has that name.
    pub fn encoding(mut self, name: &str) -> Result<Self, BadSetting> {
        self.options.encoding = Some(encoding(name).map_err(BadSetting)?);
        Ok(self)
    }

    /// Takes each game at each of these numbers of empty squares, in the order of play, rather
    /// than at its end. A number that a game never has is a bad entry.
    ///
    /// # Errors
    /// If there is no number, or one above 64.
    pub fn empties(mut self, numbers: impl IntoIterator<Item = u32>) -> Result<Self, BadSetting> {
        let empties = Empties::new(numbers).ok_or(BadSetting("give numbers from 0 to 64"))?;
        self.selection.empties = Some(empties);
        Ok(self)
    }

    /// Passes over the numbers of [`empties`](Self::empties) that a game never has.
    pub fn skip_short(mut self) -> Self {
        self.selection.skip_short = true;
        self
    }

    /// Drops entries that equal an earlier one up to symmetry and colour.
    pub fn unique(mut self) -> Self {
        self.selection.unique = true;
        self
    }

    /// Takes only games in which a player's name has all the words of `name`, whatever their case,
    /// accents and order.
    ///
    /// # Errors
    /// If `name` has no word.
    pub fn player(mut self, name: &str) -> Result<Self, BadSetting> {
        self.selection.player = Some(name.parse().map_err(BadSetting)?);
        Ok(self)
    }

    /// Stops after `entries` good entries.
    pub fn limit(mut self, entries: u64) -> Self {
        self.selection.limit = Some(entries);
        self
    }

    /// The entries in order, read as they are asked for. The entries after a bad one are still read.
    pub fn entries(self) -> impl Iterator<Item = Result<Entry, BadEntry>> + Send {
        self.entries_with(|entry, _| entry)
    }

    /// As [`entries`](Self::entries), each with the positions that came before it in its game.
    #[cfg(feature = "cluster")]
    pub(crate) fn entries_with_history(
        self,
    ) -> impl Iterator<Item = Result<(Entry, Vec<Position>), BadEntry>> + Send {
        self.entries_with(|entry, game| {
            let before = game.positions().iter().copied().take_while(|&it| it != entry.position);
            let before = before.collect();
            (entry, before)
        })
    }

    /// The whole games in order. A board is a game with no moves.
    pub(crate) fn games(self) -> impl Iterator<Item = Result<Game, BadEntry>> + Send {
        select_games(items(self.sources, self.options), self.selection)
    }

    fn entries_with<T: Send>(
        self,
        finish: fn(Entry, &Game) -> T,
    ) -> impl Iterator<Item = Result<T, BadEntry>> + Send {
        let numbers: Vec<_> = match &self.selection.empties {
            Some(empties) => empties.numbers().iter().copied().map(Some).collect(),
            None => vec![None],
        };
        select(
            items(self.sources, self.options),
            self.selection,
            move |filter, last_id, origin, mut item| {
                let provenance = Arc::new(std::mem::take(&mut item.game.provenance));
                let (is_wanted, mut taken) = (filter.wants_players(&provenance), Vec::new());
                for &empties in if item.is_board { &[None] } else { &numbers[..] } {
                    *last_id += 1;
                    if !is_wanted || filter.is_full() {
                        continue;
                    }
                    let (id, origin, goal) = (*last_id, origin.clone(), item.goal);
                    match item.at(empties) {
                        Ok((position, answer)) => {
                            let provenance = Arc::clone(&provenance);
                            let entry = Entry { id, origin, position, goal, answer, provenance };
                            if filter.takes_entry(&entry) {
                                taken.push(Ok(finish(entry, &item.game)));
                            }
                        }
                        Err(_) if filter.selection.skip_short => {}
                        Err(fault) => taken.push(Err(BadEntry { id, origin, fault })),
                    }
                }
                taken
            },
        )
    }
}

/// An item or the reason why there is none, with its origin.
type Placed = (Origin, Result<Item, Fault>);

/// What `expand` makes of each item, given the filter and the last id, which it advances. Ids
/// count what is passed over too, so that an entry has the same one under any selection.
pub(super) fn select<T: Send>(
    mut items: impl Iterator<Item = Placed> + Send,
    selection: Selection,
    expand: impl Fn(&mut Filter, &mut u64, Origin, Item) -> Vec<Result<T, BadEntry>> + Send,
) -> impl Iterator<Item = Result<T, BadEntry>> + Send {
    let (mut filter, mut last_id, mut has_fault) = (Filter::new(selection), 0, false);
    let batches = iter::from_fn(move || {
        if filter.is_full() {
            return None;
        }
        let batch = match items.next() {
            Some((origin, Ok(item))) => expand(&mut filter, &mut last_id, origin, item),
            Some((origin, Err(fault))) => {
                last_id += 1;
                vec![Err(BadEntry { id: last_id, origin, fault })]
            }
            None => {
                if last_id > 0 && !has_fault && !filter.has_taken_any() {
                    tracing::warn!("the selection leaves no entry");
                }
                return None;
            }
        };
        has_fault |= batch.iter().any(Result::is_err);
        Some(batch)
    });
    batches.flatten()
}

/// The whole games among `items` that are in the `selection`.
pub(super) fn select_games(
    items: impl Iterator<Item = Placed> + Send,
    selection: Selection,
) -> impl Iterator<Item = Result<Game, BadEntry>> + Send {
    select(items, selection, |filter, last_id, _, Item { mut game, .. }| {
        *last_id += 1;
        game.id = *last_id;
        let is_taken = filter.wants_players(&game.provenance) && filter.takes_game(&game);
        Vec::from_iter(is_taken.then_some(Ok(game)))
    })
}

/// The encoding called `name`.
pub(crate) fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("give a name such as utf-8, utf-16le, windows-1252, shift_jis, euc-kr, gbk or big5")
}

/// All the entries of `sources` in order, read as they are asked for.
pub(crate) fn entries(
    sources: Vec<Source>,
    options: ReadOptions,
) -> impl Iterator<Item = Result<Entry, BadEntry>> + Send + use<> {
    Reader::new(sources, options, Selection::default()).entries()
}

/// All the whole games of `sources` in order. A board is a game with no moves.
pub(crate) fn games(
    sources: Vec<Source>,
    options: ReadOptions,
) -> impl Iterator<Item = Result<Game, BadEntry>> + Send + use<> {
    Reader::new(sources, options, Selection::default()).games()
}

/// Every item with its origin. A source without any is a fault, so none goes unnoticed.
fn items(sources: Vec<Source>, options: ReadOptions) -> impl Iterator<Item = Placed> + Send {
    let is_alone = sources.len() == 1;
    sources.into_iter().flat_map(move |source| {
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
        placed(&source, items)
    })
}

/// The `items` of `source`, each told where it stands there.
pub(super) fn placed(source: &Source, items: Items) -> impl Iterator<Item = Placed> + Send + use<> {
    let is_one_line = matches!(source, Source::Text(text) if !text.contains('\n'));
    let (name, file, mut games) = (source.name(), source.file(), 0);
    items.map(move |(place, mut item)| {
        let place = if is_one_line { Place::Whole } else { place };
        // A bad entry counts as a game, so that mending it renumbers no other.
        games += u64::from(!item.as_ref().is_ok_and(|item| item.is_board));
        if let Ok(Item { game, is_board, .. }) = &mut item {
            game.provenance.file = file.clone();
            game.provenance.line = place.line();
            game.provenance.game = (!*is_board && !is_one_line).then_some(games);
        }
        (Origin { source: name.clone(), place }, item)
    })
}

impl Position {
    /// Reads `start`, a board with its side to move, or a move list. `size` is the board of `start`
    /// and of a move list. It never opens a file.
    ///
    /// # Errors
    /// If `text` is none of those, or a move is illegal.
    pub fn parse(text: &str, size: Size) -> Result<Self, ParsePositionError> {
        // A board from our own CSV has a mark that keeps it from being taken for a formula.
        let text = super::spreadsheet::unguarded(text.trim());
        single::parse(text, size).map(|item| item.game.last()).map_err(ParsePositionError)
    }
}

/// As [`Position::parse`], on 8x8.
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
        Self::parse(text, Size::Eight)
    }
}
