//! A view of the tables that sees its own uncommitted writes.

use std::collections::BTreeMap;

use prost::Message;

use super::StoreError;

/// A column family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Table {
    Meta,
    Facts,
    Hints,
    Sources,
    Jobs,
    Evidence,
}

impl Table {
    pub const ALL: [Self; 6] =
        [Self::Meta, Self::Facts, Self::Hints, Self::Sources, Self::Jobs, Self::Evidence];

    pub fn name(self) -> &'static str {
        match self {
            Self::Meta => "default",
            Self::Facts => "facts",
            Self::Hints => "hints",
            Self::Sources => "sources",
            Self::Jobs => "jobs",
            Self::Evidence => "evidence",
        }
    }
}

/// Committed records.
pub(crate) trait Tables {
    fn read(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError>;
}

/// New values by table and key. `None` deletes.
pub(crate) type Writes = BTreeMap<(Table, Vec<u8>), Option<Vec<u8>>>;

/// Typed access to facts, hints, sources and jobs. Writes are lost unless it is committed.
///
/// Each kind of record adds its methods in its own file. Positions and moves go in and come out in
/// the caller's orientation.
pub(crate) struct Transaction<'a> {
    committed: &'a dyn Tables,
    writes: Writes,
}

impl<'a> Transaction<'a> {
    pub fn new(committed: &'a dyn Tables) -> Self {
        Self { committed, writes: Writes::new() }
    }

    pub fn into_writes(self) -> Writes {
        self.writes
    }

    /// The number of records that it has changed.
    pub(super) fn changes(&self) -> usize {
        self.writes.len()
    }

    pub(super) fn read(&self, table: Table, key: Vec<u8>) -> Result<Option<Vec<u8>>, StoreError> {
        let slot = (table, key);
        match self.writes.get(&slot) {
            Some(written) => Ok(written.clone()),
            None => self.committed.read(table, &slot.1),
        }
    }

    pub(super) fn write(&mut self, table: Table, key: Vec<u8>, value: Vec<u8>) {
        self.writes.insert((table, key), Some(value));
    }

    pub(super) fn delete(&mut self, table: Table, key: Vec<u8>) {
        self.writes.insert((table, key), None);
    }

    /// Reads a protocol buffer and turns it into a checked value.
    pub(super) fn read_message<M: Message + Default, T>(
        &self,
        table: Table,
        key: Vec<u8>,
        check: impl FnOnce(M) -> Option<T>,
    ) -> Result<Option<T>, StoreError> {
        let damaged = || StoreError::Damaged(format!("the table `{}`", table.name()));
        let decode = |bytes: Vec<u8>| M::decode(&*bytes).ok().and_then(check).ok_or_else(damaged);
        self.read(table, key)?.map(decode).transpose()
    }

    /// A counter or an index entry of the table of metadata.
    pub(super) fn number(&self, key: &[u8]) -> Result<Option<u64>, StoreError> {
        self.read_message(Table::Meta, key.to_vec(), Some)
    }

    pub(super) fn set_number(&mut self, key: &[u8], number: u64) {
        self.write(Table::Meta, key.to_vec(), number.encode_to_vec());
    }
}

/// Tables in memory, where a test can drop uncommitted writes as a power cut would.
#[cfg(test)]
#[derive(Default)]
pub(crate) struct MemoryTables(Writes);

#[cfg(test)]
impl MemoryTables {
    /// Runs `change` and commits its writes.
    pub fn update<T>(&mut self, change: impl FnOnce(&mut Transaction) -> T) -> T {
        let mut txn = Transaction::new(self);
        let result = change(&mut txn);
        let writes = txn.into_writes();
        self.0.extend(writes);
        result
    }
}

#[cfg(test)]
impl Tables for MemoryTables {
    fn read(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.0.get(&(table, key.to_vec())).cloned().flatten())
    }
}
