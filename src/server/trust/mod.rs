//! Stands between the workers and the scheduler, and does not take their word.
//!
//! It keeps the evidence of each unit, holds back a share of results until another worker has
//! confirmed them, convicts whoever two others contradict, and sets aside units with which workers
//! keep vanishing. Like the scheduler it has no clock or socket. `docs/trust.md` has the limits.

mod audit;
mod queue;
mod strikes;
#[cfg(test)]
mod tests;

use std::{collections::HashMap, time::Duration};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{
    game::Position,
    schedule::{Call, Hold, Orders, Report, Scheduler, SessionId, WorkerInfo},
    store::{PendingResult, Proof, Source, StoreError, Suspect, Transaction},
};
use audit::{Audit, Verdict};
use queue::AuditQueue;
use strikes::Strikes;

/// Every result of a worker is audited until it has passed this many audits.
const PROBATION: u64 = 10;
/// With this many audits open, workers are given nothing else.
const BACKLOG: usize = 4096;

/// A scheduler, and the checks on its workers.
pub(super) struct Auditor {
    pub scheduler: Scheduler,
    /// The share of results that is audited.
    share: f64,
    /// Secret, so that a worker cannot tell which results those are.
    chance: Pcg64,
    queue: AuditQueue,
    strikes: Strikes,
    names: HashMap<SessionId, String>,
}

impl Auditor {
    /// Takes up the `testimonies` that an earlier run left open.
    pub fn new(
        scheduler: Scheduler,
        (share, lease): (f64, Duration),
        seed: u64,
        pending_results: Vec<PendingResult>,
        txn: &mut Transaction,
    ) -> Result<Self, StoreError> {
        let mut chance = Pcg64::seed_from_u64(seed);
        let (queue, strikes) = (AuditQueue::new(chance.random()), Strikes::new(lease));
        let mut auditor = Self { scheduler, share, chance, queue, strikes, names: HashMap::new() };
        for pending in pending_results {
            // Without audits nobody need be there to confirm it, so it is proved again.
            match share == 0.0 || txn.ban(&source(&pending))?.is_some() {
                true => txn.discard_pending(pending.proof.position()),
                false => auditor.open(txn, pending)?,
            }
        }
        Ok(auditor)
    }

    /// As [`Scheduler::hear`]. If it convicts a worker, a revocation has begun in `txn`.
    pub fn hear(
        &mut self,
        txn: &mut Transaction,
        mut call: Call,
        now: Duration,
    ) -> Result<bool, StoreError> {
        let (worker, held) = (call.worker.clone(), Vec::from_iter(call.held.iter().map(|h| h.0)));
        call.held.retain(|(unit, _)| !self.queue.has(unit.id));
        let votes = Vec::from_iter(call.reports.extract_if(.., |r| self.queue.has(r.unit.id)));
        let mut pending_results = Vec::new();
        for report in &call.reports {
            self.strikes.forgive(&report.unit.claim.position, &mut self.scheduler);
            pending_results.extend(self.screen(txn, &worker, report)?);
        }
        let is_current = self.scheduler.hear(txn, &call, now)?;
        for (position, pending) in pending_results {
            self.scheduler.set_hold(&position, None);
            pending.map(|pending| self.open(txn, pending)).transpose()?;
        }
        for report in &votes {
            self.strikes.forgive(&report.unit.claim.position, &mut self.scheduler);
            if let Some((audit, verdict)) = self.queue.vote(&worker, report) {
                self.close(txn, &audit, verdict)?;
            }
        }
        if is_current {
            let held = if call.is_leaving { &[][..] } else { &held };
            self.queue.reconcile(worker.session, held);
            self.strikes.watch(worker.session, held);
            match call.is_leaving {
                true => self.names.remove(&worker.session),
                false => self.names.insert(worker.session, worker.name),
            };
        }
        Ok(is_current)
    }

