//! The search that has been spent on each position, and by each source.
//!
//! A total is kept as one count for each run that added to it. A run only ever raises its own
//! count, so two databases are merged by taking the greater count of each run: nothing is lost, and
//! nothing is counted twice, even if one began as a copy of the other.

use crate::{
    game::Position,
    store::{SourceId, StoreError, Transaction, facts::key::Key, transaction::Table},
};

/// What the keys of a source's totals begin with, before its number. No position's key does.
const SOURCE_UNITS: u8 = 0xfe;
const SOURCE_NODES: u8 = 0xff;

/// Names one run of a coordinator or a solver. It is random, so no two databases share one by chance.
pub(crate) type RunId = u64;

/// Each run's count.
#[derive(Default)]
struct Counts(Vec<(RunId, u64)>);

impl Counts {
    fn decode(mut bytes: &[u8]) -> Option<Self> {
        let mut counts = Vec::new();
        while let Some((run, mut rest)) = bytes.split_first_chunk() {
            counts.push((
                RunId::from_be_bytes(*run),
                prost::encoding::decode_varint(&mut rest).ok()?,
            ));
            bytes = rest;
        }
        bytes.is_empty().then_some(Self(counts))
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &(run, count) in &self.0 {
            bytes.extend(run.to_be_bytes());
            prost::encoding::encode_varint(count, &mut bytes);
        }
        bytes
    }

    fn of(&mut self, run: RunId) -> &mut u64 {
        let place = self.0.partition_point(|&(other, _)| other < run);
        if self.0.get(place).is_none_or(|&(other, _)| other != run) {
            self.0.insert(place, (run, 0));
        }
        &mut self.0[place].1
    }

    fn total(&self) -> u64 {
        self.0.iter().fold(0, |sum, &(_, count)| sum.saturating_add(count))
    }
}

/// Whether this is a record of the table of costs.
pub(in crate::store) fn is_cost(key: &[u8], value: &[u8]) -> bool {
    (source_of(key).is_some() || Key::decode(key).is_some())
        && Counts::decode(value).is_some_and(|counts| !counts.0.is_empty())
}

/// The source whose total has `key`, unless it is a position's.
pub(in crate::store) fn source_of(key: &[u8]) -> Option<SourceId> {
    let (_, number) = key.split_first().filter(|(kind, _)| **kind >= SOURCE_UNITS)?;
    Some(SourceId::search(u64::from_be_bytes(number.try_into().ok()?)))
}

pub(in crate::store) fn source_key(kind: u8, source: SourceId) -> Vec<u8> {
    [&[kind][..], &source.number.to_be_bytes()].concat()
}

pub(in crate::store) fn damaged() -> StoreError {
    StoreError::Damaged("the table `costs`".to_owned())
}

impl Transaction<'_> {
    /// All the search that has ever been charged to `position`.
    pub fn total_nodes(&self, position: &Position) -> Result<u64, StoreError> {
        Ok(self.counts(&Key::of(position).bytes)?.total())
    }

    /// The same for the positions with these `keys`, which are in order.
    pub(in crate::store) fn totals(&self, keys: &[Vec<u8>]) -> Vec<Result<u64, StoreError>> {
        let total = |bytes: Option<Vec<u8>>| {
            Counts::decode(&bytes.unwrap_or_default()).map(|it| it.total())
        };
        let records = self.read_sorted(Table::Costs, keys).into_iter();
        records.map(|record| total(record?).ok_or_else(damaged)).collect()
    }

    /// Adds `nodes` of `run` to the total of `position`.
    pub fn charge(
        &mut self,
        position: &Position,
        run: RunId,
        nodes: u64,
    ) -> Result<(), StoreError> {
        self.raise(Key::of(position).bytes, run, nodes)
    }

    /// Counts a unit of `nodes` for `source`.
    pub fn count_unit(
        &mut self,
        source: SourceId,
        run: RunId,
        nodes: u64,
    ) -> Result<(), StoreError> {
        self.raise(source_key(SOURCE_UNITS, source), run, u64::from(nodes > 0))?;
        self.raise(source_key(SOURCE_NODES, source), run, nodes)
    }

    /// The units that have been counted for `source`, and their nodes.
    pub(in crate::store) fn units_of(&self, source: SourceId) -> Result<[u64; 2], StoreError> {
        let total = |kind| self.counts(&source_key(kind, source)).map(|counts| counts.total());
        Ok([total(SOURCE_UNITS)?, total(SOURCE_NODES)?])
    }

    /// Takes back the count of a source's units, which is revoked.
    pub(in crate::store) fn forget_units(&mut self, source: SourceId) {
        for kind in [SOURCE_UNITS, SOURCE_NODES] {
            self.delete(Table::Costs, source_key(kind, source));
        }
    }

    /// Takes in the `value` that another database has at `key`.
    pub(in crate::store) fn merge_cost(
        &mut self,
        key: Vec<u8>,
        value: &[u8],
    ) -> Result<(), StoreError> {
        let theirs = Counts::decode(value).filter(|_| is_cost(&key, value)).ok_or_else(damaged)?;
        let mut ours = self.counts(&key)?;
        for (run, count) in theirs.0 {
            *ours.of(run) = count.max(*ours.of(run));
        }
        self.write(Table::Costs, key, ours.encode());
        Ok(())
    }

    fn counts(&self, key: &[u8]) -> Result<Counts, StoreError> {
        let bytes = self.read(Table::Costs, key.to_vec())?.unwrap_or_default();
        Counts::decode(&bytes).ok_or_else(damaged)
    }

    pub(in crate::store) fn raise(
        &mut self,
        key: Vec<u8>,
        run: RunId,
        by: u64,
    ) -> Result<(), StoreError> {
        if by > 0 {
            let mut counts = self.counts(&key)?;
            let count = counts.of(run);
            *count = count.saturating_add(by);
            self.write(Table::Costs, key, counts.encode());
        }
        Ok(())
    }
}
