//! Stands between the workers and the facts, and does not take a worker's word.
//!
//! It holds back a share of proofs until another worker has confirmed them, and revokes whoever
//! two others contradict. `docs/trust.md` has the limits.

use std::{collections::HashMap, time::Duration};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::{
    audit::{Audit, AuditVerdict, Origin},
    queue::AuditQueue,
};
use crate::{
    game::Position,
    schedule::{Call, Hold, Report, Scheduler, SessionId, Unit, WorkerInfo},
    store::{PendingResult, Proof, Source, StoreError, Suspect, Transaction},
};

/// A proof is always audited unless its worker has passed audits of this many times its size.
pub(super) const PROBATION: u64 = 10;
/// With this many audits open, workers are given nothing else.
const BACKLOG: usize = 4096;

/// The size of a proof of `position`. A search about doubles with each empty square, and unlike a
/// count of nodes this is not the worker's to state.
fn size(position: &Position) -> u64 {
    1 << position.empties().min(59)
}

/// What becomes of a reported proof.
enum Treatment {
    Trust,
    Audit(Proof),
    Ignore,
}

pub(super) struct Auditor {
    /// The share of proofs that is audited.
    share: f64,
    /// Secret, so that a worker cannot tell which proofs those are.
    chance: Pcg64,
    pub queue: AuditQueue,
    /// The results that an earlier run left open, until the first round.
    inherited: Vec<PendingResult>,
    /// The name of each worker that is present.
    pub names: HashMap<SessionId, String>,
    revocations: u64,
}

impl Auditor {
    pub fn new(share: f64, seed: u64, inherited: Vec<PendingResult>) -> Self {
        let mut chance = Pcg64::seed_from_u64(seed);
        let queue = AuditQueue::new(chance.random());
        Self { share, chance, queue, inherited, names: HashMap::new(), revocations: 0 }
    }

    /// Opens the inherited audits, whatever share this run audits.
    pub fn restore(
        &mut self,
        scheduler: &mut Scheduler,
        txn: &mut Transaction,
    ) -> Result<(), StoreError> {
        for pending in std::mem::take(&mut self.inherited) {
            self.open(scheduler, txn, Audit::new(pending, Origin::Unsolicited))?;
        }
        Ok(())
    }

    /// As [`Scheduler::hear`], and then deals with the call's proofs and its reports on checks.
    pub fn hear(
        &mut self,
        scheduler: &mut Scheduler,
        txn: &mut Transaction,
        mut call: Call,
        now: Duration,
    ) -> Result<bool, StoreError> {
        let checks = call.held.extract_if(.., |(unit, _)| self.queue.has(unit.id));
        let checks = Vec::from_iter(checks.map(|(unit, _)| unit));
        let votes = Vec::from_iter(call.reports.extract_if(.., |r| self.queue.has(r.unit.id)));
        let (worker, session) = (&call.worker, call.worker.session);
        let origins = Vec::from_iter(call.reports.iter().map(|report| {
            if scheduler.has_issued(session, &report.unit) {
                Origin::Issued
            } else {
                Origin::Unsolicited
            }
        }));
        let is_current = scheduler.hear(txn, &call, now)?;
        for (report, origin) in call.reports.iter().zip(origins) {
            self.screen(scheduler, txn, worker, report, origin)?;
        }
        for report in &votes {
            // An earlier vote of the same call may have convicted it.
            if txn.ban(&Source::worker(&worker.name, &worker.build))?.is_none()
                && let Some((audit, verdict)) = self.queue.vote(worker, report)
            {
                self.close(scheduler, txn, audit, verdict)?;
            }
        }
        if is_current && call.is_leaving {
            self.forget(session);
        } else if is_current {
            self.queue.reconcile(session, &checks);
            self.names.insert(session, call.worker.name);
        }
        Ok(is_current)
    }

    /// Notes that a worker has gone.
    pub fn forget(&mut self, session: SessionId) {
        self.names.remove(&session);
        self.queue.reconcile(session, &[]);
    }

    /// Makes each proof of a unit a fact, an audit or nothing.
    fn screen(
        &mut self,
        scheduler: &mut Scheduler,
        txn: &mut Transaction,
        worker: &WorkerInfo,
        report: &Report,
        origin: Origin,
    ) -> Result<(), StoreError> {
        let source = txn.source_id(&Source::worker(&worker.name, &worker.build))?;
        let position = report.unit.claim.position;
        for proof in &report.proofs {
            let is_own = *proof.position() == position;
            match self.treatment(txn, worker, &report.unit, proof)? {
                Treatment::Trust => scheduler.accept(txn, proof, source)?,
                Treatment::Audit(proof) => {
                    let (worker, build) = (worker.name.clone(), worker.build.clone());
                    let pending = PendingResult { proof, worker, build, nodes: report.nodes };
                    let origin = if is_own { origin.clone() } else { Origin::Unsolicited };
                    self.open(scheduler, txn, Audit::new(pending, origin))?;
                }
                Treatment::Ignore => {}
            }
        }
        Ok(())
    }

