//! Tables in memory that hold only what has been synced.

use rustc_hash::FxHashMap;

use crate::store::{StoreError, Table, Tables, Transaction, Writes};

type Records = FxHashMap<Box<[u8]>, Box<[u8]>>;

#[derive(Default)]
pub(super) struct Disk([Records; Table::ALL.len()]);

impl Disk {
    pub fn transaction(&self) -> Transaction<'_> {
        Transaction::new(self)
    }

    pub fn sync(&mut self, writes: Writes) {
        for ((table, key), value) in writes {
            let table = &mut self.0[table as usize];
            match value {
                Some(value) => table.insert(key.into(), value.into()),
                None => table.remove(&*key),
            };
        }
    }
}

impl Tables for Disk {
    fn read(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.0[table as usize].get(key).map(|value| value.to_vec()))
    }
}
