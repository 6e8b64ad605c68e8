//! Tables of proven bounds: our own exports, and the files of the 2023 proof of 8x8.

use std::sync::Arc;

use super::{
    MOST_LINES,
    columns::{self, LOWERS, UPPERS, is_position_name, key},
    split::{DELIMITERS, Splitter},
};
use crate::{
    formats::{
        BadEntry, Source,
        entry::{Origin, Place},
        fault::{Fault, fault, quote},
        lines::{Line, Lines},
        obf, single,
        stream::{self, Stream},
    },
    game::{Bounds, Move, Position, Score, Size},
};

const NO_HEADER: &str = "no header names the columns `position,lower,upper`";
/// The most lines of titles above the header.
const MOST_TITLES: usize = 20;

/// What a row says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Row {
    Proven(Position, Bounds, Option<Move>),
    /// The file marks it as an estimate.
    Unproven,
}

/// The rows of one file, read as they are asked for.
pub(crate) struct Results {
    name: Arc<str>,
    lines: Lines,
    size: Size,
    splitter: Splitter,
    layout: Layout,
}

/// Which column holds what.
struct Layout {
    /// Each as its [`key`]; empty if there is no header.
    names: Vec<String>,
    width: usize,
    position: usize,
    lower: usize,
    upper: usize,
    best: Option<usize>,
    /// The columns by which the 2023 proof tells proven rows from guesses.
    depth: Option<usize>,
    accuracy: Option<usize>,
    is_exact: Option<usize>,
}

impl Results {
    /// Reads up to the first row. `size` is the board of move lists.
    pub fn open(source: &Source, size: Size) -> Result<Self, BadEntry> {
        let input = source.stream().map_err(|error| whole(source.name(), error.into()))?;
        Self::of(input, source.name(), size)
    }

    pub(in crate::formats) fn of(
        input: Stream,
        name: Arc<str>,
        size: Size,
    ) -> Result<Self, BadEntry> {
        let (start, input) = stream::unpack(input).map_err(|fault| whole(name.clone(), fault))?;
        let mut lines = Lines::new(input, &start);
        let (splitter, layout) =
            header(&mut lines, size).map_err(|fault| whole(name.clone(), fault))?;
        Ok(Self { name, lines, size, splitter, layout })
    }

    /// Whether `line` is a sound row by itself.
    fn is_row(&self, line: &Line) -> bool {
        let cells = Splitter::new(self.splitter.delimiter()).split(line.text());
        line.text().matches('"').count().is_multiple_of(2)
            && self.layout.row(&cells, self.size).is_ok()
    }

    /// The cells of the row that starts at `line`.
    fn cells(&mut self, line: &Line) -> Result<Vec<String>, Fault> {
        let (mut cells, mut taken) = (self.splitter.start(line.text()), Vec::new());
        while cells.is_none() && taken.len() < MOST_LINES {
            let Some(next) = self.lines.next() else { break };
            // A stray quote must not swallow the rows below it.
            let is_row = self.is_row(&next);
            cells = if is_row { None } else { self.splitter.resume(next.text()) };
            taken.push(next);
            if is_row {
                break;
            }
        }
        cells.ok_or_else(|| {
            taken.into_iter().rev().for_each(|line| self.lines.put_back(line));
            fault!("a quoted cell in this row is never closed")
        })
    }
}

impl Iterator for Results {
    type Item = Result<(Origin, Row), BadEntry>;

    fn next(&mut self) -> Option<Self::Item> {
        let (number, row) = loop {
            let Some(line) = self.lines.next() else {
                break self.lines.take_fault().map(|(number, fault)| (number, Err(fault)))?;
            };
            // A row may start with `#40` as its name, but a commented-out position is a comment.
            if line.content().is_empty() && (self.layout.position == 0 || !self.is_row(&line)) {
                continue;
            }
            let cells = self.cells(&line);
            if !cells.as_ref().is_ok_and(|cells| self.layout.is_repeated_by(cells)) {
                break (line.number, cells.and_then(|cells| self.layout.row(&cells, self.size)));
            }
        };
        let origin = Origin { source: Arc::clone(&self.name), place: Place::Line(number) };
        Some(match row {
            Ok(row) => Ok((origin, row)),
            Err(fault) => Err(BadEntry { id: 0, origin, fault }),
        })
    }
}

fn whole(source: Arc<str>, fault: Fault) -> BadEntry {
    BadEntry { id: 0, origin: Origin { source, place: Place::Whole }, fault }
}

