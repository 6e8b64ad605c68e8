//! Lines to cells.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::formats::{
    fault::{Fault, fault},
    lines::{Line, Lines},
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
    cells: Vec<String>,
    cell: Vec<u8>,
    /// The cells of the last row that [`clean`] has changed, as they were written.
    marked: Vec<(usize, String)>,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let reader = Box::new(ReaderBuilder::new().delimiter(delimiter).build());
        Self { delimiter, reader, cells: Vec::new(), cell: Vec::new(), marked: Vec::new() }
    }

    /// The cells of one line, as if any open quote closed at its end.
    pub fn split(&mut self, line: &str) -> Vec<String> {
        self.start(line).or_else(|| self.resume("\"")).unwrap_or_default()
    }

    /// The cells of the row that starts at `line`, which gains the lines that a quoted cell spans.
    /// A stray quote must not swallow the rows below it, which `is_row` tells.
    pub fn row(
        &mut self,
        line: &mut Line,
        lines: &mut Lines,
        is_row: impl Fn(&Line) -> bool,
    ) -> Result<Vec<String>, Fault> {
        let (mut cells, mut taken) = (self.start(line.text()), Vec::new());
        while cells.is_none()
            && taken.len() < MOST_LINES
            && let Some(next) = lines.next_if(|next| !is_row(next) || self.closes_cell(next.text()))
        {
            cells = self.resume(next.text());
            taken.push(next);
        }
        match cells {
            Some(_) => taken.iter().for_each(|next| line.append(" ", next)),
            None => lines.put_all_back(taken),
        }
        cells.ok_or_else(|| fault!("a quoted cell in this row is never closed"))
    }

    /// The `cells` of the last row as text to pass on, with any `=` or quotation marks of their own.
    pub fn verbatim(&mut self, mut cells: Vec<String>) -> Vec<String> {
        for (index, cell) in self.marked.drain(..) {
            cells[index] = cell;
        }
        cells
    }

    /// Whether `text` starts with the end of a quoted cell, before any position.
    fn closes_cell(&self, text: &str) -> bool {
        let delimiter = char::from(self.delimiter);
        text.split_once(&format!("\"{delimiter}")).is_some_and(|(cell, _)| {
            cell.matches('"').count() % 2 == 0 && !cell.split(delimiter).any(single::is_entry)
        })
    }

    /// Starts a row, and returns its cells unless a quoted one goes on into the next line.
    fn start(&mut self, line: &str) -> Option<Vec<String>> {
        self.reader.reset();
        self.cells.clear();
        self.cell.clear();
        self.marked.clear();
        if line.is_empty() { Some(Vec::new()) } else { self.resume(line) }
    }

    /// As [`start`](Self::start), for the row's next line.
    fn resume(&mut self, line: &str) -> Option<Vec<String>> {
        let mut buffer = [0; 256];
        for mut input in [line.as_bytes(), b"\n"] {
            while !input.is_empty() {
                let (result, read, written) = self.reader.read_field(input, &mut buffer);
                input = &input[read..];
                self.cell.extend_from_slice(&buffer[..written]);
                if let ReadFieldResult::Field { record_end } = result {
                    let text = String::from_utf8_lossy(&self.cell);
                    let (written, cell) = (text.trim(), clean(&text));
                    if cell.len() < written.len() {
                        self.marked.push((self.cells.len(), unguarded(written).to_owned()));
                    }
                    self.cells.push(cell.to_owned());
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

/// A cell without the marks that keep a spreadsheet from taking it for a formula.
fn clean(cell: &str) -> &str {
    cell.trim().trim_start_matches('=').trim_matches(['"', '\'', '“', '”']).trim()
}
