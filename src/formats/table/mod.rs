//! The one reader of tables, for positions, games, books and bounds alike.
//!
//! CSV and its kin, JSON objects and Parquet all become a [`Row`]. `names` says what the name of
//! a column means, [`Columns`] which column of a table holds what, and [`Row`] what the cells say.

mod columns;
pub(super) mod json;
pub(super) mod names;
#[cfg(feature = "parquet")]
mod parquet;
mod python;
#[cfg(feature = "cluster")]
pub(super) mod results;
mod row;
mod split;

use std::sync::Arc;

#[cfg(feature = "parquet")]
pub(super) use self::parquet::rows as parquet_rows;
use columns::Columns;
pub(super) use names::is_position_name;
pub(super) use python::nested;
use row::Cells;
pub(super) use row::Row;
use split::{DELIMITERS, Splitter};

use super::{
    ReadOptions, board,
    entry::Place,
    fault::Fault,
    lines::{Line, Lines},
    single,
};
use crate::game::Size;

/// More lines of prose than this are no titles, but a file of some other kind.
pub(super) const MOST_TITLES: usize = 20;

/// A row or the reason why there is none, with its place.
type PlacedRow = (Place, Result<Row, Fault>);

#[cfg(not(feature = "parquet"))]
pub(super) fn parquet_rows(_: super::stream::Stream) -> Result<std::iter::Empty<PlacedRow>, Fault> {
    Err(super::fault::fault!("this is a Parquet file, which this build cannot read"))
}

/// How to read the rows of one table of text.
pub(super) struct Table {
    splitter: Splitter,
    pub columns: Arc<Columns>,
    has_warned_of_comments: bool,
}

/// A splitter for each delimiter that `line` has, with the cells that it finds there.
fn splits(line: &Line) -> impl Iterator<Item = (Splitter, Vec<String>)> {
    let present = DELIMITERS.into_iter().filter(|&it| line.text().contains(char::from(it)));
    present.map(Splitter::new).map(|mut splitter| {
        let cells = splitter.split(line);
        (splitter, cells)
    })
}

/// The names in `line` and their splitter, if one of them is that of a position column.
fn named(line: &Line) -> Option<(Splitter, Vec<String>)> {
    splits(line).find(|(_, cells)| {
        cells.iter().any(|cell| is_position_name(cell))
            && !cells.iter().any(|cell| single::is_unmistakable(cell))
    })
}

/// Whether `line` is a header that names a position column among others.
pub(super) fn is_header(line: &Line) -> bool {
    named(line).is_some()
}

/// Whether `line` is a row of the table with `header`, however bad its cells.
pub(super) fn is_row_of(header: &Line, line: &Line) -> bool {
    named(header).is_some_and(|(mut splitter, names)| {
        let cells = splitter.split(line);
        let is_comment = line.content().is_empty()
            && !cells.iter().skip(1).any(|cell| single::is_unmistakable(cell));
        !is_comment && cells.len() == names.len()
    })
}

/// Joins on to `line` those that a quoted cell of it spans, before the delimiter is known.
pub(super) fn join_quoted(line: &mut Line, lines: &mut Lines) {
    if line.text().contains('"') && !line.content().is_empty() {
        for delimiter in DELIMITERS {
            // A quote that is never closed is reported when its row is read.
            if line.text().contains(char::from(delimiter)) || delimiter == b',' {
                let _ = Splitter::new(delimiter).row(line, lines);
            }
        }
    }
}

impl Table {
    fn new(splitter: Splitter, columns: Columns) -> Self {
        Self { splitter, columns: Arc::new(columns), has_warned_of_comments: false }
    }

