//! A file as lines, and a line as what it says. Whether that is true is not asked here.

use std::io::{self, BufRead, BufReader, Read};

use super::{
    FORMAT, MAGIC, VerifyError,
    claim::{Claim, Relation},
    rules::Grid,
};
use crate::{
    formats::Unpacked,
    game::{Bounds, Color, Score},
    system::terminal::printable,
};

/// The most bytes in a line, with its end.
const LONGEST_LINE: u64 = 1024;

/// The logarithm of the largest zstd window, which the reader has to hold in memory.
const WINDOW_BITS: u32 = 25;

/// Why a record's claim holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    /// This move reaches the lower bound.
    Play(String),
    /// No move beats the upper bound.
    All,
    /// The source with this number says so.
    Leaf { source: u64, is_imported: bool },
}

/// A line after the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Line {
    /// The grid has `X` for the side to move, whichever that is.
    Root(Grid, Color, Bounds),
    Move(String, Bounds),
    /// A number, and the words that describe it with one space between them.
    Source(u64, String),
    Record(Claim, Reason),
    End(u64),
}

/// The lines of a certificate, compressed or not.
pub(super) struct Lines<'a> {
    input: Box<dyn BufRead + 'a>,
    text: Vec<u8>,
    /// The number of the last line read, from 1.
    pub number: u64,
    pub format: u64,
}

impl<'a> Lines<'a> {
    /// Reads the first line, which names the format.
    pub fn open(file: impl Read + 'a) -> Result<Self, VerifyError> {
        let mut file = BufReader::new(file);
        // The first byte of a zstd frame, or of a skippable one.
        let first = file.fill_buf().map_err(VerifyError::Read)?.first();
        let input: Box<dyn BufRead> = if matches!(first, Some(0x28 | 0x50..=0x5f)) {
            Box::new(BufReader::new(Unpacked::new(file, WINDOW_BITS).map_err(VerifyError::Read)?))
        } else {
            Box::new(file)
        };
        let mut lines = Self { input, text: Vec::new(), number: 0, format: FORMAT };
        lines.advance()?;
        let text = String::from_utf8_lossy(&lines.text);
        let format = match words(text.trim_start_matches('\u{feff}'))[..] {
            [MAGIC, format] => number(format).ok(),
            _ => None,
        };
        match format {
            Some(format @ 1..=FORMAT) => Ok(Self { format, ..lines }),
            Some(format) if format > FORMAT => Err(VerifyError::Newer(format)),
            _ => Err(lines.fault(format!("a certificate begins with `{MAGIC}` and its format"))),
        }
    }

    /// The next line that is not blank, or `None` at the end of an undamaged file.
    pub fn next(&mut self) -> Result<Option<Line>, VerifyError> {
        while self.advance()? {
            if self.text.len() as u64 > LONGEST_LINE {
                return Err(self.fault(format!("it is longer than {LONGEST_LINE} bytes")));
            }
            let text = String::from_utf8_lossy(&self.text);
            if !text.trim_ascii().is_empty() {
                return parse(&text).map(Some).map_err(|fault| self.fault(printable(&fault)));
            }
        }
        Ok(None)
    }

    /// An error at the last line read.
    pub fn fault(&self, fault: impl std::fmt::Display) -> VerifyError {
        VerifyError::at(self.number, fault)
    }

    fn advance(&mut self) -> Result<bool, VerifyError> {
        self.text.clear();
        self.number += 1;
        match self.input.by_ref().take(LONGEST_LINE + 1).read_until(b'\n', &mut self.text) {
            Ok(bytes) => Ok(bytes > 0),
            Err(error) if error.raw_os_error().is_some() => Err(VerifyError::Read(error)),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(self.fault("the file is cut off"))
            }
            Err(error) => Err(self.fault(format!("the file cannot be decompressed: {error}"))),
        }
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split_ascii_whitespace().collect()
}

fn parse(text: &str) -> Result<Line, String> {
    Ok(match words(text)[..] {
        ["root", cells, side @ ("X" | "O"), lower, upper] => {
            let (grid, bounds) = (grid(cells)?, bounds(lower, upper)?);
            match side {
                "X" => Line::Root(grid, Color::Black, bounds),
                _ => Line::Root(grid.swapped(), Color::White, bounds),
            }
        }
        ["move", name, lower, upper] => Line::Move(printable(name), bounds(lower, upper)?),
        ["source", source, ref name @ ..] => Line::Source(number(source)?, name.join(" ")),
        ["end", records] => Line::End(number(records)?),
        [cells, relation @ ("<=" | ">="), discs, ref reason @ ..] => {
            let relation = if relation == "<=" { Relation::AtMost } else { Relation::AtLeast };
            let reason = match (relation, reason) {
                (Relation::AtLeast, ["play", name]) => Reason::Play(printable(name)),
                (Relation::AtMost, ["all"]) => Reason::All,
                (_, [kind @ ("search" | "import"), source]) => {
                    Reason::Leaf { source: number(source)?, is_imported: *kind == "import" }
                }
                _ => return Err(format!("`{}` is no reason for such a bound", reason.join(" "))),
            };
            Line::Record(Claim::new(grid(cells)?, relation, score(discs)?.discs()), reason)
        }
        _ => return Err(format!("`{:.100}` is not a line of a certificate", text.trim_ascii())),
    })
}

fn grid(cells: &str) -> Result<Grid, String> {
    Grid::new(cells.as_bytes())
        .ok_or_else(|| format!("`{cells:.100}` is not 16, 36 or 64 cells of X, O and -"))
}

fn number(word: &str) -> Result<u64, String> {
    word.parse().map_err(|_| format!("`{word:.100}` is not a number"))
}

fn score(word: &str) -> Result<Score, String> {
    let score = word.parse().ok().and_then(Score::new);
    score.ok_or_else(|| format!("`{word:.100}` is not an even score from -64 to 64"))
}

fn bounds(lower: &str, upper: &str) -> Result<Bounds, String> {
    Bounds::new(score(lower)?, score(upper)?)
        .ok_or_else(|| format!("the lower bound {lower} is above the upper bound {upper}"))
}
