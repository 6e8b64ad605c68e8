//! Tables of proven bounds: our own exports and records, and the files of the 2023 proof of 8x8.
//!
//! Claims, estimates and depths look just like bounds, so only a header or the user says which
//! columns are bounds.

use std::{iter, str::FromStr, sync::Arc};

use super::{
    Columns, MOST_TITLES, PlacedRow, Splitter, Table, json,
    names::{self, LOWER, Names, UPPER, is_position_name, key},
    splits,
};
use crate::{
    formats::{
        BadEntry, ReadOptions, Source,
        entry::{Origin, Place},
        fault::{Fault, fault, quote, until_hopeless},
        lines::{Line, Lines},
        obf, single, stream, table,
    },
    game::{Bounds, Move, Position, Score, Size},
};

const MOVE: Names = &["move", "bestmove"];
// The 2023 proof tells proven rows from guesses by these columns.
const DEPTH: Names = &["depth"];
const ACCURACY: Names = &["accuracy"];
const IS_EXACT: Names = &["isexact"];
const KNOWLEDGE: [&str; 6] = ["obf", "depth", "accuracy", "lower", "upper", "nodes"];

/// What a row says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Row {
    Proven(Position, Bounds, Option<Move>),
    /// The file marks it as an estimate.
    Unproven,
}

/// What the user says about files of bounds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub options: ReadOptions,
    /// The columns of a file whose own header does not name its bounds.
    pub columns: Option<Header>,
}

impl From<Size> for Layout {
    fn from(size: Size) -> Self {
        Self { options: size.into(), columns: None }
    }
}

/// Names of columns, a position and both bounds among them. They are read from
/// `position,lower,upper`.
#[derive(Clone, Debug)]
pub(crate) struct Header(Vec<String>);

impl FromStr for Header {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let names = Vec::from_iter(text.split(',').map(|name| name.trim().to_owned()));
        match Columns::new(&names, &[]).is_some() && matches!(names_bounds(&names), Ok(true)) {
            true => Ok(Self(names)),
            false => {
                Err("name every column in order, with `position`, `lower` and `upper` once each")
            }
        }
    }
}

type Rows = Box<dyn Iterator<Item = PlacedRow> + Send>;

/// The rows of one file, read as they are asked for.
pub(crate) struct Results(Box<dyn Iterator<Item = Result<(Origin, Row), BadEntry>> + Send>);

impl Results {
    /// Reads up to the first row.
    pub fn open(source: &Source, layout: &Layout) -> Result<Self, BadEntry> {
        let (name, options) = (source.name(), layout.options);
        let origin = move |place| Origin { source: Arc::clone(&name), place };
        let bad = |origin, fault| BadEntry { id: 0, origin, fault };
        let rows = rows(source, layout).map_err(|fault| bad(origin(Place::Whole), fault))?;
        let (file, mut checked) = (source.name(), None::<Arc<Columns>>);
        let mut read = move |found: table::Row| {
            if !checked.as_ref().is_some_and(|it| Arc::ptr_eq(it, &found.columns)) {
                names_bounds(&found.columns.names)?.then_some(()).ok_or_else(no_header)?;
                if checked.replace(Arc::clone(&found.columns)).is_none() {
                    let used = [LOWER, UPPER, DEPTH, ACCURACY, IS_EXACT, &["nodes"]];
                    found.warn_of_unused(&file, &used);
                }
            }
            row(&found, options)
        };
        let rows = until_hopeless(rows.map(move |(place, row)| (place, row.and_then(&mut read))));
        Ok(Self(Box::new(rows.map(move |(place, row)| match row {
            Ok(row) => Ok((origin(place), row)),
            Err(fault) => Err(bad(origin(place), fault)),
        }))))
    }
}

