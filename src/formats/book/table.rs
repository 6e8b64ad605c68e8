//! Tables of estimates: a column of positions, one named `estimate`, and optional others.

use std::io::{self, Write};

use super::BookRecord;
use crate::{
    formats::{
        Game,
        fault::{Fault, fault, quote},
        spreadsheet::guarded,
    },
    game::{Bounds, Move},
};

/// The header of an export.
pub(crate) const HEADER: [&str; 9] =
    ["position", "estimate", "error", "depth", "leaf", "leaf_estimate", "lower", "upper", "book"];

fn cell<'a>(row: &'a Game, name: &str) -> Option<&'a str> {
    let found = row.provenance.columns.iter().find(|it| it.0.trim().eq_ignore_ascii_case(name));
    found.map(|(_, cell)| cell.trim().trim_start_matches('\''))
}

pub(super) fn has_estimate(row: &Game) -> bool {
    cell(row, "estimate").is_some()
}

/// The number in the column `name`, which must be from `least` to `most`. A spreadsheet may have
/// written it with a decimal comma or a true minus sign.
fn number(row: &Game, name: &str, (least, most): (f64, f64)) -> Result<Option<f64>, Fault> {
    let parse = |text: &str| {
        let number = text.replace(',', ".").replace('−', "-").parse().ok();
        number.filter(|number| (least..=most).contains(number)).ok_or_else(|| {
            fault!("{} in the column `{name}` is not a number from {least} to {most}", quote(text))
        })
    };
    cell(row, name).filter(|text| !text.is_empty()).map(parse).transpose()
}

/// The record of a row, unless its estimate is empty.
pub(super) fn record(row: &Game) -> Result<Option<BookRecord>, Fault> {
    let position = row.last();
    let most = f64::from(position.size().squares());
    let Some(discs) = number(row, "estimate", (-most, most))? else { return Ok(None) };
    let leaf = cell(row, "leaf").zip(number(row, "leaf_estimate", (-most, most))?);
    let leaf = leaf.map(|(name, discs)| {
        let turn = Move::from_name(name, position.size()).filter(|&it| position.play(it).is_ok());
        turn.map(|turn| (turn, discs)).ok_or_else(|| fault!("{} is not a legal move", quote(name)))
    });
    Ok(Some(BookRecord {
        position,
        discs: Some(discs),
        depth: number(row, "depth", (0.0, 64.0))?.map(|depth| depth as u32),
        error: number(row, "error", (0.0, most))?,
        leaf: leaf.transpose()?,
        is_complete: false,
    }))
}

/// Writes `record`, which is from `book`, with what is proven of its position.
pub(crate) fn write_row(
    out: &mut csv::Writer<impl Write>,
    record: &BookRecord,
    proven: Bounds,
    book: &str,
) -> io::Result<()> {
    let (board, size) = (record.position.to_string(), record.position.size());
    Ok(out.serialize((
        guarded(&board),
        (record.discs, record.error, record.depth),
        (record.leaf.map(|leaf| leaf.0.name(size)), record.leaf.map(|leaf| leaf.1)),
        (proven.lower().discs(), proven.upper().discs()),
        guarded(book),
    ))?)
}
