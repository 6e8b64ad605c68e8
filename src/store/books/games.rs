//! Books of games: each game is kept, and counted at every position that it reaches.
//!
//! A game that several books have is counted by the first. The others keep it too, and one of them
//! takes over if the first is removed. Two games are the same if their moves are, up to symmetry,
//! unless both have a year and the years differ. A book may have the same game many times, as
//! tournaments do, and those count as often as the book that has it most often says.

use std::{cmp::Ordering, iter};

use prost::Message;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::scores::Row;
use super::{
    BookInfo, BookKind, COUNT, Counts, GAME, GameLabel, damaged, past_pass,
    scores::{KEY_BYTES, key_bytes, row},
    slot,
};
use crate::{
    analysis::move_between,
    game::{Move, Position},
    store::{
        Store, StoreError, Transaction, engine::directory, facts::key::Key, transaction::Table,
    },
    system::sorter::Sorter,
};

/// The bytes of the tag and the digest with which a game's key starts.
const DIGEST_END: usize = 17;

/// How often one book has a game in one year.
#[derive(Clone, Copy, PartialEq, Message)]
struct Copies {
    /// 0 if it is unknown.
    #[prost(uint32, tag = "1")]
    year: u32,
    #[prost(uint64, tag = "2")]
    all: u64,
    /// Those that this book counts.
    #[prost(uint64, tag = "3")]
    counted: u64,
}

#[derive(Message)]
pub(super) struct GameRecord {
    /// The first position, as text.
    #[prost(string, tag = "1")]
    start: String,
    /// Each move's bit number, or 64 for a pass.
    #[prost(bytes = "vec", tag = "2")]
    moves: Vec<u8>,
    #[prost(message, repeated, tag = "3")]
    copies: Vec<Copies>,
    /// Those of its copies that name a player, an event or a date, in the order of their coming.
    #[prost(message, repeated, tag = "4")]
    labels: Vec<GameLabel>,
}

impl GameRecord {
    fn new(game: &[Position]) -> Self {
        let byte = |pair: &[Position]| match move_between(&pair[0], &pair[1]) {
            Some(Move::Place(square)) => square.index(),
            _ => 64,
        };
        Self {
            start: game[0].to_string(),
            moves: game.windows(2).map(byte).collect(),
            copies: vec![],
            labels: vec![],
        }
    }

    /// The start, and the position after each move.
    pub fn replay(&self) -> impl Iterator<Item = Result<Position, StoreError>> {
        let mut turns =
            self.moves.iter().map(|&it| Move::placing(Some(it.into())).unwrap_or(Move::Pass));
        let next = move |at: &Option<Position>| Some(at.as_ref()?.play(turns.next()?).ok());
        iter::successors(Some(self.start.parse().ok()), next).map(|at| at.ok_or_else(damaged))
    }

    pub fn positions(&self) -> Result<Vec<Position>, StoreError> {
        self.replay().collect()
    }

    /// The label of each copy, and whether this book counts it. Those that it does not came first.
    pub fn labels(&self) -> impl Iterator<Item = (GameLabel, bool)> {
        self.copies.iter().flat_map(|&Copies { year, all, counted }| {
            let kept = self.labels.iter().filter(move |label| label.year == year).cloned();
            let labels = kept.chain(iter::repeat(GameLabel { year, ..GameLabel::default() }));
            labels.zip((0..all).map(move |copy| copy + counted >= all))
        })
    }

    /// How often its book has the game.
    pub fn copies(&self) -> u64 {
        self.sum(0, |it| it.all)
    }

    /// The sum of `count` over its copies that may be from `year`.
    fn sum(&self, year: u32, count: impl Fn(&Copies) -> u64) -> u64 {
        self.copies
            .iter()
            .filter(|it| it.year == year || it.year == 0 || year == 0)
            .map(count)
            .sum()
    }
}

/// The number of the book that the game with `key` is in.
pub(super) fn owner(key: &[u8]) -> Result<u64, StoreError> {
    let bytes = key.get(DIGEST_END..).and_then(|bytes| bytes.try_into().ok());
    bytes.map(u64::from_be_bytes).ok_or_else(damaged)
}

pub(super) fn decode(key: &[u8], value: &[u8]) -> Result<(u64, GameRecord), StoreError> {
    Ok((owner(key)?, GameRecord::decode(value).map_err(|_| damaged())?))
}

/// A book of games that is being written. Nobody sees it until it is published.
pub(crate) struct GamesDraft<'a> {
    store: &'a Store,
    txn: Transaction<'a>,
    /// A row for each position of each game that is counted, with the result there.
    sorter: Sorter<Row>,
    book: BookInfo,
    /// The books whose counts stand.
    others: Vec<u64>,
}

impl<'a> GamesDraft<'a> {
    /// A new book, which counts the games that none of `others` does.
    pub fn new(store: &'a Store, name: &str, others: &[BookInfo]) -> Result<Self, StoreError> {
        let (book, txn) = (BookInfo::new(name, BookKind::Games), store.transaction());
        let others = others.iter().map(|other| other.id).collect();
        Ok(Self { store, txn, sorter: store.book_sorter(), book, others })
    }

    /// Adds `game`. It returns `false` and adds nothing if the game was not played to its end.
    pub fn add(&mut self, game: &[Position], label: GameLabel) -> Result<bool, StoreError> {
        self.add_unless(game, label, |_| false)
    }

