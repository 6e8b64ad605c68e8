//! Lines to cells.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::row::Cells;
use crate::formats::{
    fault::{Fault, fault},
    lines::{LONGEST, Line, Lines},
    single,
    spreadsheet::unguarded,
};

/// The most lines that the quoted cells of a row may span.
const MOST_LINES: usize = 100;

/// In the order in which they are tried: the later ones also occur inside cells.
pub(super) const DELIMITERS: [u8; 4] = [b'\t', b',', b';', b'|'];

/// Splits rows, a line at a time.
pub(super) struct Splitter {
    pub delimiter: u8,
    reader: Box<Reader>,
    cells: Cells,
    cell: Vec<u8>,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let reader = Box::new(ReaderBuilder::new().delimiter(delimiter).build());
        Self { delimiter, reader, cells: Cells::default(), cell: Vec::new() }
    }

    /// The cells of one line, as if any open quote closed at its end.
    pub fn split(&mut self, line: &Line) -> Vec<String> {
        self.start(line).or_else(|| self.resume("\"")).unwrap_or_default().clean
    }

    /// The cells of the row that starts at `line`, which gains the lines that a quoted cell spans.
    /// If its quotes are broken, those lines stay in `lines`.
    pub fn row(&mut self, line: &mut Line, lines: &mut Lines) -> Result<Cells, Fault> {
        let (mut cells, mut taken) = (self.start(line), Vec::new());
        while cells.is_none()
            && taken.len() < MOST_LINES
            && self.cell.len() < LONGEST
            && let Some(next) = lines.next()
        {
            cells = self.resume(next.written());
            taken.push(next);
        }
        let cause = match cells {
            None => "is never closed",
            Some(cells) if !taken.is_empty() && cells.clean.iter().any(|it| holds_rows(it)) => {
                "is never closed, or else it holds other rows"
            }
            Some(cells) => {
                taken.iter().for_each(|next| line.append("\n", next));
                return Ok(cells);
            }
        };
        lines.put_all_back(taken);
        Err(fault!("a quoted cell in this row {cause}; a `\"` inside a cell is written `\"\"`"))
    }

    /// Starts a row, and returns its cells unless a quoted one goes on into the next line.
    fn start(&mut self, line: &Line) -> Option<Cells> {
        self.reader.reset();
        self.cells = Cells::default();
        self.cell.clear();
        // A full-width comma is part of a name, unless the whole row is typed with them.
        let is_plain = line.written().contains(char::from(self.delimiter));
        let text = if is_plain { line.written() } else { line.indented() };
        // A tab at the start ends an empty cell, such as the one above pandas's index.
        let text = if self.delimiter == b'\t' { text.trim_start_matches(' ') } else { text.trim() };
        if text.is_empty() { Some(Cells::default()) } else { self.resume(text) }
    }

    /// As [`start`](Self::start), for the row's next line.
    fn resume(&mut self, line: &str) -> Option<Cells> {
        let mut buffer = [0; 256];
        for mut input in [line.as_bytes(), b"\n"] {
            while !input.is_empty() {
                let (result, read, written) = self.reader.read_field(input, &mut buffer);
                input = &input[read..];
                self.cell.extend_from_slice(&buffer[..written]);
                if let ReadFieldResult::Field { record_end } = result {
                    let text = String::from_utf8_lossy(&self.cell);
                    self.cells.push(&text, unguarded(text.trim()));
                    self.cell.clear();
                    if record_end {
                        return Some(std::mem::take(&mut self.cells));
                    }
                }
            }
        }
        None
    }
}

/// Whether `cell` spans lines that are rows, as the text between two stray quotes does.
fn holds_rows(cell: &str) -> bool {
    let is_delimiter = |c: char| u8::try_from(c).is_ok_and(|byte| DELIMITERS.contains(&byte));
    let is_entry = |part: &str| single::is_unmistakable(part.trim_matches([' ', '\'', '"']));
    let is_row = |line: &str| line.contains(is_delimiter) && line.split(is_delimiter).any(is_entry);
    cell.contains('\n') && cell.lines().any(is_row)
}
