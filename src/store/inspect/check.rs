//! Reading a whole database to find what is wrong with it, short of searching.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::{
    game::Position,
    store::{
        SourceId, Store, StoreError, Transaction,
        facts::{evidence::Evidence, fact::Record},
        transaction::{InlinePair, Table},
    },
};

/// The facts that are checked side by side.
const ROUND: usize = 1 << 16;
/// The layers that stay in memory below the one that is being checked.
const LAYERS_BELOW: u8 = 2;

impl Store {
    /// Tells `report` each fault, and returns the number of positions read.
    ///
    /// It verifies every block's checksum, that each record is well formed with a legal move and a
    /// known source, that no position contradicts those below it, and that its children bear out each
    /// derived bound. A table ends at its first bad block.
    pub fn check(&self, mut report: impl FnMut(StoreError)) -> Result<u64, StoreError> {
        let txn = self.transaction();
        let sources = BTreeSet::from_iter(txn.sources()?.into_iter().map(|(id, _)| id));
        let positions = self.check_facts(&sources, &mut report);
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

    /// Checks the facts with the current pool of threads, and counts those that can be read.
    fn check_facts(
        &self,
        sources: &BTreeSet<SourceId>,
        report: &mut impl FnMut(StoreError),
    ) -> u64 {
        let (mut facts, mut positions) = (self.inline_facts_from(&[], &[], None), 0);
        loop {
            let round = Vec::from_iter(facts.by_ref().take(ROUND));
            let Some(first) = round.first() else { return positions };
            // The layers come from the lowest up, and a position's check seldom reads far below it.
            let layer = first.as_ref().map_or(0, |(key, _)| key.first().copied().unwrap_or(0));
            (0..layer.saturating_sub(LAYERS_BELOW)).for_each(|done| self.filters.release(done));
            let check = |txn: &mut Transaction, pair: Result<InlinePair, StoreError>| {
                let found = pair.and_then(|(key, value)| Record::parse(&key, &value));
                (
                    found.is_ok(),
                    found.and_then(|it| txn.check_position(it, sources)).err().map(Box::new),
                )
            };
            let checked = round.into_par_iter().map_init(|| self.transaction(), check);
            for (is_read, fault) in checked.collect::<Vec<_>>() {
                positions += u64::from(is_read);
                fault.into_iter().for_each(|fault| report(*fault));
            }
        }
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
        let Ok(children) = self.telling_moves(&position) else { return Ok(()) };
        self.require_unrefuted(&position, fact)?;
        if fact.is_vouched() && !self.has_disputes()? {
            self.solution(&position)?;
        }
        match fact.supported_by(&position, &children) {
            Some(kept) if (kept.bounds, kept.best) == (fact.bounds, fact.best) => Ok(()),
            _ => Err(StoreError::Damaged(format!("the moves that bound {position}"))),
        }
    }
}