impl Iterator for Results {
    type Item = Result<(Origin, Row), BadEntry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

fn no_header() -> Fault {
    fault!(
        "no header names the columns `position,lower,upper`; if its numbers are proven bounds, \
         name its columns with --columns"
    )
}

fn rows(source: &Source, layout: &Layout) -> Result<Rows, Fault> {
    let (start, input) = stream::unpack(source.stream()?)?;
    if start.starts_with(stream::PARQUET) {
        return Ok(Box::new(table::parquet_rows(input)?));
    }
    let (mut lines, name) = (Lines::new(input, &start, layout.options.encoding), source.name());
    let mut table = header(&mut lines, layout.columns.as_ref(), &name)?;
    let rows = iter::from_fn(move || {
        let Some(line) = lines.next() else {
            let (number, fault) = lines.fault.take()?;
            return Some((number, None, vec![Err(fault)]));
        };
        let number = line.number;
        let Some(table) = &mut table else {
            let is_blank = line.content().is_empty();
            return Some((
                number,
                None,
                if is_blank { vec![] } else { json::read(line, &mut lines) },
            ));
        };
        let row = table.cells(line, &mut lines, &name).map(|cells| match cells? {
            // Under the first header, the windows or guesses of a joined file would pass for bounds.
            cells if are_names(&cells.clean) => {
                lines.stop();
                Err(fault!("a table with other columns starts here; import it by itself"))
            }
            cells => table::Row::new(Arc::clone(&table.columns), cells),
        });
        Some((number, row, Vec::new()))
    });
    Ok(Box::new(rows.flat_map(|(number, row, more)| {
        row.into_iter().chain(more).map(move |row| (Place::Line(number), row))
    })))
}

/// Whether `cells` are a header: several words, with no number and no position among them.
fn are_names(cells: &[String]) -> bool {
    let is_data = |cell: &String| {
        single::printed(cell).is_some()
            || obf::real(cell).is_some()
            || single::is_unmistakable(cell)
    };
    !cells.iter().any(is_data) && cells.iter().filter(|cell| !cell.is_empty()).count() > 1
}

/// Whether `names` include both bounds. Those of claims, or of one bound twice, are refused.
fn names_bounds(names: &[String]) -> Result<bool, Fault> {
    let count = |wanted: Names| names.iter().filter(|name| wanted.contains(&&*key(name))).count();
    match count(LOWER) * count(UPPER) {
        0 if count(names::ALPHA) > 0 => {
            Err(fault!("it lists claims, not results; `outflank prove` takes those"))
        }
        2.. => Err(fault!("it is ambiguous: two columns give the same bound")),
        both => Ok(both == 1),
    }
}

/// Reads up to the first row, and returns its table, or `None` if the rows are JSON objects.
fn header(lines: &mut Lines, given: Option<&Header>, file: &str) -> Result<Option<Table>, Fault> {
    let (mut header, mut titles) = (None::<(Splitter, Vec<String>)>, Vec::new());
    let first = loop {
        let Some(line) = lines.next().filter(|_| titles.len() <= MOST_TITLES) else {
            return match (lines.fault.take(), header) {
                (Some((_, fault)), _) => Err(fault),
                (None, Some((splitter, names))) => table(splitter, &names, &[]).map(Some),
                (None, None) => Err(no_header()),
            };
        };
        let is_comment = line.content().is_empty();
        if json::starts(line.text()) {
            lines.put_back(line);
            return Ok(None);
        } else if !is_comment && single::holds_entry(line.content()) {
            break line;
        }
        // A header counts even as a comment, above all one of claims.
        let mut found = None;
        for (splitter, cells) in splits(&line) {
            if found.is_none() && names_bounds(&cells)? {
                found = Some((splitter, cells));
            }
        }
        match found {
            Some((mut splitter, names)) if !is_comment => {
                let first = lines.next();
                let cells = first.as_ref().map(|it| splitter.split(it)).unwrap_or_default();
                lines.put_all_back(Vec::from_iter(first));
                return table(splitter, &names, &cells).map(Some);
            }
            Some(found) => header = Some(found),
            None if is_comment && !table::is_header(&line) => {}
            None => {
                header = None;
                titles.push(line);
            }
        }
    };
    let (mut splitter, names) = match (header, given) {
        (Some(header), _) => header,
        (None, Some(Header(names))) => {
            for Line { number, .. } in titles {
                tracing::warn!("{file}, line {number}: skipping it, since --columns is given");
            }
            let holds_row = |(_, cells): &(_, Vec<_>)| cells.len() >= names.len();
            let splitter = splits(&first).find(holds_row).map(|it| it.0);
            (splitter.unwrap_or_else(|| Splitter::new(b',')), names.clone())
        }
        (None, None) => {
            let found = splits(&first).find(|(_, cells)| titles.is_empty() && is_knowledge(cells));
            (found.ok_or_else(no_header)?.0, KNOWLEDGE.map(String::from).into())
        }
    };
    let cells = splitter.split(&first);
    lines.put_back(first);
    table(splitter, &names, &cells).map(Some)
}

/// Whether `cells` have the shape of a row of the 2023 proof's knowledge files, which have no
/// header: a board that ends in `X;`, and five numbers, of which the accuracy is above every score.
fn is_knowledge(cells: &[String]) -> bool {
    let [board, _, accuracy, _, _, _, padding @ ..] = cells else { return false };
    board.ends_with(" X;")
        && matches!(obf::score(accuracy), Some(65..=100))
        && cells[1..6].iter().all(|cell| obf::real(cell).is_some())
        && padding.iter().all(String::is_empty)
}

/// The table with `names`, of which `first` is a row.
fn table(splitter: Splitter, names: &[String], first: &[String]) -> Result<Table, Fault> {
    let first = if names.iter().any(|name| is_position_name(name)) { &[] } else { first };
    let columns = Columns::new(names, first).ok_or_else(no_header)?;
    // A short row may have been cut off in the middle of a number.
    Ok(Table::new(splitter, Columns { needed: names.len(), ..columns }))
}

fn row(row: &table::Row, options: ReadOptions) -> Result<Row, Fault> {
    let position = row.entry(options)?.game.last();
    let has = |names| row.columns.find(names).is_some();
    if has(DEPTH) && row.number(DEPTH)? < Some(position.empties() as i32)
        || has(ACCURACY) && row.number(ACCURACY)? != Some(100)
        || has(IS_EXACT)
            && !matches!(row.get(IS_EXACT)?, Some("1" | "1.0" | "true" | "True" | "TRUE"))
    {
        return Ok(Row::Unproven);
    }
    let bounds = bounds(row.number(LOWER)?, row.number(UPPER)?, position.size())?;
    let best = row.get(MOVE)?.map(|name| {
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
