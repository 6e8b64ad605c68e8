//! Reading a whole database to find what is wrong with it, short of searching.

use std::collections::BTreeSet;

use crate::{
    game::Position,
    store::{
        SourceId, Store, StoreError, Transaction,
        facts::{evidence::Evidence, fact::Record},
        transaction::Table,
    },
};

impl Store {
    /// Tells `report` each fault, and returns the number of positions read.
    ///
    /// It verifies every block's checksum, that each record is well formed with a legal move and a
    /// known source, that no position contradicts those below it, and that its children bear out each
    /// derived bound. A table ends at its first bad block.
    pub fn check(&self, mut report: impl FnMut(StoreError)) -> Result<u64, StoreError> {
        let txn = self.transaction();
        let sources = BTreeSet::from_iter(txn.sources()?.into_iter().map(|(id, _)| id));
        let mut positions = 0;
        for found in self.records() {
            positions += u64::from(found.is_ok());
            let checked = found.and_then(|found| txn.check_position(found, &sources));
            checked.unwrap_or_else(&mut report);
        }
        for table in Table::ALL.into_iter().filter(|&table| table != Table::Facts) {
            for pair in self.scan(table, &[], None) {
                let checked = pair.and_then(|(key, value)| match table {
                    Table::Costs if !crate::store::jobs::cost::is_cost(&key, &value) => {
                        Err(crate::store::jobs::cost::damaged())
                    }
                    Table::Evidence => Evidence::decode(&key, &value).map(drop),
                    Table::Books => crate::store::books::check(&key, &value),
                    _ => Ok(()),
                });
                checked.unwrap_or_else(&mut report);
            }
        }
        for id in 1..=txn.last_job()? {
            let checked = txn.job(id).and_then(|job| {
                let mut entries = 0..job.map_or(0, |job| job.entries);
                entries.try_for_each(|index| txn.entry(id, index).map(drop))
            });
            checked.unwrap_or_else(&mut report);
        }
        Ok(positions)
    }
}

impl Transaction<'_> {
    fn check_position(
        &self,
        (position, record): (Position, Record),
        sources: &BTreeSet<SourceId>,
    ) -> Result<(), StoreError> {
        let fact = self.undisputed(&position, record)?;
        let is_lost = |source: SourceId| source.is_outside() && !sources.contains(&source);
        if is_lost(fact.lower_source) || is_lost(fact.upper_source) {
            return Err(StoreError::Damaged(format!("the source of {position}")));
        }
        // A child that cannot be read has been reported in its own right.
        if self.undisputed_children(&position).is_err() {
            return Ok(());
        }
        self.require_unrefuted(&position, fact)?;
        if fact.is_vouched() && !self.has_disputes()? {
            self.solution(&position)?;
        }
        match self.supported(&position, fact)? {
            Some(kept) if (kept.bounds, kept.best) == (fact.bounds, fact.best) => Ok(()),
            _ => Err(StoreError::Damaged(format!("the moves that bound {position}"))),
        }
    }
}
