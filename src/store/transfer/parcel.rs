//! A database as a series of parcels for a merge. Each is complete in itself, so it can cross a
//! network, and a coordinator can take one in between its workers' calls.

use std::collections::{BTreeMap, BTreeSet};

use prost::Message;

use crate::{
    game::Move,
    store::{
        Intake, Merged, Proof, Source, SourceId, Store, StoreError, Transaction,
        facts::{
            evidence::Evidence,
            fact::{Fact, Record},
            key::Key,
        },
        jobs::cost,
        transaction::Table,
        trust::tally::Tally,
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
    #[prost(message, repeated, tag = "5")]
    pub(in crate::store) revocations: Vec<Tally>,
}

#[derive(Clone, PartialEq, Message)]
pub(in crate::store) struct NumberedSource {
    #[prost(uint64, tag = "1")]
    pub(in crate::store) number: u64,
    #[prost(message, required, tag = "2")]
    pub(in crate::store) source: Source,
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
    /// How often its position had been revoked in its database.
    #[prost(uint64, tag = "4")]
    pub(in crate::store) revocations: u64,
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
        // An audit needs the move of a worker's lower bound.
        let is_auditable = |position, fact: Fact| {
            !fact.lower_source.is_worker() || Proof::new(position, fact.bounds, fact.best).is_ok()
        };
        let is_fact = |row: &Row| {
            Record::parse(&row.key, &row.value).is_ok_and(|(position, record)| {
                record.facts().all(|fact| is_cited(fact) && is_auditable(position, fact))
            })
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
            && parcel.costs.iter().all(is_cost)
            && parcel.revocations.iter().all(|tally| tally.subject().is_some());
        is_sound.then_some(parcel)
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
        let txn = self.transaction();
        let numbered =
            |(id, source): (SourceId, _)| (id.number, NumberedSource { number: id.number, source });
        let sources = BTreeMap::from_iter(txn.sources()?.into_iter().map(numbered));
        let mut send = |parcel| {
            let merged = deliver(parcel)?;
            *intake += merged.intake;
            merged.contradictions.into_iter().for_each(&mut report);
            Ok::<_, E>(intake.require_room()?)
        };
        // Every source goes first, so that one that is refused stops the merge before it changes anything.
        let revoked = txn.all_revoked()?;
        let standing = sources.values().filter(|it| revoked.binary_search(&it.number).is_err());
        for some in Vec::from_iter(standing.cloned()).chunks(PARCEL) {
            send(Parcel { sources: some.to_vec(), ..Parcel::default() })?;
        }
        let tallies = Vec::from_iter(txn.tallies()?.into_iter().filter_map(Tally::for_merging));
        for some in tallies.chunks(PARCEL) {
            send(Parcel { revocations: some.to_vec(), ..Parcel::default() })?;
        }
        // The costs come before the facts, because they set the budgets of audits.
        for table in [Table::Costs, Table::Facts, Table::Evidence] {
            let mut pairs = self.scan(table, &[], None).peekable();
            while pairs.peek().is_some() {
                let mut packer = Packer::default();
                for pair in pairs.by_ref().take(PARCEL) {
                    let (key, value) = pair?;
                    packer.add(&txn, table, key.into(), value.into())?;
                }
                let cited = packer.cited.iter().filter_map(|number| sources.get(number));
                send(Parcel { sources: cited.cloned().collect(), ..packer.parcel })?;
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Packer {
    parcel: Parcel,
    cited: BTreeSet<u64>,
}

impl Packer {
    fn add(
        &mut self,
        txn: &Transaction,
        table: Table,
        key: Vec<u8>,
        value: Vec<u8>,
    ) -> Result<(), StoreError> {
        if table == Table::Costs {
            self.cited.extend(cost::source_of(&key).map(|source| source.number));
            self.parcel.costs.push(Row { key, value, ..Row::default() });
        } else if table == Table::Evidence {
            let (position, evidence) = Evidence::decode(&key, &value)?;
            self.cited.insert(evidence.source.number);
            self.cite(evidence.fact);
            let revocations = txn.revocations_of_position(&position)?;
            self.parcel.evidence.push(Row { key, value, is_early: false, revocations });
        } else {
            let (position, record) = Record::parse(&key, &value)?;
            // Every other child has fewer empties, and so has come already.
            if let Ok(passed) = position.play(Move::Pass) {
                let key = Key::of(&passed);
                txn.stored_record(&key)?
                    .map_or(Ok(()), |child| self.add_fact(txn, key, child, true))?;
            }
            self.add_fact(txn, Key::of(&position), record, false)?;
        }
        Ok(())
    }

    fn add_fact(
        &mut self,
        txn: &Transaction,
        key: Key,
        record: Record,
        is_early: bool,
    ) -> Result<(), StoreError> {
        record.facts().for_each(|fact| self.cite(fact));
        let (value, revocations) = (record.encode(&key), txn.revocations_of_position(&key)?);
        self.parcel.facts.push(Row { key: key.bytes, value, is_early, revocations });
        Ok(())
    }

    fn cite(&mut self, fact: Fact) {
        self.cited.extend([fact.lower_source.number, fact.upper_source.number]);
    }
}
