//! The workers and their leases.
//!
//! A worker's own list of what it holds is the truth. A lease that it does not list is released,
//! which repairs a lost reply; a unit that it lists without a lease is adopted, which repairs an
//! expiry or a restart.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Call, Hold, Report, SessionId, Unit, WorkerInfo,
    lease_holder::{Lease, LeaseHolder, Purpose},
    node_info::NodeId,
    step::{NodeAim, Owner},
};
use crate::{
    game::{Goal, Position},
    store::JobId,
};

/// The most lost workers that are remembered.
const MOST_LOST: usize = 100;

/// A lease that has ended, with the nodes that its worker last told of.
pub(super) struct Ended {
    pub unit: u64,
    pub nodes: u64,
    /// Whether its worker fell silent, rather than gave it up.
    pub is_lost: bool,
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
    /// Leases that have ended, and whose last nodes are yet to be charged.
    pub ended: Vec<Ended>,
    /// The latest workers that fell silent for longer than their leases, the oldest first.
    pub lost: VecDeque<LeaseHolder>,
    /// Workers that have units to cancel and have not been told.
    pub alerts: BTreeSet<SessionId>,
}

impl LeaseTable {
    /// The number of workers that can be given work.
    pub fn count(&self) -> usize {
        self.present
    }

    /// The worker, if it is present.
    pub fn worker(&self, session: SessionId) -> Option<&LeaseHolder> {
        self.workers.get(&session).filter(|worker| !worker.has_left)
    }

    /// The worker, even if it has left.
    pub fn worker_mut(&mut self, session: SessionId) -> Option<&mut LeaseHolder> {
        self.workers.get_mut(&session)
    }

    pub fn is_idle(&self, session: SessionId) -> bool {
        self.worker(session).is_some_and(|worker| worker.leases.is_empty())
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

    /// The nodes that the wanted lease on `node` has spent, or 0.
    pub fn nodes_at(&self, node: NodeId) -> u64 {
        self.holders
            .get(&node)
            .map_or(0, |(session, unit)| self.workers[session].leases[unit].nodes)
    }

    pub fn trail(&self, session: SessionId) -> Option<&(Owner, Vec<NodeAim>)> {
        self.workers.get(&session)?.trail.as_ref()
    }

    /// Whether a later call of the same worker has been heard already.
    pub fn is_overtaken(&self, call: &Call) -> bool {
        self.workers.get(&call.worker.session).is_some_and(|known| call.sequence <= known.sequence)
    }

    /// Brings the caller's leases into line with what it holds. Returns its reports on the units
    /// issued to it, and the units that were adopted.
    pub fn hear<'a>(
        &mut self,
        call: &'a Call,
        now: Duration,
    ) -> (Vec<(&'a Report, Purpose)>, Vec<Unit>) {
        let session = call.worker.session;
        let worker = self.workers.entry(session).or_insert_with(|| {
            self.lost.retain(|lost| lost.info.session != session);
            LeaseHolder::new(&call.worker, now)
        });
        let finished = worker.hear(call, now);
        self.present = self.present + usize::from(worker.has_left) - usize::from(call.is_leaving);
        (worker.sequence, worker.has_left) = (call.sequence, call.is_leaving);

        let held = if call.is_leaving { &[][..] } else { &call.held };
        let listed = FxHashSet::from_iter(held.iter().map(|(unit, _)| unit.id));
        let gone = Vec::from_iter(worker.leases.keys().copied().filter(|id| !listed.contains(id)));
        let gone = gone.iter().filter_map(|id| worker.leases.remove_entry(id)).collect();
        let mut adopted = Vec::new();
        for &(unit, nodes) in held {
            worker.leases.entry(unit.id).or_insert_with(|| {
                adopted.push(unit);
                Lease::new(&unit, None, nodes)
            });
        }
        self.release(&gone, false);
        adopted.iter().for_each(|unit| self.contest(session, unit.id));
        (finished, adopted)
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
            self.lease_mut(session, unit).is_wanted = true;
            self.changed.push(node);
        }
    }

    fn lease_mut(&mut self, session: SessionId, unit: u64) -> &mut Lease {
        let worker = self.workers.get_mut(&session);
        worker.and_then(|worker| worker.leases.get_mut(&unit)).expect("a holder has its lease")
    }

    fn release(&mut self, leases: &BTreeMap<u64, Lease>, is_lost: bool) {
        for (&unit, lease) in leases {
            self.ended.push(Ended { unit, nodes: lease.nodes, is_lost });
            self.released.extend(lease.purpose.map(|purpose| (unit, purpose.owner)));
            if lease.is_wanted {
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
            let mut worker = self.workers.remove(&session).expect("it was just found");
            self.release(&std::mem::take(&mut worker.leases), true);
            worker.hear_checks(&[], &[]);
            self.alerts.remove(&session);
            if !worker.has_left {
                lost.push(worker.info.clone());
                self.lost.push_back(worker);
            }
        }
        self.lost.drain(..self.lost.len().saturating_sub(MOST_LOST));
        self.present -= lost.len();
        self.oldest = self.workers.values().map(|worker| worker.heard).min().unwrap_or(deadline);
        lost
    }

    /// Has the unit on `node` stopped, if there is one.
    pub fn cancel(&mut self, node: NodeId) {
        if let Some((session, unit)) = self.holders.remove(&node) {
            self.lease_mut(session, unit).is_wanted = false;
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
        leases.filter(|(_, lease)| !lease.is_wanted).map(|(&id, _)| id).collect()
    }

    /// The workers that have not left.
    pub fn present(&self) -> impl Iterator<Item = &LeaseHolder> {
        self.workers.values().filter(|worker| !worker.has_left)
    }

    /// The threads of a worker that is present, and the nodes that it searches in a second.
    pub fn capacity(&self, session: SessionId) -> (u32, f64) {
        let worker = &self.workers[&session];
        (worker.info.threads, worker.proving_speed())
    }

    /// The nodes a second of the slowest worker that is present.
    pub fn least_speed(&self) -> Option<f64> {
        self.present().map(LeaseHolder::proving_speed).min_by(f64::total_cmp)
    }

    pub fn job_of(&self, session: SessionId, unit: u64) -> Option<JobId> {
        self.workers.get(&session)?.leases.get(&unit)?.job
    }

    pub fn set_job(&mut self, session: SessionId, unit: u64, job: Option<JobId>) {
        let lease = self.workers.get_mut(&session).and_then(|worker| worker.leases.get_mut(&unit));
        lease.into_iter().for_each(|lease| lease.job = job);
    }
}
