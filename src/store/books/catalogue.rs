//! The list of books: adding one, removing one, and sweeping away what it does not list.

use std::{
    hash::{BuildHasher, RandomState},
    time::SystemTime,
};

use prost::Message;

use super::{CATALOGUE, COUNT, GAME, PREFIX_BYTES, SCORE, damaged, games, slot};
use crate::store::{Store, StoreError, Transaction, error::failure, transaction::Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration)]
pub(crate) enum BookKind {
    /// Scores from a file. They never change.
    Imported = 0,
    Games = 1,
    /// Scores that `book grow` found, and goes on from.
    Grown = 2,
}

/// A book's entry in the catalogue.
#[derive(Clone, PartialEq, Message)]
pub(crate) struct BookInfo {
    #[prost(fixed64, tag = "1")]
    pub(super) id: u64,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(enumeration = "BookKind", tag = "3")]
    pub(super) kind: i32,
    /// The sum of its records' hashes, by which the same content is known again.
    #[prost(fixed64, tag = "4")]
    pub(super) digest: u64,
    #[prost(uint64, tag = "5")]
    pub positions: u64,
    #[prost(uint64, tag = "6")]
    pub games: u64,
    /// Those of its games that another book counts.
    #[prost(uint64, tag = "7")]
    pub repeated: u64,
    /// The plies that its openings were searched to, or 0 if that is unknown.
    #[prost(uint32, tag = "8")]
    pub depth: u32,
}

impl BookInfo {
    /// An empty book with a new number.
    pub fn new(name: &str, kind: BookKind) -> Self {
        // The highest bit stays clear, so that every number has a next one.
        let id = RandomState::new().hash_one(SystemTime::now()) >> 1;
        Self { id, name: name.to_owned(), kind: kind.into(), ..Self::default() }
    }

    pub(super) fn has_content_of(&self, other: &Self) -> bool {
        let content = |book: &Self| (book.kind, book.digest, book.games);
        self.kind() != BookKind::Grown && content(self) == content(other)
    }
}

#[derive(Message)]
struct Catalogue {
    #[prost(message, repeated, tag = "1")]
    books: Vec<BookInfo>,
}

pub(super) fn decode(bytes: &[u8]) -> Result<Vec<BookInfo>, StoreError> {
    Catalogue::decode(bytes).map(|catalogue| catalogue.books).map_err(|_| damaged())
}

impl Transaction<'_> {
    /// All books, oldest first.
    pub fn books(&self) -> Result<Vec<BookInfo>, StoreError> {
        self.read(Table::Books, vec![CATALOGUE])?.map_or(Ok(Vec::new()), |bytes| decode(&bytes))
    }

    pub(super) fn set_books(&mut self, books: Vec<BookInfo>) {
        self.write(Table::Books, vec![CATALOGUE], Catalogue { books }.encode_to_vec());
    }
}

impl Store {
    pub(super) fn set_books(&self, books: Vec<BookInfo>) -> Result<(), StoreError> {
        let mut txn = self.transaction();
        txn.set_books(books);
        self.commit(txn)
    }

    /// Lists a `book` whose records are written, under its name or, if that is taken, under the name
    /// and a number. If a listed book has the same content, it returns that one and `false`.
    pub fn publish_book(&self, mut book: BookInfo) -> Result<(BookInfo, bool), StoreError> {
        let mut books = self.transaction().books()?;
        if let Some(twin) = books.iter().find(|other| other.has_content_of(&book)) {
            return self.sweep_books().map(|()| (twin.clone(), false));
        }
        let numbered = (2..).map(|number| format!("{}.{number}", book.name));
        let mut names = [book.name.clone()].into_iter().chain(numbered);
        let name = names.find(|name| books.iter().all(|other| other.name != *name));
        book.name = name.expect("the numbers never end");
        books.push(book.clone());
        self.set_books(books).map(|()| (book, true))
    }

    /// Deletes `book`. The games that it counted pass to the other books that have them.
    pub fn remove_book(&self, book: &BookInfo) -> Result<(), StoreError> {
        let mut books = self.transaction().books()?;
        books.retain(|other| other.id != book.id);
        for index in (0..books.len()).filter(|_| book.games > book.repeated) {
            if books[index].repeated > 0 {
                let heir = books.remove(index);
                books.insert(index, self.recount(self, &heir, &books)?.finish()?);
            }
        }
        self.set_books(books)?;
        self.sweep_books()
    }

    /// Deletes the records of every book that is not listed.
    pub fn sweep_books(&self) -> Result<(), StoreError> {
        let (mut txn, family) = (self.transaction(), self.family(Table::Books));
        let listed = Vec::from_iter(txn.books()?.iter().map(|book| book.id));
        for pair in self.scan(Table::Books, &[GAME], None) {
            let (key, _) = pair?;
            if !listed.contains(&games::owner(&key)?) {
                txn.delete(Table::Books, key.into());
                self.relieve(&mut txn)?;
            }
        }
        self.commit(txn)?;

        for tag in [SCORE, COUNT] {
            let mut from = vec![tag];
            while let Some(id) = self.next_book(&from)? {
                from = slot(tag, id + 1, &[]);
                if !listed.contains(&id) {
                    let first = slot(tag, id, &[]);
                    self.db.delete_range_cf(family, &first, &from).map_err(failure(&self.path))?;
                    self.db.compact_range_cf(family, Some(&first), Some(&from));
                }
            }
        }
        Ok(())
    }

    /// The number of the book with the first record at or after `from` that has the same tag.
    fn next_book(&self, from: &[u8]) -> Result<Option<u64>, StoreError> {
        let mut cursor = self.db.raw_iterator_cf(self.family(Table::Books));
        cursor.seek(from);
        cursor.status().map_err(failure(&self.path))?;
        let key = cursor.key().filter(|key| key.first() == from.first());
        Ok(key.and_then(|key| key.get(1..PREFIX_BYTES)?.try_into().ok()).map(u64::from_be_bytes))
    }
}
