//! The facts that an import has just stored, kept in memory for the rows above them.
//!
//! Each row is compared with its children, which the same import has usually brought. To read those
//! back from RocksDB would take as long as all the rest of the import.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::store::{
    Store, StoreError, Table, Tables, Writes,
    facts::{filter::Filters, pack::number_of},
    transaction::{Facts, Rows},
};

/// About 350 MiB. The lowest layers make way first, and what does not fit is read from the disk.
const MOST_FACTS: usize = 1 << 24;

const BLOCK: usize = 32;

/// The facts of one layer, in order of their keys.
#[derive(Default)]
struct Layer {
    keys: Vec<u128>,
    /// The first key of each block. They fit in the processor's cache, where all the keys do not.
    firsts: Vec<u128>,
    /// The place of each one's record among the distinct records.
    places: Vec<u32>,
    /// Whether the database has no other facts in this layer, but for those that were changed.
    is_whole: bool,
}

impl Layer {
    fn push(&mut self, key: u128, place: u32) {
        self.firsts.extend(self.keys.len().is_multiple_of(BLOCK).then_some(key));
        self.keys.push(key);
        self.places.push(place);
    }

    fn place_of(&self, key: u128) -> Option<u32> {
        self.keys.last().filter(|&&last| key <= last)?;
        let start = BLOCK * self.firsts.partition_point(|&first| first <= key).checked_sub(1)?;
        let within = self.keys[start..].iter().take(BLOCK).position(|&other| other == key)?;
        Some(self.places[start + within])
    }
}

/// A database, as the tables that an import reads.
pub(super) struct Recent<'a> {
    store: &'a Store,
    layers: BTreeMap<u8, Layer>,
    records: Vec<Vec<u8>>,
    places: FxHashMap<Vec<u8>, u32>,
    /// The keys that were written out of order. Only the database knows their records.
    changed: FxHashSet<Vec<u8>>,
}

impl<'a> Recent<'a> {
    pub fn new(store: &'a Store) -> Self {
        let (layers, records, places, changed) = Default::default();
        Self { store, layers, records, places, changed }
    }

    /// Prepares for rows of `layer`, which is no lower than any before it.
    pub fn begin(&mut self, layer: u8) -> Result<(), StoreError> {
        if !self.layers.contains_key(&layer) {
            let is_whole = self.store.page(Table::Facts, &[layer], &[layer], 1)?.is_empty();
            self.layers.insert(layer, Layer { is_whole, ..Layer::default() });
        }
        Ok(())
    }

    /// Takes note of `writes`, which must be all that happens to the facts.
    pub fn note(&mut self, writes: &Writes) {
        let mut room = self.make_room(writes.len());
        for ((_, key), record) in writes.iter().filter(|((table, _), _)| *table == Table::Facts) {
            let (Some(layer), Some(number)) = (self.layers.get_mut(&key[0]), number_of(key)) else {
                continue;
            };
            let is_next = layer.keys.last() < Some(&number);
            match record.as_ref().filter(|_| is_next) {
                None => _ = self.changed.insert(key.clone()),
                Some(_) if room == 0 => layer.is_whole = false,
                Some(record) => {
                    let place = self.places.get(record).copied().unwrap_or_else(|| {
                        self.records.push(record.clone());
                        *self.places.entry(record.clone()).or_insert(self.records.len() as u32 - 1)
                    });
                    layer.push(number, place);
                    room -= 1;
                }
            }
        }
    }

    /// Drops low layers until `wanted` more facts fit, or only the last two are left. Returns the room.
    fn make_room(&mut self, wanted: usize) -> usize {
        loop {
            let held: usize = self.layers.values().map(|layer| layer.keys.len()).sum();
            if held + wanted <= MOST_FACTS || self.layers.len() <= 2 {
                return MOST_FACTS - held;
            }
            self.layers.pop_first();
        }
    }
}

impl Tables for Recent<'_> {
    fn read(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        if table == Table::Facts
            && let (Some(layer), Some(number)) = (self.layers.get(&key[0]), number_of(key))
            && !self.changed.contains(key)
        {
            match layer.place_of(number) {
                Some(place) => return Ok(Some(self.records[place as usize].clone())),
                None if layer.is_whole => return Ok(None),
                None => {}
            }
        }
        self.store.read(table, key)
    }

    fn page(
        &self,
        table: Table,
        prefix: &[u8],
        from: &[u8],
        most: usize,
    ) -> Result<Rows, StoreError> {
        self.store.page(table, prefix, from, most)
    }

    fn layer_from(&self, layer: u8, from: &[u8]) -> Facts<'_> {
        self.store.layer_from(layer, from)
    }

    fn filters(&self) -> &Filters {
        self.store.filters()
    }
}

#[test]
fn it_reads_as_the_database_does_whatever_the_order_of_writing() {
    let folder = tempfile::tempdir().unwrap();
    let (store, mut random) = (Store::open(folder.path()).unwrap(), fastrand::Rng::with_seed(1));
    let key = |layer: u8, number: u8| vec![layer, 0, 0, 0, 0, 0, 0, 0, 1, number];
    store.write(Writes::from([((Table::Facts, key(2, 7)), Some(vec![9]))])).unwrap();
    let mut recent = Recent::new(&store);
    for layer in [1, 1, 1, 2, 2, 2, 3, 3] {
        recent.begin(layer).unwrap();
        let mut change = || {
            let record = (random.u8(..4) > 0).then(|| vec![random.u8(..5)]);
            ((Table::Facts, key(random.u8(1..5), random.u8(..200))), record)
        };
        let writes = Writes::from_iter((0..300).map(|_| change()));
        recent.note(&writes);
        store.write(writes).unwrap();
        for key in (1..5).flat_map(|layer| (0..200).map(move |number| key(layer, number))) {
            assert_eq!(
                recent.read(Table::Facts, &key).unwrap(),
                store.read(Table::Facts, &key).unwrap()
            );
        }
    }
}