    /// Whatever this may trust, it audits in full with a chance of at least the share.
    fn treatment(
        &mut self,
        txn: &Transaction,
        worker: &WorkerInfo,
        Unit { claim, .. }: &Unit,
        proof: &Proof,
    ) -> Result<Treatment, StoreError> {
        let position = proof.position();
        if self.share == 0.0 {
            return Ok(Treatment::Trust);
        } else if self.queue.is_auditing(position) {
            return Ok(Treatment::Ignore);
        }
        let known = match txn.fact(position) {
            Err(error) if error.is_contradiction() => None,
            fact => Some(fact?.bounds),
        };
        let is_news =
            |proof: &Proof| known.is_none_or(|it| it.intersect(proof.bounds()) != Some(it));
        if self.share == 1.0 || txn.credit(&worker.name)? / PROBATION < size(position) {
            // Nothing is trusted here, so only what the claim needs is worth the cost of a check.
            let needed =
                claim.weakest_answer(proof.bounds()).filter(|_| *position == claim.position);
            let needed = needed.and_then(|bounds| Proof::new(*position, bounds, proof.best()).ok());
            return Ok(needed.filter(is_news).map_or(Treatment::Ignore, Treatment::Audit));
        }
        Ok(match is_news(proof) {
            true if self.chance.random_bool(self.share) => Treatment::Audit(*proof),
            true => Treatment::Trust,
            false => Treatment::Ignore,
        })
    }

    /// Queues `audit`, or closes it if the rules alone decide it.
    pub fn open(
        &mut self,
        scheduler: &mut Scheduler,
        txn: &mut Transaction,
        audit: Audit,
    ) -> Result<(), StoreError> {
        if txn.ban(&audit.pending.source())?.is_some() {
            release(scheduler, txn, &audit);
        } else if let Some(verdict) = audit.verdict() {
            self.close(scheduler, txn, audit, verdict)?;
        } else {
            if audit.dispute().is_none() {
                txn.keep_pending(audit.pending.clone());
                // With no share, there may never be a second worker, so the plan does not wait.
                let hold = (self.share > 0.0).then_some(Hold::Audit);
                scheduler.set_hold(audit.pending.proof.position(), hold);
            }
            self.queue.add(audit);
        }
        Ok(())
    }

    fn close(
        &mut self,
        scheduler: &mut Scheduler,
        txn: &mut Transaction,
        audit: Audit,
        verdict: AuditVerdict,
    ) -> Result<(), StoreError> {
        let PendingResult { proof, worker, .. } = &audit.pending;
        let (position, witness) = (proof.position(), txn.source_id(&audit.pending.source())?);
        release(scheduler, txn, &audit);
        for (auditor, position, nodes) in audit.searches() {
            let auditor = txn.source_id(auditor)?;
            txn.count_unit(auditor, scheduler.run(), nodes)?;
            txn.charge(&position, scheduler.run(), nodes)?;
        }
        match (verdict, audit.dispute()) {
            (AuditVerdict::True, None) => {
                if audit.origin == Origin::Issued {
                    txn.add_credit(worker, size(position))?;
                }
                scheduler.accept(txn, proof, witness)?;
            }
            (AuditVerdict::True, Some(dispute)) => {
                for suspect in txn.uphold(dispute)? {
                    if !self.queue.is_auditing(suspect.proof.position()) {
                        self.open(scheduler, txn, Audit::new(suspect, Origin::Unsolicited))?;
                    }
                }
            }
            (AuditVerdict::TooLarge, dispute) => {
                dispute.map_or(Ok(()), |dispute| txn.dismiss(dispute))?;
                scheduler.split(txn, proof)?;
            }
            (AuditVerdict::False, _) => {}
        }
        for liar in audit.liars() {
            let reason = format!("an audit found its result on {position} false");
            let suspect = Suspect::Worker(liar.to_owned());
            tracing::error!("{suspect} is barred, and all its results are revoked: {reason}");
            self.revoke(scheduler, txn, &suspect, &reason)?;
        }
        Ok(())
    }

    /// Begins to revoke `suspect`. Its own results leave the queue, and so do its votes.
    pub fn revoke(
        &mut self,
        scheduler: &mut Scheduler,
        txn: &mut Transaction,
        suspect: &Suspect,
        reason: &str,
    ) -> Result<(), StoreError> {
        txn.begin_revocation(suspect, reason)?;
        self.revocations += 1;
        for audit in self.queue.remove_if(|audit| audit.involves(suspect)) {
            // A dispute is examined again, as one of its sides may be gone.
            if audit.dispute().is_none() {
                self.open(scheduler, txn, Audit::new(audit.pending, audit.origin))?;
            }
        }
        Ok(())
    }

    /// The number of revocations that have begun since the last call.
    pub fn take_revocations(&mut self) -> u64 {
        std::mem::take(&mut self.revocations)
    }

    /// Whether so many audits are open that they must be done before anything else.
    pub fn is_swamped(&self) -> bool {
        self.share > 0.0 && self.queue.len() >= BACKLOG
    }

    /// The next checks for an idle worker, of those whose positions pass `test`.
    pub fn take_checks(
        &mut self,
        session: SessionId,
        test: impl Fn(&Position) -> bool,
    ) -> Vec<Unit> {
        self.names
            .get(&session)
            .map(|name| self.queue.take(session, name, test))
            .unwrap_or_default()
    }
}

/// Undoes what opening `audit` did to the database and the plan.
fn release(scheduler: &mut Scheduler, txn: &mut Transaction, audit: &Audit) {
    if audit.dispute().is_none() {
        txn.discard_pending(audit.pending.proof.position());
        scheduler.set_hold(audit.pending.proof.position(), None);
    }
}
