//! The workers and their leases.
//!
//! A worker's own list of what it holds is the truth. A lease that it does not list is released,
//! which repairs a lost reply; a unit that it lists without a lease is adopted, which repairs an
//! expiry or a restart.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use rustc_hash::FxHashMap;

use super::{
    Call, Hold, SessionId, Unit, WorkerInfo, WorkerStatus, active_job::Owner, model::Expectation,
    node_info::NodeId, step::NodeAim,
};
use crate::game::{Goal, Position};

/// The seconds over which a worker's speed is averaged.
const SPEED_MEMORY: f64 = 5.0;

/// Why a unit was issued. An adopted one has no such record.
#[derive(Clone, Copy)]
pub(super) struct Purpose {
    pub owner: Owner,
    pub target: f64,
    pub expectation: Option<Expectation>,
}

/// Search that a worker has told of, to be counted for the entry that wanted it.
pub(super) struct Charge {
    pub unit: u64,
    pub node: NodeId,
    pub purpose: Option<Purpose>,
    pub nodes: u64,
    /// The place in the call of the unit's report, if this is the last of it.
    pub report: Option<usize>,
}

struct Lease {
    node: NodeId,
    goal: Goal,
    purpose: Option<Purpose>,
    nodes: u64,
}

struct LeaseHolder {
    info: WorkerInfo,
    sequence: u64,
    heard: Duration,
    has_left: bool,
    leases: BTreeMap<u64, Lease>,
    /// The entry of its last unit, and the way from there.
    trail: Option<(Owner, Vec<NodeAim>)>,
    units: u64,
    nodes: u64,
    /// Nodes and seconds, both decaying with age.
    recent: (f64, f64),
}

#[derive(Default)]
pub(super) struct LeaseTable {
    workers: BTreeMap<SessionId, LeaseHolder>,
    /// The number that have not left.
    present: usize,
    /// No worker was last heard before this.
    oldest: Duration,
    /// The one wanted lease on each position. Any other lease is being cancelled.
    holders: FxHashMap<NodeId, (SessionId, u64)>,
    /// Positions that count as leased, though no worker need hold them.
    pub holds: BTreeMap<NodeId, (Position, Hold)>,
    /// Positions that have gained or lost their holder.
    pub changed: Vec<NodeId>,
    /// Units whose leases have ended, with the entries that they were issued for.
    pub released: Vec<(u64, Owner)>,
    /// Workers that have units to cancel and have not been told.
    pub alerts: BTreeSet<SessionId>,
}

impl LeaseTable {
    /// The number of workers that can be given work.
    pub fn count(&self) -> usize {
        self.present
    }

    pub fn is_present(&self, session: SessionId) -> bool {
        self.workers.get(&session).is_some_and(|worker| !worker.has_left)
    }

    pub fn is_idle(&self, session: SessionId) -> bool {
        self.is_present(session) && self.workers[&session].leases.is_empty()
    }

    pub fn is_leased(&self, node: NodeId) -> bool {
        self.holders.contains_key(&node) || self.holds.contains_key(&node)
    }

    pub fn holder(&self, node: NodeId) -> Option<SessionId> {
        self.holders.get(&node).map(|holder| holder.0)
    }

    /// Whether `session` has a lease on `unit` that was granted rather than adopted.
    pub fn has_issued(&self, session: SessionId, unit: &Unit) -> bool {
        let lease = self.workers.get(&session).and_then(|worker| worker.leases.get(&unit.id));
        lease.is_some_and(|it| it.purpose.is_some() && it.node == NodeId::of(&unit.claim.position))
    }

    /// The goal of the wanted lease on `node`.
    pub fn goal_at(&self, node: NodeId) -> Option<Goal> {
        self.holders.get(&node).map(|(session, unit)| self.workers[session].leases[unit].goal)
    }

    pub fn trail(&self, session: SessionId) -> Option<&(Owner, Vec<NodeAim>)> {
        self.workers.get(&session)?.trail.as_ref()
    }

    /// Whether a later call of the same worker has been heard already.
    pub fn is_overtaken(&self, call: &Call) -> bool {
        self.workers.get(&call.worker.session).is_some_and(|known| call.sequence <= known.sequence)
    }

    /// Brings the caller's leases into line with what it holds. Returns what it has spent, and the
    /// units that were adopted.
    pub fn hear(&mut self, call: &Call, now: Duration) -> (Vec<Charge>, Vec<Unit>) {
        let session = call.worker.session;
        let worker =
            self.workers.entry(session).or_insert_with(|| LeaseHolder::new(&call.worker, now));
        let charges = worker.charges(call, now);
        self.present = self.present + usize::from(worker.has_left) - usize::from(call.is_leaving);
        (worker.sequence, worker.has_left) = (call.sequence, call.is_leaving);

        let (mut earlier, mut adopted) = (std::mem::take(&mut worker.leases), Vec::new());
        for &(unit, nodes) in call.held.iter().filter(|_| !call.is_leaving) {
            let lease = earlier.remove(&unit.id).unwrap_or_else(|| {
                adopted.push(unit);
                Lease::new(&unit, None, nodes)
            });
            worker.leases.insert(unit.id, lease);
        }
        self.release(session, &earlier);
        adopted.iter().for_each(|unit| self.contest(session, unit.id));
        (charges, adopted)
    }

