//! Going on from the checkpoint of a unit that will not be finished.

use super::{Scheduler, node_info::NodeInfo};
use crate::{
    game::{Move, Position},
    search::Estimate,
    store::{Hint, StoreError, Transaction},
};

impl Scheduler {
    /// Whether it takes up the jobs that earlier runs have left.
    pub fn resumes_jobs(&self) -> bool {
        self.settings.resumes_jobs
    }

    /// Has `position` proved move by move, by way of the move that was being `tried` if one suffices.
    pub fn resume(
        &mut self,
        txn: &mut Transaction,
        position: &Position,
        tried: Option<Move>,
    ) -> Result<(), StoreError> {
        let hint = match NodeInfo::read(txn, *position, &self.graph.shallow_eval) {
            Err(error) if error.is_contradiction() => return Ok(()),
            info => info?.hint,
        };
        let mut hint = Hint { chosen: hint.chosen.or(tried), is_resumed: true, ..hint };
        hint.is_split |= flag('s');
        if flag('o') {
            hint.overrun = hint.overrun.max(1);
        }
        if flag('b') {
            hint.estimate = Estimate { best: tried.or(hint.estimate.best), ..hint.estimate };
        }
        tracing::debug!("resume {position} {} {tried:?}", position.empties());
        txn.set_hint(position, hint);
        self.notice(txn, position)
    }
}

pub fn flag(c: char) -> bool {
    std::env::var("V").unwrap_or_default().contains(c)
}
