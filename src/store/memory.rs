//! Tables in memory, for the simulator and for tests.

use std::{collections::BTreeMap, ops::Bound};

use super::{
    StoreError, Table, Tables, Transaction, Writes,
    facts::fact::{Fact, Record},
    transaction::Rows,
};
use crate::game::Position;

/// They hold only what has been committed, so dropping a transaction is like a power cut.
#[derive(Default)]
pub(crate) struct MemoryTables([BTreeMap<Vec<u8>, Vec<u8>>; Table::ALL.len()]);

impl MemoryTables {
    pub fn transaction(&self) -> Transaction<'_> {
        Transaction::new(self)
    }

    pub fn commit(&mut self, writes: Writes) {
        for ((table, key), value) in writes {
            match value {
                Some(value) => self.0[table as usize].insert(key, value),
                None => self.0[table as usize].remove(&key),
            };
        }
    }

    /// Runs `change` and commits its writes.
    pub fn update<T>(&mut self, change: impl FnOnce(&mut Transaction) -> T) -> T {
        let mut txn = self.transaction();
        let result = change(&mut txn);
        self.commit(txn.into_writes());
        result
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
    fn read(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.0[table as usize].get(key).cloned())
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
