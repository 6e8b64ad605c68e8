//! Writing a book's scores: a whole import in any order, or a few at a time as a book grows.

use std::{collections::HashMap, io, iter};

use xxhash_rust::xxh3::xxh3_64;

use super::{
    BookInfo, BookKind, SCORE, SCORE_BYTES, StoredScore, damaged, key_of_slot, past_pass, slot,
};
use crate::{
    game::{Move, Position},
    store::{Store, StoreError, engine::directory, facts::key::Key, transaction::Table},
    system::sorter::Sorter,
};

/// Rows sort as their bytes do.
pub(super) type Row = [u8; 32];

/// The rows that are sorted in memory: 128 MiB of them.
const RUN_ROWS: usize = 1 << 22;

/// A row starts with a position's key, padded to this length. Its rank and its score follow.
pub(super) const KEY_BYTES: usize = 17;

/// How a row's score is to be taken. Of several rows for one position, the first kind is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    Stated,
    /// To be worked out from the leaf and from whichever children the book has.
    Unset,
    /// To be worked out from the children, all of which the book must have.
    Complete,
    /// Stated for the forced pass before the position, so it knows no move.
    BeforePass,
    /// Stated for one of its moves, which is the leaf. Of several the best counts.
    OneMove,
    /// Stated for a move that leads to it.
    AfterMove,
}

/// What a draft had that its book does not.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LeftOut {
    /// The positions for which there was no score.
    pub unscored: u64,
    /// The rows that gave way to a surer or an equally sure score for the same position.
    pub overruled: u64,
    /// A position whose score rests on one that the book lacks.
    pub dangling: Option<Position>,
}

/// The row for `key`, with `rest` after it.
pub(super) fn row(key: &Key, rest: &[u8]) -> Row {
    let mut row = Row::default();
    row[..key.bytes.len()].copy_from_slice(&key.bytes);
    row[KEY_BYTES..][..rest.len()].copy_from_slice(rest);
    row
}

/// The key in `row`: the layer, the occupied squares, and a bit for each of those.
pub(super) fn key_bytes(row: &Row) -> &[u8] {
    let discs: u32 = row[1..9].iter().map(|byte| byte.count_ones()).sum();
    &row[..9 + discs.div_ceil(8) as usize]
}

/// A book of scores that is being imported. Nobody sees it until it is published.
pub(crate) struct ScoresDraft<'a> {
    store: &'a Store,
    sorter: Sorter<Row>,
    book: BookInfo,
    has_unset: bool,
}

impl<'a> ScoresDraft<'a> {
    pub fn new(store: &'a Store, name: &str) -> Result<Self, StoreError> {
        let book = BookInfo::new(name, BookKind::Imported);
        Ok(Self { store, sorter: store.book_sorter(), book, has_unset: false })
    }

    /// Adds the score of `position`.
    pub fn add(&mut self, position: &Position, score: StoredScore) -> Result<(), StoreError> {
        match past_pass(position) {
            (passed, true) => {
                let score = StoredScore { discs: -score.discs, leaf: None, ..score };
                self.push(&passed, Rank::BeforePass, score)
            }
            _ => self.push(position, Rank::Stated, score),
        }
    }

    /// Adds `position`, whose score is to be the best of its leaf's and its children's. If it
    /// `is_complete`, every child must be in the book.
    pub fn add_unset(
        &mut self,
        position: &Position,
        score: StoredScore,
        is_complete: bool,
    ) -> Result<(), StoreError> {
        match score.leaf {
            Some((Move::Pass, discs)) => self.add(position, StoredScore { discs, ..score }),
            _ if position.must_pass() => Ok(()),
            _ => {
                self.has_unset = true;
                self.push(position, if is_complete { Rank::Complete } else { Rank::Unset }, score)
            }
        }
    }

    /// Adds the score of one move of `position`, which is the leaf of `score`.
    pub fn add_move(&mut self, position: &Position, score: StoredScore) -> Result<(), StoreError> {
        let Some((turn, discs)) = score.leaf else { return Ok(()) };
        let (child, has_passed) = past_pass(&position.play(turn).map_err(|_| damaged())?);
        let after = if has_passed { discs } else { -discs };
        self.push(&child, Rank::AfterMove, StoredScore { discs: after, leaf: None, ..score })?;
        match turn {
            Move::Pass => Ok(()),
            Move::Place(_) => self.push(position, Rank::OneMove, StoredScore { discs, ..score }),
        }
    }

    fn push(
        &mut self,
        position: &Position,
        rank: Rank,
        score: StoredScore,
    ) -> Result<(), StoreError> {
        let (key, mut rest) = (Key::of(position), [rank as u8; 1 + SCORE_BYTES]);
        rest[1..].copy_from_slice(&score.encode(&key));
        self.sorter.push(row(&key, &rest)).map_err(directory::failure(&self.store.path))
    }

