//! Tables of estimates: a row for each position, or for each move of each position.

use std::io::{self, Write};

use super::{BookRecord, Worth};
use crate::{
    formats::{
        entry::Item,
        fault::{Fault, fault, quote},
        obf,
        spreadsheet::guarded,
        table::{
            Row,
            names::{Names, SCORE, VALUE},
            nested,
        },
    },
    game::{Bounds, Move, Position},
};

/// The header of an export.
pub(crate) const HEADER: [&str; 9] =
    ["position", "estimate", "error", "depth", "leaf", "leaf_estimate", "lower", "upper", "book"];

const ESTIMATE: Names = &["estimate", "estimatescore", "estimatedscore"];
/// The columns that may hold a row's score, the surest first.
const SCORES: [Names; 4] = [ESTIMATE, &["eval", "evaluation"], VALUE, SCORE];
const ERROR: Names = &["error", "estimateerror"];
const DEPTH: Names = &["depth", "estimatedepth"];
const LEAF: Names = &["leaf"];
const LEAF_ESTIMATE: Names = &["leafestimate"];
/// The move that is worth as much as the position.
const BEST: Names = &["bestmove", "best", "estimatemove"];
/// The one move that the row's score is for.
const MOVE: Names = &["move", "nextmove"];

/// The names of the column with the scores of `row`, if it has one.
fn scores(row: &Row) -> Option<Names> {
    SCORES.into_iter().find(|names| row.columns.find(names).is_some())
}

/// Whether `first` entries are estimates, and no games. A finished game's `value` or `score` may
/// as well be its result.
pub(super) fn holds_estimates<'a>(first: impl Iterator<Item = &'a Item> + Clone) -> bool {
    let column = |item: &Item| scores(item.row.as_ref()?);
    let is_estimate = |item: &&Item| match column(item) {
        _ if item.is_board => item.answer.is_some() || column(item).is_some(),
        Some(names) => names == ESTIMATE || !item.game.last().is_over(),
        None => false,
    };
    2 * first.clone().filter(is_estimate).count() >= first.count()
}

/// Names the columns of numbers that a book of estimates does not keep.
pub(super) fn warn_of_unused(row: &Row, file: &str) {
    // An export has its proven bounds beside the estimates, which lie within them.
    if !HEADER.iter().all(|name| row.columns.names.iter().any(|it| it == name)) {
        row.warn_of_unused(file, &[scores(row).unwrap_or_default(), ERROR, DEPTH, LEAF_ESTIMATE]);
    }
}

/// The number in the column with one of `names`, which must be from `least` to `most`.
fn number(row: &Row, names: Names, (least, most): (f64, f64)) -> Result<Option<f64>, Fault> {
    let parse = |text: &str| {
        obf::real(text).filter(|number| (least..=most).contains(number)).ok_or_else(|| {
            let (text, name) = (quote(text), names[0]);
            fault!("{text} in the column `{name}` is not a number from {least} to {most}")
        })
    };
    row.get(names)?.map(parse).transpose()
}

fn legal(position: &Position, name: &str) -> Result<Move, Fault> {
    let turn = Move::from_name(name, position.size()).filter(|&it| position.play(it).is_ok());
    turn.ok_or_else(|| fault!("{} is not a legal move", quote(name)))
}

