//! What all the books together say of a position.

use std::iter::{self, Peekable};

use super::{
    BookInfo, BookKind, COUNT, Counts, PREFIX_BYTES, SCORE, StoredScore, damaged, past_pass, slot,
};
use crate::{
    analysis::{Analysis, Book, BookEntry, BookError, BookScore, Games, Opening},
    game::Position,
    store::{Problem, Store, StoreError, Transaction, facts::key::Key, transaction::Table},
};

fn keep_surer(kept: &mut Option<BookScore>, book: &BookInfo, discs: f64, score: &StoredScore) {
    // Books come oldest first, so the newest wins a tie.
    if kept.as_ref().is_none_or(|kept| score.error <= kept.error) {
        let (error, depth, book) = (score.error, score.depth, book.name.as_str().into());
        *kept = Some(BookScore { discs, error, depth, book });
    }
}

impl Transaction<'_> {
    /// The score that `book` has for the position of `key`.
    pub(super) fn stored_score(
        &self,
        book: &BookInfo,
        key: &Key,
    ) -> Result<Option<StoredScore>, StoreError> {
        let found = self.read(Table::Books, slot(SCORE, book.id, &key.bytes))?;
        found.map(|bytes| StoredScore::decode(key, &bytes)).transpose()
    }

    /// What `books` hold on `position`, for its side to move or, if `is_reversed`, for the other.
    fn book_entry(
        &self,
        books: &[BookInfo],
        position: &Position,
        is_reversed: bool,
    ) -> Result<BookEntry, StoreError> {
        let (position, has_passed) = past_pass(position);
        let (key, is_reversed) = (Key::of(&position), is_reversed != has_passed);
        let mut entry = BookEntry::default();
        for book in books {
            if book.kind() == BookKind::Games {
                let found =
                    self.read_message(Table::Books, slot(COUNT, book.id, &key.bytes), Some)?;
                if let Some(Counts { wins, draws, losses }) = found {
                    let games = Games { wins, draws, losses };
                    *entry.games.get_or_insert_default() +=
                        if is_reversed { -games } else { games };
                }
            } else if let Some(score) = self.stored_score(book, &key)? {
                let discs = if is_reversed { -score.discs } else { score.discs };
                keep_surer(&mut entry.score, book, discs, &score);
            }
        }
        Ok(entry)
    }

    /// The surest score that any book has for `position` itself.
    pub fn book_score(&self, position: &Position) -> Result<Option<BookScore>, StoreError> {
        let mut books = self.books()?;
        books.retain(|book| book.kind() != BookKind::Games);
        Ok(if books.is_empty() { None } else { self.book_entry(&books, position, false)?.score })
    }

    /// What the books hold on `position` and on each of its moves.
    pub fn opening(&self, position: &Position) -> Result<Opening, StoreError> {
        self.opening_in(&self.books()?, position)
    }

    /// As [`opening`](Self::opening), for only some of the `books`.
    pub fn opening_in(
        &self,
        books: &[BookInfo],
        position: &Position,
    ) -> Result<Opening, StoreError> {
        if books.is_empty() {
            return Ok(Opening::default());
        }
        let (key, mut leaves) = (Key::of(position), Vec::new());
        for book in books.iter().filter(|book| book.kind() != BookKind::Games) {
            let Some(score) = self.stored_score(book, &key)? else { continue };
            if let Some((turn, discs)) = score.leaf {
                let child = position.play(turn).map_err(|_| damaged())?;
                leaves.push((child.canonical().0, book, discs, score));
            }
        }
        let mut moves = Vec::new();
        for (turn, child) in position.children() {
            let mut entry = self.book_entry(books, &child, true)?;
            for (_, book, discs, score) in leaves.iter().filter(|it| it.0 == child.canonical().0) {
                // A book's record of the child knows more than its leaf.
                if entry.score.as_ref().is_none_or(|it| *it.book != book.name) {
                    keep_surer(&mut entry.score, book, *discs, score);
                }
            }
            moves.push((turn, entry));
        }
        Ok(Opening { entry: self.book_entry(books, position, false)?, moves })
    }
}

/// Proofs and books to read. What is proved through it is not kept.
impl Book for Transaction<'_> {
    fn recall(&self, position: &Position) -> Result<Analysis, BookError> {
        self.answer(&Problem::lookup(*position, false)).map_err(|error| BookError(error.into()))
    }

    fn opening(&self, position: &Position) -> Result<Opening, BookError> {
        Self::opening(self, position).map_err(|error| BookError(error.into()))
    }
}

type Keys<'a> = Peekable<Box<dyn Iterator<Item = Result<Vec<u8>, StoreError>> + 'a>>;

impl Store {
    /// Each canonical position that has a book's score or a proven bound, once. Those of one size
    /// of board come together, with fewer empties before more.
    pub fn scored_positions(
        &self,
    ) -> Result<impl Iterator<Item = Result<Position, StoreError>> + use<'_>, StoreError> {
        let keys = |table, prefix: &[u8], skipped: usize| -> Keys {
            let pairs = self.scan(table, prefix, None);
            let keys: Box<dyn Iterator<Item = _>> =
                Box::new(pairs.map(move |pair| Ok(pair?.0[skipped..].to_vec())));
            keys.peekable()
        };
        let mut lists = vec![keys(Table::Facts, &[], 0)];
        for book in self.transaction().books()? {
            lists.push(keys(Table::Books, &slot(SCORE, book.id, &[]), PREFIX_BYTES));
        }
        Ok(iter::from_fn(move || {
            // An error sorts before every key.
            let heads = lists
                .iter_mut()
                .enumerate()
                .filter_map(|(at, list)| Some((list.peek()?.as_ref().ok(), at)));
            let first = heads.min()?.1;
            Some(lists[first].next()?.and_then(|key| {
                for list in &mut lists {
                    list.next_if(|other| other.as_ref().is_ok_and(|other| *other == key));
                }
                Key::decode(&key).map(|key| *key.position()).ok_or_else(damaged)
            }))
        }))
    }
}
