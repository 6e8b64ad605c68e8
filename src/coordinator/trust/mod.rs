//! Stands between the workers and the scheduler, and does not take their word.
//!
//! It keeps the evidence of each unit, holds back a share of results until another worker has
//! confirmed them, convicts whoever two others contradict, and sets aside units with which workers
//! keep vanishing. Like the scheduler it has no clock or socket. `docs/trust.md` has the limits.

mod audit;
mod docket;
mod strikes;
#[cfg(test)]
mod tests;

use std::{collections::HashMap, time::Duration};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{
    game::Position,
    schedule::{Call, Custody, Orders, Report, Scheduler, Session, WorkerInfo},
    store::{Ledger, Proof, Source, StoreError, Suspect, Testimony},
};
use audit::{Audit, Verdict};
use docket::Docket;
use strikes::Strikes;

/// Every result of a worker is audited until it has passed this many audits.
const PROBATION: u64 = 10;
/// With this many audits open, workers are given nothing else.
const BACKLOG: usize = 4096;

/// A scheduler, and the checks on its workers.
pub(super) struct Warden {
    pub scheduler: Scheduler,
    /// The share of results that is audited.
    share: f64,
    /// Secret, so that a worker cannot tell which results those are.
    chance: Pcg64,
    docket: Docket,
    strikes: Strikes,
    names: HashMap<Session, String>,
}

impl Warden {
    /// Takes up the `testimonies` that an earlier run left open.
    pub fn new(
        scheduler: Scheduler,
        (share, lease): (f64, Duration),
        seed: u64,
        testimonies: Vec<Testimony>,
        ledger: &mut Ledger,
    ) -> Result<Self, StoreError> {
        let mut chance = Pcg64::seed_from_u64(seed);
        let (docket, strikes) = (Docket::new(chance.random()), Strikes::new(lease));
        let mut warden = Self { scheduler, share, chance, docket, strikes, names: HashMap::new() };
        for testimony in testimonies {
            // Without audits nobody need be there to confirm it, so it is proved again.
            match share == 0.0 || ledger.bar(&source(&testimony))?.is_some() {
                true => ledger.discard_testimony(testimony.proof.position()),
                false => warden.open(ledger, testimony)?,
            }
        }
        Ok(warden)
    }

    /// As [`Scheduler::hear`]. If it convicts a worker, a revocation has begun in `ledger`.
    pub fn hear(
        &mut self,
        ledger: &mut Ledger,
        mut call: Call,
        now: Duration,
    ) -> Result<bool, StoreError> {
        let (worker, held) = (call.worker.clone(), Vec::from_iter(call.held.iter().map(|h| h.0)));
        call.held.retain(|(unit, _)| !self.docket.has(unit.id));
        let votes = Vec::from_iter(call.reports.extract_if(.., |r| self.docket.has(r.unit.id)));
        let mut testimonies = Vec::new();
        for report in &call.reports {
            self.strikes.forgive(&report.unit.claim.position, &mut self.scheduler);
            testimonies.extend(self.screen(ledger, &worker, report)?);
        }
        let is_current = self.scheduler.hear(ledger, &call, now)?;
        for (position, testimony) in testimonies {
            self.scheduler.set_custody(&position, None);
            testimony.map(|testimony| self.open(ledger, testimony)).transpose()?;
        }
        for report in &votes {
            self.strikes.forgive(&report.unit.claim.position, &mut self.scheduler);
            if let Some((audit, verdict)) = self.docket.vote(&worker, report) {
                self.close(ledger, &audit, verdict)?;
            }
        }
        if is_current {
            let held = if call.is_leaving { &[][..] } else { &held };
            self.docket.reconcile(worker.session, held);
            self.strikes.watch(worker.session, held);
            match call.is_leaving {
                true => self.names.remove(&worker.session),
                false => self.names.insert(worker.session, worker.name),
            };
        }
        Ok(is_current)
    }

