//! Boards drawn a row to a line, bare or with coordinates, borders and text beside them.

use super::{
    board::{self, Side},
    entry::{Found, Item, Place},
    fault::{Fault, fault},
    lines::{Line, Lines},
};
use crate::game::Size;

/// No board that anyone plays on has more rows or columns.
const WIDEST: usize = 12;

struct Row<'a> {
    number: Option<usize>,
    cells: Vec<char>,
    beside: &'a str,
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || matches!(c, '|' | '│')
}

/// The first word of `text` and what follows it.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(is_gap);
    text.split_at(text.find(is_gap).unwrap_or(text.len()))
}

/// Whether `word` is all cells. A `1` is a row's number here, never a disc.
fn is_cells(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c != '1' && board::cell(c).is_some())
}

fn row(text: &str) -> Option<Row<'_>> {
    let text = text.trim_start_matches(is_gap);
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let number =
        text[..text.len() - after_number.len()].parse().ok().filter(|_| !text.starts_with('0'));
    let mut rest = match number {
        Some(_) => [":", ")"]
            .iter()
            .find_map(|mark| after_number.strip_prefix(mark))
            .unwrap_or(after_number),
        None => text,
    };
    let mut cells = Vec::new();
    let (first, after_first) = word(rest);
    if is_cells(first) && first.chars().count() > 1 {
        // More rows on the same line make it a one-line board.
        let next = word(after_first).0;
        if next.chars().count() > 1 && next.chars().all(|c| board::cell(c).is_some()) {
            return None;
        }
        cells.extend(first.chars());
        rest = after_first;
    } else {
        while let (symbol, after) = word(rest)
            && is_cells(symbol)
            && symbol.chars().count() == 1
            && !word(after).0.eq_ignore_ascii_case("to")
        {
            cells.extend(symbol.chars());
            rest = after;
        }
    }
    let is_row = (3..=WIDEST).contains(&cells.len()) && number.is_none_or(|n| n <= WIDEST);
    is_row.then_some(Row { number, cells, beside: rest })
}

/// The letters of a column header, if `text` is one.
fn column_header(text: &str) -> Option<String> {
    let letters = text.chars().filter(|&c| !is_gap(c)).take(4).collect::<String>().to_lowercase();
    ["abcd", "hgfe", "fedc", "dcba"].contains(&letters.as_str()).then_some(letters)
}

fn is_border(text: &str) -> bool {
    text.contains(['+', '─']) && text.chars().all(|c| "+-─┌┐└┘├┤┬┴┼ ".contains(c))
}

/// Whether a diagram starts at `text`. A row of hyphens that no board is as wide as is a rule.
pub(super) fn starts(text: &str) -> bool {
    let is_plausible = |row: Row<'_>| {
        let has_width = matches!(row.cells.len(), 4 | 6 | 8);
        has_width
            || row.number.is_some()
            || row.cells.iter().any(|&c| c != row.cells[0])
            || text.contains(' ') && row.beside.is_empty()
    };
    column_header(text).is_some() || row(text).is_some_and(is_plausible)
}

/// The sides that `text` says are to move, as in `White (O) to move` or `turn: X`.
fn sides(text: &str) -> Vec<Side> {
    if board::is_side(text) {
        return board::side(text).map(|(side, _)| side).into_iter().collect();
    }
    let words: Vec<_> = text.split(|c: char| is_gap(c) || ":(),'’.=;!".contains(c)).collect();
    let words: Vec<_> = words.into_iter().filter(|word| !["", "s", "is"].contains(word)).collect();
    let is =
        |index: usize, name: &str| words.get(index).is_some_and(|w| w.eq_ignore_ascii_case(name));
    // A digit beside a diagram is a row's number or a count.
    let side = |word: &&str| Side::from_word(word).filter(|_| word.parse::<u8>().is_err());
    let mut found = Vec::new();
    for index in 0..words.len() {
        let is_to_move = is(index, "to") && (is(index + 1, "move") || is(index + 1, "play"));
        if is_to_move || is(index, "turn") {
            let before: Vec<_> = words[..index].iter().rev().take(2).map_while(side).collect();
            let after = words.get(index + 1 + usize::from(is_to_move)).and_then(side);
            found.extend(after.filter(|_| before.is_empty()).into_iter().chain(before));
        }
    }
    found
}

