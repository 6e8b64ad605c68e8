//! Tables of proven bounds: our own exports, and the files of the 2023 proof of 8x8.

use std::sync::Arc;

use super::{
    Columns, DELIMITERS, MOST_TITLES, Splitter, Table,
    columns::{is_position_name, key},
    is_header,
};
use crate::{
    formats::{
        BadEntry, Source,
        entry::{Origin, Place},
        fault::{Fault, fault, quote},
        lines::{Line, Lines},
        obf, single, stream,
    },
    game::{Bounds, Move, Position, Score, Size},
};

const NO_HEADER: &str = "no header names the columns `position,lower,upper`";
const KNOWLEDGE: &str = "obf depth accuracy lower upper nodes";
const LOWERS: [&str; 3] = ["lower", "lowerbound", "scorelowerbound"];
const UPPERS: [&str; 3] = ["upper", "upperbound", "scoreupperbound"];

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
    table: Table,
}

impl Results {
    /// Reads up to the first row. `size` is the board of move lists.
    pub fn open(source: &Source, size: Size) -> Result<Self, BadEntry> {
        let name = source.name();
        let opened = source.stream().and_then(stream::unpack).and_then(|(start, input)| {
            let mut lines = Lines::new(input, &start, None);
            Ok(Self { name: name.clone(), table: header(&mut lines, size)?, lines, size })
        });
        let origin = Origin { source: name, place: Place::Whole };
        opened.map_err(|fault| BadEntry { id: 0, origin, fault })
    }
}

impl Iterator for Results {
    type Item = Result<(Origin, Row), BadEntry>;

    fn next(&mut self) -> Option<Self::Item> {
        let (number, cells) = loop {
            let Some(line) = self.lines.next() else {
                break self.lines.fault.take().map(|(number, fault)| (number, Err(fault)))?;
            };
            if let (number, Some(cells)) = (line.number, self.table.row(line, &mut self.lines)) {
                break (number, cells);
            }
        };
        let row = cells.and_then(|cells| match row(&self.table.columns, &cells, self.size) {
            // Under the first header, the windows or guesses of a joined file would pass for bounds.
            Err(_) if is_header(&cells.join("\t")) => {
                self.lines.stop();
                Err(fault!("a table with other columns starts here; import it by itself"))
            }
            row => row,
        });
        let origin = Origin { source: Arc::clone(&self.name), place: Place::Line(number) };
        Some(match row {
            Ok(row) => Ok((origin, row)),
            Err(fault) => Err(BadEntry { id: 0, origin, fault }),
        })
    }
}

/// Finds the header, or a first row that needs none.
fn header(lines: &mut Lines, size: Size) -> Result<Table, Fault> {
    // Windows look like bounds, so their header counts even as a comment or with other names.
    let is_goal = |name: &str| key(name) == "alpha";
    let has_window = |line: &Line| line.text().split([',', ';', '\t', '|']).any(is_goal);
    for _ in 0..MOST_TITLES {
        let Some(line) = lines.find(|it| !it.content().is_empty() || has_window(it)) else { break };
        for mut splitter in DELIMITERS.map(Splitter::new) {
            let cells = splitter.split(line.text());
            if cells.len() > 1 && cells.iter().any(|cell| is_position_name(cell) || is_goal(cell)) {
                return Ok(Table { splitter, columns: named(&cells)? });
            }
            // The 2023 proof's knowledge files show by their accuracy, which is above every score.
            let is_knowledge = matches!(&cells[..], [_, _, accuracy, _, upper, _, ..]
                if matches!(obf::score(accuracy), Some(65..=100)) && !upper.is_empty());
            let names = if is_knowledge { KNOWLEDGE } else { "position lower upper move" };
            let names = Vec::from_iter(names.split(' ').take(cells.len()).map(Into::into));
            let fits = |columns: &Columns| is_knowledge || row(columns, &cells, size).is_ok();
            if let Some(columns) = named(&names).ok().filter(fits) {
                lines.put_back(line);
                return Ok(Table { splitter, columns });
            }
        }
        if single::holds_entry(line.content()) {
            break;
        }
    }
    Err(lines.fault.take().map_or_else(|| fault!("{NO_HEADER}"), |(_, fault)| fault))
}

fn named(names: &[String]) -> Result<Columns, Fault> {
    let count =
        |wanted: [&str; 3]| names.iter().filter(|name| wanted.contains(&&*key(name))).count();
    match (Columns::new(names, &[]), count(LOWERS) * count(UPPERS)) {
        // A short row may have been cut off in the middle of a number.
        (Some(columns), 1) => Ok(Columns { needed: names.len(), ..columns }),
        (_, 2..) => Err(fault!("it is ambiguous: two columns give the same bound")),
        (Some(columns), _) if columns.needed > 0 => {
            Err(fault!("it lists claims, not results; `outflank prove` takes those"))
        }
        _ => Err(fault!("{NO_HEADER}")),
    }
}

fn row(columns: &Columns, cells: &[String], size: Size) -> Result<Row, Fault> {
    let row = columns.row(cells)?;
    let position = single::parse(&cells[columns.position], size)?.game.last();
    // The 2023 proof tells proven rows from guesses by these columns.
    let has = |name: &str| columns.names.iter().any(|known| known == name);
    if has("depth") && row.number(&["depth"])? < Some(position.empties() as i32)
        || has("accuracy") && row.number(&["accuracy"])? != Some(100)
        || has("isexact")
            && !matches!(row.get(&["isexact"])?.map(key).as_deref(), Some("1" | "true"))
    {
        return Ok(Row::Unproven);
    }
    let bounds = bounds(row.number(&LOWERS)?, row.number(&UPPERS)?, position.size())?;
    let best = row.get(&["move", "bestmove"])?.map(|name| {
        Move::from_name(name, position.size())
            .ok_or_else(|| fault!("{} is not a move", quote(name)))
    });
    Ok(Row::Proven(position, bounds, best.transpose()?))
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
