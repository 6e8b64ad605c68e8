//! What the scheduler hears and says.

use std::time::Duration;

use super::JobActivity;
use crate::{
    game::{Bounds, Position},
    plan::{NodeRange, Retry, after_overrun},
    store::{Hint, Job, JobId},
    work::{Opinion, Report, WorkerInfo},
};

impl Report {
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

/// Why a position is not given out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    /// A result on it is being checked.
    Audit,
    /// Too many workers were lost with it.
    SetAside,
    /// It is lent to a worker with no network.
    Loan,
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

    /// The search that the running jobs should still take, within their budgets.
    pub fn left(&self) -> NodeRange {
        self.jobs.iter().map(JobStatus::allowed).sum()
    }

    /// The time that it takes, if anything is moving. Workers that are auditing bring it no nearer.
    pub fn seconds_left(&self) -> Option<f64> {
        let speeds = self.jobs.iter().map(|job| job.activity.nodes_per_second);
        seconds_for(self.left().nodes, speeds.fold(0, u64::saturating_add))
    }
}

/// The time that `nodes` take at `speed`, unless either is 0.
pub(super) fn seconds_for(nodes: f64, speed: u64) -> Option<f64> {
    (speed > 0 && nodes > 0.0).then(|| nodes / speed as f64)
}
