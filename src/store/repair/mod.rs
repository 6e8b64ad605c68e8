//! Salvaging a damaged database into a new one. The damaged one is only read.
//!
//! `salvage` opens whatever files are usable, `scan` reads round their bad blocks, and `mend` makes
//! the records that were copied agree with each other again.

mod mend;
mod salvage;
mod scan;

use std::path::Path;

use serde::Serialize;

use super::{
    Chunk, Draft, Store, StoreError,
    engine::{directory, ledger},
    facts::{evidence::Evidence, fact::Record, key::Key},
    transaction::Table,
};

/// The records that are handed to the copy at once.
const CHUNK_RECORDS: usize = 1 << 12;

/// What a repair has made.
#[derive(Debug, Serialize)]
pub(crate) struct Repaired {
    pub positions: u64,
    pub bytes: u64,
    /// What was found damaged or could not be kept, in words.
    pub losses: Vec<String>,
}

impl Store {
    /// Makes a database at `target` of all that can be read at `path`.
    pub fn repair(path: &Path, target: &Path) -> Result<Repaired, StoreError> {
        directory::require_remains(path)?;
        let _lock = directory::exclude_writers(path)?;
        let (mut draft, mut losses) = (Draft::new(target)?, Vec::new());
        let remains = salvage::open(path, draft.scratch(), &mut losses)?;
        for table in Table::ALL {
            let (mut records, mut malformed) = (Vec::new(), 0);
            let gaps = scan::readable(&remains, table, |key, value| {
                if key != salvage::PLACEHOLDER {
                    match is_well_formed(table, key, value) {
                        true => records.push((key.into(), value.into())),
                        false => malformed += 1,
                    }
                }
                match records.len() {
                    CHUNK_RECORDS => draft.add(Chunk { table, records: records.split_off(0) }),
                    _ => Ok(()),
                }
            })?;
            draft.add(Chunk { table, records })?;
            let name = table.name();
            losses.extend(gaps.iter().map(|gap| format!("part of `{name}` is unreadable: {gap}")));
            losses.extend(counted(malformed, &format!("records of `{name}` are malformed")));
        }
        drop(remains);
        let store = draft.store()?;
        mend::mend(store, ledger::read(path).map_err(directory::failure(path))?, &mut losses)?;
        let positions = store.records().try_fold(0, |count, found| found.map(|_| count + 1))?;
        let (_, bytes) = draft.finish()?;
        Ok(Repaired { positions, bytes, losses })
    }
}

fn is_well_formed(table: Table, key: &[u8], value: &[u8]) -> bool {
    match table {
        Table::Facts => match crate::store::engine::packed::unpack(key, value) {
            Some(facts) => facts.iter().all(|(key, value)| Record::parse(key, value).is_ok()),
            None => Key::decode(key)
                .is_some_and(|key| value.is_empty() || Record::decode(&key, value).is_some()),
        },
        Table::Costs => crate::store::jobs::cost::is_cost(key, value),
        Table::Evidence => Evidence::decode(key, value).is_ok(),
        Table::Books => crate::store::books::check(key, value).is_ok(),
        _ => true,
    }
}

/// A loss that has a count, unless that is 0.
fn counted(count: u64, what: &str) -> Option<String> {
    (count > 0).then(|| format!("{count} {what}"))
}