    /// Writes the records of the positions whose number of empties `is_wanted`.
    pub fn finish(
        self,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Result<(BookInfo, LeftOut), StoreError> {
        let Self { store, sorter, mut book, has_unset } = self;
        let failure = directory::failure(&store.path);
        let mut rows = sorter.finish().peekable();
        let (mut layers, mut left_out) = (Layers::default(), LeftOut::default());
        let mut next = || {
            while let Some(row) = rows.next() {
                let mut row = row.map_err(&failure)?;
                let key = Key::decode(key_bytes(&row)).ok_or_else(damaged)?;
                let read =
                    |row: &Row| StoredScore::decode(&key, &row[KEY_BYTES + 1..][..SCORE_BYTES]);
                let (mut score, first) = (read(&row)?, row);
                let is_alike = |it: &io::Result<Row>| {
                    it.as_ref().is_ok_and(|it| it[..KEY_BYTES] == first[..KEY_BYTES])
                };
                while let Some(Ok(other)) = rows.next_if(is_alike) {
                    let (ranks, rival) = ([row[KEY_BYTES], other[KEY_BYTES]], read(&other)?);
                    let is_blank = ranks[0] == Rank::Unset as u8 && score.leaf.is_none();
                    if is_blank || ranks == [Rank::OneMove as u8; 2] && rival.discs > score.discs {
                        (row, score) = (other, rival);
                    } else if ranks[0] == ranks[1] && ranks[0] != Rank::OneMove as u8 {
                        left_out.overruled += u64::from(rival.discs != score.discs);
                    }
                }
                let position = key.position();
                if has_unset {
                    score.discs = match layers.settle(position, row[KEY_BYTES], score) {
                        Some(discs) if !discs.is_nan() => discs,
                        settled => {
                            left_out.unscored += 1;
                            left_out.dangling =
                                settled.map_or(Some(*position), |_| left_out.dangling);
                            continue;
                        }
                    };
                }
                if is_wanted(position.empties()) {
                    book.digest = book.digest.wrapping_add(xxh3_64(&row));
                    // The last row has the most empties, and so is not one that was solved.
                    (book.positions, book.depth) = (book.positions + 1, score.depth);
                    let slot = slot(SCORE, book.id, key_bytes(&row));
                    return Ok(Some((slot.into(), score.encode(&key).to_vec().into())));
                }
            }
            Ok(None)
        };
        store.ingest_book(iter::from_fn(|| next().transpose()))?;
        Ok((book, left_out))
    }
}

/// The scores of the positions with the current number of empties, and of those with one fewer.
/// A position that the book has with no score is NaN, which `f64::max` passes over.
#[derive(Default)]
struct Layers {
    empties: u32,
    current: HashMap<Position, f32>,
    below: HashMap<Position, f32>,
}

impl Layers {
    /// The score of the canonical `position`, whose row has `rank`. Its children have come already.
    /// It is `None` if one that must be in the book has not.
    fn settle(&mut self, position: &Position, rank: u8, score: StoredScore) -> Option<f64> {
        if std::mem::replace(&mut self.empties, position.empties()) != position.empties() {
            self.below = std::mem::take(&mut self.current);
        }
        let moves = position.children().map(|(_, child)| {
            let (child, has_passed) = past_pass(&child);
            let discs = f64::from(*self.below.get(&child.canonical().0)?);
            Some(if has_passed { discs } else { -discs })
        });
        let discs = if rank == Rank::Complete as u8 {
            moves.collect::<Option<Vec<_>>>()?.into_iter().fold(f64::NAN, f64::max)
        } else if rank == Rank::Unset as u8 {
            moves.flatten().chain(score.leaf.map(|leaf| leaf.1)).fold(f64::NAN, f64::max)
        } else {
            score.discs
        };
        self.current.insert(*position, discs as f32);
        Some(discs)
    }
}

impl Store {
    pub(super) fn book_sorter(&self) -> Sorter<Row> {
        Sorter::new(self.path.clone(), RUN_ROWS)
    }

    /// The scores of `book` by canonical position, with fewer empties before more.
    pub fn book_scores(
        &self,
        book: &BookInfo,
    ) -> impl Iterator<Item = Result<(Position, StoredScore), StoreError>> + use<'_> {
        self.scan(Table::Books, &slot(SCORE, book.id, &[]), None).map(|pair| {
            let (slot, value) = pair?;
            let key = key_of_slot(&slot)?;
            Ok((*key.position(), StoredScore::decode(&key, &value)?))
        })
    }

    /// Changes or adds `scores` in a grown `book`, and lists it as it is now, all at once.
    pub fn save_growth(
        &self,
        book: &BookInfo,
        scores: impl IntoIterator<Item = (Position, StoredScore)>,
    ) -> Result<(), StoreError> {
        let mut txn = self.transaction();
        for (position, score) in scores {
            let key = Key::of(&position);
            txn.write(Table::Books, slot(SCORE, book.id, &key.bytes), score.encode(&key).into());
        }
        let mut books = txn.books()?;
        books.retain(|other| other.id != book.id);
        books.push(book.clone());
        txn.set_books(books);
        self.commit(txn)
    }
}
