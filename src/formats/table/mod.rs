//! CSV and its kin, as a spreadsheet saves them: one column of positions or games, and optional
//! columns for the side to move, a goal and an answer.

mod columns;
#[cfg(feature = "cluster")]
pub(super) mod results;
mod split;

use columns::Columns;
pub(super) use columns::is_position_name;
use split::{DELIMITERS, Splitter};

use super::{
    entry::{Found, Place},
    fault::fault,
    lines::{Line, Lines},
    single,
};
use crate::game::Size;

/// The most lines that the quoted cells of a row may span.
const MOST_LINES: usize = 100;

/// How to read the rows of one table.
pub(super) struct Table {
    splitter: Splitter,
    columns: Columns,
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
                let parses = |text: &str| single::parse(text, size).is_ok();
                let fits = if named.is_some() && !is_comment {
                    cells.len() > 1 || columns::has_goal(&names)
                } else {
                    // A title or a comment that happens to have commas must not make a table of a list.
                    names.len() == cells.len()
                        && cells.iter().skip(1).any(|cell| !cell.is_empty())
                        && (columns::has_goal(&names)
                            || !parses(first.content())
                            || !is_comment && parses(&cells[columns.position()]))
                };
                fits.then_some(Self { splitter, columns })
            },
        )
    }

    /// The table whose `first` row has one position among other cells, if it is no plain entry.
    pub fn without_header(first: &Line, size: Size) -> Option<Self> {
        if single::parse(first.content(), size).is_ok() {
            return None;
        }
        DELIMITERS.into_iter().find_map(|delimiter| {
            let mut splitter = Splitter::new(delimiter);
            let cells = splitter.split(first.text());
            let columns = Columns::new(&vec![String::new(); cells.len()], &cells)?;
            // What follows a board and a semicolon is OBF, and other moves belong to the game.
            let is_obf = delimiter == b';' && columns.position() == 0;
            let entries = cells.iter().filter(|cell| single::is_entry(cell)).count();
            let is_sound = single::parse(&cells[columns.position()], size).is_ok();
            (cells.len() > 1 && entries == 1 && is_sound && !is_obf)
                .then_some(Self { splitter, columns })
        })
    }

    /// What the user should know about how the columns were understood.
    pub fn warning(&self) -> Option<&str> {
        self.columns.warning()
    }

    /// Reads the row that starts at `line`, unless it is blank, a comment or the header again.
    pub fn row(&mut self, line: &Line, lines: &mut Lines, size: Size) -> Option<Found> {
        let place = Place::Line(line.number);
        if self.is_comment(line) || !line.content().is_empty() && single::is_rule(line.content()) {
            return None;
        }
        let mut taken = Vec::new();
        let mut cells = self.splitter.start(line.text());
        while cells.is_none() && taken.len() < MOST_LINES {
            let Some(next) = lines.next() else { break };
            // A stray quote must not swallow the rows below it.
            let is_row = self.is_whole_row(&next) && !self.closes_cell(next.text());
            cells = if is_row { None } else { self.splitter.resume(next.text()) };
            taken.push(next);
            if is_row {
                break;
            }
        }
        let Some(cells) = cells else {
            taken.into_iter().rev().for_each(|line| lines.put_back(line));
            return Some((place, Err(fault!("a quoted cell in this row is never closed"))));
        };
        let is_empty = cells.iter().all(String::is_empty);
        (!is_empty && !self.columns.are_named(&cells))
            .then(|| (place, self.columns.item(&cells, size)))
    }

    /// A row may start with `#40` as its name, but a commented-out position is a comment.
    fn is_comment(&self, line: &Line) -> bool {
        let text = line.text();
        let is_named_row = || {
            self.columns.position() > 0
                && !text.chars().nth(1).is_some_and(char::is_whitespace)
                && self.is_whole_row(line)
        };
        ["#", "%", "//"].iter().any(|mark| text.starts_with(mark))
            && !line.is_formula_error()
            && !is_named_row()
    }

    /// Whether `text` starts with the end of a quoted cell, before any position.
    fn closes_cell(&self, text: &str) -> bool {
        let delimiter = char::from(self.splitter.delimiter());
        text.split_once(&format!("\"{delimiter}")).is_some_and(|(cell, _)| {
            cell.matches('"').count() % 2 == 0 && !cell.split(delimiter).any(single::is_entry)
        })
    }

    fn is_whole_row(&self, line: &Line) -> bool {
        let cells = Splitter::new(self.splitter.delimiter()).split(line.text());
        cells.len() >= self.columns.len() && single::is_entry(&cells[self.columns.position()])
    }
}
