//! Writing all books and proven values as one book for another program.

mod binary;

use std::io::{self, Seek, Write};

use super::searcher::Searcher;
use crate::{
    analysis::BookError,
    formats::{
        BYTE_ORDER_MARK,
        book::{BookRecord, Worth, table},
    },
    game::Position,
    search::{Control, Solver},
    store::{Store, StoreError, Transaction},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExportFormat {
    Edax,
    Egaroucid,
    Csv,
}

/// What an export holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Exported {
    pub positions: u64,
    /// Those of them with a proven value.
    pub proven: u64,
    /// Positions with a score for which the format has no record.
    pub left_out: u64,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ExportError {
    #[error("the database has no estimate or proven value that this format can hold")]
    Empty,
    #[error("it was stopped")]
    Stopped,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Book(#[from] BookError),
}

/// Writes the scores of all books to `out`, overridden by proofs wherever there are any. Where
/// the format needs a move's score that nothing gives, `solver` searches `depth` plies for it.
pub(crate) fn export(
    store: &Store,
    format: ExportFormat,
    out: impl Write + Seek,
    (solver, depth): (&mut Solver, u32),
    control: &Control,
) -> Result<Exported, ExportError> {
    let positions = store.scored_positions()?.map(|found| match control.is_cancelled() {
        true => Err(ExportError::Stopped),
        false => Ok(found?),
    });
    let (txn, out) = (store.transaction(), io::BufWriter::new(out));
    let tally = match format {
        ExportFormat::Csv => write_table(&txn, positions, out)?,
        _ => {
            binary::write(&txn, positions, format, Searcher { store, solver, depth, control }, out)?
        }
    };
    if tally.positions == 0 { Err(ExportError::Empty) } else { Ok(tally) }
}

fn write_table(
    txn: &Transaction,
    positions: impl Iterator<Item = Result<Position, ExportError>>,
    mut out: impl Write,
) -> Result<Exported, ExportError> {
    let mut tally = Exported::default();
    if txn.books()?.iter().any(|book| !book.name.is_ascii()) {
        out.write_all(BYTE_ORDER_MARK)?;
    }
    let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    out.write_record(table::HEADER).map_err(io::Error::from)?;
    for position in positions {
        let position = position?;
        let (proven, opening) = (txn.solution(&position)?, txn.opening(&position)?);
        let (lower, upper) = (proven.bounds.lower().discs(), proven.bounds.upper().discs());
        let within = |discs: f64| discs.clamp(lower.into(), upper.into());
        let (discs, error, depth, book) = match &opening.entry.score {
            _ if lower == upper => (lower.into(), 0.0, position.empties(), ""),
            Some(score) => (within(score.discs), score.error, score.depth, &*score.book),
            None => continue,
        };
        let mut leaves = Vec::new();
        for (turn, entry) in &opening.moves {
            let child = position.play(*turn).expect("an opening's moves are legal");
            if let (Some(score), None) = (&entry.score, txn.book_score(&child)?) {
                leaves.push((*turn, score.discs.min(upper.into())));
            }
        }
        let proven_leaf = proven.best.filter(|_| lower == upper).map(|best| (best, discs));
        let leaf = proven_leaf.or(leaves.into_iter().min_by(|a, b| b.1.total_cmp(&a.1)));
        let (error, depth) = (Some(error), (depth > 0).then_some(depth));
        let record = BookRecord { position, worth: Worth::Stated(discs), depth, error, leaf };
        table::write_row(&mut out, &record, proven.bounds, book)?;
        tally.positions += 1;
        tally.proven += u64::from(lower == upper);
    }
    out.flush()?;
    Ok(tally)
}
