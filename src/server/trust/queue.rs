//! The open audits, and who holds their checks.
//!
//! A check keeps one unit id for as long as its audit is open, so a report on it counts however
//! late it comes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::audit::{Audit, Verdict};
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

pub(super) struct AuditQueue {
    audits: BTreeMap<u64, Audit>,
    next: u64,
    /// The undecided checks that nobody holds.
    free: BTreeSet<UnitId>,
    held: HashMap<SessionId, Vec<UnitId>>,
}

impl AuditQueue {
    /// Units are numbered from near `first_unit`, which must be far from all other numbers.
    pub fn new(first_unit: u64) -> Self {
        let (audits, free, held) = Default::default();
        Self { audits, next: first_unit / 4, free, held }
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

    pub fn add(&mut self, audit: Audit) {
        let first = 2 * self.next;
        self.audits.insert(self.next, audit);
        self.next += 1;
        (first..first + 2).for_each(|id| self.offer(id));
    }

    /// Counts a report on a check. Returns its audit if that is now decided, and no longer open.
    pub fn vote(&mut self, worker: &WorkerInfo, report: &Report) -> Option<(Audit, Verdict)> {
        let id = report.unit.id;
        let audit = self.audits.get_mut(&(id / 2))?;
        audit.vote(place(id), worker, report);
        if audit.checks[place(id)].verdict().is_some() {
            self.free.remove(&id);
        }
        let verdict = audit.verdict()?;
        self.free.remove(&(id ^ 1));
        Some((self.audits.remove(&(id / 2))?, verdict))
    }

    /// Frees the checks that `session` was given and does not list among its `units`.
    pub fn reconcile(&mut self, session: SessionId, units: &[Unit]) {
        let mut given = self.held.remove(&session).unwrap_or_default();
        let dropped = given.extract_if(.., |&mut id| units.iter().all(|unit| unit.id != id));
        Vec::from_iter(dropped).into_iter().for_each(|id| self.offer(id));
        if !given.is_empty() {
            self.held.insert(session, given);
        }
    }

    /// The oldest checks that want the word of `name` and pass `test`, now held by `session`.
    pub fn take(
        &mut self,
        session: SessionId,
        name: &str,
        test: impl Fn(&Position) -> bool,
    ) -> Vec<Unit> {
        let (mut units, mut nodes) = (Vec::new(), 0_u64);
        for &id in &self.free {
            let audit = &self.audits[&(id / 2)];
            let (claim, spent) = (audit.checks[place(id)].claim(), audit.pending.nodes);
            if units.len() == MAX_HELD || nodes >= BUNDLE_NODES {
                break;
            } else if audit.wants(place(id), name) && test(&claim.position) {
                let proof_nodes = spent.saturating_mul(BUDGET_FACTOR).max(LEAST_BUDGET);
                units.push(Unit { id, claim, proof_nodes, scout_nodes: 0 });
                nodes = nodes.saturating_add(spent);
            }
        }
        for unit in &units {
            self.free.remove(&unit.id);
            self.held.entry(session).or_default().push(unit.id);
        }
        units
    }

    fn offer(&mut self, id: UnitId) {
        if self.has(id) && self.audits[&(id / 2)].checks[place(id)].verdict().is_none() {
            self.free.insert(id);
        }
    }
}

fn place(id: UnitId) -> usize {
    (id % 2) as usize
}
