//! Opening books: users' estimates and games, in a table of their own. Nothing here is a bound.
//!
//! Each book's records are under a number of its own, and one record, the catalogue, lists the
//! books. So a book is written at leisure and appears at once when the catalogue names it. Records
//! under any other number are left over from a failure or a removal, and are swept away.

mod catalogue;
mod games;
mod hint;
mod listing;
mod lookup;
mod merge;
mod repair;
mod scores;

use prost::Message;

use super::{Store, StoreError, engine::rocks::Pair, facts::key::Key, transaction::Table};
use crate::game::{Move, Position};
pub(crate) use catalogue::{BookInfo, BookKind};
pub(crate) use games::GamesDraft;
pub(crate) use listing::{GameLabel, StoredGame};
pub(crate) use scores::{LeftOut, ScoresDraft};

/// The first byte of a key. No other table has a key that starts so, by which a repair knows them.
const CATALOGUE: u8 = 0xf0;
/// Followed by a book's number and a position's key.
const SCORE: u8 = 0xf1;
const COUNT: u8 = 0xf2;
/// Followed by the digest of a game and a book's number.
const GAME: u8 = 0xf3;

/// The bytes of a tag and a book's number.
const PREFIX_BYTES: usize = 9;
const SCORE_BYTES: usize = 7;
/// The records in one table file.
const FILE_RECORDS: usize = 1 << 19;

/// One book's estimate of a position whose side to move need not pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StoredScore {
    /// Kept to a hundredth.
    pub discs: f64,
    /// Its standard deviation, kept to a tenth.
    pub error: f64,
    /// The plies searched, or 0 if that is unknown.
    pub depth: u32,
    /// A move that leads to no position of the book, and its score.
    pub leaf: Option<(Move, f64)>,
}

impl StoredScore {
    fn encode(&self, key: &Key) -> [u8; SCORE_BYTES] {
        let hundredths = |discs: f64| ((discs * 100.0).round() as i16).to_be_bytes();
        let [[a, b], [c, d]] = [self.discs, self.leaf.map_or(0.0, |leaf| leaf.1)].map(hundredths);
        let turn = key.encode_move(self.leaf.map(|leaf| leaf.0));
        [(self.error * 10.0).round() as u8, self.depth as u8, a, b, turn, c, d]
    }

    fn decode(key: &Key, bytes: &[u8]) -> Result<Self, StoreError> {
        let decode = || {
            let &[error, depth, a, b, turn, c, d] = bytes else { return None };
            let discs = |bytes| Some(f64::from(i16::from_be_bytes(bytes)) / 100.0);
            let discs = |bytes| discs(bytes).filter(|discs| discs.abs() <= 64.0);
            let leaf = key.decode_move(turn)?.zip(discs([c, d]));
            Some(Self {
                discs: discs([a, b])?,
                error: f64::from(error) / 10.0,
                depth: depth.into(),
                leaf,
            })
        };
        decode().ok_or_else(damaged)
    }
}

/// How the games that reached a position ended, for its side to move.
#[derive(Clone, Copy, Message)]
struct Counts {
    #[prost(uint64, tag = "1")]
    wins: u64,
    #[prost(uint64, tag = "2")]
    draws: u64,
    #[prost(uint64, tag = "3")]
    losses: u64,
}

fn damaged() -> StoreError {
    StoreError::Damaged("an opening book".to_owned())
}

fn slot(tag: u8, book: u64, key: &[u8]) -> Vec<u8> {
    [&[tag][..], &book.to_be_bytes(), key].concat()
}

fn key_of_slot(slot: &[u8]) -> Result<Key, StoreError> {
    slot.get(PREFIX_BYTES..).and_then(Key::decode).ok_or_else(damaged)
}

/// The position under which `position` is kept, and whether its scores are the opponent's. Programs
/// disagree on whether a forced pass has a record, so only the position after it has one here.
pub(crate) fn past_pass(position: &Position) -> (Position, bool) {
    position.play(Move::Pass).map_or((*position, false), |passed| (passed, true))
}

/// Checks that a record of the table is well formed.
pub(super) fn check(key: &[u8], value: &[u8]) -> Result<(), StoreError> {
    match key {
        [CATALOGUE] => catalogue::decode(value).map(drop),
        [SCORE, ..] => StoredScore::decode(&key_of_slot(key)?, value).map(drop),
        [COUNT, ..] => key_of_slot(key).and(Counts::decode(value).map(drop).map_err(|_| damaged())),
        [GAME, ..] => games::decode(key, value)?.1.positions().map(drop),
        _ => Err(damaged()),
    }
}

impl Store {
    /// Adds `records`, which are in order, as table files.
    fn ingest_book(
        &self,
        mut records: impl Iterator<Item = Result<Pair, StoreError>>,
    ) -> Result<(), StoreError> {
        loop {
            let file = records.by_ref().take(FILE_RECORDS).collect::<Result<Vec<_>, _>>()?;
            let is_last = file.len() < FILE_RECORDS;
            self.ingest(Table::Books, file.into_iter())?;
            if is_last {
                return Ok(());
            }
        }
    }
}
