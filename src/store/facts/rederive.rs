//! Deriving again the bounds that had to go while something below them was in doubt.
//!
//! A dispute withdraws all that was derived from its position, and a merge cannot bring what was
//! derived from a proof that waits for its audit. The positions above are noted. When the doubt
//! ends they are derived anew, so the upper part of a proof never has to be found twice.

use std::collections::BTreeSet;

use super::{admit::crossing, fact::Fact, key::Key, parents::all_parents};
use crate::{
    game::Position,
    store::{StoreError, Table, Transaction},
};

const PREFIX: &[u8] = b"underived/";

fn slot(key: &Key) -> Vec<u8> {
    [PREFIX, &key.bytes].concat()
}

impl Transaction<'_> {
    /// Stores what follows for `position` from its children. Returns whether that is news.
    pub(in crate::store) fn derive(&mut self, position: &Position) -> Result<bool, StoreError> {
        let key = Key::of(position);
        let known = self.record(&key)?.fact;
        match Fact::of_moves(position, &self.trusted_moves(&self.children(position)?)?) {
            Some(derived) if known.merged(derived) != Some(known) => {
                Ok(self.admit_fact(&key, derived)? != known.bounds)
            }
            _ => Ok(false),
        }
    }

    /// Notes that the position lacks a derived bound because of a dispute or an audit.
    pub(in crate::store) fn await_derivation(&mut self, key: &Key) {
        self.write(Table::Meta, slot(key), Vec::new());
    }

    /// Whether any dispute or audit is open.
    pub(in crate::store) fn has_doubts(&self) -> Result<bool, StoreError> {
        Ok(self.has_disputes()? || self.has_pending()?)
    }

    /// Derives the noted positions above `settled`, which is no longer in doubt. Returns those whose
    /// bounds have tightened.
    pub fn derive_above(&mut self, settled: &Position) -> Result<Vec<Position>, StoreError> {
        let mut tightened = Vec::new();
        if !self.has_any(Table::Meta, PREFIX)? {
            return Ok(tightened);
        }
        let mut next = BTreeSet::from([(settled.empties(), settled.canonical().0)]);
        while let Some((_, child)) = next.pop_first() {
            for parent in all_parents(&child) {
                if self.read(Table::Meta, slot(&Key::of(&parent)))?.is_none() {
                    continue;
                }
                let derived = self.derive(&parent);
                if matches!(derived, Ok(true)) {
                    next.insert((parent.empties(), parent.canonical().0));
                    tightened.push(parent);
                }
                crossing(derived)?;
            }
        }
        if !self.has_doubts()? {
            let mut noted = Vec::new();
            for (slot, _) in self.scan(Table::Meta, PREFIX)? {
                noted.extend(Key::decode(&slot[PREFIX.len()..]).map(|key| *key.position()));
                self.delete(Table::Meta, slot);
            }
            // Some were held back by a bound that was only suspected. Those that pass come last.
            noted.sort_by_key(|position| (position.empties(), position.must_pass()));
            for position in noted {
                let derived = self.derive(&position);
                tightened.extend(matches!(derived, Ok(true)).then_some(position));
                crossing(derived)?;
            }
        }
        Ok(tightened)
    }
}
