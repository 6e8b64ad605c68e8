//! Stands between the workers and the facts, and does not take a worker's word.
//!
//! It holds back a share of proofs until another worker has confirmed them, and revokes whoever
//! two others contradict. `docs/trust.md` has the limits.

use std::time::Duration;

use rand::Rng;

use super::{
    audit::{Audit, AuditVerdict, Origin},
    dispatch::Dispatcher,
};
use crate::{
    game::{Bounds, Position},
    schedule::{Call, Hold, Report, WorkerInfo},
    store::{Claim, PendingResult, Proof, Source, StoreError, Suspect, Transaction},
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

/// Whether every proof of `position` by `name` is audited.
pub(super) fn is_on_probation(
    txn: &Transaction,
    name: &str,
    position: &Position,
) -> Result<bool, StoreError> {
    Ok(txn.credit(name)? / PROBATION < size(position))
}

/// Says how much is kept of a `proof` that does not become a fact at once. `scripts/soak` reads this.
fn log_kept(worker: &str, proof: &Proof, kept: Option<&Proof>) {
    let discs = |bounds: Bounds| (bounds.lower().discs(), bounds.upper().discs());
    let ((lower, upper), position) = (discs(proof.bounds()), proof.position());
    let (kept_lower, kept_upper) =
        discs(kept.map_or(Bounds::unknown(position.size()), Proof::bounds));
    tracing::debug!(worker, %position, lower, upper, kept_lower, kept_upper, "screened");
}

/// What becomes of a reported proof.
enum Treatment {
    Trust,
    Audit(Proof),
    Ignore,
}

impl Dispatcher {
    /// Passes a call to the scheduler, and then deals with the call's proofs and its reports on checks.
    /// Returns `false` if a later call of the same worker has overtaken it.
    pub fn audit_call(
        &mut self,
        txn: &mut Transaction,
        mut call: Call,
        now: Duration,
    ) -> Result<bool, StoreError> {
        let checks = Vec::from_iter(call.held.extract_if(.., |(unit, _)| self.audits.has(unit.id)));
        let votes = Vec::from_iter(call.reports.extract_if(.., |r| self.audits.has(r.unit.id)));
        let (worker, session) = (&call.worker, call.worker.session);
        let is_issued = |report: &Report| self.scheduler.has_issued(session, &report.unit);
        let issued = Vec::from_iter(call.reports.iter().map(is_issued));
        let is_current = self.scheduler.hear(txn, &call, now)?;
        for (report, is_issued) in call.reports.iter().zip(issued) {
            self.screen_report(txn, worker, report, is_issued)?;
        }
        for report in &votes {
            report.proofs.iter().for_each(|proof| log_kept(&worker.name, proof, None));
            // An earlier vote of the same call may have convicted it.
            if txn.ban(&Source::worker(&worker.name, &worker.build))?.is_none()
                && let Some((audit, verdict)) = self.audits.vote(worker, report)
            {
                self.close_audit(txn, audit, verdict)?;
            }
        }
        if is_current {
            self.scheduler.hear_checks(session, &checks, &votes);
            self.audits.reconcile(session, if call.is_leaving { &[] } else { &checks });
        }
        Ok(is_current)
    }

    /// The share of the proofs of `name` that are audited now.
    pub fn audit_share(&self, name: &str) -> f64 {
        self.rate.share_for(name, self.scheduler.names())
    }

    fn screen_report(
        &mut self,
        txn: &mut Transaction,
        worker: &WorkerInfo,
        report: &Report,
        is_issued: bool,
    ) -> Result<(), StoreError> {
        let source = Source::worker(&worker.name, &worker.build);
        let search = (report.unit.claim, report.nodes, &report.proofs[..]);
        self.screen(txn, &source, search, self.audit_share(&worker.name), is_issued)
    }

    /// Makes each proof that a search of `claim` has given a fact, an audit or nothing.
    pub fn screen(
        &mut self,
        txn: &mut Transaction,
        worker: &Source,
        (claim, nodes, proofs): (Claim, u64, &[Proof]),
        share: f64,
        is_issued: bool,
    ) -> Result<(), StoreError> {
        let source = txn.source_id(worker)?;
        for proof in proofs {
            let is_asked = is_issued && *proof.position() == claim.position;
            match self.treatment(txn, &worker.name, claim, proof, share)? {
                Treatment::Trust => self.scheduler.accept(txn, proof, source)?,
                Treatment::Audit(kept) => {
                    log_kept(&worker.name, proof, Some(&kept));
                    let (worker, build) = (worker.name.clone(), worker.build.clone());
                    let pending = PendingResult { proof: kept, worker, build, nodes };
                    let origin = if is_asked { Origin::Issued } else { Origin::Unsolicited };
                    self.open_audit(txn, Audit::new(pending, origin))?;
                }
                Treatment::Ignore => log_kept(&worker.name, proof, None),
            }
        }
        Ok(())
    }

    /// Whatever this may trust, it audits in full with a chance of at least the share.
    fn treatment(
        &mut self,
        txn: &Transaction,
        name: &str,
        claim: Claim,
        proof: &Proof,
        share: f64,
    ) -> Result<Treatment, StoreError> {
        let position = proof.position();
        if share == 0.0 {
            return Ok(Treatment::Trust);
        } else if self.audits.is_auditing(position) {
            return Ok(Treatment::Ignore);
        }
        let known = match txn.fact(position) {
            Err(error) if error.is_contradiction() => None,
            fact => Some(fact?.bounds),
        };
        let is_news =
            |proof: &Proof| known.is_none_or(|it| it.intersect(proof.bounds()) != Some(it));
        if share == 1.0 || is_on_probation(txn, name, position)? {
            // Nothing is trusted here, so only what the claim needs is worth the cost of a check.
            let needed =
                claim.weakest_answer(proof.bounds()).filter(|_| *position == claim.position);
            let needed = needed.and_then(|bounds| Proof::new(*position, bounds, proof.best()).ok());
            return Ok(needed.filter(is_news).map_or(Treatment::Ignore, Treatment::Audit));
        }
        Ok(match is_news(proof) {
            true if self.chance.random_bool(share) => Treatment::Audit(*proof),
            true => Treatment::Trust,
            false => Treatment::Ignore,
        })
    }

    /// Queues `audit`, or closes it if the rules alone decide it.
    pub fn open_audit(&mut self, txn: &mut Transaction, audit: Audit) -> Result<(), StoreError> {
        if txn.ban(&audit.pending.source())?.is_some() {
            self.release(txn, &audit);
        } else if let Some(verdict) = audit.verdict() {
            self.close_audit(txn, audit, verdict)?;
        } else {
            if audit.dispute().is_none() {
                txn.keep_pending(audit.pending.clone());
                let hold = self.waits_for_audits.then_some(Hold::Audit);
                self.scheduler.set_hold(audit.pending.proof.position(), hold);
            }
            self.audits.add(audit);
        }
        Ok(())
    }

    fn close_audit(
        &mut self,
        txn: &mut Transaction,
        audit: Audit,
        verdict: AuditVerdict,
    ) -> Result<(), StoreError> {
        let PendingResult { proof, worker, .. } = &audit.pending;
        let (position, witness) = (proof.position(), txn.source_id(&audit.pending.source())?);
        self.release(txn, &audit);
        for (auditor, position, nodes) in audit.searches() {
            let auditor = txn.source_id(auditor)?;
            txn.count_unit(auditor, self.scheduler.run(), nodes)?;
            txn.charge(&position, self.scheduler.run(), nodes)?;
        }
        match (verdict, audit.dispute()) {
            (AuditVerdict::True, None) => {
                if audit.origin == Origin::Issued {
                    txn.add_credit(worker, size(position))?;
                }
                self.scheduler.accept(txn, proof, witness)?;
                for above in txn.derive_above(position)? {
                    self.scheduler.notice(txn, &above)?;
                }
            }
            (AuditVerdict::True, Some(dispute)) => {
                for suspect in txn.uphold(dispute)? {
                    if !self.audits.is_auditing(suspect.proof.position()) {
                        self.open_audit(txn, Audit::new(suspect, Origin::Unsolicited))?;
                    }
                }
            }
            (AuditVerdict::TooLarge, dispute) => {
                dispute.map_or(Ok(()), |dispute| txn.dismiss(dispute))?;
                self.scheduler.split(txn, proof)?;
            }
            (AuditVerdict::False, _) => {}
        }
        for liar in audit.liars() {
            let reason = format!("an audit found its result on {position} false");
            let suspect = Suspect::Worker(liar.to_owned());
            tracing::error!("{suspect} is barred, and all its results are revoked: {reason}");
            self.revoke(txn, &suspect, &reason)?;
        }
        Ok(())
    }

    /// Begins to revoke `suspect`. Its own results leave the queue, and so do its votes.
    pub fn revoke(
        &mut self,
        txn: &mut Transaction,
        suspect: &Suspect,
        reason: &str,
    ) -> Result<(), StoreError> {
        txn.begin_revocation(suspect, reason)?;
        self.dismiss(txn, suspect)
    }

    /// Clears the queue of `suspect`, whose revocation has begun.
    pub fn dismiss(&mut self, txn: &mut Transaction, suspect: &Suspect) -> Result<(), StoreError> {
        self.counts.revocations += 1;
        for audit in self.audits.remove_if(|audit| audit.involves(suspect)) {
            // A dispute is examined again, as one of its sides may be gone.
            if audit.dispute().is_none() {
                self.open_audit(txn, Audit::new(audit.pending, audit.origin))?;
            }
        }
        Ok(())
    }

    /// Has the plan wait for the open audits if somebody can do them, and otherwise go on without.
    pub fn review_holds(&mut self) {
        let waits = self.rate.is_awaited(self.scheduler.names());
        if std::mem::replace(&mut self.waits_for_audits, waits) != waits {
            for position in self.audits.pending() {
                self.scheduler.set_hold(position, waits.then_some(Hold::Audit));
            }
        }
    }

    /// Whether so many audits are open that they must be done before anything else.
    pub fn is_swamped(&self) -> bool {
        self.waits_for_audits && self.audits.len() >= BACKLOG
    }

    /// Undoes what opening `audit` did to the database and the plan.
    fn release(&mut self, txn: &mut Transaction, audit: &Audit) {
        if audit.dispute().is_none() {
            txn.discard_pending(audit.pending.proof.position());
            self.scheduler.set_hold(audit.pending.proof.position(), None);
        }
    }
}