    /// Lets a report through with its evidence, or else takes its position into custody, so that
    /// the scheduler ignores its proofs, and returns the one that is to be audited.
    fn screen(
        &mut self,
        ledger: &mut Ledger,
        worker: &WorkerInfo,
        report: &Report,
    ) -> Result<Option<(Position, Option<Testimony>)>, StoreError> {
        let claim = report.unit.claim;
        let own = report.proofs.iter().find(|proof| *proof.position() == claim.position);
        let is_held = self.scheduler.custody(&claim.position).is_some();
        let is_chosen = self.share > 0.0
            && (self.chance.random_bool(self.share) || ledger.passes(&worker.name)? < PROBATION);
        let source = ledger.source_id(&Source::worker(&worker.name, &worker.build))?;
        let trusted = own.filter(|_| !is_held && !is_chosen);
        ledger.record_unit(&claim.position, trusted, source, report.nodes)?;
        if is_held || !is_chosen {
            return Ok(None);
        }
        self.scheduler.set_custody(&claim.position, Some(Custody::Audit));
        // Checking no more than the claim needs costs no more than the claim did.
        let weakened = own.and_then(|proof| {
            Proof::new(claim.position, claim.weakest_answer(proof.bounds())?, proof.best()).ok()
        });
        let known = ledger.fact(&claim.position).map(|fact| fact.bounds).ok();
        let is_news =
            |p: &Proof| known.is_some_and(|known| known.intersect(p.bounds()) != Some(known));
        let testimony = weakened.filter(is_news).map(|proof| {
            let (worker, build) = (worker.name.clone(), worker.build.clone());
            Testimony { proof, worker, build, nodes: report.nodes }
        });
        Ok(Some((claim.position, testimony)))
    }

    fn open(&mut self, ledger: &mut Ledger, testimony: Testimony) -> Result<(), StoreError> {
        let audit = Audit::new(testimony);
        if let Some(verdict) = audit.verdict() {
            return self.close(ledger, &audit, verdict);
        }
        self.scheduler.set_custody(audit.testimony.proof.position(), Some(Custody::Audit));
        ledger.hold(audit.testimony.clone());
        self.docket.add(audit);
        Ok(())
    }

    fn close(
        &mut self,
        ledger: &mut Ledger,
        audit: &Audit,
        verdict: Verdict,
    ) -> Result<(), StoreError> {
        let Testimony { proof, worker, nodes, .. } = &audit.testimony;
        let position = proof.position();
        ledger.discard_testimony(position);
        self.scheduler.set_custody(position, None);
        let witness = ledger.source_id(&source(&audit.testimony))?;
        for (auditor, position, nodes) in audit.searches() {
            let auditor = ledger.source_id(auditor)?;
            ledger.record_unit(&position, None, auditor, nodes)?;
        }
        for liar in audit.liars() {
            let reason = format!("an audit found its result on {position} false");
            let suspect = Suspect::Worker(liar.to_owned());
            tracing::error!("{suspect} is barred, and all its results are revoked: {reason}");
            ledger.begin_revocation(&suspect, &reason)?;
        }
        match verdict {
            Verdict::True => {
                ledger.count_pass(worker)?;
                ledger.record_unit(position, Some(proof), witness, *nodes)?;
                self.scheduler.accept(ledger, proof, witness)
            }
            Verdict::False => Ok(()),
            Verdict::TooLarge => self.scheduler.split(ledger, proof),
        }
    }

    /// As [`Scheduler::expire`].
    pub fn expire(&mut self, now: Duration) -> Vec<WorkerInfo> {
        let lost = self.scheduler.expire(now);
        for worker in &lost {
            self.names.remove(&worker.session);
            self.docket.reconcile(worker.session, &[]);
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
        self.docket.has_work() || self.scheduler.has_work() && self.docket.len() < BACKLOG
    }

    /// As [`Scheduler::orders`]. Audits come before all other work.
    pub fn orders(
        &mut self,
        ledger: &mut Ledger,
        session: Session,
        now: Duration,
    ) -> Result<Orders, StoreError> {
        let name = self.names.get(&session).filter(|_| self.strikes.is_idle(session));
        let is_free = |position: &Position| !self.strikes.is_set_aside(position);
        let units = name.map(|name| self.docket.take(session, name, is_free)).unwrap_or_default();
        let is_busy = self.docket.is_busy(session) || self.docket.len() >= BACKLOG;
        let mut orders = match is_busy {
            true => Orders { units, cancel: self.scheduler.cancellations(session) },
            false => self.scheduler.orders(ledger, session, now)?,
        };
        self.strikes.issue(session, &mut orders.units);
        Ok(orders)
    }
}

fn source(testimony: &Testimony) -> Source {
    Source::worker(&testimony.worker, &testimony.build)
}