    /// Lets a report through with its evidence, or else puts its position on hold, so that
    /// the scheduler ignores its proofs, and returns the one that is to be audited.
    fn screen(
        &mut self,
        txn: &mut Transaction,
        worker: &WorkerInfo,
        report: &Report,
    ) -> Result<Option<(Position, Option<PendingResult>)>, StoreError> {
        let claim = report.unit.claim;
        let own = report.proofs.iter().find(|proof| *proof.position() == claim.position);
        let is_held = self.scheduler.hold(&claim.position).is_some();
        let is_chosen = self.share > 0.0
            && (self.chance.random_bool(self.share) || txn.passes(&worker.name)? < PROBATION);
        let source = txn.source_id(&Source::worker(&worker.name, &worker.build))?;
        let trusted = own.filter(|_| !is_held && !is_chosen);
        txn.record_unit(&claim.position, trusted, source, report.nodes)?;
        if is_held || !is_chosen {
            return Ok(None);
        }
        self.scheduler.set_hold(&claim.position, Some(Hold::Audit));
        // Checking no more than the claim needs costs no more than the claim did.
        let weakened = own.and_then(|proof| {
            Proof::new(claim.position, claim.weakest_answer(proof.bounds())?, proof.best()).ok()
        });
        let known = txn.fact(&claim.position).map(|fact| fact.bounds).ok();
        let is_news =
            |p: &Proof| known.is_some_and(|known| known.intersect(p.bounds()) != Some(known));
        let pending = weakened.filter(is_news).map(|proof| {
            let (worker, build) = (worker.name.clone(), worker.build.clone());
            PendingResult { proof, worker, build, nodes: report.nodes }
        });
        Ok(Some((claim.position, pending)))
    }

    fn open(&mut self, txn: &mut Transaction, pending: PendingResult) -> Result<(), StoreError> {
        let audit = Audit::new(pending);
        if let Some(verdict) = audit.verdict() {
            return self.close(txn, &audit, verdict);
        }
        self.scheduler.set_hold(audit.pending.proof.position(), Some(Hold::Audit));
        txn.hold(audit.pending.clone());
        self.queue.add(audit);
        Ok(())
    }

    fn close(
        &mut self,
        txn: &mut Transaction,
        audit: &Audit,
        verdict: Verdict,
    ) -> Result<(), StoreError> {
        let PendingResult { proof, worker, nodes, .. } = &audit.pending;
        let position = proof.position();
        txn.discard_pending(position);
        self.scheduler.set_hold(position, None);
        let witness = txn.source_id(&source(&audit.pending))?;
        for (auditor, position, nodes) in audit.searches() {
            let auditor = txn.source_id(auditor)?;
            txn.record_unit(&position, None, auditor, nodes)?;
        }
        for liar in audit.liars() {
            let reason = format!("an audit found its result on {position} false");
            let suspect = Suspect::Worker(liar.to_owned());
            tracing::error!("{suspect} is barred, and all its results are revoked: {reason}");
            txn.begin_revocation(&suspect, &reason)?;
        }
        match verdict {
            Verdict::True => {
                txn.count_pass(worker)?;
                txn.record_unit(position, Some(proof), witness, *nodes)?;
                self.scheduler.accept(txn, proof, witness)
            }
            Verdict::False => Ok(()),
            Verdict::TooLarge => self.scheduler.split(txn, proof),
        }
    }

    /// As [`Scheduler::expire`].
    pub fn expire(&mut self, now: Duration) -> Vec<WorkerInfo> {
        let lost = self.scheduler.expire(now);
        for worker in &lost {
            self.names.remove(&worker.session);
            self.queue.reconcile(worker.session, &[]);
            self.strikes.strike(worker.session, now, &mut self.scheduler);
        }
        self.strikes.release(Some(now), &mut self.scheduler);
        lost
    }

    /// Gives every unit that is set aside another try.
    pub fn retry_all(&mut self) {
        self.strikes.release(None, &mut self.scheduler);
    }

    /// Whether some idle worker might be given a unit.
    pub fn has_work(&self) -> bool {
        self.queue.has_work() || self.scheduler.has_work() && self.queue.len() < BACKLOG
    }

    /// As [`Scheduler::orders`]. Audits come before all other work.
    pub fn orders(
        &mut self,
        txn: &mut Transaction,
        session: SessionId,
        now: Duration,
    ) -> Result<Orders, StoreError> {
        let name = self.names.get(&session).filter(|_| self.strikes.is_idle(session));
        let is_free = |position: &Position| !self.strikes.is_set_aside(position);
        let units = name.map(|name| self.queue.take(session, name, is_free)).unwrap_or_default();
        let is_busy = self.queue.is_busy(session) || self.queue.len() >= BACKLOG;
        let mut orders = match is_busy {
            true => Orders { units, cancel: self.scheduler.cancellations(session) },
            false => self.scheduler.orders(txn, session, now)?,
        };
        self.strikes.issue(session, &mut orders.units);
        Ok(orders)
    }
}

fn source(pending: &PendingResult) -> Source {
    Source::worker(&pending.worker, &pending.build)
}
