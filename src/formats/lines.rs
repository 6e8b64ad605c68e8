//! Bytes to numbered lines of text, whatever their encoding and line ends.

use std::{
    borrow::Cow,
    io::{BufRead, BufReader, ErrorKind, Read},
};

use encoding_rs::{Encoding, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{
    fault::{Fault, fault},
    fields,
};

/// The most bytes in a line, and in a record that spans lines.
pub(super) const LONGEST: usize = 1 << 20;

/// The deepest that JSON may nest, as in `serde_json`.
const DEEPEST: usize = 128;

const ZERO_BYTE: &str = "a zero byte shows binary data, or else UTF-16 without a byte-order mark, \
                         which needs --encoding utf-16le or utf-16be";

#[derive(Clone, Debug)]
pub(super) struct Line {
    /// Counted from 1.
    pub number: u64,
    /// Whether [`Lines::next_content`] passed over a blank line or a comment to reach it.
    pub is_after_gap: bool,
    /// Made [`plain`].
    text: String,
    /// The text before that, if it differs.
    written: Option<String>,
    /// The bytes of `text` that have been dealt with.
    skipped: usize,
}

impl Line {
    /// What is left of it, with its indentation.
    pub fn indented(&self) -> &str {
        &self.text[self.skipped..]
    }

    /// What is left of it, without its indentation.
    pub fn text(&self) -> &str {
        self.indented().trim_start()
    }

    /// As [`indented`](Self::indented), with the full-width characters that it was written with.
    pub fn written(&self) -> &str {
        self.written.as_deref().filter(|_| self.skipped == 0).unwrap_or(self.indented())
    }

    /// The line as it was [`written`](Self::written), if that passes `test`. In a format with a
    /// syntax of its own, a name's full-width bracket must not become a part of that syntax.
    pub fn into_written(mut self, test: impl FnOnce(&str) -> bool) -> Self {
        let is_whole = self.skipped == 0;
        if let Some(written) = self.written.take_if(|it| is_whole && test(it.trim_start())) {
            self.text = written;
        }
        self
    }

    /// Drops the first `bytes` of [`text`](Self::text).
    pub fn skip(&mut self, bytes: usize) {
        self.skipped = self.text.len() - self.text().len() + bytes;
    }

    /// What is left of it, without a comment and without the padding that a spreadsheet adds.
    pub fn content(&self) -> &str {
        let text = self.text();
        let content = if self.is_formula_error() { text } else { fields::uncommented(text) };
        let content = content.trim_end_matches(|c: char| c.is_whitespace() || c == ',');
        let content = content.trim_matches(['"', '\'', '“', '”']).trim();
        if content.chars().all(|c| ";,\"\t []".contains(c)) { "" } else { content }
    }

    /// Whether it is what a spreadsheet leaves of a board that it took for a formula.
    pub fn is_formula_error(&self) -> bool {
        ["#NAME?", "#VALUE!", "#REF!", "#ERROR!"].iter().any(|error| self.text().starts_with(error))
    }

    /// Whether it is the mark that ends a Zebra script.
    pub fn ends_script(&self) -> bool {
        self.text().starts_with("% End of the endgame script")
    }

    /// Joins `next` on, after `gap`.
    pub fn append(&mut self, gap: &str, next: &Self) {
        if self.written.is_some() || next.written.is_some() {
            self.written =
                Some([self.written().trim_end(), gap, next.written().trim_start()].concat());
        }
        self.text.truncate(self.text.trim_end().len().max(self.skipped));
        self.text.extend([gap, next.text()]);
    }
}

/// A stream of lines. It ends at the first fault.
pub(super) struct Lines {
    input: BufReader<Box<dyn Read + Send>>,
    number: u64,
    /// Whether the last line ended with a carriage return, so that a line feed is part of its end.
    after_return: bool,
    returned: Vec<Line>,
    /// Whether only lines that were put back may be taken, so that nothing waits for input.
    pub is_held: bool,
    /// The charset that an SGF record has declared.
    charset: &'static Encoding,
    /// The opening brackets on the last lines, if those have nothing else.
    brackets: usize,
    is_done: bool,
    /// What ended the stream early, and on which line.
    pub fault: Option<(u64, Fault)>,
}

impl Lines {
    /// The lines of `input`, whose first bytes are `start`, in `encoding` if the user names one.
    pub fn new(
        input: impl Read + Send + 'static,
        start: &[u8],
        encoding: Option<&'static Encoding>,
    ) -> Self {
        let input: Box<dyn Read + Send> = match Encoding::for_bom(start).map(|it| it.0).or(encoding)
        {
            None => Box::new(input),
            from => Box::new(DecodeReaderBytesBuilder::new().encoding(from).build(input)),
        };
        let (input, charset) = (BufReader::new(input), WINDOWS_1252);
        let (returned, number, after_return, is_held, brackets, is_done, fault) =
            Default::default();
        Self { input, number, after_return, returned, is_held, charset, brackets, is_done, fault }
    }

    /// Makes `line` the next one again.
    pub fn put_back(&mut self, line: Line) {
        self.returned.push(line);
    }

    /// Makes `lines` the next ones again, in their order.
    pub fn put_all_back(&mut self, lines: Vec<Line>) {
        self.returned.extend(lines.into_iter().rev());
    }

    /// The next line with any content. The end mark of a Zebra script is not passed over.
    pub fn next_content(&mut self) -> Option<Line> {
        let (passed, mut line) =
            self.enumerate().find(|(_, line)| !line.content().is_empty() || line.ends_script())?;
        line.is_after_gap |= passed > 0;
        Some(line)
    }

    /// The next line, if it passes `test`.
    pub fn next_if(&mut self, test: impl FnOnce(&Line) -> bool) -> Option<Line> {
        let line = self.next()?;
        self.returned.push(line);
        self.returned.pop_if(|line| test(line))
    }

    /// As [`next_if`](Self::next_if), for the next line with any content.
    pub fn next_content_if(&mut self, test: impl FnOnce(&Line) -> bool) -> Option<Line> {
        let line = self.next_content()?;
        self.returned.push(line);
        self.next_if(test)
    }

    /// Ends the stream here.
    pub fn stop(&mut self) {
        self.returned.clear();
        self.is_done = true;
    }

    fn read(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        let mut line = Vec::new();
        let stop = |cause| Err(fault!("{cause}; reading stops here"));
        loop {
            let buffer = match self.input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                buffer => buffer?,
            };
            let Some(&first) = buffer.first() else {
                return Ok((!line.is_empty()).then_some(line));
            };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.input.consume(1);
                continue;
            }
            let length = memchr::memchr3(b'\n', b'\r', 0, buffer).unwrap_or(buffer.len());
            if line.len() + length > LONGEST {
                return stop("the line is longer than the limit of 1 MiB");
            }
            line.extend_from_slice(&buffer[..length]);
            let end = buffer.get(length).copied();
            self.input.consume(length + usize::from(end.is_some()));
            self.after_return = end == Some(b'\r');
            match end {
                Some(0) => return stop(ZERO_BYTE),
                Some(_) => return Ok(Some(line)),
                None => {}
            }
        }
    }

    /// Lines of nothing but `[` have no content, so no parser would ever refuse them.
    fn check_depth(&mut self, line: Option<Vec<u8>>) -> Result<Option<Vec<u8>>, Fault> {
        let bytes = line.as_deref().unwrap_or_default();
        self.brackets = match bytes.iter().all(|byte| b"[, \t".contains(byte)) {
            true => self.brackets + bytes.iter().filter(|&&byte| byte == b'[').count(),
            false => 0,
        };
        match self.brackets > DEEPEST {
            true => Err(fault!(
                "arrays are nested deeper than the limit of {DEEPEST}; reading stops here"
            )),
            false => Ok(line),
        }
    }
}

