//! The workers and their leases.
//!
//! A worker's own list of what it holds is the truth. A lease that it does not list is released,
//! which repairs a lost reply; a unit that it lists without a lease is adopted, which repairs an
//! expiry or a restart.

use std::{
    collections::{BTreeMap, HashSet},
    time::Duration,
};

use super::{Call, Session, Unit, WorkerInfo, WorkerStatus, agenda::Owner, graph::NodeId};

/// The seconds over which a worker's speed is averaged.
const SPEED_MEMORY: f64 = 5.0;

/// Search that a worker has told of, to be counted for the entry that wanted it.
pub(super) struct Charge {
    pub owner: Owner,
    pub nodes: u64,
    /// The time of the whole unit, if this is the last of it.
    pub finished_in: Option<Duration>,
}

struct Lease {
    node: NodeId,
    /// `None` for an adopted unit that no plan has claimed.
    owner: Option<Owner>,
    nodes: u64,
    /// Whether the plan wants it. Only then does it keep other workers off its position.
    is_wanted: bool,
}

struct Worker {
    info: WorkerInfo,
    sequence: u64,
    heard: Duration,
    has_left: bool,
    leases: BTreeMap<u64, Lease>,
    units: u64,
    nodes: u64,
    /// Nodes and seconds, both decaying with age.
    recent: (f64, f64),
}

#[derive(Default)]
pub(super) struct Roster {
    workers: BTreeMap<Session, Worker>,
    /// The positions of the wanted leases.
    leased: HashSet<NodeId>,
}

impl Roster {
    /// The number of workers that can be given work.
    pub fn count(&self) -> usize {
        self.workers.values().filter(|worker| !worker.has_left).count()
    }

    pub fn is_present(&self, session: Session) -> bool {
        self.workers.get(&session).is_some_and(|worker| !worker.has_left)
    }

    pub fn is_idle(&self, session: Session) -> bool {
        self.is_present(session) && self.workers[&session].leases.is_empty()
    }

    pub fn is_leased(&self, node: NodeId) -> bool {
        self.leased.contains(&node)
    }

    /// The entry for which `session` holds `unit`.
    pub fn owner(&self, session: Session, unit: u64) -> Option<Owner> {
        self.workers.get(&session)?.leases.get(&unit)?.owner
    }

    /// Whether a later call of the same worker has been heard already.
    pub fn is_overtaken(&self, call: &Call) -> bool {
        self.workers.get(&call.worker.session).is_some_and(|known| call.sequence <= known.sequence)
    }

    /// Brings the caller's leases into line with what it holds, and adds what it has spent to
    /// `charges`. Returns whether the plan is affected.
    pub fn hear(&mut self, call: &Call, now: Duration, charges: &mut Vec<Charge>) -> bool {
        let mut has_changed = call.is_leaving || !self.workers.contains_key(&call.worker.session);
        let worker = self.workers.entry(call.worker.session).or_insert_with(|| Worker {
            info: call.worker.clone(),
            sequence: 0,
            heard: now,
            has_left: false,
            leases: BTreeMap::new(),
            units: 0,
            nodes: 0,
            recent: (0.0, 0.0),
        });
        let finished =
            call.reports.iter().map(|report| (report.unit.id, report.nodes, Some(report.time)));
        let running = call.held.iter().map(|(unit, nodes)| (unit.id, *nodes, None));
        let mut spent = 0_u64;
        for (id, total, finished_in) in finished.chain(running) {
            let Some(lease) = worker.leases.get_mut(&id) else { continue };
            let nodes = total.saturating_sub(lease.nodes);
            lease.nodes += nodes;
            spent = spent.saturating_add(nodes);
            worker.units += u64::from(finished_in.is_some());
            charges.extend(lease.owner.map(|owner| Charge { owner, nodes, finished_in }));
        }
        worker.note_progress(spent, now);
        (worker.sequence, worker.has_left) = (call.sequence, call.is_leaving);

        let mut earlier = std::mem::take(&mut worker.leases);
        for &(unit, nodes) in call.held.iter().filter(|_| !call.is_leaving) {
            let lease = earlier.remove(&unit.id).unwrap_or_else(|| {
                has_changed = true;
                let node = NodeId::of(&unit.claim.position);
                Lease { node, owner: None, nodes, is_wanted: self.leased.insert(node) }
            });
            worker.leases.insert(unit.id, lease);
        }
        has_changed |= !earlier.is_empty();
        release(&mut self.leased, &earlier);
        has_changed
    }

    /// Drops the workers last heard before `deadline`, and returns those that had not said goodbye.
    pub fn expire(&mut self, deadline: Duration) -> Vec<WorkerInfo> {
        let mut lost = Vec::new();
        self.workers.retain(|_, worker| {
            if worker.heard < deadline && !worker.has_left {
                release(&mut self.leased, &worker.leases);
                lost.push(worker.info.clone());
            }
            worker.heard >= deadline
        });
        lost
    }

    /// Keeps the leases for which `wanted` names an owner, and marks the rest for cancelling.
    pub fn review(&mut self, wanted: impl Fn(NodeId) -> Option<Owner>) {
        let leases = self.workers.values_mut().flat_map(|worker| worker.leases.values_mut());
        for lease in leases.filter(|lease| lease.is_wanted) {
            match wanted(lease.node) {
                Some(owner) => lease.owner = Some(owner),
                None => {
                    lease.is_wanted = false;
                    self.leased.remove(&lease.node);
                }
            }
        }
    }

    pub fn grant(&mut self, session: Session, unit: &Unit, node: NodeId, owner: Owner) {
        let lease = Lease { node, owner: Some(owner), nodes: 0, is_wanted: true };
        self.workers.get_mut(&session).expect("the worker is idle").leases.insert(unit.id, lease);
        self.leased.insert(node);
    }

    /// The units that `session` should stop.
    pub fn cancellations(&self, session: Session) -> Vec<u64> {
        let leases = self.workers.get(&session).into_iter().flat_map(|worker| &worker.leases);
        leases.filter(|(_, lease)| !lease.is_wanted).map(|(&id, _)| id).collect()
    }

    pub fn status(&self) -> Vec<WorkerStatus> {
        let status = |worker: &Worker| WorkerStatus {
            worker: worker.info.clone(),
            held: worker.leases.len() as u64,
            units: worker.units,
            nodes: worker.nodes,
            nodes_per_second: (worker.recent.0 / worker.recent.1.max(0.01)) as u64,
        };
        self.workers.values().filter(|worker| !worker.has_left).map(status).collect()
    }
}

impl Worker {
    fn note_progress(&mut self, nodes: u64, now: Duration) {
        let seconds = now.saturating_sub(self.heard).as_secs_f64();
        let kept = (-seconds / SPEED_MEMORY).exp();
        self.recent = (self.recent.0 * kept + nodes as f64, self.recent.1 * kept + seconds);
        self.nodes = self.nodes.saturating_add(nodes);
        self.heard = now;
    }
}

fn release(leased: &mut HashSet<NodeId>, leases: &BTreeMap<u64, Lease>) {
    for lease in leases.values().filter(|lease| lease.is_wanted) {
        leased.remove(&lease.node);
    }
}
