//! Writing a book for Edax or Egaroucid, so that each then plays the moves that we would.
//!
//! Both take a position's value from its best move, and play that move without a search. Positions
//! come with fewer empties first, so a position's children have been written before it, and only two
//! layers of positions are held in memory.

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    io::{self, Seek, Write},
};

use super::{ExportError, ExportFormat, Exported};
use crate::{
    analysis::{Opinion, Survey},
    book::searcher::Searcher,
    formats::book::{Effort, edax, egaroucid},
    game::{Bounds, Move, Position, Size},
    store::{Transaction, past_pass},
};

/// The level of an Edax book whose scores are of no known depth. It is Edax's own default.
const DEFAULT_LEVEL: u32 = 21;

pub(super) fn write(
    txn: &Transaction,
    positions: impl Iterator<Item = Result<Position, ExportError>>,
    format: ExportFormat,
    searcher: Searcher,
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
    let mut writer = Writer { out, format, level, searcher, tally, below, current, passes };
    let (mut empties, mut fewest) = (0, None);
    for position in positions {
        let position = position?;
        if std::mem::replace(&mut empties, position.empties()) != position.empties() {
            writer.below = std::mem::take(&mut writer.current);
            writer.passes.clear();
        }
        writer.add(txn, &position)?;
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

/// What a position or a move is worth, and how that was found.
#[derive(Clone, Copy)]
struct Score {
    discs: i32,
    effort: Effort,
}

impl Score {
    /// The value that `bounds` prove, or else the `estimate`.
    fn new(bounds: Bounds, estimate: Option<Opinion>) -> Option<Self> {
        let proven = bounds.value().map(|it| Self { discs: it.discs(), effort: Effort::Solved });
        let estimated =
            |it: Opinion| Self { discs: it.score, effort: Effort::new(it.depth, it.error) };
        proven.or(estimate.map(estimated))
    }

    fn at_most(self, discs: i32) -> Self {
        let most = if self.effort == Effort::Solved { self.discs } else { discs.max(-64) };
        Self { discs: self.discs.min(most), ..self }
    }
}

/// A position that has been through the writer.
#[derive(Clone, Copy)]
struct Seen {
    discs: i8,
    is_solved: bool,
    has_record: bool,
}

/// The moves of a position, by what is known of them.
#[derive(Default)]
struct Moves {
    /// Those that lead to a record.
    links: Vec<(Move, i32)>,
    /// The others that have a score, best first.
    scored: Vec<(Move, Score)>,
    unknown: Vec<Move>,
}

impl Moves {
    fn best(&self) -> Option<i32> {
        let scored = self.scored.iter().map(|it| it.1.discs);
        self.links.iter().map(|it| it.1).chain(scored).max()
    }

    /// Whether they account for the position's `score`, give or take its rounding.
    fn bear_out(&self, score: Score) -> bool {
        self.unknown.is_empty() || self.best() >= Some(score.discs - 1)
    }
}

struct Writer<'a, W> {
    out: W,
    format: ExportFormat,
    level: u8,
    searcher: Searcher<'a>,
    tally: Exported,
    /// The canonical positions with one empty fewer than the current ones, and those.
    below: HashMap<Position, Seen>,
    current: HashMap<Position, Seen>,
    /// The forced passes of the layer below that have been given a record.
    passes: HashSet<Position>,
}

impl<W: Write> Writer<'_, W> {
    fn add(&mut self, txn: &Transaction, position: &Position) -> Result<(), ExportError> {
        if position.must_pass() {
            return Ok(());
        }
        let survey = Survey::recall(txn, position)?;
        let proven = survey.advice.proven.bounds;
        let Some(score) = Score::new(proven, survey.advice.estimate) else { return Ok(()) };
        if position.size() != Size::Eight {
            self.tally.left_out += 1;
            return Ok(());
        }
        // Both programs choose among equal moves by chance, so a guess must not equal a proof.
        let most = if score.effort == Effort::Solved { score.discs - 2 } else { i32::MAX };
        let mut moves = Moves::default();
        for it in &survey.moves {
            let (lower, upper) = (it.bounds.lower(), it.bounds.upper().min(proven.upper()));
            let bounds = Bounds::new(lower, upper).unwrap_or(it.bounds);
            match (self.link(&child(position, it.turn))?, Score::new(bounds, it.estimate)) {
                (Some(discs), _) => {
                    let discs = (-discs).clamp(bounds.lower().discs(), bounds.upper().discs());
                    moves.links.push((it.turn, discs));
                }
                (None, Some(own)) if survey.advice.best() == Some(it.turn) => {
                    moves.scored.push((it.turn, own));
                }
                (None, Some(own)) => moves.scored.push((it.turn, own.at_most(most))),
                (None, None) => moves.unknown.push(it.turn),
            }
        }
        moves.scored.sort_by_key(|it| -it.1.discs);
        let recorded = match self.format {
            ExportFormat::Edax => self.add_for_edax(position, score, moves)?,
            _ => Some(self.add_for_egaroucid(position, score, moves)?),
        };
        self.tally.left_out += u64::from(recorded.is_none());
        self.tally.positions += u64::from(recorded.is_some());
        self.tally.proven += u64::from(recorded.is_some() && proven.value().is_some());
        let seen = Seen {
            discs: recorded.unwrap_or(score.discs) as i8,
            is_solved: score.effort == Effort::Solved,
            has_record: recorded.is_some(),
        };
        self.current.insert(*position, seen);
        Ok(())
    }

    /// Returns the value that is recorded. There is no record unless a move bears `score` out.
    fn add_for_edax(
        &mut self,
        position: &Position,
        score: Score,
        mut moves: Moves,
    ) -> Result<Option<i32>, ExportError> {
        if !moves.bear_out(score) {
            return Ok(None);
        }
        // Edax shows a leaf as a book move and never searches it again, so it needs a real score.
        if moves.scored.is_empty() {
            let most = moves.best().unwrap_or(score.discs) - 2;
            let found = self.search(position, &moves.unknown)?;
            moves.scored.extend(found.map(|(turn, it)| (turn, it.at_most(most))));
        }
        let (discs, leaf) = (moves.best().unwrap_or(score.discs), moves.scored.first());
        let is_solved =
            leaf.map(|it| it.1).into_iter().chain([score]).all(|it| it.effort == Effort::Solved);
        let (leaf, level) = (leaf.map(|it| (it.0, it.1.discs)), (self.level, is_solved));
        moves.links.sort();
        edax::write_record(&mut self.out, (position, discs), &moves.links, leaf, level)?;
        Ok(Some(discs))
    }

    /// Egaroucid knows a move only by the record of the position after it, so each scored move gets
    /// one.
    fn add_for_egaroucid(
        &mut self,
        position: &Position,
        score: Score,
        mut moves: Moves,
    ) -> Result<i32, ExportError> {
        // With only worse moves in the book, it would play one, and its `fix` would take its score.
        if moves.best().is_some() && !moves.bear_out(score) {
            moves.scored.extend(self.search(position, &moves.unknown)?.map(|(turn, it)| {
                let discs = if it.effort == Effort::Solved { it.discs } else { score.discs };
                (turn, Score { discs, ..it })
            }));
        }
        for (turn, Score { discs, effort }) in moves.scored {
            let (next, sign) = successor(position, turn);
            if let Entry::Vacant(slot) = self.below.entry(next) {
                let (discs, is_solved) = (sign * discs, effort == Effort::Solved);
                egaroucid::write_record(&mut self.out, (&next, discs), effort)?;
                slot.insert(Seen { discs: discs as i8, is_solved, has_record: true });
                self.tally.positions += 1;
            }
        }
        egaroucid::write_record(&mut self.out, (position, score.discs), score.effort)?;
        Ok(score.discs)
    }

    /// The best of the `moves` of `position` by a search, unless there is none.
    fn search(
        &mut self,
        position: &Position,
        moves: &[Move],
    ) -> Result<Option<(Move, Score)>, ExportError> {
        let after = |turn: Move| successor(position, turn);
        let children = Vec::from_iter(moves.iter().map(|&it| (after(it).0, after(it).1.into())));
        let found = self.searcher.children(&children, f64::NEG_INFINITY)?;
        let found = HashMap::<_, _>::from_iter(found.ok_or(ExportError::Stopped)?);
        let scored = moves.iter().map(|&turn| {
            let (next, sign) = after(turn);
            let it = found[&next];
            (turn, Score { discs: sign * it.discs as i32, effort: Effort::new(it.depth, it.error) })
        });
        Ok(scored.max_by_key(|it| (it.1.discs, it.1.effort == Effort::Solved)))
    }

    /// The score of `child`, if it has a record. Edax needs one for a forced pass, which is written
    /// here, when the first move leads to it.
    fn link(&mut self, child: &Position) -> io::Result<Option<i32>> {
        let (next, has_passed) = past_pass(child);
        let Some(seen) = self.below.get(&next.canonical().0) else { return Ok(None) };
        if !has_passed {
            return Ok(seen.has_record.then_some(seen.discs.into()));
        }
        let (child, discs) = (child.canonical().0, -i32::from(seen.discs));
        if self.format == ExportFormat::Edax && self.passes.insert(child) {
            let pass = [(Move::Pass, discs)];
            let (links, leaf) = pass.split_at(seen.has_record.into());
            let (leaf, level) = (leaf.first().copied(), (self.level, seen.is_solved));
            edax::write_record(&mut self.out, (&child, discs), links, leaf, level)?;
            self.tally.positions += 1;
        }
        Ok(Some(discs))
    }
}

fn child(position: &Position, turn: Move) -> Position {
    position.play(turn).expect("a survey's moves are legal")
}

/// The canonical position after `turn` and any forced pass, with the sign that turns its score into
/// the move's.
fn successor(position: &Position, turn: Move) -> (Position, i32) {
    let (next, has_passed) = past_pass(&child(position, turn));
    (next.canonical().0, if has_passed { 1 } else { -1 })
}
