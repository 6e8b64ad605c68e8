//! A view of the tables that sees its own uncommitted writes.

use std::{cell::OnceCell, collections::BTreeMap};

use prost::Message;
use smallvec::SmallVec;

use super::{
    StoreError,
    facts::{filter::Filters, records::Index},
};
use crate::game::Position;

/// A column family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Table {
    Meta,
    Facts,
    Hints,
    Sources,
    Jobs,
    Evidence,
    Books,
    Costs,
}

impl Table {
    pub const ALL: [Self; 8] = [
        Self::Meta,
        Self::Facts,
        Self::Hints,
        Self::Sources,
        Self::Jobs,
        Self::Evidence,
        Self::Books,
        Self::Costs,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Meta => "default",
            Self::Facts => "facts",
            Self::Hints => "hints",
            Self::Sources => "sources",
            Self::Jobs => "jobs",
            Self::Evidence => "evidence",
            Self::Books => "books",
            Self::Costs => "costs",
        }
    }
}

/// Keys with their values, in order.
pub(crate) type Rows = Vec<(Vec<u8>, Vec<u8>)>;

/// Enough for any position's key, and for nearly any fact.
pub(crate) const INLINE_BYTES: usize = 24;
pub(crate) type Inline = SmallVec<[u8; INLINE_BYTES]>;
/// A key and its value, which need no allocation if they are short.
pub(crate) type InlinePair = (Inline, Inline);
pub(crate) type Facts<'a> = Box<dyn Iterator<Item = Result<InlinePair, StoreError>> + 'a>;

/// Committed records.
pub(crate) trait Tables {
    fn read(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError>;

    /// As [`read`](Self::read) for each of `keys`, which are in order. `table` is not that of facts.
    fn read_sorted(
        &self,
        table: Table,
        keys: &[Vec<u8>],
    ) -> Vec<Result<Option<Vec<u8>>, StoreError>> {
        keys.iter().map(|key| self.read(table, key)).collect()
    }

    /// The facts of `layer` in order, beginning at the key `from`.
    fn layer_from(&self, layer: u8, from: &[u8]) -> Facts<'_>;

    /// Up to `most` of the records whose keys start with `prefix`, beginning at the key `from`.
    fn page(
        &self,
        table: Table,
        prefix: &[u8],
        from: &[u8],
        most: usize,
    ) -> Result<Rows, StoreError>;

    /// The filters of its facts, which must be told of each commit.
    fn filters(&self) -> &Filters;
}

/// New values by table and key. `None` deletes.
pub(crate) type Writes = BTreeMap<(Table, Vec<u8>), Option<Vec<u8>>>;

/// The keys of the facts that `writes` store or delete.
pub(super) fn fact_keys(writes: &Writes) -> impl Iterator<Item = &[u8]> + Clone {
    writes.keys().filter(|(table, _)| *table == Table::Facts).map(|(_, key)| &key[..])
}

/// Typed access to facts, hints, sources and jobs. Writes are lost unless it is committed.
///
/// Each kind of record adds its methods in its own file. Positions and moves go in and come out in
/// the caller's orientation.
pub(crate) struct Transaction<'a> {
    pub(super) committed: &'a dyn Tables,
    writes: Writes,
    pub(super) index: Index,
    /// Whether any position is disputed, once that has been looked up.
    pub(super) has_disputes: OnceCell<bool>,
    /// The positions whose bounds have been withdrawn, disputed or restored.
    pub(super) loosened: Vec<Position>,
}

impl<'a> Transaction<'a> {
    pub fn new(committed: &'a dyn Tables) -> Self {
        let (writes, index, has_disputes, loosened) = Default::default();
        Self { committed, writes, index, has_disputes, loosened }
    }

    pub fn into_writes(self) -> Writes {
        self.writes
    }

    /// The positions whose bounds have done anything but tighten since the last call. Whoever keeps
    /// a copy of their bounds must drop it.
    pub fn take_loosened(&mut self) -> Vec<Position> {
        std::mem::take(&mut self.loosened)
    }

    /// The number of records that it has changed.
    pub(super) fn changes(&self) -> usize {
        self.writes.len()
    }

    /// The keys of `table` that it has changed and that begin with `first`.
    pub(super) fn changed(&self, table: Table, first: u8) -> impl Iterator<Item = &[u8]> {
        let slots = self.writes.range((table, vec![first])..).map(|(slot, _)| slot);
        slots
            .take_while(move |(other, key)| *other == table && key[0] == first)
            .map(|(_, key)| &key[..])
    }

    pub(super) fn read(&self, table: Table, key: Vec<u8>) -> Result<Option<Vec<u8>>, StoreError> {
        let slot = (table, key);
        match self.writes.get(&slot) {
            Some(written) => Ok(written.clone()),
            None => self.committed.read(table, &slot.1),
        }
    }

    /// As [`Tables::read_sorted`], with its own writes.
    pub(super) fn read_sorted(
        &self,
        table: Table,
        keys: &[Vec<u8>],
    ) -> Vec<Result<Option<Vec<u8>>, StoreError>> {
        match self.writes.is_empty() {
            true => self.committed.read_sorted(table, keys),
            false => keys.iter().map(|key| self.read(table, key.clone())).collect(),
        }
    }

    /// As [`Tables::page`], with its own writes. Also gives the key at which to go on, if there may
    /// be more.
    pub(super) fn page(
        &self,
        table: Table,
        prefix: &[u8],
        from: &[u8],
        most: usize,
    ) -> Result<(Rows, Option<Vec<u8>>), StoreError> {
        let mut rows = self.committed.page(table, prefix, from, most.saturating_add(1))?;
        let next = if rows.len() > most { rows.pop().map(|row| row.0) } else { None };
        let mut rows = BTreeMap::from_iter(rows);
        for ((written, key), value) in self.writes.range((table, from.to_vec())..) {
            let is_beyond = next.as_ref().is_some_and(|next| key >= next);
            match value {
                _ if *written != table || !key.starts_with(prefix) || is_beyond => break,
                Some(value) => rows.insert(key.clone(), value.clone()),
                None => rows.remove(key),
            };
        }
        Ok((rows.into_iter().collect(), next))
    }

    /// All the records whose keys start with `prefix`. They must be few enough for memory.
    pub(super) fn scan(&self, table: Table, prefix: &[u8]) -> Result<Rows, StoreError> {
        Ok(self.page(table, prefix, prefix, usize::MAX)?.0)
    }

    /// Sets a record that is no fact. Facts have a way in of their own, which checks them.
    pub(super) fn write(&mut self, table: Table, key: Vec<u8>, value: Vec<u8>) {
        assert_ne!(table, Table::Facts);
        self.change(table, key, Some(value));
    }

    /// Deletes a record that is no fact.
    pub(super) fn delete(&mut self, table: Table, key: Vec<u8>) {
        assert_ne!(table, Table::Facts);
        self.change(table, key, None);
    }

    /// Sets or deletes any record. Only the above and `facts::records` call it.
    pub(super) fn change(&mut self, table: Table, key: Vec<u8>, value: Option<Vec<u8>>) {
        self.writes.insert((table, key), value);
    }

    /// Whether any key of `table` starts with `prefix`.
    pub(super) fn has_any(&self, table: Table, prefix: &[u8]) -> Result<bool, StoreError> {
        let mut from = Some(prefix.to_vec());
        while let Some(start) = from {
            let rows;
            (rows, from) = self.page(table, prefix, &start, 16)?;
            if !rows.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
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
