//! The games of the books, one by one.

use std::sync::Arc;

use prost::Message;

use super::{BookInfo, GAME, games, past_pass};
use crate::{
    game::Position,
    store::{StoreError, Transaction, transaction::Table},
};

/// Who played a game, where and when. Books of earlier releases kept only the year.
#[derive(Clone, PartialEq, Message)]
pub(crate) struct GameLabel {
    /// 0 if it is unknown.
    #[prost(uint32, tag = "1")]
    pub year: u32,
    #[prost(string, optional, tag = "2")]
    pub black: Option<String>,
    #[prost(string, optional, tag = "3")]
    pub white: Option<String>,
    #[prost(string, optional, tag = "4")]
    pub event: Option<String>,
    #[prost(string, optional, tag = "5")]
    pub date: Option<String>,
}

/// A game that was played to its end. Its moves are replayed only as far as they are asked for.
pub(crate) struct StoredGame {
    pub book: Arc<str>,
    pub label: GameLabel,
    /// Whether it is in its book's counts, as it is unless another book counts it.
    pub is_counted: bool,
    record: Arc<games::GameRecord>,
}

impl StoredGame {
    pub fn positions(&self) -> Result<Vec<Position>, StoreError> {
        self.record.positions()
    }

    /// The moves after which it is at `position`, up to symmetry and past a forced pass.
    pub fn reaches(&self, position: &Position) -> Result<Option<usize>, StoreError> {
        let wanted = past_pass(position).0;
        for (ply, at) in self.record.replay().enumerate() {
            let at = at?;
            if at.empties() <= wanted.empties() && !at.must_pass() {
                return Ok((at.canonical().0 == wanted.canonical().0).then_some(ply));
            }
        }
        Ok(None)
    }
}

impl Transaction<'_> {
    /// The games of `only` that book, or else those of all books, each from the book that counts it.
    pub fn games(&self, only: Option<&BookInfo>) -> Result<Vec<StoredGame>, StoreError> {
        let books = only.map_or_else(|| self.books(), |book| Ok(vec![book.clone()]))?;
        let names = Vec::from_iter(books.iter().map(|it| (it.id, Arc::<str>::from(&*it.name))));
        let mut found = Vec::new();
        for (key, value) in self.scan(Table::Books, &[GAME])? {
            let owner = games::owner(&key)?;
            let Some((_, book)) = names.iter().find(|(id, _)| *id == owner) else { continue };
            let record = Arc::new(games::decode(&key, &value)?.1);
            for (label, is_counted) in record.labels().filter(|it| it.1 || only.is_some()) {
                let (book, record) = (Arc::clone(book), Arc::clone(&record));
                found.push(StoredGame { book, label, is_counted, record });
            }
        }
        Ok(found)
    }
}
