//! Taking bounds back from one position, and from every position whose bounds were derived from it.

use super::{
    evidence::Evidence,
    fact::{Fact, Record},
    key::Key,
    parents::parents,
};
use crate::{
    game::Position,
    store::{SourceId, StoreError, Transaction, transaction::Table},
};

impl Transaction<'_> {
    /// Withdraws all that is stored for `position`, and all that rests on it. Returns the number of
    /// positions that have changed. The bounds of its children stay.
    pub fn withdraw(&mut self, position: &Position) -> Result<u64, StoreError> {
        let key = Key::of(position);
        for (slot, _) in self.scan(Table::Evidence, &key.bytes)? {
            self.delete(Table::Evidence, slot);
        }
        if self.read(Table::Facts, key.bytes.clone())?.is_none() {
            return Ok(0);
        }
        self.delete(Table::Facts, key.bytes.clone());
        self.set_disputed(&key, false)?;
        Ok(1 + self.withdraw_above(position)?)
    }

    /// Withdraws what `sources` said of `position`, and all that rests on it. So too for any source
    /// that is being revoked.
    pub(in crate::store) fn withdraw_from(
        &mut self,
        position: &Position,
        sources: &[SourceId],
    ) -> Result<(), StoreError> {
        let (key, mut revoked) = (Key::of(position), self.revoked_sources()?.unwrap_or_default());
        for source in sources.iter().filter(|source| source.is_outside()) {
            self.delete(Table::Evidence, Evidence::slot(&key, *source));
            revoked.push(source.number);
        }
        revoked.sort_unstable();
        if self.rebuild(position, &revoked)? {
            self.withdraw_above(position)?;
        }
        Ok(())
    }

    /// Withdraws the derived bounds, at any height, that `position` no longer bears out. Returns
    /// the number of positions that have changed.
    pub(in crate::store) fn withdraw_above(
        &mut self,
        position: &Position,
    ) -> Result<u64, StoreError> {
        self.request_recheck()?;
        self.loosened.push(*position);
        let revoked = self.revoked_sources()?.unwrap_or_default();
        let (mut changed, mut next) = (std::collections::BTreeSet::new(), vec![*position]);
        while let Some(child) = next.pop() {
            for parent in parents(&child) {
                if self.rebuild(&parent, &revoked)? {
                    changed.insert(parent.canonical().0);
                    next.push(parent);
                }
            }
        }
        Ok(changed.len() as u64)
    }

    /// The facts of `record` without the bounds that cite a `revoked` source or that the children
    /// do not bear out. `None` if it has no such bound.
    pub(in crate::store) fn remains(
        &self,
        position: &Position,
        record: Record,
        revoked: &[u64],
    ) -> Result<Option<Vec<Fact>>, StoreError> {
        let mut facts = Vec::new();
        for fact in record.facts() {
            let trusted = fact.filter(position, |source| !source.is_among(revoked));
            let searched = trusted.filter(position, SourceId::is_outside);
            facts.push(self.supported(position, trusted)?.unwrap_or(searched));
        }
        Ok(Some(facts).filter(|facts| !facts.iter().copied().eq(record.facts())))
    }

    /// Makes the record of `position` anew from its [`remains`](Self::remains) and from the
    /// evidence of the sources that are not `revoked`. Returns whether it has changed.
    pub(in crate::store) fn rebuild(
        &mut self,
        position: &Position,
        revoked: &[u64],
    ) -> Result<bool, StoreError> {
        let key = Key::of(position);
        let Some(old) = self.stored_record(&key)? else { return Ok(false) };
        let Some(mut facts) = self.remains(position, old, revoked)? else { return Ok(false) };
        for (slot, bytes) in self.scan(Table::Evidence, &key.bytes)? {
            let evidence = Evidence::at(&key, &slot, &bytes)?;
            facts.extend((!evidence.source.is_among(revoked)).then_some(evidence.fact));
        }
        self.delete(Table::Facts, key.bytes.clone());
        for fact in facts.into_iter().filter(|&fact| fact != Fact::by_rules(position)) {
            self.insert(&key, fact)?;
        }
        // A dispute with its own children lasts for as long as they say what they did.
        if old.rival.is_some() {
            self.oppose_by_children(&key)?;
        }
        let new = self.record(&key)?;
        self.set_disputed(&key, new.rival.is_some())?;
        self.loosened.extend((new != old).then_some(*position));
        Ok(new != old)
    }
}
