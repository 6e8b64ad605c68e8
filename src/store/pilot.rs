//! A pilot's use of a database: it keeps its leaves there for good, and its notes until it ends.

use std::time::{Duration, Instant};

use super::{Store, StoreError, archive::Archive, transaction::Table};
use crate::{
    forecast::Pilot,
    game::{Goal, Position},
    search::{Control, Solution, Solver},
};

/// The key of the milliseconds that a pilot had taken when it wrote its latest note.
const TIME: &str = "time";

/// One run of a pilot.
pub(crate) struct PilotRun<'a> {
    store: &'a Store,
    archive: Archive<'a>,
    solver: &'a mut Solver,
    id: u64,
    started: Instant,
    earlier: Duration,
}

impl<'a> PilotRun<'a> {
    /// Begins the pilot `id`, or goes on with it.
    pub fn new(store: &'a Store, solver: &'a mut Solver, id: u64) -> Result<Self, StoreError> {
        let earlier = store.transaction().number(&slot(id, TIME))?.unwrap_or(0);
        let (archive, earlier) = (Archive::new(store), Duration::from_millis(earlier));
        Ok(Self { store, archive, solver, id, started: Instant::now(), earlier })
    }
}

impl Pilot<StoreError> for PilotRun<'_> {
    fn prove(
        &mut self,
        position: &Position,
        goal: Goal,
        control: &Control,
    ) -> Result<Solution, StoreError> {
        self.archive.solve(self.solver, position, goal, control)
    }

    fn earlier(&self) -> Duration {
        self.earlier
    }

    fn read(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.store.transaction().read(Table::Meta, slot(self.id, key))
    }

    fn write(&mut self, key: &str, note: Vec<u8>) -> Result<(), StoreError> {
        let (mut txn, time) = (self.store.transaction(), self.earlier + self.started.elapsed());
        txn.write(Table::Meta, slot(self.id, key), note);
        txn.set_number(&slot(self.id, TIME), time.as_millis() as u64);
        self.store.commit(txn)
    }
}

impl Store {
    /// Deletes the notes of the pilot `id`, whose price has been given.
    pub(crate) fn end_pilot(&self, id: u64) -> Result<(), StoreError> {
        let mut txn = self.transaction();
        for (key, _) in txn.scan(Table::Meta, &slot(id, ""))? {
            txn.delete(Table::Meta, key);
        }
        self.commit(txn)
    }
}

fn slot(id: u64, key: &str) -> Vec<u8> {
    [b"pilot/", &id.to_be_bytes()[..], key.as_bytes()].concat()
}
