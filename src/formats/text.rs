//! Text input: tells what each record is from its first line, and hands it to its parser.

use std::sync::Arc;

use super::{
    board, diagram,
    entry::{Found, Place},
    lines::{Line, Lines},
    pgn, preamble, sgf, single,
    table::{self, Table},
    tree,
    wrapped::MoveLists,
};
use crate::game::Size;

/// The records of a text. Kinds may be mixed, except that a table lasts to the end.
pub(super) struct Records {
    lines: Lines,
    size: Size,
    /// The name for warnings.
    name: Arc<str>,
    table: Option<Table>,
    move_lists: MoveLists,
}

impl Records {
    /// `file` names the text if it is a file, which may have titles or be a table.
    pub fn new(mut lines: Lines, size: Size, file: Option<Arc<str>>) -> Self {
        let table = file.as_ref().and_then(|name| preamble::read(&mut lines, size, name));
        let name = file.unwrap_or_else(|| "the argument".into());
        Self { lines, size, name, table, move_lists: MoveLists::default() }
    }

    /// The record that starts at `line`, if one does.
    fn record(&mut self, mut line: Line) -> Option<Found> {
        let (lines, size) = (&mut self.lines, self.size);
        if let Some(table) = &mut self.table {
            return table.row(&line, lines, size);
        }
        if tree::starts(line.text()) {
            let place = Place::Line(line.number);
            return Some(match tree::read(line, lines) {
                Ok(properties) => sgf::game(&properties, place),
                Err(fault) => (place, Err(fault)),
            });
        }
        if pgn::starts(line.text()) {
            return Some(pgn::read(line, lines, size));
        }
        if line.ends_script() {
            self.end_script();
            return None;
        }
        if diagram::starts(line.content()) {
            return Some(diagram::read(None, line, lines));
        }
        if is_decoration(line.content()) || table::is_position_name(line.content()) {
            return None;
        }
        if let Some(label) = single::label(line.content())
            .filter(|_| !line.text().starts_with(['"', '\'', '“', '”']))
        {
            line.skip(label);
        }
        if MoveLists::starts(&line) {
            return Some(self.move_lists.read(line, lines, size));
        }
        let text = line.content();
        if !single::holds_entry(text) && lines.next_is(|next| diagram::starts(next.content())) {
            let first = lines.next()?;
            return Some(diagram::read(Some(text), first, lines));
        }
        let is_side = |next: &Line| board::is_side(next.content());
        let item = if board::lacks_side(text) && lines.next_is(is_side) {
            single::parse(&format!("{text} {}", lines.next()?.content()), size)
        } else {
            single::parse(text, size)
        };
        Some((Place::Line(line.number), item))
    }

    fn end_script(&mut self) {
        if let Some((line, _)) = self.lines.next_content() {
            let (name, number) = (&self.name, line.number);
            tracing::warn!(
                "{name}: the script has ended, so line {number} and the rest are not read"
            );
        }
        self.lines.stop();
    }
}

impl Iterator for Records {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        while let Some(line) = self.lines.next() {
            if let Some(found) = self.record(line) {
                return Some(found);
            }
        }
        self.lines.take_fault().map(|(line, fault)| (Place::Line(line), Err(fault)))
    }
}

/// Whether `text` says nothing: it is empty, a rule, a code fence or a bare heading like `Game 2`.
fn is_decoration(text: &str) -> bool {
    let is_heading = text.trim_end_matches(':').split_once(' ').is_some_and(|(word, number)| {
        let words = ["game", "position", "problem", "puzzle", "board"];
        words.iter().any(|known| known.eq_ignore_ascii_case(word)) && number.parse::<u32>().is_ok()
    });
    is_heading || single::is_rule(text)
}