    /// Makes a lease the wanted one on its position, unless another has come further.
    fn contest(&mut self, session: SessionId, unit: u64) {
        let Lease { node, nodes, .. } = self.workers[&session].leases[&unit];
        let rival = self.holders.get(&node);
        if rival.is_some_and(|(session, unit)| self.workers[session].leases[unit].nodes >= nodes) {
            self.alerts.insert(session);
        } else {
            self.cancel(node);
            self.holders.insert(node, (session, unit));
            self.changed.push(node);
        }
    }

    fn release(&mut self, session: SessionId, leases: &BTreeMap<u64, Lease>) {
        for (&unit, lease) in leases {
            self.released.extend(lease.purpose.map(|purpose| (unit, purpose.owner)));
            if self.holders.get(&lease.node) == Some(&(session, unit)) {
                self.holders.remove(&lease.node);
                self.changed.push(lease.node);
            }
        }
    }

    /// Drops the workers last heard before `deadline`, and returns those that had not said goodbye.
    pub fn expire(&mut self, deadline: Duration) -> Vec<WorkerInfo> {
        if self.oldest >= deadline {
            return Vec::new();
        }
        let silent = self.workers.iter().filter(|(_, worker)| worker.heard < deadline);
        let mut lost = Vec::new();
        for session in Vec::from_iter(silent.map(|(&session, _)| session)) {
            let worker = self.workers.remove(&session).expect("it was just found");
            self.release(session, &worker.leases);
            self.alerts.remove(&session);
            lost.extend((!worker.has_left).then_some(worker.info));
        }
        self.present -= lost.len();
        self.oldest = self.workers.values().map(|worker| worker.heard).min().unwrap_or(deadline);
        lost
    }

    /// Has the unit on `node` stopped, if there is one.
    pub fn cancel(&mut self, node: NodeId) {
        if let Some((session, _)) = self.holders.remove(&node) {
            self.alerts.insert(session);
            self.changed.push(node);
        }
    }

    pub fn cancel_all(&mut self) {
        Vec::from_iter(self.holders.keys().copied()).into_iter().for_each(|node| self.cancel(node));
    }

    pub fn grant(
        &mut self,
        session: SessionId,
        unit: &Unit,
        purpose: Purpose,
        trail: Vec<NodeAim>,
    ) {
        let worker = self.workers.get_mut(&session).expect("the worker is present");
        worker.leases.insert(unit.id, Lease::new(unit, Some(purpose), 0));
        worker.trail = Some((purpose.owner, trail));
        self.contest(session, unit.id);
    }

    /// The units that `session` should stop.
    pub fn cancellations(&mut self, session: SessionId) -> Vec<u64> {
        self.alerts.remove(&session);
        let leases = self.workers.get(&session).into_iter().flat_map(|worker| &worker.leases);
        let unwanted =
            leases.filter(|&(&id, lease)| self.holders.get(&lease.node) != Some(&(session, id)));
        unwanted.map(|(&id, _)| id).collect()
    }

    pub fn status(&self) -> Vec<WorkerStatus> {
        let status = |worker: &LeaseHolder| WorkerStatus {
            worker: worker.info.clone(),
            held: worker.leases.len() as u64,
            units: worker.units,
            nodes: worker.nodes,
            nodes_per_second: (worker.recent.0 / worker.recent.1.max(0.01)) as u64,
        };
        self.workers.values().filter(|worker| !worker.has_left).map(status).collect()
    }
}

impl Lease {
    fn new(unit: &Unit, purpose: Option<Purpose>, nodes: u64) -> Self {
        Self { node: NodeId::of(&unit.claim.position), goal: unit.claim.goal, purpose, nodes }
    }
}

impl LeaseHolder {
    /// One that is yet to be counted as present.
    fn new(info: &WorkerInfo, now: Duration) -> Self {
        let (sequence, leases, trail, units, nodes, recent) = Default::default();
        Self {
            info: info.clone(),
            sequence,
            heard: now,
            has_left: true,
            leases,
            trail,
            units,
            nodes,
            recent,
        }
    }

    /// Takes in the progress that `call` tells of.
    fn charges(&mut self, call: &Call, now: Duration) -> Vec<Charge> {
        let reports = call.reports.iter().enumerate();
        let finished = reports.map(|(place, report)| (report.unit.id, report.nodes, Some(place)));
        let running = call.held.iter().map(|(unit, nodes)| (unit.id, *nodes, None));
        let (mut charges, mut spent) = (Vec::new(), 0_u64);
        for (id, total, report) in finished.chain(running) {
            let Some(lease) = self.leases.get_mut(&id) else { continue };
            let nodes = total.saturating_sub(lease.nodes);
            lease.nodes += nodes;
            spent = spent.saturating_add(nodes);
            self.units += u64::from(report.is_some());
            charges.push(Charge {
                unit: id,
                node: lease.node,
                purpose: lease.purpose,
                nodes,
                report,
            });
        }
        let seconds = now.saturating_sub(self.heard).as_secs_f64();
        let kept = (-seconds / SPEED_MEMORY).exp();
        self.recent = (self.recent.0 * kept + spent as f64, self.recent.1 * kept + seconds);
        self.nodes = self.nodes.saturating_add(spent);
        self.heard = now;
        charges
    }
}
