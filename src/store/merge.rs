//! Adding another database's facts and evidence, each bound with its source, and its opening books.
//!
//! The order of merging does not change the facts, and merging twice changes nothing. Jobs and
//! hints stay behind.

use std::collections::BTreeMap;

use super::{
    Intake, Source, SourceId, Store, StoreError, Transaction, evidence::Evidence, fact::Fact,
    key::Key, transaction::Table,
};
use crate::game::{Move, Position};

struct Merger<'a> {
    ours: Transaction<'a>,
    theirs: Transaction<'a>,
    /// Our number for each of their sources.
    numbers: BTreeMap<SourceId, SourceId>,
    /// Our sources, whose order settles ties in the same way in every database.
    sources: BTreeMap<SourceId, Source>,
}

impl Store {
    /// Adds all that `other` has proven. A position that contradicts ours, or is disputed there, is
    /// told to `report` and left out, and so is every bound that was derived from it.
    pub fn merge(
        &self,
        other: &Self,
        intake: &mut Intake,
        mut report: impl FnMut(StoreError),
    ) -> Result<(), StoreError> {
        let (mut ours, theirs, mut numbers) =
            (self.transaction(), other.transaction(), BTreeMap::new());
        for (id, source) in theirs.sources()? {
            if ours.ban(&source)?.is_some() && theirs.ban(&source)?.is_none() {
                return Err(StoreError::Barred(source.to_string()));
            }
            numbers.insert(id, ours.source_id(&source)?);
        }
        let sources = ours.sources()?.into_iter().collect();
        let mut merger = Merger { ours, theirs, numbers, sources };
        for found in other.records() {
            let (position, record) = found?;
            let fact = merger.theirs.undisputed(&position, record);
            intake.count(fact.and_then(|fact| merger.add(&position, fact)), &mut report)?;
            self.relieve(&mut merger.ours)?;
        }
        for pair in other.scan(Table::Evidence, &[], None) {
            let (slot, bytes) = pair?;
            let (key, evidence) = Evidence::decode(&slot, &bytes)?;
            let (source, fact) = (merger.number(evidence.source)?, merger.renumber(evidence.fact)?);
            merger.ours.keep(&key, Evidence { source, fact, ..evidence })?;
            self.relieve(&mut merger.ours)?;
        }
        self.commit(merger.ours)?;
        self.merge_books(other)
    }
}

impl Merger<'_> {
    /// Merges their `fact`, and returns whether it tightened ours.
    fn add(&mut self, position: &Position, fact: Fact) -> Result<bool, StoreError> {
        // Every other child has fewer empties, and so has come already.
        if let Ok(passed) = position.play(Move::Pass) {
            let added = self.theirs.fact(&passed).and_then(|fact| self.add(&passed, fact));
            added.or_else(|error| if error.is_contradiction() { Ok(false) } else { Err(error) })?;
        }
        let (key, fact) = (Key::of(position), self.renumber(fact)?);
        let known = self.ours.fact_at(&key)?;
        let crossed = || self.ours.contradiction(position, known, fact);
        known.merged(fact).ok_or_else(crossed)?;
        if known == fact {
            return Ok(false);
        }
        self.ours.agree_with_children(position, fact)?;
        let mut newer = self.ours.supported(position, fact)?.ok_or_else(crossed)?;
        // A bound that stands keeps its own mark of an import, whatever our children rest on.
        if newer.bounds.lower() == fact.bounds.lower() && newer.best == fact.best {
            newer.lower_source = fact.lower_source;
        }
        if newer.bounds.upper() == fact.bounds.upper() {
            newer.upper_source = fact.upper_source;
        }
        let merged = self.merged(&key, known, newer).ok_or_else(crossed)?;
        self.ours.replace(&key, [known, newer], merged).map(|()| merged.bounds != known.bounds)
    }

    /// As [`Fact::merged`], but a tie does not go to the older.
    fn merged(&self, key: &Key, a: Fact, b: Fact) -> Option<Fact> {
        let rank = |source: SourceId| (source != SourceId::RULES, self.sources.get(&source));
        let low = |fact: Fact| (rank(fact.lower_source), key.encode_move(fact.best));
        let lower = if low(a) <= low(b) { a.merged(b) } else { b.merged(a) };
        let is_first = rank(a.upper_source) <= rank(b.upper_source);
        Fact::joined(lower?, if is_first { a.merged(b) } else { b.merged(a) }?)
    }

    fn renumber(&self, fact: Fact) -> Result<Fact, StoreError> {
        let lower_source = self.number(fact.lower_source)?;
        Ok(Fact { lower_source, upper_source: self.number(fact.upper_source)?, ..fact })
    }

    fn number(&self, theirs: SourceId) -> Result<SourceId, StoreError> {
        let ours =
            if theirs.is_outside() { self.numbers.get(&theirs).copied() } else { Some(theirs) };
        ours.ok_or_else(|| StoreError::Damaged("a source of the other database".to_owned()))
    }
}
