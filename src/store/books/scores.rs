//! Writing a book's scores: a whole import in any order, or a few at a time as a book grows.

use std::{collections::HashMap, fs, iter};

use xxhash_rust::xxh3::xxh3_64;

use super::{
    BookInfo, BookKind, SCORE, SCORE_BYTES, StoredScore, damaged, key_of_slot, past_pass, slot,
};
use crate::{
    game::{Move, Position},
    store::{
        Store, StoreError,
        engine::{
            directory,
            files::DRAFTS,
            sorter::{Row, Sorter},
        },
        facts::key::Key,
        transaction::Table,
    },
};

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
    sorter: Sorter,
    book: BookInfo,
    has_unset: bool,
}

impl<'a> ScoresDraft<'a> {
    pub fn new(store: &'a Store, name: &str) -> Result<Self, StoreError> {
        let book = BookInfo::new(name, BookKind::Imported);
        Ok(Self { store, sorter: store.book_sorter()?, book, has_unset: false })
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

    /// Writes the records. Also returns a position whose score rests on one that the book lacks, if
    /// there is any.
    pub fn finish(self) -> Result<(BookInfo, Option<Position>), StoreError> {
        let Self { store, sorter, mut book, has_unset } = self;
        let failure = directory::failure(&store.path);
        let (mut rows, mut last) = (sorter.finish().map_err(&failure)?, None::<Row>);
        let (mut layers, mut dangling) = (Layers::default(), None);
        let mut next = || {
            for row in rows.by_ref() {
                let row = row.map_err(&failure)?;
                if last.replace(row).is_some_and(|last| last[..KEY_BYTES] == row[..KEY_BYTES]) {
                    continue;
                }
                let mut value = row[KEY_BYTES + 1..][..SCORE_BYTES].to_vec();
                if has_unset {
                    let key = Key::decode(key_bytes(&row)).ok_or_else(damaged)?;
                    let score = StoredScore::decode(&key, &value)?;
                    let Some(score) = layers.settle(key.position(), row[KEY_BYTES], score) else {
                        dangling = Some(*key.position());
                        continue;
                    };
                    value = score.encode(&key).into();
                }
                book.digest = book.digest.wrapping_add(xxh3_64(&row));
                // The last row has the most empties, and so is not one that was solved.
                (book.positions, book.depth) = (book.positions + 1, value[1].into());
                return Ok(Some((slot(SCORE, book.id, key_bytes(&row)).into(), value.into())));
            }
            Ok(None)
        };
        store.ingest_book(iter::from_fn(|| next().transpose()))?;
        Ok((book, dangling))
    }
}

/// The scores of the positions with the current number of empties, and of those with one fewer.
#[derive(Default)]
struct Layers {
    empties: u32,
    current: HashMap<Position, f32>,
    below: HashMap<Position, f32>,
}

impl Layers {
    /// The score of the canonical `position`, whose row has `rank`. Its children have come already.
    fn settle(&mut self, position: &Position, rank: u8, score: StoredScore) -> Option<StoredScore> {
        if std::mem::replace(&mut self.empties, position.empties()) != position.empties() {
            self.below = std::mem::take(&mut self.current);
        }
        let moves = position.children().map(|(_, child)| {
            let (child, has_passed) = past_pass(&child);
            let discs = f64::from(*self.below.get(&child.canonical().0)?);
            Some(if has_passed { discs } else { -discs })
        });
        let discs = if rank == Rank::Complete as u8 {
            moves.collect::<Option<Vec<_>>>()?.into_iter().reduce(f64::max)?
        } else if rank == Rank::Unset as u8 {
            moves.flatten().chain(score.leaf.map(|leaf| leaf.1)).reduce(f64::max)?
        } else {
            score.discs
        };
        self.current.insert(*position, discs as f32);
        Some(StoredScore { discs, ..score })
    }
}

impl Store {
    pub(super) fn book_sorter(&self) -> Result<Sorter, StoreError> {
        let drafts = self.path.join(DRAFTS);
        let file = fs::create_dir_all(&drafts).and_then(|()| tempfile::tempfile_in(&drafts));
        Ok(Sorter::new(file.map_err(directory::failure(&self.path))?, RUN_ROWS))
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
