//! Finding the books that have lost records in a repair.

use std::collections::BTreeMap;

use super::{BookInfo, BookKind, COUNT, GAME, SCORE, games, slot};
use crate::store::{Store, StoreError, Table};

impl Store {
    /// Makes the catalogue agree with the records. An imported book that lacks any is removed, so
    /// that it cannot pass for whole. One of games is counted again, and a grown one keeps the rest.
    pub(in crate::store) fn drop_broken_books(
        &self,
        losses: &mut Vec<String>,
    ) -> Result<(), StoreError> {
        let mut games = BTreeMap::<u64, u64>::new();
        for pair in self.scan(Table::Books, &[GAME], None) {
            let (key, value) = pair?;
            let (owner, record) = games::decode(&key, &value)?;
            *games.entry(owner).or_default() += record.copies();
        }
        for book in self.transaction().books()? {
            let tag = if book.kind() == BookKind::Games { COUNT } else { SCORE };
            let mut records = self.scan(Table::Books, &slot(tag, book.id, &[]), None);
            let positions = records.try_fold(0, |count, pair| pair.map(|_| count + 1))?;
            let has_games = games.get(&book.id).copied().unwrap_or(0) == book.games;
            if positions >= book.positions && has_games {
                continue;
            }
            let (name, mut others) =
                (crate::system::terminal::printable(&book.name), self.transaction().books()?);
            let place = others.iter().position(|other| other.id == book.id).expect("it is listed");
            others.remove(place);
            let kept = match book.kind() {
                BookKind::Imported => {
                    losses.push(format!(
                        "the book {name} lost records and is removed; import it again"
                    ));
                    self.remove_book(&book)?;
                    continue;
                }
                BookKind::Grown => BookInfo { positions, ..book.clone() },
                BookKind::Games => self.recount(self, &book, &others)?.finish()?,
            };
            if (kept.positions, kept.games) != (book.positions, book.games) {
                losses.push(format!(
                    "the book {name} lost records, and has only those that are left"
                ));
            }
            others.insert(place, kept);
            self.set_books(others)?;
        }
        self.sweep_books()
    }
}
