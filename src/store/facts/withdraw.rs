//! Taking bounds back from one position, and from every position whose bounds were derived from it.

use std::collections::BTreeSet;

use super::{
    evidence::Evidence,
    fact::{Fact, Record},
    key::Key,
    parents::parent_by_pass,
};
use crate::{
    game::Position,
    store::{SourceId, StoreError, Table, Transaction},
};

/// A position whose record has been made anew.
struct Rebuilt {
    position: Position,
    /// Whether that has ended its dispute.
    is_settled: bool,
}

/// What came of one record of a sweep.
#[derive(Default)]
pub(in crate::store) struct Cleaned {
    /// The positions that have changed.
    pub positions: u64,
    /// Whether records further on have been written, as a dispute has ended or begun.
    pub has_spread: bool,
}

impl Transaction<'_> {
    /// Withdraws all that is stored for `position`, and all that rests on it. Returns the number of
    /// positions that have changed. The bounds of its children stay.
    pub(in crate::store) fn withdraw(&mut self, position: &Position) -> Result<u64, StoreError> {
        let key = Key::of(position);
        for (slot, _) in self.scan(Table::Evidence, &key.bytes)? {
            self.delete(Table::Evidence, slot);
        }
        if self.stored_record(&key)?.is_none() {
            return Ok(0);
        }
        self.set_record(&key, None);
        let is_settled = self.set_disputed(&key, false)?;
        let changed = 1 + self.withdraw_above(position)?.len() as u64;
        self.review(&[Rebuilt { position: *position, is_settled }]).map(|()| changed)
    }

    /// As [`withdraw`](Self::withdraw), unless all that is stored for `position` is derived.
    pub(in crate::store) fn withdraw_vouched(
        &mut self,
        position: &Position,
    ) -> Result<u64, StoreError> {
        let key = Key::of(position);
        let has_evidence = self.has_any(Table::Evidence, &key.bytes)?;
        let is_vouched = has_evidence || self.record(&key)?.facts().any(|fact| fact.is_vouched());
        if is_vouched { self.withdraw(position) } else { Ok(0) }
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
        if let Some(rebuilt) = self.rebuild(position, &revoked)? {
            self.withdraw_above(position)?;
            self.review(&[rebuilt])?;
        }
        Ok(())
    }

    /// Rids the `record` of `position` of the `revoked` sources and of what its children no longer
    /// bear out, for a sweep that will come to its parents.
    pub(in crate::store) fn clean(
        &mut self,
        position: &Position,
        record: Record,
        revoked: &[u64],
    ) -> Result<Cleaned, StoreError> {
        if self.remains(position, record, revoked)?.is_none() {
            return Ok(Cleaned::default());
        }
        // A parent that passes has as many empties, so the sweep may have been there already.
        let mut rebuilt = Vec::new();
        for position in [*position].into_iter().chain(parent_by_pass(position)) {
            rebuilt.extend(self.rebuild(&position, revoked)?);
        }
        let loosened = self.loosened.len();
        self.review(&rebuilt)?;
        Ok(Cleaned { positions: rebuilt.len() as u64, has_spread: self.loosened.len() > loosened })
    }

    /// Withdraws the derived bounds, at any height, that `position` no longer bears out. Returns
    /// the positions that have changed.
    pub(super) fn withdraw_above(
        &mut self,
        position: &Position,
    ) -> Result<BTreeSet<Position>, StoreError> {
        self.request_recheck()?;
        self.loosened.push(*position);
        let revoked = self.revoked_sources()?.unwrap_or_default();
        let (mut changed, mut next) = (Vec::new(), vec![*position]);
        while let Some(child) = next.pop() {
            for parent in self.parents(&child, None)? {
                if let Some(rebuilt) = self.rebuild(&parent.position, &revoked)? {
                    changed.push(rebuilt);
                    next.push(parent.position);
                }
            }
        }
        self.review(&changed)?;
        Ok(changed.iter().map(|it| it.position.canonical().0).collect())
    }

    /// Follows up on records that were made anew. Evidence that has come back, and a position that
    /// was in dispute, have not been compared with what was admitted meanwhile.
    fn review(&mut self, rebuilt: &[Rebuilt]) -> Result<(), StoreError> {
        let mut unchecked = Vec::new();
        for Rebuilt { position, is_settled } in rebuilt {
            let Record { fact, rival } = self.record(&Key::of(position))?;
            unchecked.extend(
                (rival.is_none() && (fact.is_vouched() || *is_settled)).then_some(*position),
            );
        }
        self.cross_check(unchecked)?;
        for Rebuilt { position, .. } in rebuilt.iter().filter(|it| it.is_settled) {
            let restored = self.derive_above(position)?;
            self.loosened.extend(restored);
        }
        Ok(())
    }

    /// The facts of `record` without the bounds that cite a `revoked` source or that the children
    /// do not bear out. `None` if it has no such bound.
    fn remains(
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
    /// evidence of the sources that are not `revoked`. `None` if it has not changed.
    fn rebuild(
        &mut self,
        position: &Position,
        revoked: &[u64],
    ) -> Result<Option<Rebuilt>, StoreError> {
        let key = Key::of(position);
        let Some(old) = self.stored_record(&key)? else { return Ok(None) };
        let Some(mut facts) = self.remains(position, old, revoked)? else { return Ok(None) };
        for evidence in self.evidence(&key)? {
            facts.extend((!evidence.source.is_among(revoked)).then_some(evidence.fact));
        }
        self.set_record(&key, None);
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
        let is_settled = old.rival.is_some() && new.rival.is_none();
        Ok((new != old).then_some(Rebuilt { position: *position, is_settled }))
    }
}
