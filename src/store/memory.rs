//! Tables in memory, for the simulator and for tests.

use std::{collections::BTreeMap, ops::Bound};

use super::{
    StoreError, Table, Tables, Transaction, Writes,
    facts::fact::{Fact, Record},
    facts::{filter::Filters, key::Key},
    transaction::{Facts, Rows, fact_keys},
};
use crate::game::{Bounds, Position};

/// They hold only what has been committed, so dropping a transaction is like a power cut.
pub(crate) struct MemoryTables([BTreeMap<Vec<u8>, Vec<u8>>; Table::ALL.len()], Filters);

/// So little that tests meet resident layers and filters alike.
const RESIDENT_BYTES: usize = 64 << 10;

impl Default for MemoryTables {
    fn default() -> Self {
        Self(Default::default(), Filters::new(RESIDENT_BYTES))
    }
}

impl MemoryTables {
    pub fn transaction(&self) -> Transaction<'_> {
        Transaction::new(self)
    }

    pub fn commit(&mut self, writes: Writes) {
        self.1.around(fact_keys(&writes), || {
            for ((table, key), value) in &writes {
                match value {
                    Some(value) => self.0[*table as usize].insert(key.clone(), value.clone()),
                    None => self.0[*table as usize].remove(key),
                };
            }
        });
    }

    /// Deletes the record of `position` alone, as damage might.
    #[cfg(test)]
    pub fn lose(&mut self, position: &Position) {
        self.commit(Writes::from([((Table::Facts, Key::of(position).bytes), None)]));
    }

    /// Drops the filters, as opening a database does.
    #[cfg(test)]
    pub fn forget_filters(&mut self, resident_bytes: usize) {
        self.1 = Filters::new(resident_bytes);
    }

    /// Has every lookup go to the tables, as for layers that are too large.
    #[cfg(test)]
    pub fn abandon_filters(&mut self) {
        self.1.abandon();
    }

    /// Runs `change` and commits its writes.
    pub fn update<T>(&mut self, change: impl FnOnce(&mut Transaction) -> T) -> T {
        let mut txn = self.transaction();
        let result = change(&mut txn);
        self.commit(txn.into_writes());
        result
    }

    /// The bounds in the record of `position`, or none if it has a rival.
    pub fn recorded(&self, position: &Position) -> Result<Bounds, StoreError> {
        let Record { fact, rival } = self.transaction().record(&Key::of(position))?;
        Ok(if rival.is_some() { Bounds::unknown(position.size()) } else { fact.bounds })
    }

    /// Every position that is stored and not disputed, with its fact.
    pub fn facts(&self) -> Result<Vec<(Position, Fact)>, StoreError> {
        let mut facts = Vec::new();
        for (key, value) in &self.0[Table::Facts as usize] {
            let (position, record) = Record::parse(key, value)?;
            facts.extend(record.rival.is_none().then_some((position, record.fact)));
        }
        Ok(facts)
    }
}

impl Tables for MemoryTables {
    fn filters(&self) -> &Filters {
        &self.1
    }

    fn read(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.0[table as usize].get(key).cloned())
    }

    fn layer_from(&self, layer: u8, from: &[u8]) -> Facts<'_> {
        let rows = self.0[Table::Facts as usize].range(from.max(&[layer]).to_vec()..);
        let rows = rows.take_while(move |(key, _)| key[0] == layer);
        Box::new(rows.map(|(key, value)| Ok((key[..].into(), value[..].into()))))
    }

    fn page(
        &self,
        table: Table,
        prefix: &[u8],
        from: &[u8],
        most: usize,
    ) -> Result<Rows, StoreError> {
        let rows =
            self.0[table as usize].range::<[u8], _>((Bound::Included(from), Bound::Unbounded));
        let rows = rows.take_while(|(key, _)| key.starts_with(prefix)).take(most);
        Ok(rows.map(|(key, value)| (key.clone(), value.clone())).collect())
    }
}
