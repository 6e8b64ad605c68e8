//! Adding another database's facts, evidence and costs, each bound with its source.
//!
//! The order of merging does not change the facts, and merging twice changes nothing. Jobs and
//! hints stay behind.

use std::collections::BTreeMap;

use super::parcel::{NumberedSource, Row};
use crate::{
    game::Position,
    store::{
        Intake, Merged, Parcel, SourceId, Store, StoreError, Transaction,
        facts::{
            evidence::Evidence,
            fact::{Fact, Record},
            key::Key,
        },
        jobs::cost,
    },
};

impl Store {
    /// Adds all that `other` has proven. A position that contradicts ours, or is disputed there, is
    /// told to `report` and left out, and so is every bound that was derived from it.
    pub fn merge(
        &self,
        other: &Self,
        intake: &mut Intake,
        report: impl FnMut(String),
    ) -> Result<(), StoreError> {
        let mut txn = self.transaction();
        other.send(intake, report, |parcel| {
            let (merged, _) = txn.merge(&parcel)?;
            self.relieve(&mut txn).map(|()| merged)
        })?;
        self.commit(txn)?;
        self.merge_books(other)
    }
}

/// Our number for each of a parcel's sources.
struct Numbers(BTreeMap<u64, SourceId>);

impl Numbers {
    fn of(&self, theirs: SourceId) -> Result<SourceId, StoreError> {
        let ours =
            if theirs.is_outside() { self.0.get(&theirs.number).copied() } else { Some(theirs) };
        ours.ok_or_else(|| StoreError::Damaged("a source of the other database".to_owned()))
    }

    fn renumber(&self, fact: Fact) -> Result<Fact, StoreError> {
        let lower_source = self.of(fact.lower_source)?;
        Ok(Fact { lower_source, upper_source: self.of(fact.upper_source)?, ..fact })
    }
}

impl Transaction<'_> {
    /// Takes in `parcel`, unless it has a source that is banned only here. Also returns the
    /// positions whose bounds it has tightened.
    pub fn merge(&mut self, parcel: &Parcel) -> Result<(Merged, Vec<Position>), StoreError> {
        for NumberedSource { source, is_banned, .. } in &parcel.sources {
            if !is_banned && self.ban(source)?.is_some() {
                return Err(StoreError::Barred(source.to_string()));
            }
        }
        let numbered = |it: &NumberedSource| Ok((it.number, self.source_id(&it.source)?));
        let numbers =
            Numbers(parcel.sources.iter().map(numbered).collect::<Result<_, StoreError>>()?);
        let (mut merged, mut tightened) = (Merged::default(), Vec::new());
        for row in &parcel.facts {
            let (position, record) = Record::parse(&row.key, &row.value)?;
            let outcome = self.merge_fact(&position, numbers.renumber(record.fact)?);
            tightened.extend(matches!(outcome, Ok(true)).then_some(position));
            match row.is_early {
                true => Merged::default().count(outcome)?,
                false => merged.count(outcome)?,
            }
        }
        for row in &parcel.evidence {
            let (key, evidence) = Evidence::decode(&row.key, &row.value)?;
            let (source, fact) = (numbers.of(evidence.source)?, numbers.renumber(evidence.fact)?);
            self.keep(&key, Evidence { source, fact, ..evidence })?;
        }
        for Row { key, value, .. } in &parcel.costs {
            let key = match cost::source_of(key) {
                Some(source) => cost::source_key(key[0], numbers.of(source)?),
                None => key.clone(),
            };
            self.merge_cost(key, value)?;
        }
        Ok((merged, tightened))
    }

    /// Merges their `fact`, and returns whether it tightened ours.
    fn merge_fact(&mut self, position: &Position, fact: Fact) -> Result<bool, StoreError> {
        let key = Key::of(position);
        let known = self.fact_at(&key)?;
        let crossed = || self.contradiction(position, known, fact);
        known.merged(fact).ok_or_else(crossed)?;
        if known == fact {
            return Ok(false);
        }
        self.agree_with_children(position, fact)?;
        let mut newer = self.supported(position, fact)?.ok_or_else(crossed)?;
        // A bound that stands keeps its own mark of an import, whatever our children rest on.
        if newer.bounds.lower() == fact.bounds.lower() && newer.best == fact.best {
            newer.lower_source = fact.lower_source;
        }
        if newer.bounds.upper() == fact.bounds.upper() {
            newer.upper_source = fact.upper_source;
        }
        let merged = self.merged_by_name(&key, known, newer).ok_or_else(crossed)?;
        self.replace(&key, [known, newer], merged).map(|()| merged.bounds != known.bounds)
    }

    /// As [`Fact::merged`], but a tie goes by the sources' names, as it would in any database.
    fn merged_by_name(&self, key: &Key, a: Fact, b: Fact) -> Option<Fact> {
        if a == Fact::by_rules(key.position()) {
            return a.merged(b);
        }
        let name = |id: SourceId| id.is_outside().then(|| self.source(id.number).ok()).flatten();
        let rank = |source: SourceId| (source != SourceId::RULES, name(source));
        let low = |fact: Fact| (rank(fact.lower_source), key.encode_move(fact.best));
        let lower = if low(a) <= low(b) { a.merged(b) } else { b.merged(a) };
        let is_first = rank(a.upper_source) <= rank(b.upper_source);
        Fact::joined(lower?, if is_first { a.merged(b) } else { b.merged(a) }?)
    }
}
