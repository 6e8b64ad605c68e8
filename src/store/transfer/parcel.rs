//! A database as a series of parcels for a merge. Each is complete in itself, so it can cross a
//! network, and a coordinator can take one in between its workers' calls.

use std::collections::{BTreeMap, BTreeSet};

use prost::Message;

use crate::{
    game::Move,
    store::{
        Intake, Source, SourceId, Store, StoreError, Transaction,
        facts::{
            evidence::Evidence,
            fact::{Fact, Record},
            key::Key,
        },
        jobs::cost,
        transaction::Table,
    },
};

/// The records of a parcel, which bounds the time that a coordinator spends on it.
const PARCEL: usize = 1024;

/// Some records of a database, with the sources that they cite.
#[derive(Clone, PartialEq, Message)]
pub(crate) struct Parcel {
    #[prost(message, repeated, tag = "1")]
    pub(in crate::store) sources: Vec<NumberedSource>,
    #[prost(message, repeated, tag = "2")]
    pub(in crate::store) facts: Vec<Row>,
    #[prost(message, repeated, tag = "3")]
    pub(in crate::store) evidence: Vec<Row>,
    #[prost(message, repeated, tag = "4")]
    pub(in crate::store) costs: Vec<Row>,
}

#[derive(Clone, PartialEq, Message)]
pub(in crate::store) struct NumberedSource {
    #[prost(uint64, tag = "1")]
    pub(in crate::store) number: u64,
    #[prost(message, required, tag = "2")]
    pub(in crate::store) source: Source,
    #[prost(bool, tag = "3")]
    pub(in crate::store) is_banned: bool,
}

#[derive(Clone, PartialEq, Message)]
pub(in crate::store) struct Row {
    #[prost(bytes = "vec", tag = "1")]
    pub(in crate::store) key: Vec<u8>,
    #[prost(bytes = "vec", tag = "2")]
    pub(in crate::store) value: Vec<u8>,
    /// Whether it only comes ahead of a parent that passes, and is counted in its own place.
    #[prost(bool, tag = "3")]
    pub(in crate::store) is_early: bool,
}

impl Parcel {
    /// The parcel in `bytes`, if all of it is well formed and it has the sources that it cites.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let parcel = Self::decode(bytes).ok()?;
        let mut known = BTreeSet::new();
        for NumberedSource { number, source, .. } in &parcel.sources {
            Source::parse(&source.encode_to_vec())?;
            known.insert((*number, source.is_import()));
        }
        let has = |id: SourceId| !id.is_outside() || known.contains(&(id.number, id.is_imported()));
        let is_cited = |fact: Fact| has(fact.lower_source) && has(fact.upper_source);
        let is_fact = |row: &Row| {
            Record::parse(&row.key, &row.value).is_ok_and(|(_, it)| it.facts().all(is_cited))
        };
        let is_evidence = |row: &Row| {
            Evidence::decode(&row.key, &row.value)
                .is_ok_and(|(_, it)| has(it.source) && is_cited(it.fact))
        };
        let is_cost = |row: &Row| {
            cost::is_cost(&row.key, &row.value) && cost::source_of(&row.key).is_none_or(has)
        };
        let is_sound = parcel.facts.iter().all(is_fact)
            && parcel.evidence.iter().all(is_evidence)
            && parcel.costs.iter().all(is_cost);
        is_sound.then_some(parcel)
    }
}

/// What came of a parcel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Merged {
    pub intake: Intake,
    /// Each contradiction, in words.
    pub refusals: Vec<String>,
}

impl Merged {
    pub(in crate::store) fn count(
        &mut self,
        outcome: Result<bool, StoreError>,
    ) -> Result<(), StoreError> {
        self.intake.count(outcome, |error| self.refusals.push(error.to_string()))
    }
}

impl Store {
    /// As [`merge`](Self::merge) from this database, with `deliver` to take in each parcel.
    pub fn send<E: From<StoreError>>(
        &self,
        intake: &mut Intake,
        mut report: impl FnMut(String),
        mut deliver: impl FnMut(Parcel) -> Result<Merged, E>,
    ) -> Result<(), E> {
        let (txn, mut sources) = (self.transaction(), BTreeMap::new());
        for (id, source) in txn.sources()? {
            let (number, is_banned) = (id.number, txn.ban(&source)?.is_some());
            sources.insert(number, NumberedSource { number, source, is_banned });
        }
        let mut take_in = |merged: Merged| {
            intake.added += merged.intake.added;
            intake.known += merged.intake.known;
            intake.contradictions += merged.intake.contradictions;
            merged.refusals.into_iter().for_each(&mut report);
        };
        // Every source goes first, so that a banned one stops the merge before any fact is added.
        for some in Vec::from_iter(sources.values().cloned()).chunks(PARCEL) {
            deliver(Parcel { sources: some.to_vec(), ..Parcel::default() })?;
        }
        for table in [Table::Facts, Table::Evidence, Table::Costs] {
            let mut pairs = self.scan(table, &[], None).peekable();
            while pairs.peek().is_some() {
                let mut packer = Packer::default();
                for pair in pairs.by_ref().take(PARCEL) {
                    let (key, value) = pair?;
                    packer.add(&txn, table, key.into(), value.into())?;
                }
                let cited = packer.cited.iter().filter_map(|number| sources.get(number));
                take_in(deliver(Parcel { sources: cited.cloned().collect(), ..packer.parcel })?);
                take_in(packer.disputed);
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Packer {
    parcel: Parcel,
    cited: BTreeSet<u64>,
    disputed: Merged,
}

impl Packer {
    fn add(
        &mut self,
        txn: &Transaction,
        table: Table,
        key: Vec<u8>,
        value: Vec<u8>,
    ) -> Result<(), StoreError> {
        let row = Row { key, value, is_early: false };
        if table == Table::Costs {
            self.cited.extend(cost::source_of(&row.key).map(|source| source.number));
            self.parcel.costs.push(row);
        } else if table == Table::Evidence {
            let (_, evidence) = Evidence::decode(&row.key, &row.value)?;
            self.cited.insert(evidence.source.number);
            self.cite(evidence.fact);
            self.parcel.evidence.push(row);
        } else {
            let (position, record) = Record::parse(&row.key, &row.value)?;
            if let Err(error) = txn.undisputed(&position, record) {
                return self.disputed.count(Err(error));
            }
            // Every other child has fewer empties, and so has come already.
            if let Ok(passed) = position.play(Move::Pass) {
                let key = Key::of(&passed);
                let child = txn.record(&key)?;
                if child.rival.is_none() {
                    self.cite(child.fact);
                    let value = child.encode(&key);
                    self.parcel.facts.push(Row { key: key.bytes, value, is_early: true });
                }
            }
            self.cite(record.fact);
            self.parcel.facts.push(row);
        }
        Ok(())
    }

    fn cite(&mut self, fact: Fact) {
        self.cited.extend([fact.lower_source.number, fact.upper_source.number]);
    }
}
