//! What a database holds, counted.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    game::{Bounds, Position},
    store::{
        Store, StoreError,
        facts::{evidence::Evidence, fact::Record},
        transaction::Table,
    },
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Stats {
    #[serde(flatten)]
    pub all: Kinds,
    /// The size of its files.
    pub bytes: u64,
    pub layers: Vec<Layer>,
    pub sources: Vec<Contribution>,
}

/// Positions by what is known of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Kinds {
    pub positions: u64,
    pub exact: u64,
    pub lower_only: u64,
    pub upper_only: u64,
    /// Two bounds that do not meet.
    pub both: u64,
    pub disputed: u64,
    /// Those of any kind with a bound that rests on an import.
    pub imported: u64,
}

/// The positions of one board with one number of empties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Layer {
    pub size: u32,
    pub empties: u32,
    #[serde(flatten)]
    pub kinds: Kinds,
}

/// What one source has given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Contribution {
    pub name: String,
    /// Empty for an import.
    pub build: String,
    pub imported: bool,
    pub barred: bool,
    /// The stored bounds that cite it.
    pub bounds: u64,
    /// The positions on which it has run a unit, and the nodes of those units.
    pub units: u64,
    pub nodes: u64,
}

impl Kinds {
    fn count(&mut self, position: &Position, Record { fact, rival }: Record) {
        let (bounds, all) = (fact.bounds, Bounds::unknown(position.size()));
        *match (bounds.lower() > all.lower(), bounds.upper() < all.upper()) {
            _ if rival.is_some() => &mut self.disputed,
            _ if bounds.value().is_some() => &mut self.exact,
            (true, true) => &mut self.both,
            (true, false) => &mut self.lower_only,
            (false, _) => &mut self.upper_only,
        } += 1;
        self.positions += 1;
        self.imported += u64::from(fact.is_imported());
    }
}

impl Store {
    /// Reads every fact, and all evidence.
    pub fn stats(&self) -> Result<Stats, StoreError> {
        let (mut all, mut layers) = (Kinds::default(), BTreeMap::<_, Kinds>::new());
        let mut given = BTreeMap::<_, [u64; 3]>::new();
        for found in self.records() {
            let (position, record) = found?;
            let layer = (position.size().width().into(), position.empties());
            all.count(&position, record);
            layers.entry(layer).or_default().count(&position, record);
            for source in record.facts().flat_map(|fact| [fact.lower_source, fact.upper_source]) {
                given.entry(source).or_default()[0] += 1;
            }
        }
        for pair in self.scan(Table::Evidence, &[], None) {
            let (slot, bytes) = pair?;
            let (_, Evidence { source, nodes: spent, .. }) = Evidence::decode(&slot, &bytes)?;
            let [_, units, nodes] = given.entry(source).or_default();
            (*units, *nodes) = (*units + u64::from(spent > 0), nodes.saturating_add(spent));
        }
        let (txn, mut sources) = (self.transaction(), Vec::new());
        for (id, source) in txn.sources()? {
            let [bounds, old_units, old_nodes] = given.get(&id).copied().unwrap_or_default();
            let [units, nodes] = txn.units_of(id)?;
            let (units, nodes) = (units.saturating_add(old_units), nodes.saturating_add(old_nodes));
            let (imported, barred) = (source.is_import(), txn.ban(&source)?.is_some());
            let (name, build) = (source.name, source.build);
            sources.push(Contribution { name, build, imported, barred, bounds, units, nodes });
        }
        let layer = |((size, empties), kinds)| Layer { size, empties, kinds };
        let layers = layers.into_iter().rev().map(layer).collect();
        Ok(Stats { all, bytes: self.bytes()?, layers, sources })
    }
}
