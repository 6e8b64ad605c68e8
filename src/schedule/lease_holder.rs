//! One worker as the scheduler knows it: its leases, and how fast it is.

use std::{collections::BTreeMap, time::Duration};

use super::{
    Call, Report, Unit, WorkerInfo, WorkerStatus,
    model::Expectation,
    node_info::NodeId,
    step::{NodeAim, Owner},
};
use crate::{game::Goal, store::JobId};

/// The seconds over which a worker's speed is averaged.
const SPEED_MEMORY: f64 = 5.0;
/// Until its own searches outweigh it, a worker is taken to have searched so many nodes with each
/// thread in one second.
const FIRST_SECOND_NODES: f64 = 3e7;

/// Why a unit was issued. An adopted one has no such record.
#[derive(Clone, Copy)]
pub(super) struct Purpose {
    pub owner: Owner,
    pub target: f64,
    pub expectation: Option<Expectation>,
}

pub(super) struct Lease {
    pub node: NodeId,
    pub goal: Goal,
    pub purpose: Option<Purpose>,
    pub job: Option<JobId>,
    pub nodes: u64,
    /// Whether it is the wanted lease on its position. If not, it is being cancelled.
    pub is_wanted: bool,
}

impl Lease {
    pub fn new(unit: &Unit, purpose: Option<Purpose>, nodes: u64) -> Self {
        let (job, node) = (purpose.map(|it| it.owner.job), NodeId::of(&unit.claim.position));
        Self { node, goal: unit.claim.goal, purpose, job, nodes, is_wanted: false }
    }
}

#[derive(Default)]
pub(super) struct LeaseHolder {
    pub info: WorkerInfo,
    pub sequence: u64,
    pub joined: Duration,
    pub heard: Duration,
    pub has_left: bool,
    pub leases: BTreeMap<u64, Lease>,
    /// The checks of audits that it holds, and their nodes so far. They have no leases.
    checks: BTreeMap<u64, u64>,
    /// The entry of its last unit, and the way from there.
    pub trail: Option<(Owner, Vec<NodeAim>)>,
    units: u64,
    nodes: u64,
    /// Nodes and seconds, both decaying with age.
    recent: (f64, f64),
    /// The nodes and seconds of its attempts at proofs, which leave out waiting and scouting.
    proving: (f64, f64),
}

impl LeaseHolder {
    /// One that is yet to be counted as present.
    pub fn new(info: &WorkerInfo, now: Duration) -> Self {
        let proving = (FIRST_SECOND_NODES * f64::from(info.threads.max(1)), 1.0);
        let info = info.clone();
        Self { info, joined: now, heard: now, has_left: true, proving, ..Self::default() }
    }

    /// Takes in the progress that `call` tells of. Returns its reports on units issued to it.
    pub fn hear<'a>(&mut self, call: &'a Call, now: Duration) -> Vec<(&'a Report, Purpose)> {
        let finished =
            call.reports.iter().map(|report| (report.unit.id, report.nodes, Some(report)));
        let running = call.held.iter().map(|(unit, nodes)| (unit.id, *nodes, None));
        let (mut issued, mut spent) = (Vec::new(), 0_u64);
        for (id, total, report) in finished.chain(running) {
            let Some(lease) = self.leases.get_mut(&id) else { continue };
            spent = spent.saturating_add(total.saturating_sub(lease.nodes));
            lease.nodes = lease.nodes.max(total);
            self.units += u64::from(report.is_some());
            issued.extend(report.zip(lease.purpose));
            if let Some(report) = report.filter(|report| report.unit.scout_nodes == 0) {
                self.proving.0 += report.nodes as f64;
                self.proving.1 += report.time.as_secs_f64();
            }
        }
        let seconds = now.saturating_sub(self.heard).as_secs_f64();
        let kept = (-seconds / SPEED_MEMORY).exp();
        self.recent = (self.recent.0 * kept, self.recent.1 * kept + seconds);
        self.spend(spent);
        self.heard = now;
        issued
    }

    /// Takes in the checks that its latest call has `held` or `finished`.
    pub fn hear_checks(&mut self, held: &[(Unit, u64)], finished: &[Report]) {
        let running = held.iter().map(|(unit, nodes)| (unit.id, *nodes));
        let told = std::mem::replace(&mut self.checks, running.clone().collect());
        for (id, total) in running.chain(finished.iter().map(|it| (it.unit.id, it.nodes))) {
            self.spend(total.saturating_sub(told.get(&id).copied().unwrap_or(0)));
        }
        self.units += finished.len() as u64;
    }

    fn spend(&mut self, nodes: u64) {
        self.recent.0 += nodes as f64;
        self.nodes = self.nodes.saturating_add(nodes);
    }

    /// The unit that it is searching, and its job.
    pub fn current_unit(&self) -> Option<(u64, Option<JobId>)> {
        self.leases.first_key_value().map(|(&unit, lease)| (unit, lease.job))
    }

    /// Its nodes a second of late, by the clock.
    pub fn speed(&self) -> u64 {
        (self.recent.0 / self.recent.1.max(0.01)) as u64
    }

    /// Its nodes a second while it is proving.
    pub fn proving_speed(&self) -> f64 {
        self.proving.0 / self.proving.1
    }

    pub fn status(&self, now: Duration, is_silent: bool) -> WorkerStatus {
        WorkerStatus {
            worker: self.info.clone(),
            held: (self.leases.len() + self.checks.len()) as u64,
            units: self.units,
            nodes: self.nodes,
            nodes_per_second: if is_silent { 0 } else { self.speed() },
            silence: is_silent.then(|| now.saturating_sub(self.heard)),
        }
    }
}
