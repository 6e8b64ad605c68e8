//! Lines to cells.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// In the order in which they are tried: the later ones also occur inside cells.
pub(super) const DELIMITERS: [u8; 4] = [b'\t', b',', b';', b'|'];

/// Splits rows, a line at a time.
pub(super) struct Splitter {
    delimiter: u8,
    reader: Box<Reader>,
    cells: Vec<String>,
    cell: Vec<u8>,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let reader = Box::new(ReaderBuilder::new().delimiter(delimiter).build());
        Self { delimiter, reader, cells: Vec::new(), cell: Vec::new() }
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    /// The cells of one line, as if any open quote closed at its end.
    pub fn split(&mut self, line: &str) -> Vec<String> {
        self.start(line).or_else(|| self.resume("\"")).unwrap_or_default()
    }

    /// Starts a row, and returns its cells unless a quoted one goes on into the next line.
    pub fn start(&mut self, line: &str) -> Option<Vec<String>> {
        self.reader.reset();
        self.cells.clear();
        self.cell.clear();
        if line.is_empty() { Some(Vec::new()) } else { self.resume(line) }
    }

    /// As [`start`](Self::start), for the row's next line.
    pub fn resume(&mut self, line: &str) -> Option<Vec<String>> {
        let mut buffer = [0; 256];
        for mut input in [line.as_bytes(), b"\n"] {
            while !input.is_empty() {
                let (result, read, written) = self.reader.read_field(input, &mut buffer);
                input = &input[read..];
                self.cell.extend_from_slice(&buffer[..written]);
                if let ReadFieldResult::Field { record_end } = result {
                    self.cells.push(clean(&String::from_utf8_lossy(&self.cell)).to_owned());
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