/// What `item` says of its position and its moves. It is nothing if its estimate is empty.
pub(super) fn records(item: &Item) -> Result<Vec<BookRecord>, Fault> {
    let position = item.game.last();
    let Some(row) = &item.row else { return scored_board(item) };
    let most = f64::from(position.size().squares());
    let (range, is_ours) = ((-most, most), row.columns.are_records);
    let turn = |names| row.get(names)?.map(|name| legal(&position, name)).transpose();
    let mut record = BookRecord {
        depth: number(row, DEPTH, (0.0, 64.0))?.map(|depth| depth as u32),
        error: number(row, ERROR, (0.0, most))?,
        ..BookRecord::new(position, Worth::OneMove)
    };
    let mut records = if is_ours { moves_of_record(row, &position)? } else { Vec::new() };
    let (discs, best) = match number(row, VALUE, range) {
        // Our own records have a value only where it is proven.
        Ok(Some(value)) if is_ours => {
            (record.depth, record.error) = (Some(position.empties()), Some(0.0));
            (Some(value), turn(MOVE)?)
        }
        _ => match scores(row) {
            Some(names) => (number(row, names, range)?, turn(BEST)?),
            None => return scored_board(item),
        },
    };
    let Some(discs) = discs else { return Ok(records) };
    records.push(match if is_ours { None } else { turn(MOVE)? } {
        Some(turn) => BookRecord { leaf: Some((turn, discs)), ..record },
        None => {
            let leaf = turn(LEAF)?.zip(number(row, LEAF_ESTIMATE, range)?);
            let leaf = leaf.or(best.map(|best| (best, discs)));
            BookRecord { worth: Worth::Stated(discs), leaf, ..record }
        }
    });
    Ok(records)
}

/// The scores that follow a board, as in OBF.
fn scored_board(item: &Item) -> Result<Vec<BookRecord>, Fault> {
    let (position, Some(answer)) = (item.game.last(), &item.answer) else { return Ok(Vec::new()) };
    let discs = |score: i32| match score.unsigned_abs() <= position.size().squares().into() {
        true => Ok(f64::from(score)),
        false => Err(fault!("the score {score} is more than the board has squares")),
    };
    let mut records = Vec::new();
    if answer.value.start() == answer.value.end() && answer.moves.is_empty() {
        records.push(BookRecord::new(position, Worth::Stated(discs(*answer.value.start())?)));
    }
    for &(turn, score) in &answer.moves {
        let leaf = Some((legal(&position, &turn.name(position.size()))?, discs(score)?));
        records.push(BookRecord { leaf, ..BookRecord::new(position, Worth::OneMove) });
    }
    Ok(records)
}

/// The moves that have a score in one of our own records, made with `--all-moves`.
fn moves_of_record(row: &Row, position: &Position) -> Result<Vec<BookRecord>, Fault> {
    let listed =
        row.columns.find(&["moves"]).and_then(|at| nested(row.written(at))).unwrap_or_default();
    let mut records = Vec::new();
    for it in listed.as_array().into_iter().flatten() {
        // Parquet keeps a move's further fields as JSON.
        let other = it["other"].as_str().and_then(|text| serde_json::from_str(text).ok());
        let estimate = &other.as_ref().unwrap_or(it)["estimate"];
        let proven = it["lower"].as_f64().filter(|_| it["lower"] == it["upper"]);
        let discs = proven.or(estimate["score"].as_f64());
        let Some(discs) = discs.filter(|discs| discs.abs() <= 64.0) else { continue };
        let depth = estimate["depth"].as_u64().map(|depth| depth.min(64) as u32);
        let error = estimate["error"].as_f64().map(|error| error.clamp(0.0, 64.0));
        records.push(BookRecord {
            leaf: Some((legal(position, it["move"].as_str().unwrap_or_default())?, discs)),
            depth: proven.map(|_| position.empties()).or(depth),
            error: proven.map(|_| 0.0).or(error),
            ..BookRecord::new(*position, Worth::OneMove)
        });
    }
    Ok(records)
}

/// Writes `record`, which is from `book`, with what is proven of its position.
pub(crate) fn write_row(
    out: &mut csv::Writer<impl Write>,
    record: &BookRecord,
    proven: Bounds,
    book: &str,
) -> io::Result<()> {
    let (board, size) = (record.position.to_string(), record.position.size());
    let discs = if let Worth::Stated(discs) = record.worth { Some(discs) } else { None };
    Ok(out.serialize((
        guarded(&board),
        (discs, record.error, record.depth),
        (record.leaf.map(|leaf| leaf.0.name(size)), record.leaf.map(|leaf| leaf.1)),
        (proven.lower().discs(), proven.upper().discs()),
        guarded(book),
    ))?)
}
