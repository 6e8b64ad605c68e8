//! What the plan does about contradictions, and about bounds that are taken back.

use super::{
    Scheduler,
    graph::{NodeError, Obstacle},
    node_info::NodeId,
    step::Owner,
};
use crate::{
    game::Position,
    store::{StoreError, Transaction},
};

impl Scheduler {
    /// If `error` is a contradiction, opens its dispute and takes `owner` and all other entries that
    /// need the position out of the plan. Passes on any other error.
    pub(super) fn block(
        &mut self,
        txn: &mut Transaction,
        owner: Option<Owner>,
        NodeError { node, error }: NodeError,
    ) -> Result<(), StoreError> {
        if !error.is_contradiction() {
            return Err(error);
        }
        let position = error.disputed_position();
        position.map_or(Ok(()), |position| txn.investigate(&position).map(drop))?;
        let above = node.map(|node| self.graph.owners_above(node)).unwrap_or_default();
        for owner in above.into_iter().chain(owner) {
            if let Some(job) = self.jobs.get_mut(&owner.job) {
                job.clear(owner.entry, &mut self.graph);
                self.blocked.insert(owner, Obstacle { position, description: error.to_string() });
                self.restless.insert(owner.job);
            }
        }
        Ok(())
    }

    /// Makes the plan anew if it holds a bound that `txn` has taken back, or if a blocked entry may
    /// be free again. Workers keep their units, as they do after a restart.
    pub(super) fn forget_loosened(&mut self, txn: &mut Transaction) {
        let matters = |position: &Position| {
            !self.blocked.is_empty() || self.graph.nodes.contains_key(&NodeId::of(position))
        };
        if txn.take_loosened().iter().any(matters) {
            self.blocked.clear();
            self.jobs.values_mut().for_each(|job| job.start_afresh(&mut self.graph));
            self.graph.abandoned.clear();
        }
    }

    /// Fails each running job with a blocked entry, unless its dispute `may_be_settled`.
    pub fn fail_blocked(
        &mut self,
        txn: &mut Transaction,
        may_be_settled: impl Fn(&Position) -> bool,
    ) {
        self.forget_loosened(txn);
        for (owner, Obstacle { position, description }) in &self.blocked {
            if let Some(job) = self.jobs.get_mut(&owner.job).filter(|job| job.is_running())
                && !position.as_ref().is_some_and(&may_be_settled)
            {
                job.fail(description, &mut self.graph);
                self.restless.insert(owner.job);
            }
        }
    }
}
