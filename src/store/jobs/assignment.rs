//! The units that are out. A unit's record is written when it is issued, and deleted in the commit
//! that charges its report, so its search counts once however often the report arrives.

use prost::Message;

use crate::{
    game::Position,
    store::{RunId, StoreError, Transaction, facts::key::Key, transaction::Table},
};

/// A unit that is out, with all that is needed to charge its search after a restart.
#[derive(Clone, PartialEq, Eq, Message)]
pub(crate) struct Assignment {
    #[prost(uint64, tag = "1")]
    pub job: u64,
    #[prost(uint64, tag = "2")]
    pub entry: u64,
    /// The keys of the positions from the entry's down to the unit's.
    #[prost(bytes = "vec", repeated, tag = "3")]
    path: Vec<Vec<u8>>,
    /// The nodes that have been charged for it.
    #[prost(uint64, tag = "4")]
    pub nodes: u64,
}

const ASSIGNMENTS: &[u8] = b"unit/";

fn assignment_key(unit: u64) -> Vec<u8> {
    [ASSIGNMENTS, &unit.to_be_bytes()].concat()
}

impl Assignment {
    pub fn new(job: u64, entry: u64, path: impl IntoIterator<Item = Position>) -> Self {
        let mut path = Vec::from_iter(path.into_iter().map(|position| Key::of(&position).bytes));
        path.dedup();
        Self { job, entry, path, nodes: 0 }
    }

    /// The canonical positions that it is charged to.
    pub fn path(&self) -> impl Iterator<Item = Position> {
        self.path.iter().filter_map(|key| Some(*Key::decode(key)?.position()))
    }
}

impl Transaction<'_> {
    /// Charges each position of `assignment`.
    pub fn charge_path(
        &mut self,
        assignment: &Assignment,
        run: RunId,
        nodes: u64,
    ) -> Result<(), StoreError> {
        assignment.path.iter().try_for_each(|key| self.raise(key.clone(), run, nodes))
    }

    pub fn assignment(&self, unit: u64) -> Result<Option<Assignment>, StoreError> {
        self.read_message(Table::Meta, assignment_key(unit), Some)
    }

    /// Stores the assignment of `unit`, or with `None` deletes it.
    pub fn set_assignment(&mut self, unit: u64, assignment: Option<&Assignment>) {
        match assignment {
            Some(it) => self.write(Table::Meta, assignment_key(unit), it.encode_to_vec()),
            None => self.delete(Table::Meta, assignment_key(unit)),
        }
    }

    /// Deletes the assignments that lost workers have left behind in jobs that have ended. Those
    /// of the last two jobs stay, since their workers may still report.
    pub fn forget_old_assignments(&mut self) -> Result<(), StoreError> {
        for (key, value) in self.scan(Table::Meta, ASSIGNMENTS)? {
            let id = Assignment::decode(&*value).map_or(0, |it| it.job);
            let has_ended = self.job(id)?.is_none_or(|job| job.state().is_final());
            if has_ended && id.saturating_add(1) < self.last_job()? {
                self.delete(Table::Meta, key);
            }
        }
        Ok(())
    }
}
