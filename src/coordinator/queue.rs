//! The open audits, and who holds their checks.
//!
//! A check keeps one unit id for as long as its audit is open, so a report on it counts however
//! late it comes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::audit::{Audit, AuditVerdict};
use crate::{
    game::Position,
    schedule::{MAX_HELD, Report, SessionId, Unit, WorkerInfo},
};

/// A check may take this many times the nodes of the result, which came from a warmer table, and
/// at least `LEAST_BUDGET`.
const BUDGET_FACTOR: u64 = 8;
const LEAST_BUDGET: u64 = 100_000_000;
/// Checks travel together until their results took this many nodes.
const BUNDLE_NODES: u64 = 2_000_000;

/// An audit's number, times two, plus the place of the check in it.
type UnitId = u64;

#[derive(Default)]
pub(super) struct AuditQueue {
    audits: BTreeMap<u64, Audit>,
    next: u64,
    /// The undecided checks that nobody holds.
    free: BTreeSet<UnitId>,
    held: HashMap<SessionId, Vec<UnitId>>,
    /// The number of the audit of each canonical position: first by whether it is of a dispute.
    numbers: HashMap<(bool, Position), u64>,
}

impl AuditQueue {
    /// Units are numbered from near `first_unit`, which must be far from all other numbers.
    pub fn new(first_unit: u64) -> Self {
        Self { next: first_unit / 4, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.audits.len()
    }

    pub fn has_work(&self) -> bool {
        !self.free.is_empty()
    }

    pub fn is_busy(&self, session: SessionId) -> bool {
        self.held.contains_key(&session)
    }

    /// Whether `id` is a check of an open audit.
    pub fn has(&self, id: UnitId) -> bool {
        self.audits.get(&(id / 2)).is_some_and(|audit| place(id) < audit.checks.len())
    }

    /// Whether a result on `position` waits to become a fact.
    pub fn is_auditing(&self, position: &Position) -> bool {
        self.numbers.contains_key(&(false, position.canonical().0))
    }

    /// The positions of all such results.
    pub fn pending(&self) -> impl Iterator<Item = &Position> {
        let audits = self.audits.values().filter(|audit| audit.dispute().is_none());
        audits.map(|audit| audit.pending.proof.position())
    }

    /// The audits of the results of the worker called `name`.
    pub fn of(&self, name: &str) -> impl Iterator<Item = &Audit> {
        self.audits.values().filter(move |audit| audit.pending.worker == name)
    }

    /// The audit of the dispute at `position`.
    pub fn dispute(&self, position: &Position) -> Option<&Audit> {
        self.numbers.get(&(true, position.canonical().0)).map(|number| &self.audits[number])
    }

    /// Takes out the audits that pass `test`. Reports on their checks then count as any others.
    pub fn remove_if(&mut self, test: impl Fn(&Audit) -> bool) -> Vec<Audit> {
        let chosen = self.audits.iter().filter(|(_, audit)| test(audit));
        let numbers = Vec::from_iter(chosen.map(|(&number, _)| number));
        numbers.into_iter().filter_map(|number| self.remove(number)).collect()
    }

    fn remove(&mut self, number: u64) -> Option<Audit> {
        let audit = self.audits.remove(&number)?;
        self.numbers.remove(&subject(&audit));
        self.free.remove(&(2 * number));
        self.free.remove(&(2 * number + 1));
        Some(audit)
    }

    pub fn add(&mut self, audit: Audit) {
        self.numbers.insert(subject(&audit), self.next);
        let first = 2 * self.next;
        self.audits.insert(self.next, audit);
        self.next += 1;
        (first..first + 2).for_each(|id| self.offer(id));
    }

    /// Counts a report on a check. Returns its audit if that is now decided, and no longer open.
    pub fn vote(&mut self, worker: &WorkerInfo, report: &Report) -> Option<(Audit, AuditVerdict)> {
        let id = report.unit.id;
        let audit = self.audits.get_mut(&(id / 2))?;
        audit.vote(place(id), worker, report);
        if audit.checks[place(id)].verdict().is_some() {
            self.free.remove(&id);
        }
        let verdict = audit.verdict()?;
        Some((self.remove(id / 2)?, verdict))
    }

    /// Frees the checks that `session` was given and does not list among its `units`.
    pub fn reconcile(&mut self, session: SessionId, units: &[(Unit, u64)]) {
        let mut given = self.held.remove(&session).unwrap_or_default();
        let dropped = given.extract_if(.., |&mut id| units.iter().all(|(unit, _)| unit.id != id));
        Vec::from_iter(dropped).into_iter().for_each(|id| self.offer(id));
        if !given.is_empty() {
            self.held.insert(session, given);
        }
    }

    /// The oldest checks that want the word of `worker` and pass `test`. It now holds them.
    pub fn take(&mut self, worker: &WorkerInfo, test: impl Fn(&Position) -> bool) -> Vec<Unit> {
        let (mut units, mut nodes) = (Vec::new(), 0_u64);
        for &id in &self.free {
            let audit = &self.audits[&(id / 2)];
            let (claim, spent) = (audit.checks[place(id)].claim(), audit.pending.nodes);
            if units.len() == MAX_HELD || nodes >= BUNDLE_NODES {
                break;
            } else if audit.wants(place(id), &worker.name) && test(&claim.position) {
                // The nodes behind a disputed bound may be unknown, so only the worker limits these.
                let budget = spent.saturating_mul(BUDGET_FACTOR).max(LEAST_BUDGET);
                let proof_nodes = if audit.dispute().is_some() { u64::MAX } else { budget };
                units.push(Unit { id, claim, proof_nodes, scout_nodes: 0 });
                nodes = nodes.saturating_add(spent);
            }
        }
        for unit in &units {
            self.free.remove(&unit.id);
            self.held.entry(worker.session).or_default().push(unit.id);
        }
        units
    }

    fn offer(&mut self, id: UnitId) {
        if self.has(id) && self.audits[&(id / 2)].checks[place(id)].verdict().is_none() {
            self.free.insert(id);
        }
    }
}

fn subject(audit: &Audit) -> (bool, Position) {
    (audit.dispute().is_some(), audit.pending.proof.position().canonical().0)
}

fn place(id: UnitId) -> usize {
    (id % 2) as usize
}
