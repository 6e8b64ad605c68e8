//! Reading facts, and adding to them.

use super::{
    fact::{Fact, Record},
    key::Key,
};
use crate::{
    game::{Bounds, Move, Position},
    store::{Proof, SourceId, StoreError, Transaction, error::Contradiction, transaction::Table},
};

impl Transaction<'_> {
    /// What is stored about `position`, or else what the rules say. An error if it is disputed.
    pub fn fact(&self, position: &Position) -> Result<Fact, StoreError> {
        self.fact_at(&Key::of(position))
    }

    pub(in crate::store) fn fact_at(&self, key: &Key) -> Result<Fact, StoreError> {
        self.undisputed(key.position(), self.record(key)?)
    }

    /// The fact of a record, unless it has a rival.
    pub fn undisputed(&self, position: &Position, record: Record) -> Result<Fact, StoreError> {
        match record.rival {
            None => Ok(record.fact),
            Some(rival) => Err(self.contradiction(position, record.fact, rival)),
        }
    }

    pub(in crate::store) fn record(&self, key: &Key) -> Result<Record, StoreError> {
        let by_rules = || Record { fact: Fact::by_rules(key.position()), rival: None };
        Ok(self.stored_record(key)?.unwrap_or_else(by_rules))
    }

    pub(in crate::store) fn stored_record(&self, key: &Key) -> Result<Option<Record>, StoreError> {
        let damaged = || StoreError::Damaged(key.position().to_string());
        let decode = |bytes: Vec<u8>| Record::decode(key, &bytes).ok_or_else(damaged);
        self.read(Table::Facts, key.bytes.clone())?.map(decode).transpose()
    }

    /// The fact after each legal move, in reading order.
    pub(in crate::store) fn children(
        &self,
        position: &Position,
    ) -> Result<Vec<(Move, Fact)>, StoreError> {
        position.children().map(|(turn, child)| Ok((turn, self.fact(&child)?))).collect()
    }

    /// As [`children`](Self::children), with only what the rules say of a disputed child.
    pub(in crate::store) fn undisputed_children(
        &self,
        position: &Position,
    ) -> Result<Vec<(Move, Fact)>, StoreError> {
        let read = |(turn, child)| {
            let Record { fact, rival } = self.record(&Key::of(&child))?;
            Ok((turn, if rival.is_some() { Fact::by_rules(&child) } else { fact }))
        };
        position.children().map(read).collect()
    }

    /// Adds `proof` to what is known, and returns the position's bounds.
    ///
    /// A proof that contradicts the stored bounds is an error, and also opens a dispute, which
    /// outlives the process if the transaction is committed.
    pub fn learn(&mut self, proof: &Proof, source: SourceId) -> Result<Bounds, StoreError> {
        let mut fact = Fact::of(proof, source);
        if source == SourceId::DERIVED && self.has_imports()? {
            fact = self.supported(proof.position(), fact)?.unwrap_or(fact);
        }
        self.add(&Key::of(proof.position()), fact)
    }

    /// As [`learn`](Self::learn), for a fact that has its sources.
    pub(in crate::store) fn add(&mut self, key: &Key, newer: Fact) -> Result<Bounds, StoreError> {
        let record = self.insert(key, newer)?;
        if record.rival.is_some() {
            self.open_dispute(key.position())?;
        }
        Ok(self.undisputed(key.position(), record)?.bounds)
    }

    /// Merges `newer` into the record, or stores it as the rival. If there is a rival already, it
    /// is kept as evidence. Returns the record.
    pub(in crate::store) fn insert(
        &mut self,
        key: &Key,
        newer: Fact,
    ) -> Result<Record, StoreError> {
        let record @ Record { fact: known, rival } = self.record(key)?;
        if rival.is_some() {
            return self
                .keep_displaced(key, newer, Fact::by_rules(key.position()))
                .map(|()| record);
        }
        let Some(merged) = known.merged(newer) else {
            let dispute = Record { fact: known, rival: Some(newer) };
            self.write(Table::Facts, key.bytes.clone(), dispute.encode(key));
            return Ok(dispute);
        };
        self.replace(key, [known, newer], merged).map(|()| Record { fact: merged, rival: None })
    }

    /// Stores `merged`, which was made of the stored fact and a newer one.
    pub(in crate::store) fn replace(
        &mut self,
        key: &Key,
        [known, newer]: [Fact; 2],
        merged: Fact,
    ) -> Result<(), StoreError> {
        if merged != known {
            let record = Record { fact: merged, rival: None };
            self.write(Table::Facts, key.bytes.clone(), record.encode(key));
        }
        self.keep_displaced(key, known, merged)?;
        self.keep_displaced(key, newer, merged)
    }

    /// `fact` with each derived bound cut down to what the stored children bear out, and marked
    /// as imported if they are. A disputed child bears out nothing. `None` if its bounds then cross.
    pub(in crate::store) fn supported(
        &self,
        position: &Position,
        fact: Fact,
    ) -> Result<Option<Fact>, StoreError> {
        if !fact.is_derived() {
            return Ok(Some(fact));
        }
        let children = self.undisputed_children(position)?;
        let rules = Fact::by_rules(position);
        let derived = Fact::of_moves(position, &children).and_then(|found| rules.merged(found));
        let derived = derived.unwrap_or(rules);
        let reaches = |&&(turn, child): &&(Move, Fact)| {
            fact.best == Some(turn) && -child.bounds.upper() >= fact.bounds.lower()
        };
        let lower = match children.iter().find(reaches) {
            _ if !fact.lower_source.is_derived() => fact,
            Some((_, child)) => {
                Fact { lower_source: SourceId::derived(child.upper_source.is_imported()), ..fact }
            }
            None => derived,
        };
        let upper = match derived.bounds.upper() <= fact.bounds.upper() {
            _ if !fact.upper_source.is_derived() => fact,
            true => Fact { upper_source: derived.upper_source, ..fact },
            false => derived,
        };
        Ok(Fact::joined(lower, upper))
    }

    /// The error for two facts whose bounds cross, naming the sources of the two that do.
    pub(in crate::store) fn contradiction(
        &self,
        position: &Position,
        first: Fact,
        second: Fact,
    ) -> StoreError {
        let sources = if first.bounds.lower() > second.bounds.upper() {
            [first.lower_source, second.upper_source]
        } else {
            [first.upper_source, second.lower_source]
        };
        let [first_source, second_source] = sources.map(|source| self.describe_source(source));
        StoreError::Contradiction(Box::new(Contradiction {
            position: *position,
            first: first.bounds,
            first_source,
            second: second.bounds,
            second_source,
        }))
    }
}