impl Iterator for Lines {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        if self.is_done || self.is_held || !self.returned.is_empty() {
            return self.returned.pop();
        }
        self.number += 1;
        let bytes = self.read().and_then(|line| self.check_depth(line));
        let bytes = bytes.unwrap_or_else(|fault| {
            self.fault = Some((self.number, fault));
            None
        });
        self.is_done = bytes.is_none();
        let bytes = bytes?;
        self.charset = declared(&bytes).unwrap_or(self.charset);
        let text = decode(bytes, self.charset);
        let (text, written) = match plain(&text) {
            Cow::Borrowed(_) => (text, None),
            Cow::Owned(plain) => (plain, Some(text)),
        };
        Some(Line { number: self.number, is_after_gap: false, text, written, skipped: 0 })
    }
}

/// The charset that `line` declares in SGF's `CA[…]`. It must be known before the line is parsed,
/// because in some charsets a character's second byte can be `\` or `]`.
fn declared(line: &[u8]) -> Option<&'static Encoding> {
    let label =
        &line[memchr::memchr_iter(b'[', line).find(|&at| line[..at].ends_with(b"CA"))? + 1..];
    Encoding::for_label(label.split(|&byte| byte == b']').next()?).map(Encoding::output_encoding)
}

/// UTF-8 or else `charset`, without the marks that start and end a file.
fn decode(bytes: Vec<u8>, charset: &'static Encoding) -> String {
    let mut text = String::from_utf8(bytes)
        .unwrap_or_else(|error| charset.decode_with_bom_removal(error.as_bytes()).0.into_owned());
    if !text.is_ascii() || text.contains('\x1a') {
        text.retain(|c| !matches!(c, '\u{feff}' | '\x1a'));
    }
    text
}

/// `text` without invisible marks, and with plain spaces and letters for the no-break and
/// full-width ones.
pub(super) fn plain(text: &str) -> Cow<'_, str> {
    let plain = |c: char| match c {
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0e}' | '\u{fe0f}' => None,
        '！'..='～' => char::from_u32(u32::from(c) - u32::from('！') + u32::from('!')),
        _ if c.is_whitespace() && !c.is_ascii() => Some(' '),
        _ => Some(c),
    };
    match text.is_ascii() || text.chars().all(|c| plain(c) == Some(c)) {
        true => text.into(),
        false => text.chars().filter_map(plain).collect(),
    }
}
