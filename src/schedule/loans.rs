//! Choosing claims for a worker with no network.

use std::time::Duration;

use super::{
    Call, Hold, Scheduler, Unit,
    descent::{Errand, Leaf},
    sizes::Targets,
    step::{Doubt, Owner},
};
use crate::{
    store::{JobId, LentClaim, StoreError, Transaction},
    work::LoanId,
};

/// The walks down the plan that one loan may take. Workers wait meanwhile.
const MOST_DESCENTS: usize = 4096;

/// What is to be lent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoanTerms {
    pub job: JobId,
    pub loan: LoanId,
    /// The predicted cost of all the claims, and the most of any one.
    pub nodes: u64,
    pub claim_nodes: u64,
    /// How long they are reserved.
    pub milliseconds: u64,
}

impl Scheduler {
    /// Free claims that are likely to be needed. It puts them on hold.
    pub fn lend(
        &mut self,
        txn: &mut Transaction,
        terms: LoanTerms,
        now: Duration,
    ) -> Result<Vec<LentClaim>, StoreError> {
        let (mut lent, mut passed_over, mut nodes) = (Vec::new(), Vec::new(), 0.0);
        for _ in 0..MOST_DESCENTS {
            self.settle(txn, now, 1)?;
            let job = self.jobs.get(&terms.job).filter(|_| nodes < terms.nodes as f64);
            let Some(job) = job.filter(|job| job.offer().is_some_and(|it| it < Doubt::SPECULATIVE))
            else {
                break;
            };
            let ((entry, roots, most_doubt), target) =
                (job.entry_for(None), terms.claim_nodes as f64);
            let owner = Owner { job: terms.job, entry };
            let targets = Targets { sure: target, speculative: target, clear: target };
            let errand = Errand {
                trail: &[],
                most_doubt,
                targets,
                prices_first: false,
                is_hurried: false,
                probe: None,
            };
            let Leaf { claim, limits, cost, trail, .. } =
                match self.graph.descend(txn, &self.leases, roots, &errand) {
                    Ok(Some(leaf)) => leaf,
                    Ok(None) => continue,
                    Err(fault) => {
                        self.block(txn, Some(owner), fault)?;
                        continue;
                    }
                };
            self.set_hold(&claim.position, Some(Hold::Loan));
            // All that lies below a scout waits for it, so it is left to any worker that is connected.
            if limits.scout_nodes > 0 && self.leases.count() > 0 {
                passed_over.push(claim.position);
                continue;
            }
            let (proof_nodes, scout_nodes) = (limits.proof_nodes, limits.scout_nodes);
            let unit = Unit { id: self.next_unit, claim, proof_nodes, scout_nodes };
            self.next_unit = self.next_unit.wrapping_add(1);
            self.assign(txn, &unit, owner, &trail);
            lent.push(LentClaim { unit, predicted_nodes: cost as u64, is_returned: false });
            nodes += cost;
        }
        passed_over.iter().for_each(|position| self.set_hold(position, None));
        Ok(lent)
    }

    /// As [`hear`](Self::hear), for the reports of a worker that holds no lease.
    pub fn hear_returned(&mut self, txn: &mut Transaction, call: &Call) -> Result<(), StoreError> {
        self.charge_call(txn, call)?;
        call.reports.iter().try_for_each(|report| self.absorb(txn, report))
    }
}
