//! Going on from the checkpoint of a unit that will not be finished.

use super::{Scheduler, node_info::NodeInfo};
use crate::{
    game::{Move, Position},
    search::Estimate,
    store::{Hint, StoreError, Transaction},
};

impl Scheduler {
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
        let estimate = Estimate { best: tried.or(hint.estimate.best), ..hint.estimate };
        let (chosen, overrun) = (hint.chosen.or(tried), hint.overrun.max(1));
        let hint = Hint { estimate, chosen, overrun, is_split: true, ..hint };
        txn.set_hint(position, hint);
        self.notice(txn, position)
    }
}
