//! Bytes to numbered lines of text, whatever their encoding and line ends.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::fault::{Fault, fault};

/// The most bytes in a line, and in a record that spans lines.
pub(super) const LONGEST: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(super) struct Line {
    /// Counted from 1.
    pub number: u64,
    text: String,
    /// The bytes of `text` that have been dealt with.
    skipped: usize,
}

impl Line {
    /// What is left of it, without its indentation.
    pub fn text(&self) -> &str {
        self.text[self.skipped..].trim_start()
    }

    /// Drops the first `bytes` of [`text`](Self::text).
    pub fn skip(&mut self, bytes: usize) {
        self.skipped = self.text.len() - self.text().len() + bytes;
    }

    /// What is left of it, without a comment and without the padding that a spreadsheet adds.
    pub fn content(&self) -> &str {
        let text = self.text();
        let end = [text.find(['%', '#']), text.find("//")].into_iter().flatten().min();
        let content =
            if self.is_formula_error() { text } else { &text[..end.unwrap_or(text.len())] };
        let content = content.trim_end_matches(|c: char| c.is_whitespace() || c == ',');
        let content = content.trim_matches(['"', '\'', '“', '”']).trim();
        if content.chars().all(|c| ";,\"\t ".contains(c)) { "" } else { content }
    }

    /// Whether it is what a spreadsheet leaves of a board that it took for a formula.
    pub fn is_formula_error(&self) -> bool {
        ["#NAME?", "#VALUE!", "#REF!", "#ERROR!"].iter().any(|error| self.text().starts_with(error))
    }

    /// Whether it is the mark that ends a Zebra script.
    pub fn ends_script(&self) -> bool {
        self.text().starts_with("% End of the endgame script")
    }

    /// Joins `next` on.
    pub fn append(&mut self, next: &Self) {
        self.text.truncate(self.text.trim_end().len().max(self.skipped));
        self.text.push_str(next.text());
    }
}

/// A stream of lines. It ends at the first fault, which [`take_fault`](Self::take_fault) gives.
pub(super) struct Lines {
    input: Box<dyn BufRead + Send>,
    number: u64,
    /// Whether the last line ended with a carriage return, so that a line feed is part of its end.
    after_return: bool,
    returned: Vec<Line>,
    is_done: bool,
    fault: Option<(u64, Fault)>,
}

impl Lines {
    /// The lines of `input`, whose first bytes are `start`.
    pub fn new(input: impl Read + Send + 'static, start: &[u8]) -> Self {
        let input: Box<dyn BufRead + Send> = match utf16(start) {
            None => Box::new(BufReader::new(input)),
            encoding => Box::new(BufReader::new(
                DecodeReaderBytesBuilder::new().encoding(encoding).build(input),
            )),
        };
        let returned = Vec::new();
        Self { input, number: 0, after_return: false, returned, is_done: false, fault: None }
    }

    /// Makes `line` the next one again.
    pub fn put_back(&mut self, line: Line) {
        self.returned.push(line);
    }

    /// The next line with any content, and whether a blank line or a comment came before it. The
    /// end mark of a Zebra script is not passed over.
    pub fn next_content(&mut self) -> Option<(Line, bool)> {
        let mut after_gap = false;
        loop {
            let line = self.next()?;
            if !line.content().is_empty() || line.ends_script() {
                return Some((line, after_gap));
            }
            after_gap = true;
        }
    }

    /// Whether the next line with any content passes `test`. It stays the next one.
    pub fn next_is(&mut self, test: impl FnOnce(&Line) -> bool) -> bool {
        let Some((line, _)) = self.next_content() else { return false };
        let passes = test(&line);
        self.put_back(line);
        passes
    }

    /// Ends the stream here.
    pub fn stop(&mut self) {
        self.returned.clear();
        self.is_done = true;
    }

    /// What ended the stream early, and on which line.
    pub fn take_fault(&mut self) -> Option<(u64, Fault)> {
        self.fault.take()
    }

    fn read(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        let mut line = Vec::new();
        loop {
            let buffer = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                buffer => buffer?,
            };
            if buffer.is_empty() {
                return Ok((!line.is_empty()).then_some(line));
            }
            if std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r' | 0));
            let (length, last) = (end.unwrap_or(buffer.len()), end.map(|end| buffer[end]));
            line.extend_from_slice(&buffer[..length]);
            self.input.consume(length + usize::from(last.is_some()));
            match last {
                Some(0) => {
                    return Err(fault!(
                        "a zero byte shows binary data that is not WTHOR games; reading stops here"
                    ));
                }
                _ if line.len() > LONGEST => {
                    return Err(fault!(
                        "the line is longer than the limit of 1 MiB; reading stops here"
                    ));
                }
                Some(last) => {
                    self.after_return = last == b'\r';
                    return Ok(Some(line));
                }
                None => {}
            }
        }
    }
}

impl Iterator for Lines {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        if self.is_done || !self.returned.is_empty() {
            return self.returned.pop();
        }
        self.number += 1;
        let bytes = self.read().unwrap_or_else(|fault| {
            self.fault = Some((self.number, fault));
            None
        });
        self.is_done = bytes.is_none();
        bytes.map(|bytes| Line { number: self.number, text: decode(bytes), skipped: 0 })
    }
}

/// The kind of UTF-16 that `start` is, by its byte-order mark or by its zero bytes.
fn utf16(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// UTF-8 or else Latin-1, without invisible marks, and with plain spaces and letters for the
/// no-break and full-width ones.
fn decode(bytes: Vec<u8>) -> String {
    const END_OF_FILE: char = '\x1a';
    let text = String::from_utf8(bytes).unwrap_or_else(|error| {
        WINDOWS_1252.decode_with_bom_removal(error.as_bytes()).0.into_owned()
    });
    if text.is_ascii() && !text.contains(END_OF_FILE) {
        return text;
    }
    let plain = |c: char| match c {
        END_OF_FILE | '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => None,
        '！'..='～' => char::from_u32(u32::from(c) - u32::from('！') + u32::from('!')),
        _ if c.is_whitespace() && !c.is_ascii() => Some(' '),
        _ => Some(c),
    };
    text.chars().filter_map(plain).collect()
}
