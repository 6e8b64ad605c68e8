//! Opening books as other programs keep them, tables of estimates, and games to count.
//!
//! A file is recognised by its content and read as a stream. `docs/books.md` describes the formats.

mod binary;
pub(crate) mod edax;
pub(crate) mod egaroucid;
pub(crate) mod table;

use std::{
    io::{BufReader, Cursor, Read},
    sync::Arc,
};

use super::{
    BadEntry, Game, ReadOptions, Selection, Source,
    entry::{Found, Origin, Place},
    fault::{Fault, fault},
    lines::Lines,
    reader,
    source::{Items, recognise},
    stream::{self, Stream},
};
use crate::game::{Move, Position};

/// Enough bytes to tell the formats apart: the first line of Edax's text in UTF-16.
const SIGNATURE_BYTES: u64 = 256;

/// The entries that show what a file holds.
const SAMPLE: usize = 100;

/// What a book says of one position. Scores are for the side to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BookRecord {
    pub position: Position,
    pub worth: Worth,
    /// The plies searched, if the book says.
    pub depth: Option<u32>,
    /// The standard deviation of its scores, if the book says.
    pub error: Option<f64>,
    /// A move that need not lead to a position of the book, and its score.
    pub leaf: Option<(Move, f64)>,
}

/// What a record says that its position is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Worth {
    Stated(f64),
    /// The best of its leaf and of whichever moves lead to positions of the book.
    Unset,
    /// The best of its moves, which all lead to positions of the book.
    Complete,
    /// The record scores one move, which is its leaf. Others may score more.
    OneMove,
}

/// How a score was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    Solved,
    /// By a search of so many plies, or of an unknown number if that is 0.
    Plies(u32),
}

impl Effort {
    /// That of a search of `depth` plies whose score has this `error`.
    pub fn new(depth: u32, error: f64) -> Self {
        if error == 0.0 { Self::Solved } else { Self::Plies(depth) }
    }
}

impl BookRecord {
    /// The record with the depth and the error of a program that found it with `effort`.
    fn found_by(self, effort: Effort) -> Self {
        match effort {
            Effort::Solved => {
                Self { depth: Some(self.position.empties()), error: Some(0.0), ..self }
            }
            Effort::Plies(plies) => {
                Self { depth: Some(plies.min(self.position.empties())), ..self }
            }
        }
    }

    pub fn new(position: Position, worth: Worth) -> Self {
        Self { position, worth, depth: None, error: None, leaf: None }
    }
}

type Boxed<T> = Box<dyn Iterator<Item = T> + Send>;
type Located<T> = Boxed<(Place, Result<T, Fault>)>;

/// The content of a file, read as it is asked for.
pub(crate) enum BookFile {
    /// A row with no estimate is [`Worth::Unset`].
    Scores(Boxed<Result<BookRecord, BadEntry>>),
    Games(Boxed<Result<Game, BadEntry>>),
}

impl BookFile {
    /// Reads as far as it takes to tell what `source` holds. Of its games, or of its table's rows,
    /// only the `selection` is read.
    pub fn open(
        source: &Source,
        options: ReadOptions,
        selection: &Selection,
    ) -> Result<Self, BadEntry> {
        Self::recognise(source, options, selection.clone())
            .map_err(|fault| bad(source.name(), Place::Whole, fault))
    }

    fn recognise(
        source: &Source,
        options: ReadOptions,
        selection: Selection,
    ) -> Result<Self, Fault> {
        let (mut input, mut start) = (stream::unzipped(source.stream()?)?.1, Vec::new());
        input.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start)?;
        let input: Stream = Box::new(Cursor::new(start.clone()).chain(input));
        let lines = |input: Stream| Lines::new(input, &start, options.encoding);
        let scores = if start.starts_with(edax::MAGIC) {
            edax::read(BufReader::new(input))?
        } else if start.starts_with(egaroucid::MAGIC) {
            egaroucid::read(BufReader::new(input))?
        } else if edax::is_text(lines(Box::new(Cursor::new(start.clone())))) {
            edax::read_text(lines(input))
        } else {
            let items = recognise(input, options, Some(source.name()), source.beside())?;
            return Self::of_items(source, items, selection);
        };
        if selection.player.is_some() {
            return Err(fault!("it is a book of estimates, which names no player"));
        }
        let (name, most) = (source.name(), selection.limit.unwrap_or(u64::MAX) as usize);
        let located = move |(place, it): (_, Result<_, _>)| {
            it.map_err(|fault| bad(Arc::clone(&name), place, fault))
        };
        Ok(Self::Scores(Box::new(scores.take(most).map(located))))
    }

    /// A table of estimates or a list of games, as the first of `items` show.
    fn of_items(source: &Source, mut items: Items, selection: Selection) -> Result<Self, Fault> {
        let first: Vec<Found> = items.by_ref().take(SAMPLE).collect();
        let good = first.iter().filter_map(|found| found.1.as_ref().ok());
        // If nothing shows what it is, its first fault is reported as a damaged book's.
        let is_table = table::holds_estimates(good.clone());
        match good.clone().next().and_then(|item| item.row.as_ref()) {
            _ if first.is_empty() => return Err(fault!("it holds no book, table or game")),
            _ if !is_table && good.clone().all(|item| item.game.positions().len() == 1) => {
                return Err(fault!("it holds boards, but no column named `estimate`"));
            }
            Some(row) if is_table => table::warn_of_unused(row, &source.name()),
            Some(row) => row.warn_of_unused(&source.name(), &[&["year", "date", "xot"]]),
            None => {}
        }
        let items = reader::placed(source, Box::new(first.into_iter().chain(items)));
        if !is_table {
            return Ok(Self::Games(Box::new(reader::select_games(items, selection))));
        }
        let rows = reader::select(items, selection, |filter, _, origin, item| {
            if !filter.wants_players(&item.game.provenance) {
                return Vec::new();
            }
            // Rows for one position are made one in any case, so `--unique` has nothing to do.
            filter.count();
            match table::records(&item) {
                Ok(none) if none.is_empty() => {
                    vec![Ok(BookRecord::new(item.game.last(), Worth::Unset))]
                }
                Ok(records) => records.into_iter().map(Ok).collect(),
                Err(fault) => vec![Err(BadEntry { id: 0, origin, fault })],
            }
        });
        Ok(Self::Scores(Box::new(rows)))
    }
}

fn bad(source: Arc<str>, place: Place, fault: Fault) -> BadEntry {
    BadEntry { id: 0, origin: Origin { source, place }, fault }
}
