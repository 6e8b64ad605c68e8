//! Adding another database's books. Merging twice changes nothing.

use super::{BookInfo, BookKind, SCORE, StoredScore, slot};
use crate::store::{
    Store, StoreError, engine::bulk::CHANGES_PER_COMMIT, facts::key::Key, transaction::Table,
};

impl Store {
    /// Copies each book of `other` whose content is not here. Two grown books of one name, or of
    /// one origin, become one.
    pub fn merge_books(&self, other: &Self) -> Result<(), StoreError> {
        for theirs in other.transaction().books()? {
            let books = self.transaction().books()?;
            if books.iter().any(|ours| ours.has_content_of(&theirs)) {
                continue;
            }
            let is_namesake =
                |ours: &&BookInfo| ours.name == theirs.name && ours.kind == theirs.kind;
            let ours =
                books.iter().find(|it| it.id == theirs.id).or(books.iter().find(is_namesake));
            match (theirs.kind(), ours) {
                (BookKind::Grown, Some(ours)) => self.unite(ours.clone(), other, &theirs)?,
                (BookKind::Games, _) => {
                    self.publish_book(self.recount(other, &theirs, &books)?.finish()?)?;
                }
                _ => {
                    self.ingest_book(other.scan(Table::Books, &slot(SCORE, theirs.id, &[]), None))?;
                    self.publish_book(theirs)?;
                }
            }
        }
        Ok(())
    }

    /// Adds to `ours` the positions of `theirs`. Where both have one, a solved position is kept,
    /// then an expanded one, and then the one with the less error.
    fn unite(&self, mut ours: BookInfo, other: &Self, theirs: &BookInfo) -> Result<(), StoreError> {
        let rank = |score: &StoredScore| (score.error > 0.0, score.leaf.is_some(), score.error);
        let mut changed = Vec::new();
        for found in other.book_scores(theirs) {
            let (position, score) = found?;
            let known = self.transaction().stored_score(&ours, &Key::of(&position))?;
            if known.is_none_or(|known| rank(&score) < rank(&known)) {
                ours.positions += u64::from(known.is_none());
                changed.push((position, score));
            }
            if changed.len() as u64 == CHANGES_PER_COMMIT {
                self.save_growth(&ours, changed.drain(..))?;
            }
        }
        if changed.is_empty() { Ok(()) } else { self.save_growth(&ours, changed) }
    }
}