    /// The table that `header` starts, if `first` can be a row of it.
    pub fn with_header(header: &Line, first: &Line, size: Size) -> Option<Self> {
        let (named, is_comment) = (named(header), header.content().is_empty());
        let is_named = named.is_some();
        let candidates = named.into_iter().chain(splits(header).filter(|_| !is_named));
        candidates.into_iter().find_map(|(mut splitter, names)| {
            let cells = splitter.split(first);
            let columns = Columns::new(&names, &cells).filter(|_| names.len() > 1)?;
            let has_goal = columns.needed > 0;
            let parses = |text: &str| single::parse(text, size).is_ok();
            let fits = if is_named && !is_comment {
                cells.len() > 1 || has_goal || first.text().starts_with('"')
            } else {
                // A title or a comment that happens to have commas must not make a table of a list.
                names.len() == cells.len()
                    && cells.iter().skip(1).any(|cell| !cell.is_empty())
                    && (has_goal
                        || !parses(first.content())
                        || !is_comment && parses(&cells[columns.position]))
            };
            fits.then(|| Self::new(splitter, columns))
        })
    }

    /// The table whose `first` row has one position among other cells, if it is no plain entry.
    pub fn without_header(first: &Line, options: ReadOptions) -> Option<Self> {
        if single::parse(first.content(), options.size).is_ok() {
            return None;
        }
        splits(first).find_map(|(splitter, cells)| {
            let columns = Columns::new(&vec![String::new(); cells.len()], &cells)?;
            // What follows a board and a semicolon is OBF, and other moves belong to the game.
            let is_obf = splitter.delimiter == b';'
                && columns.position == 0
                && !board::lacks_side(&cells[0]);
            let entries = cells.iter().filter(|cell| single::is_entry(cell)).count();
            let (table, mut row) = (Self::new(splitter, columns), Cells::default());
            cells.iter().for_each(|cell| row.push(cell, cell));
            let row = Row::new(Arc::clone(&table.columns), row);
            let is_sound = row.and_then(|row| row.entry(options)).is_ok();
            (cells.len() > 1 && entries == 1 && is_sound && !is_obf).then_some(table)
        })
    }

    /// The row that starts at `line` of `file`, unless it is blank, a comment or the header again.
    pub fn row(&mut self, line: Line, lines: &mut Lines, file: &str) -> Option<Result<Row, Fault>> {
        let cells = self.cells(line, lines, file)?;
        let row = cells.and_then(|cells| Row::new(Arc::clone(&self.columns), cells));
        // pandas keeps the nested fields of our JSON records in one cell each.
        let is_nested = |name: &String| json::NESTED.contains(&&**name);
        if !(self.columns.are_records && self.columns.names.iter().any(is_nested)) {
            return Some(row);
        }
        Some(row.and_then(|row| {
            let field = |(at, name): (usize, &String)| {
                let inner = is_nested(name).then(|| nested(row.written(at))).flatten();
                (name.clone(), inner.unwrap_or_else(|| row.written(at).into()))
            };
            json::row(row.columns.names.iter().enumerate().map(field), &mut None)
        }))
    }

    fn cells(
        &mut self,
        mut line: Line,
        lines: &mut Lines,
        file: &str,
    ) -> Option<Result<Cells, Fault>> {
        let text = line.text();
        if ["#", "%", "//"].iter().any(|mark| text.starts_with(mark)) && !line.is_formula_error() {
            // A row may start with `#40` as its name, but a commented-out position is a comment.
            let is_row = self.columns.position > 0 && {
                let cells = self.splitter.split(&line);
                self.columns.is_row(&cells)
            };
            if !is_row {
                return None;
            } else if text[1..].starts_with(char::is_whitespace) {
                if !std::mem::replace(&mut self.has_warned_of_comments, true) {
                    let number = line.number;
                    tracing::warn!(
                        "{file}, line {number}: taking this row and its like for comments; \
                         put its first cell in quotes to have it read"
                    );
                }
                return None;
            }
        } else if single::is_rule(text.trim_end_matches([',', ';', '\t', ' '])) {
            return None;
        }
        let is_skipped = |Cells { clean, .. }: &Cells| {
            clean.iter().all(String::is_empty) || self.columns.are_named(clean)
        };
        Some(self.splitter.row(&mut line, lines)).filter(|row| !row.as_ref().is_ok_and(is_skipped))
    }
}