/// Reads the diagram that starts at `first`. The side to move may be in the `caption` above it,
/// beside it or below it.
pub(super) fn read(caption: Option<&str>, first: Line, lines: &mut Lines) -> Found {
    let place = Place::Line(first.number);
    let mut drawing =
        Drawing { sides: caption.map(sides).unwrap_or_default(), ..Drawing::default() };
    lines.put_back(first);
    while let Some((line, after_gap)) = lines.next_content() {
        if drawing.take(line.content(), after_gap) {
            continue;
        }
        // A line after a gap that has a diagram right below it is that one's caption.
        let below = sides(line.content());
        let is_ours = drawing.sides.is_empty() && !below.is_empty();
        if is_ours && !(after_gap && is_followed_by_diagram(lines)) {
            drawing.sides = below;
        } else {
            lines.put_back(line);
        }
        break;
    }
    (place, drawing.finish())
}

fn is_followed_by_diagram(lines: &mut Lines) -> bool {
    let Some(next) = lines.next() else { return false };
    let is_diagram = starts(next.content());
    lines.put_back(next);
    is_diagram
}

#[derive(Default)]
struct Drawing {
    rows: Vec<(Option<usize>, Vec<char>)>,
    sides: Vec<Side>,
    headers: usize,
    is_mirrored: bool,
    /// Whether the side to move stands beside a row, so that no line need follow the last.
    has_side_beside: bool,
}

impl Drawing {
    /// Takes `text` if it is a part of this diagram.
    fn take(&mut self, text: &str, after_gap: bool) -> bool {
        let is_full = self.rows.first().is_some_and(|(_, cells)| self.rows.len() >= cells.len());
        if is_full && after_gap || self.rows.len() > WIDEST {
            return false;
        }
        if let Some(letters) = column_header(text) {
            self.headers += 1;
            self.is_mirrored |= letters != "abcd";
            if self.headers > 2 {
                return false;
            }
            self.sides.extend(sides(text));
        } else if let Some(row) = row(text) {
            if is_full && (self.has_side_beside || row.number == Some(1)) {
                return false;
            }
            // A lone symbol beside a row is the side only on the last; elsewhere it is a stray cell.
            let is_last = self.rows.len() + 1 == row.cells.len();
            let is_number = row.beside.trim_matches(is_gap).parse::<u8>().is_ok();
            let mut cells = row.cells;
            if board::is_side(row.beside) && row.beside.trim().len() == 1 && !is_last && !is_number
            {
                cells.extend(row.beside.trim().chars());
            } else if !is_number {
                let beside = sides(row.beside);
                self.has_side_beside |= !beside.is_empty();
                self.sides.extend(beside);
            }
            self.rows.push((row.number, cells));
        } else {
            return is_border(text);
        }
        true
    }

    fn finish(mut self) -> Result<Item, Fault> {
        let height = self.rows.len();
        let width = self.rows.first().map_or(0, |(_, cells)| cells.len());
        if let Some(index) = self.rows.iter().position(|(_, cells)| cells.len() != width) {
            let (number, count) = (index + 1, self.rows[index].1.len());
            return Err(fault!(
                "row {number} of the diagram has {count} cells, and row 1 has {width}"
            ));
        }
        if height < 2 {
            return Err(fault!("this is too little for a board, which has 64 cells (or 36 or 16)"));
        }
        if height != width {
            return Err(fault!(
                "the diagram has {height} rows of {width} cells, so it is no board"
            ));
        }
        Size::from_width(width as u8).ok_or_else(|| board::unsupported_size(width))?;
        if self.is_mirrored {
            return Err(fault!("the diagram's columns run backwards; put column a on the left"));
        }
        if self.rows[0].0 == Some(height) {
            self.rows.reverse();
        }
        if (1..).zip(&self.rows).any(|(expected, row)| row.0.is_some_and(|n| n != expected)) {
            return Err(fault!("the diagram's rows are not numbered in order"));
        }
        let side = *self.sides.first().ok_or_else(|| {
            fault!("no side to move: add `Black to move` or `White to move` below the diagram")
        })?;
        if self.sides.iter().any(|other| other.color() != side.color()) {
            return Err(fault!("the diagram gives both sides as the one to move"));
        }
        let symbols: Vec<_> = self.rows.into_iter().flat_map(|(_, cells)| cells).collect();
        Ok(Item::board(board::assemble(&symbols, side)?, None))
    }
}
