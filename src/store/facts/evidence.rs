//! What a search has said of a position, where the facts do not cite it for that.
//!
//! There is a record for every searched bound that another has displaced. So revoking one source
//! brings back all that the others had proved. Format 2 also had one for every unit.

use prost::Message;

use super::{fact::Fact, key::Key};
use crate::store::{SourceId, StoreError, Transaction, transaction::Table};

/// The word of one source on one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::store) struct Evidence {
    pub source: SourceId,
    pub fact: Fact,
    /// The nodes of the longest unit that it ran on the position under format 2, or 0.
    pub nodes: u64,
}

impl Evidence {
    /// The key of what `source` said of a position.
    pub fn slot(key: &Key, source: SourceId) -> Vec<u8> {
        [&key.bytes[..], &source.number.to_be_bytes()].concat()
    }

    /// The record at `slot`, which is a position's key and a source's number.
    pub fn decode(slot: &[u8], bytes: &[u8]) -> Result<(Key, Self), StoreError> {
        let key = slot.split_last_chunk::<8>().and_then(|(position, _)| Key::decode(position));
        let key = key.ok_or_else(damaged)?;
        Self::at(&key, slot, bytes).map(|evidence| (key, evidence))
    }

    /// As [`decode`](Self::decode), with its move in the orientation of `key`.
    pub fn at(key: &Key, slot: &[u8], mut bytes: &[u8]) -> Result<Self, StoreError> {
        let source = SourceId::search(u64::from_be_bytes(*slot.last_chunk().ok_or_else(damaged)?));
        let fact = Fact::decode(key, &mut bytes).ok_or_else(damaged)?;
        let nodes = u64::decode(bytes).map_err(|_| damaged())?;
        Ok(Self { source, fact, nodes })
    }
}

fn damaged() -> StoreError {
    StoreError::Damaged("the table `evidence`".to_owned())
}

impl Transaction<'_> {
    /// At least the nodes of the longest unit that `source` ran on a position, or 0.
    pub(in crate::store) fn nodes_spent_by(
        &self,
        key: &Key,
        source: SourceId,
    ) -> Result<u64, StoreError> {
        let slot = Evidence::slot(key, source);
        let bytes = self.read(Table::Evidence, slot.clone())?;
        let evidence = bytes.map(|bytes| Evidence::at(key, &slot, &bytes)).transpose()?;
        Ok(evidence.map_or(0, |it| it.nodes).max(self.total_nodes(key.position())?))
    }

    /// All the evidence on one position.
    pub(super) fn evidence(&self, key: &Key) -> Result<Vec<Evidence>, StoreError> {
        let rows = self.scan(Table::Evidence, &key.bytes)?;
        rows.iter().map(|(slot, bytes)| Evidence::at(key, slot, bytes)).collect()
    }

    /// Keeps the searched bounds of `fact` for which `stored` cites another source.
    pub(super) fn keep_displaced(
        &mut self,
        key: &Key,
        fact: Fact,
        stored: Fact,
    ) -> Result<(), StoreError> {
        let rules = Fact::by_rules(key.position());
        let sides = [
            (fact.lower_source, stored.lower_source, Fact::joined(fact, rules)),
            (fact.upper_source, stored.upper_source, Fact::joined(rules, fact)),
        ];
        for (source, cited, side) in sides {
            let is_lost = source != cited && source.is_worker();
            if let Some(fact) = side.filter(|side| is_lost && side.bounds != rules.bounds) {
                self.keep(key, Evidence { source, fact, nodes: 0 })?;
            }
        }
        Ok(())
    }

    /// Adds `newer` to what its source has said before. Should the two cross, the first stays.
    pub(super) fn keep(&mut self, key: &Key, mut newer: Evidence) -> Result<(), StoreError> {
        let slot = Evidence::slot(key, newer.source);
        if let Some(bytes) = self.read(Table::Evidence, slot.clone())? {
            let older = Evidence::at(key, &slot, &bytes)?;
            newer.fact = older.fact.merged(newer.fact).unwrap_or(older.fact);
            newer.nodes = newer.nodes.max(older.nodes);
        }
        let mut bytes = Vec::new();
        newer.fact.encode(key, &mut bytes);
        bytes.extend(newer.nodes.encode_to_vec());
        self.write(Table::Evidence, slot, bytes);
        Ok(())
    }
}
