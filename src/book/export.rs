//! Writing all books and proven values as one book for another program.
//!
//! Positions come with fewer empties first, so a position's children have been written before it,
//! and only two layers of positions are held in memory.

use std::{
    collections::{HashMap, HashSet},
    io::{self, Seek, Write},
};

use crate::{
    analysis::{BookError, MoveAdvice, Survey},
    formats::{
        BYTE_ORDER_MARK,
        book::{BookRecord, Worth, edax, egaroucid, table},
    },
    game::{Move, Position, Size},
    search::Control,
    store::{Store, StoreError, Transaction, past_pass},
};

/// The level of an Edax book whose scores are of no known depth. It is Edax's own default.
const DEFAULT_LEVEL: u32 = 21;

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
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Book(#[from] BookError),
}

/// Writes the scores of all books to `out`, overridden by proofs wherever there are any.
pub(crate) fn export(
    store: &Store,
    format: ExportFormat,
    out: impl Write + Seek,
    control: &Control,
) -> Result<Exported, ExportError> {
    let positions = store.scored_positions()?.map(|found| match control.is_cancelled() {
        true => Err(io::Error::from(io::ErrorKind::Interrupted).into()),
        false => Ok(found?),
    });
    let (txn, out) = (store.transaction(), io::BufWriter::new(out));
    let tally = match format {
        ExportFormat::Csv => write_table(&txn, positions, out)?,
        _ => write_binary(&txn, positions, format, out)?,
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

fn write_binary(
    txn: &Transaction,
    positions: impl Iterator<Item = Result<Position, ExportError>>,
    format: ExportFormat,
    mut out: impl Write + Seek,
) -> Result<Exported, ExportError> {
    let largest = txn.books()?.into_iter().filter(|it| it.games == 0).max_by_key(|it| it.positions);
    let depth = largest.map(|book| book.depth).filter(|&depth| depth > 0);
    let level = depth.unwrap_or(DEFAULT_LEVEL).min(edax::HIGHEST_LEVEL.into()) as u8;
    let header = |empties: u32, count| match format {
        ExportFormat::Edax => edax::header_bytes(level, empties.max(1), count),
        _ => egaroucid::header_bytes(count),
    };
    out.write_all(&header(0, 0))?;

    let (tally, below, current, passes) = Default::default();
    let mut writer = Writer { out, level, tally, below, current, passes };
    let (mut empties, mut fewest) = (0, None);
    for position in positions {
        let position = position?;
        if std::mem::replace(&mut empties, position.empties()) != position.empties() {
            writer.below = std::mem::take(&mut writer.current);
            writer.passes.clear();
        }
        writer.add(txn, &position, format)?;
        fewest = fewest.or((writer.tally.positions > 0).then_some(empties));
    }
    let Writer { mut out, tally, .. } = writer;
    let count = i32::try_from(tally.positions);
    let count = count.map_err(|_| io::Error::other("the format holds only 2^31 positions"))?;
    out.rewind()?;
    out.write_all(&header(fewest.unwrap_or(0), count as u32))?;
    out.flush()?;
    Ok(tally)
}

/// A position that has been through the writer.
#[derive(Clone, Copy)]
struct Seen {
    discs: i8,
    has_record: bool,
}

struct Writer<W> {
    out: W,
    level: u8,
    tally: Exported,
    /// The canonical positions with one empty fewer than the current ones, and those.
    below: HashMap<Position, Seen>,
    current: HashMap<Position, Seen>,
    /// The forced passes of the layer below that have been given a record.
    passes: HashSet<Position>,
}

impl<W: Write> Writer<W> {
    fn add(
        &mut self,
        txn: &Transaction,
        position: &Position,
        format: ExportFormat,
    ) -> Result<(), ExportError> {
        if position.must_pass() {
            return Ok(());
        }
        let Survey { advice, moves, .. } = Survey::recall(txn, position)?;
        let is_proven = advice.proven.bounds.value().is_some();
        if !is_proven && advice.estimate.is_none() {
            return Ok(());
        }
        if position.size() != Size::Eight {
            self.tally.left_out += 1;
            return Ok(());
        }
        // The moves come best first.
        let (mut links, mut leaf, mut has_unknown) = (Vec::new(), None, false);
        for it @ &MoveAdvice { turn, bounds, estimate, .. } in &moves {
            let child = position.play(turn).expect("a survey's moves are legal");
            if let Some(discs) = self.link(&child, format)? {
                links.push((turn, (-discs).clamp(bounds.lower().discs(), bounds.upper().discs())));
            } else if estimate.is_some() || bounds.value().is_some() {
                leaf = leaf.or(Some((turn, it.score())));
            } else {
                has_unknown = true;
            }
        }
        // Edax takes the best known move for the value, so that move must bear the value out.
        let best = links.iter().chain(&leaf).map(|&(_, discs)| discs).max();
        let best = best.filter(|&best| !has_unknown || best >= advice.score() - 1);
        let recorded = match format {
            ExportFormat::Edax if !position.is_over() => best,
            _ => Some(advice.score()),
        };
        match (recorded, format) {
            (None, _) => self.tally.left_out += 1,
            (Some(discs), ExportFormat::Edax) => {
                links.sort();
                edax::write_record(&mut self.out, (position, discs), &links, leaf, self.level)?;
            }
            (Some(discs), _) => {
                let depth = advice.estimate.map_or(u32::MAX, |estimate| estimate.depth);
                let depth = (depth > 0).then_some(depth);
                egaroucid::write_record(&mut self.out, (position, discs), leaf, depth)?;
            }
        }
        self.tally.positions += u64::from(recorded.is_some());
        self.tally.proven += u64::from(recorded.is_some() && is_proven);
        let discs = recorded.unwrap_or(advice.score()) as i8;
        self.current.insert(*position, Seen { discs, has_record: recorded.is_some() });
        Ok(())
    }

    /// The score of `child`, if it has a record. Edax needs one for a forced pass, which is written
    /// here, when the first move leads to it.
    fn link(&mut self, child: &Position, format: ExportFormat) -> io::Result<Option<i32>> {
        let (next, has_passed) = past_pass(child);
        let Some(seen) = self.below.get(&next.canonical().0) else { return Ok(None) };
        if !has_passed {
            return Ok(seen.has_record.then_some(seen.discs.into()));
        }
        let (child, discs) = (child.canonical().0, -i32::from(seen.discs));
        if format == ExportFormat::Edax && self.passes.insert(child) {
            let pass = [(Move::Pass, discs)];
            let (links, leaf) = pass.split_at(seen.has_record.into());
            let leaf = leaf.first().copied();
            edax::write_record(&mut self.out, (&child, discs), links, leaf, self.level)?;
            self.tally.positions += 1;
        }
        Ok(Some(discs))
    }
}