    fn add_unless(
        &mut self,
        game: &[Position],
        label: GameLabel,
        is_unwanted: impl Fn(&GameRecord) -> bool,
    ) -> Result<bool, StoreError> {
        let (last, year) = (game[game.len() - 1], label.year);
        let Some(result) = last.final_score().filter(|_| game.len() > 1) else { return Ok(false) };
        let (mut digest, mut rows) = (Xxh3::new(), Vec::with_capacity(game.len()));
        for position in game.iter().filter(|position| !past_pass(position).1) {
            let (key, sign) =
                (Key::of(position), if position.side() == last.side() { 1 } else { -1 });
            digest.update(&key.bytes);
            rows.push(row(&key, &[(sign * result.discs()).cmp(&0) as u8]));
        }
        let prefix = [&[GAME][..], &digest.digest128().to_be_bytes()].concat();
        let mut elsewhere = 0;
        for pair in self.store.scan(Table::Books, &prefix, None) {
            let (key, value) = pair?;
            let (owner, record) = decode(&key, &value)?;
            elsewhere +=
                record.sum(year, |it| it.counted) * u64::from(self.others.contains(&owner));
        }

        let key = [&prefix[..], &self.book.id.to_be_bytes()].concat();
        let own = self.txn.read_message(Table::Books, key.clone(), Some)?;
        let mut record = own.unwrap_or_else(|| GameRecord::new(game));
        if is_unwanted(&record) {
            return Ok(true);
        }
        let is_new = record.sum(year, |it| it.all - it.counted) >= elsewhere;
        let earlier = record.copies.iter().position(|it| it.year == year);
        let mut copies =
            earlier.map_or(Copies { year, all: 0, counted: 0 }, |at| record.copies.remove(at));
        (copies.all, copies.counted) = (copies.all + 1, copies.counted + u64::from(is_new));
        record.copies.push(copies);
        record
            .labels
            .extend((label != GameLabel { year, ..GameLabel::default() }).then_some(label));
        self.txn.write(Table::Books, key, record.encode_to_vec());

        let book = &mut self.book;
        book.digest = book.digest.wrapping_add(xxh3_64_with_seed(&prefix, year.into()));
        (book.games, book.repeated) = (book.games + 1, book.repeated + u64::from(!is_new));
        for row in rows.into_iter().filter(|_| is_new) {
            self.sorter.push(row).map_err(directory::failure(&self.store.path))?;
        }
        self.store.relieve(&mut self.txn).map(|()| true)
    }

    /// Writes the counts.
    pub fn finish(self) -> Result<BookInfo, StoreError> {
        let Self { store, txn, sorter, mut book, .. } = self;
        store.commit(txn)?;
        let failure = directory::failure(&store.path);
        let mut rows = sorter.finish().peekable();
        store.ingest_book(iter::from_fn(|| {
            let first = match rows.next()? {
                Ok(row) => row,
                Err(error) => return Some(Err(failure(error))),
            };
            let is_alike = |row: &Result<_, _>| {
                row.as_ref().is_ok_and(|row| key_bytes(row) == key_bytes(&first))
            };
            let mut counts = Counts::default();
            for row in iter::once(first).chain(iter::from_fn(|| rows.next_if(is_alike)?.ok())) {
                *match (row[KEY_BYTES] as i8).cmp(&0) {
                    Ordering::Greater => &mut counts.wins,
                    Ordering::Equal => &mut counts.draws,
                    Ordering::Less => &mut counts.losses,
                } += 1;
            }
            book.positions += 1;
            Some(Ok((
                slot(COUNT, book.id, key_bytes(&first)).into(),
                counts.encode_to_vec().into(),
            )))
        }))?;
        Ok(book)
    }
}

impl Store {
    /// A draft with all the games of `book`, which is in `source`, to stand beside `others`.
    pub(super) fn recount(
        &self,
        source: &Self,
        book: &BookInfo,
        others: &[BookInfo],
    ) -> Result<GamesDraft<'_>, StoreError> {
        let mut draft = GamesDraft::new(self, &book.name, others)?;
        for pair in source.scan(Table::Books, &[GAME], None) {
            let (key, value) = pair?;
            if owner(&key)? == book.id {
                let (_, record) = decode(&key, &value)?;
                let game = record.positions()?;
                record.labels().try_for_each(|(label, _)| draft.add(&game, label).map(drop))?;
            }
        }
        Ok(draft)
    }

    /// Adds `game` to the book of learned games, unless that has it. It returns `false` if the game
    /// was not played to its end.
    pub fn learn_game(&self, game: &[Position]) -> Result<bool, StoreError> {
        let name = "learned";
        let mut books = self.transaction().books()?;
        let old = books.iter().position(|book| book.name == name && book.kind() == BookKind::Games);
        let old = old.map(|index| books.remove(index));
        let mut draft = match &old {
            Some(old) => self.recount(self, old, &books)?,
            None => GamesDraft::new(self, name, &books)?,
        };
        let is_finished =
            draft.add_unless(game, GameLabel::default(), |record| !record.copies.is_empty())?;
        match (is_finished, old) {
            (false, _) => {}
            (true, None) => _ = self.publish_book(draft.finish()?)?,
            (true, Some(_)) => {
                books.push(draft.finish()?);
                self.set_books(books)?;
            }
        }
        self.sweep_books().map(|()| is_finished)
    }
}
