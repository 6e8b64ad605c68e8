//! Text input: tells what each record is from its first line, and hands it to its parser.

use std::{collections::VecDeque, sync::Arc};

use super::{
    ReadOptions, board, diagram,
    entry::{Found, Item, Place},
    fault::{Fault, quote},
    fields,
    lines::{Line, Lines},
    notes::{self, Notes},
    pgn, preamble, sgf, single,
    table::{self, Table, json},
    tree, wrapped,
};
use crate::game::Color;

/// The records of a text. Kinds may be mixed, except that a table lasts to the end.
pub(super) struct Records {
    lines: Lines,
    options: ReadOptions,
    /// The name for warnings.
    name: Arc<str>,
    table: Option<Table>,
    /// Whether the file has shown that it holds a game to a line.
    is_list: bool,
    /// The last diagram's legend.
    legend: Vec<(char, Color)>,
    /// Whether the last record was a game or a diagram, which may have notes below it.
    takes_notes: bool,
    has_warned_of_notes: bool,
    notes: Notes,
    /// The entries of a JSON object that are yet to be given out.
    waiting: VecDeque<Found>,
}

impl Records {
    /// `file` names the text if it is a file, which may have titles or be a table.
    pub fn new(mut lines: Lines, options: ReadOptions, file: Option<Arc<str>>) -> Self {
        let titled = file.as_ref().filter(|_| !options.each_line);
        let table = titled.and_then(|name| preamble::read(&mut lines, options, name));
        let name = file.unwrap_or_else(|| "the argument".into());
        let (is_list, legend, takes_notes, has_warned_of_notes, notes, waiting) =
            Default::default();
        Self {
            lines,
            options,
            name,
            table,
            is_list,
            legend,
            takes_notes,
            has_warned_of_notes,
            notes,
            waiting,
        }
    }

    /// The record that starts at `line`, if one does.
    fn record(&mut self, line: Line) -> Option<Found> {
        let (lines, options, place) = (&mut self.lines, self.options, Place::Line(line.number));
        if let Some(table) = &mut self.table {
            return Some((
                place,
                table.row(line, lines, &self.name)?.and_then(|row| row.item(options)),
            ));
        }
        // Long lists are spelt so, and such a line can be nothing else.
        if let Some(position) = single::printed(line.text()) {
            let mut item = Item::board(position, None);
            self.takes_notes = false;
            self.notes.attach(Some(&mut item.game), false, lines);
            return Some((place, Ok(item)));
        }
        self.takes_notes |= diagram::starts_record(&line);
        if json::starts(line.text()) {
            let rows = json::read(line, lines).into_iter();
            self.waiting.extend(rows.map(|row| (place, row.and_then(|row| row.item(options)))));
            return self.waiting.pop_front();
        } else if tree::starts(line.text()) {
            return Some(sgf::read(line, lines, options.side));
        } else if pgn::starts(line.text()) {
            return Some(pgn::read(line, lines, options.size));
        }
        if line.ends_script() {
            if let Some(Line { number, .. }) = lines.next_content() {
                tracing::warn!(
                    "{}: the script has ended, so line {number} and the rest are not read",
                    self.name
                );
            }
            lines.stop();
            return None;
        }
        let text = line.content();
        if text.is_empty() || !options.each_line && !diagram::starts(text) && is_decoration(text) {
            return None;
        }
        lines.put_back(line);
        let diagram = diagram::read(lines, options.side, &mut self.legend);
        if diagram.is_some() {
            self.takes_notes = true;
            self.notes.attach(None, false, lines);
        }
        diagram.or_else(|| self.lines.next().and_then(|line| self.entry(line)))
    }

    /// The board or move list that starts at `line`, unless that is a note on the record above.
    fn entry(&mut self, mut line: Line) -> Option<Found> {
        let (text, size) = (line.content(), self.options.size);
        if !self.options.each_line && self.notes.take_above(&line) {
            self.takes_notes = true;
            return None;
        }
        if self.takes_notes && notes::is_note(&line) {
            if !std::mem::replace(&mut self.has_warned_of_notes, true) {
                let (name, number, text) = (&self.name, line.number, quote(text));
                tracing::warn!("{name}, line {number}: taking {text} and its like for notes");
            }
            return None;
        }
        if let Some(label) = single::label(text) {
            line.skip(line.text().find(text).unwrap_or_default() + label);
        }
        let is_played = single::is_move_list(line.content());
        self.takes_notes = is_played || self.takes_notes && !single::holds_entry(line.content());
        let (place, mut item) = match is_played {
            true => wrapped::read(line, &mut self.lines, size, &mut self.is_list),
            false => (Place::Line(line.number), self.board(line.content())),
        };
        self.notes.attach(item.as_mut().ok().map(|it| &mut it.game), is_played, &mut self.lines);
        Some((place, item))
    }

    /// The board in `text`, whose side to move may be on the next line.
    fn board(&mut self, text: &str) -> Result<Item, Fault> {
        let is_side = |next: &Line| board::is_side(next.content());
        let below = board::lacks_side(text).then(|| self.lines.next_content_if(is_side)).flatten();
        let parse =
            |text: &str| single::parse_with(text, below.as_ref().map(Line::content), self.options);
        parse(text).or_else(|fault| fields::labelled_board(text, parse).ok_or(fault))
    }
}

impl Iterator for Records {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        if let Some(found) = self.waiting.pop_front() {
            return Some(found);
        }
        while let Some(line) = self.lines.next() {
            self.lines.is_held = self.options.each_line;
            self.takes_notes &= !self.options.each_line;
            let found = self.record(line);
            self.lines.is_held = false;
            if found.is_some() {
                return found;
            }
        }
        self.lines.fault.take().map(|(line, fault)| (Place::Line(line), Err(fault)))
    }
}

/// Whether `text` says nothing: it is empty, a rule, a code fence or a bare heading like `Game 2`.
fn is_decoration(text: &str) -> bool {
    let is_heading = text.trim_end_matches(':').split_once(' ').is_some_and(|(word, number)| {
        let words = ["game", "position", "problem", "puzzle", "board", "round"];
        words.iter().any(|known| known.eq_ignore_ascii_case(word))
            && number.trim_start_matches(['#', ' ']).parse::<u32>().is_ok()
    });
    is_heading || single::is_rule(text) || table::is_position_name(text)
}
