//! Having each contradiction decided by a worker that had no part in it.
//!
//! The store has already withdrawn what rested on a disputed position, and the scheduler has blocked
//! the entries that need it. Here one of the two bounds becomes an audit in which the other counts
//! as a vote against. Entries stay blocked for as long as someone might cast the deciding vote.

use std::{collections::BTreeMap, time::Duration};

use super::{
    audit::{Audit, Origin},
    dispatch::Dispatcher,
};
use crate::{
    game::Position,
    store::{Dispute, StoreError, Transaction},
};

pub(super) struct Disputes {
    /// How long jobs wait when none of the workers that are present can be asked.
    patience: Duration,
    /// By canonical position, each with the last time at which there was hope of a vote.
    open: BTreeMap<Position, (Dispute, Duration)>,
}

impl Disputes {
    pub fn new(patience: Duration) -> Self {
        Self { patience, open: BTreeMap::new() }
    }

    /// Makes the audits agree with the stored disputes, and fails the jobs that wait for one in
    /// vain.
    pub fn review(
        &mut self,
        work: &mut Dispatcher,
        txn: &mut Transaction,
        now: Duration,
    ) -> Result<(), StoreError> {
        let mut earlier = std::mem::take(&mut self.open);
        for position in txn.disputed()? {
            let known = earlier.remove(&position);
            work.counts.disputes += u64::from(known.is_none());
            let current = txn.dispute(&position)?;
            let is_in_hand = |(dispute, _): &(Dispute, _)| {
                let has_audit = dispute.claim.is_none() || work.audits.dispute(&position).is_some();
                has_audit && current.as_ref() == Some(dispute)
            };
            let state = match known.filter(is_in_hand) {
                None => take_up(work, txn, &position)?.map(|dispute| (dispute, now)),
                known => known,
            };
            let Some((dispute, hoped)) = state else { continue };
            // With no worker at all, a job waits as it would for any other unit.
            let mut names = work.scheduler.names().peekable();
            let has_hope = work.audits.dispute(&position).is_some_and(|audit| {
                names.peek().is_none() || names.any(|name| audit.wants(0, name))
            });
            self.open.insert(position, (dispute, if has_hope { now } else { hoped }));
        }
        for position in earlier.keys() {
            tracing::warn!("the contradiction at {position} is settled");
            drop_audit(work, position);
        }
        work.scheduler.fail_blocked(txn, |position| {
            self.open.get(&position.canonical().0).is_some_and(|(dispute, hoped)| {
                dispute.claim.is_some() && now < *hoped + self.patience
            })
        });
        Ok(())
    }
}

/// Starts the audit of the dispute at `position` anew, unless the dispute has lapsed.
fn take_up(
    work: &mut Dispatcher,
    txn: &mut Transaction,
    position: &Position,
) -> Result<Option<Dispute>, StoreError> {
    drop_audit(work, position);
    let Some(dispute) = txn.reconsider(position)? else {
        tracing::warn!("the contradiction at {position} is settled");
        return Ok(None);
    };
    tracing::error!("{}", dispute.description);
    if let Some(claim) = dispute.claim.clone() {
        work.open_audit(txn, Audit::new(claim, Origin::Dispute(dispute.clone().into())))?;
    }
    Ok(Some(dispute))
}

fn drop_audit(work: &mut Dispatcher, position: &Position) {
    work.audits.remove_if(|audit| audit.dispute().is_some_and(|it| it.position == *position));
}