/// Finds the header, or a first row that needs none.
fn header(lines: &mut Lines, size: Size) -> Result<(Splitter, Layout), Fault> {
    for _ in 0..MOST_TITLES {
        let Some((line, _)) = lines.next_content() else { break };
        for delimiter in DELIMITERS {
            let mut splitter = Splitter::new(delimiter);
            let cells = splitter.split(line.text());
            if cells.len() > 1 && cells.iter().any(|cell| is_position_name(cell)) {
                return Ok((splitter, Layout::named(&cells)?));
            }
            let layout = Layout::plain(cells.len());
            if (3..=4).contains(&cells.len()) && layout.row(&cells, size).is_ok() {
                lines.put_back(line);
                return Ok((splitter, layout));
            }
        }
        if single::holds_entry(line.content()) {
            break;
        }
    }
    Err(lines.take_fault().map_or_else(|| fault!("{NO_HEADER}"), |(_, fault)| fault))
}

impl Layout {
    fn plain(width: usize) -> Self {
        let (names, depth, accuracy, is_exact) = Default::default();
        let best = (width > 3).then_some(3);
        Self { names, width, position: 0, lower: 1, upper: 2, best, depth, accuracy, is_exact }
    }

    fn named(cells: &[String]) -> Result<Self, Fault> {
        let names = Vec::from_iter(cells.iter().map(|cell| key(cell)));
        let find = |wanted: &[&str]| {
            let mut found = (0..names.len()).filter(|&index| wanted.contains(&&*names[index]));
            match (found.next(), found.next()) {
                (_, Some(_)) => Err(fault!("it is ambiguous: two columns give `{}`", wanted[0])),
                (first, None) => Ok(first),
            }
        };
        let lower = find(&[LOWERS[0], LOWERS[1], "scorelowerbound"])?;
        let upper = find(&[UPPERS[0], UPPERS[1], "scoreupperbound"])?;
        let position = find(&["position"])?.or(cells.iter().position(|c| is_position_name(c)));
        let (Some(position), Some(lower), Some(upper)) = (position, lower, upper) else {
            return Err(match columns::has_goal(cells) {
                true => fault!("it lists claims, not results; `outflank prove` takes those"),
                false => fault!("{NO_HEADER}"),
            });
        };
        let (best, is_exact) = (find(&["move", "bestmove"])?, find(&["isexact"])?);
        let (depth, accuracy) = (find(&["depth"])?, find(&["accuracy"])?);
        Ok(Self {
            width: names.len(),
            names,
            position,
            lower,
            upper,
            best,
            depth,
            accuracy,
            is_exact,
        })
    }

    fn is_repeated_by(&self, cells: &[String]) -> bool {
        cells.get(self.position).is_some_and(|cell| is_position_name(cell))
            && cells.iter().map(|cell| key(cell)).eq(self.names.iter().cloned())
    }

    fn row(&self, cells: &[String], size: Size) -> Result<Row, Fault> {
        // A short row may have been cut off in the middle of a number.
        if cells.len() < self.width || cells[self.width..].iter().any(|cell| !cell.is_empty()) {
            let (found, width) = (cells.len(), self.width);
            return Err(fault!("the row has {found} cells, and the table {width} columns"));
        }
        let position = single::parse(&cells[self.position], size)?.content.at(None)?.0;
        let number = |index: usize| {
            let cell = &cells[index];
            obf::score(cell).ok_or_else(|| fault!("{} is not a whole number", quote(cell)))
        };
        let is_exact = |index: usize| match key(&cells[index]).as_str() {
            "1" | "true" => Ok(true),
            "0" | "false" => Ok(false),
            _ => Err(fault!("{} is neither true nor false", quote(&cells[index]))),
        };
        if self
            .depth
            .map(number)
            .transpose()?
            .is_some_and(|depth| depth < position.empties() as i32)
            || self.accuracy.map(number).transpose()?.is_some_and(|accuracy| accuracy != 100)
            || self.is_exact.map(is_exact).transpose()? == Some(false)
        {
            return Ok(Row::Unproven);
        }
        let bound = |index: usize| (!cells[index].is_empty()).then(|| number(index)).transpose();
        let bounds = bounds(bound(self.lower)?, bound(self.upper)?, position.size())?;
        let best = self.best.map(|index| &cells[index]).filter(|name| !name.is_empty());
        let best = best.map(|name| {
            let turn = Move::from_name(name, position.size());
            turn.ok_or_else(|| fault!("{} is not a move", quote(name)))
        });
        Ok(Row::Proven(position, bounds, best.transpose()?))
    }
}

/// The scores from `lower` to `upper` that a game can end with. An empty cell is no bound.
fn bounds(lower: Option<i32>, upper: Option<i32>, size: Size) -> Result<Bounds, Fault> {
    if lower.or(upper).is_none() {
        return Err(fault!("the row has no bound"));
    }
    let most = i32::from(size.squares());
    let (lower, upper) = (lower.unwrap_or(-most), upper.unwrap_or(most));
    let scores = Score::new((lower.max(-most) + 1) & !1).zip(Score::new(upper.min(most) & !1));
    scores.and_then(|(lower, upper)| Bounds::new(lower, upper)).ok_or_else(|| {
        fault!("no score lies from {lower} to {upper}: scores are even, from -{most} to {most}")
    })
}
