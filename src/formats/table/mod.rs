//! CSV and its kin, as a spreadsheet saves them: one column of positions or games, and optional
//! columns for the side to move, a goal and an answer.

mod columns;
pub(super) mod json;
mod labels;
#[cfg(feature = "parquet")]
pub(super) mod parquet;
#[cfg(feature = "cluster")]
pub(super) mod results;
mod split;

pub(super) use columns::{Columns, is_position_name};
use split::{DELIMITERS, Splitter};

use super::{
    ReadOptions, board,
    entry::Item,
    fault::Fault,
    lines::{Line, Lines},
    single,
};
use crate::game::Size;

/// More lines of prose than this are no titles, but a file of some other kind.
pub(super) const MOST_TITLES: usize = 20;

/// How to read the rows of one table.
pub(super) struct Table {
    splitter: Splitter,
    pub columns: Columns,
}

/// The delimiter that splits `text` into names of which one is that of a position column.
fn named_delimiter(text: &str) -> Option<u8> {
    DELIMITERS.into_iter().filter(|&delimiter| text.contains(char::from(delimiter))).find(
        |&delimiter| {
            let cells = Splitter::new(delimiter).split(text);
            cells.iter().any(|cell| is_position_name(cell))
                && !cells.iter().any(|cell| single::is_unmistakable(cell))
        },
    )
}

/// Whether `text` is a header that names a position column among others.
pub(super) fn is_header(text: &str) -> bool {
    named_delimiter(text).is_some()
}

/// Whether `line` is a row of the table with `header`, however bad its cells.
pub(super) fn is_row_of(header: &str, line: &Line) -> bool {
    named_delimiter(header).is_some_and(|delimiter| {
        let mut splitter = Splitter::new(delimiter);
        let cells = splitter.split(line.text());
        let is_comment = line.content().is_empty()
            && !cells.iter().skip(1).any(|cell| single::is_unmistakable(cell));
        !is_comment && cells.len() == splitter.split(header).len()
    })
}

/// Joins on to `line` those that a quoted cell of it spans, before the delimiter is known.
pub(super) fn join_quoted(line: &mut Line, lines: &mut Lines, is_row: impl Fn(&Line) -> bool) {
    let is_quoted = line.text().contains('"') && !line.content().is_empty();
    for delimiter in DELIMITERS.into_iter().filter(|_| is_quoted) {
        // A quote that is never closed is reported when its row is read.
        let _ = Splitter::new(delimiter).row(line, lines, &is_row);
    }
}

impl Table {
    /// The table that `header` starts, if `first` can be a row of it.
    pub fn with_header(header: &Line, first: &Line, size: Size) -> Option<Self> {
        let named = named_delimiter(header.text());
        let is_comment = header.content().is_empty();
        DELIMITERS.into_iter().filter(|&d| named.is_none_or(|named| named == d)).find_map(
            |delimiter| {
                let mut splitter = Splitter::new(delimiter);
                let (names, cells) = (splitter.split(header.text()), splitter.split(first.text()));
                let columns = Columns::new(&names, &cells).filter(|_| names.len() > 1)?;
                let has_goal = columns.needed > 0;
                let parses = |text: &str| single::parse(text, size).is_ok();
                let fits = if named.is_some() && !is_comment {
                    cells.len() > 1 || has_goal
                } else {
                    // A title or a comment that happens to have commas must not make a table of a list.
                    names.len() == cells.len()
                        && cells.iter().skip(1).any(|cell| !cell.is_empty())
                        && (has_goal
                            || !parses(first.content())
                            || !is_comment && parses(&cells[columns.position]))
                };
                fits.then_some(Self { splitter, columns })
            },
        )
    }

    /// The table whose `first` row has one position among other cells, if it is no plain entry.
    pub fn without_header(first: &Line, options: ReadOptions) -> Option<Self> {
        if single::parse(first.content(), options.size).is_ok() {
            return None;
        }
        DELIMITERS.into_iter().find_map(|delimiter| {
            let mut splitter = Splitter::new(delimiter);
            let cells = splitter.split(first.text());
            let columns = Columns::new(&vec![String::new(); cells.len()], &cells)?;
            // What follows a board and a semicolon is OBF, and other moves belong to the game.
            let is_obf =
                delimiter == b';' && columns.position == 0 && !board::lacks_side(&cells[0]);
            let entries = cells.iter().filter(|cell| single::is_entry(cell)).count();
            let is_sound = columns.item(&cells, options).is_ok();
            (cells.len() > 1 && entries == 1 && is_sound && !is_obf)
                .then_some(Self { splitter, columns })
        })
    }

    /// The entry of the row that starts at `line`, unless [`row`](Self::row) finds none.
    pub fn item(
        &mut self,
        line: Line,
        lines: &mut Lines,
        options: ReadOptions,
    ) -> Option<Result<Item, Fault>> {
        Some(self.row(line, lines)?.and_then(|cells| {
            let mut item = self.columns.item(&cells, options)?;
            item.game.provenance = self.columns.labels.provenance(&self.splitter.verbatim(cells));
            Ok(item)
        }))
    }

    /// The cells of the row that starts at `line`, unless it is blank, a comment or the header again.
    fn row(&mut self, mut line: Line, lines: &mut Lines) -> Option<Result<Vec<String>, Fault>> {
        let (columns, delimiter) = (&self.columns, self.splitter.delimiter);
        let is_row = |line: &Line| columns.is_row(&Splitter::new(delimiter).split(line.text()));
        // A row may start with `#40` as its name, but a commented-out position is a comment.
        let text = line.text();
        let is_comment = ["#", "%", "//"].iter().any(|mark| text.starts_with(mark))
            && !line.is_formula_error()
            && (columns.position == 0
                || text[1..].starts_with(char::is_whitespace)
                || !is_row(&line));
        if is_comment || single::is_rule(line.content()) && !line.content().is_empty() {
            return None;
        }
        let is_skipped =
            |cells: &Vec<_>| cells.iter().all(String::is_empty) || columns.are_named(cells);
        Some(self.splitter.row(&mut line, lines, is_row))
            .filter(|row| !row.as_ref().is_ok_and(is_skipped))
    }
}
