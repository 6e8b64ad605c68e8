//! What the scheduler hears and says.

use std::time::Duration;

use super::JobActivity;
use crate::{
    game::{Bounds, Position},
    plan::{Retry, after_overrun},
    search::Estimate,
    store::{Claim, Hint, Job, JobId, Prediction, Proof},
};

/// The most units that a worker holds at once.
pub(crate) const MAX_HELD: usize = 64;

/// The most proofs, and the most opinions, in one report.
pub(crate) const MAX_FINDINGS: usize = 256;

/// Names one run of one worker.
pub(crate) type SessionId = u64;

/// A claim with limits on the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Unit {
    pub id: u64,
    pub claim: Claim,
    /// Nodes to spend on deciding the claim.
    pub proof_nodes: u64,
    /// Nodes to spend on an estimate if that fails. 0 if it is not expected to fail.
    pub scout_nodes: u64,
}

/// An estimate of a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Opinion {
    pub position: Position,
    pub estimate: Estimate,
    /// The nodes that it was allowed.
    pub effort: u64,
    pub prediction: Option<Prediction>,
}

impl Opinion {
    /// One that predicts no cost.
    pub fn new(position: Position, estimate: Estimate, effort: u64) -> Self {
        Self { position, estimate, effort, prediction: None }
    }
}

/// What came of a unit. It is complete in itself, so it may arrive late or more than once.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Report {
    pub unit: Unit,
    pub nodes: u64,
    pub time: Duration,
    pub proofs: Vec<Proof>,
    /// Includes one on the unit's own position exactly when the unit's limits ran out.
    pub opinions: Vec<Opinion>,
}

impl Report {
    /// The bounds by which it settles its unit's claim, if it does.
    pub fn verdict(&self) -> Option<Bounds> {
        let Claim { position, goal } = self.unit.claim;
        let own = self.proofs.iter().filter(|proof| *proof.position() == position);
        own.map(Proof::bounds).find(|&bounds| goal.is_settled_by(bounds))
    }

    /// Its opinions as hints. A unit that was meant to be proved and was not is split.
    pub(super) fn hints(&self) -> impl Iterator<Item = (Position, Hint)> {
        self.opinions.iter().map(|&Opinion { position, estimate, effort, prediction }| {
            let mut hint = Hint { prediction, ..Hint::new(estimate, effort) };
            if position == self.unit.claim.position {
                (hint.is_scouted, hint.is_split) = (true, self.unit.scout_nodes == 0);
                hint.overrun = if hint.is_split { self.nodes } else { 0 };
                if let Some(prediction) = &mut hint.prediction {
                    for nodes in [&mut prediction.nodes_if_yes, &mut prediction.nodes_if_no] {
                        *nodes =
                            after_overrun((*nodes).into(), hint.overrun as f64, Retry::Elsewhere)
                                as f32;
                    }
                }
                // A slow worker may do less than it was asked, but is not asked again.
                let most = match &mut hint.prediction {
                    Some(prediction) if prediction.effort > effort => &mut prediction.effort,
                    _ => &mut hint.effort,
                };
                *most = self.unit.scout_nodes.max(*most);
            }
            (position, hint)
        })
    }
}

/// A worker, as it describes itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct WorkerInfo {
    pub session: SessionId,
    pub name: String,
    pub build: String,
    pub threads: u32,
}

/// A worker's heartbeat, results and request for work.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub worker: WorkerInfo,
    pub sequence: u64,
    /// Every unit that it has not finished, with the nodes spent on it so far.
    pub held: Vec<(Unit, u64)>,
    pub reports: Vec<Report>,
    pub is_leaving: bool,
}

/// The reply to a [`Call`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Orders {
    pub units: Vec<Unit>,
    /// The ids of held units that are no longer needed.
    pub cancel: Vec<u64>,
    /// How long a unit may be searched, if the coordinator says.
    pub longest_unit: Option<Duration>,
}

/// Why a position is not given out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    /// A result on it is being checked.
    Audit,
    /// Too many workers were lost with it.
    SetAside,
}

/// A job and how far it has come.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct JobStatus {
    pub id: JobId,
    pub job: Job,
    /// The bounds so far of its first open entry.
    pub bounds: Option<Bounds>,
    /// The likely value of that entry, if a worker has looked at it.
    pub estimate: Option<i32>,
    /// A rough prediction of the search that it still needs, if it is running.
    pub nodes_left: f64,
    pub activity: JobActivity,
}

/// A worker and what it has done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct WorkerStatus {
    pub worker: WorkerInfo,
    pub held: u64,
    pub units: u64,
    pub nodes: u64,
    pub nodes_per_second: u64,
    /// The time since it was last heard, if it has missed several heartbeats.
    pub silence: Option<Duration>,
}

/// The state of the whole cluster.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Status {
    pub workers: Vec<WorkerStatus>,
    /// The latest workers whose leases ran out, the newest first.
    pub lost: Vec<WorkerStatus>,
    /// The jobs that are running or paused.
    pub jobs: Vec<JobStatus>,
    pub ready_units: u64,
    /// A rough prediction of the search that the running jobs still need.
    pub nodes_left: f64,
    /// The results that wait for another worker's word.
    pub audits: u64,
    /// The positions whose bounds contradict each other.
    pub disputes: u64,
    pub set_aside: Vec<Position>,
}

impl Status {
    /// The speed of all workers together.
    pub fn nodes_per_second(&self) -> u64 {
        self.workers.iter().fold(0, |sum, worker| sum.saturating_add(worker.nodes_per_second))
    }

    /// The time that [`nodes_left`](Self::nodes_left) takes at that speed, if anything is moving.
    pub fn seconds_left(&self) -> Option<f64> {
        let speed = self.nodes_per_second();
        (speed > 0 && self.nodes_left > 0.0).then(|| self.nodes_left / speed as f64)
    }
}
