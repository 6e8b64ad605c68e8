//! How each job and each worker is doing: speeds, why a job waits, and who is silent or lost.

use std::{collections::HashMap, time::Duration};

use super::{
    Hold, JobActivity, JobStatus, Report, Scheduler, SessionId, Unit, Waiting, WorkerStatus,
    active_job::ActiveJob, lease_holder::LeaseHolder, message::seconds_for,
};
use crate::{
    game::Position,
    plan::NodeRange,
    store::{JobId, JobState, Problem, StoreError, Transaction},
};

/// A worker counts as silent after this long, or after three quarters of a shorter lease. That is
/// three heartbeats or more.
const SILENCE: Duration = Duration::from_millis(3500);

impl JobStatus {
    /// The nodes that it should still take within its budget, if it is running.
    pub fn allowed(&self) -> NodeRange {
        let most = match self.job.state() {
            JobState::Running => {
                self.job.budget.max_nodes.map(|it| it.saturating_sub(self.job.nodes))
            }
            _ => Some(0),
        };
        self.job.left().map(|nodes| most.map_or(nodes, |most| nodes.min(most as f64)))
    }

    /// The time that those take at the speed of its workers, if it has any.
    pub fn seconds_left(&self) -> Option<f64> {
        seconds_for(self.allowed().nodes, self.activity.nodes_per_second)
    }

    /// The share of it that is done: of its predicted nodes while it runs, or else of its entries.
    pub fn progress(&self) -> f64 {
        let (spent, left) = (self.job.nodes as f64, self.job.left().nodes);
        match self.job.state() == JobState::Running && left > 0.0 {
            true => spent / (spent + left),
            false => self.job.answered as f64 / self.job.entries.max(1) as f64,
        }
    }
}

impl Scheduler {
    /// Counts a worker's search for audits in its status, after the rest of its call was heard.
    pub fn hear_checks(&mut self, session: SessionId, held: &[(Unit, u64)], finished: &[Report]) {
        if let Some(worker) = self.leases.worker_mut(session) {
            worker.hear_checks(held, finished);
        }
    }

    /// The moment before which a worker that was last heard is silent.
    fn silent_before(&self) -> Duration {
        self.now.saturating_sub(SILENCE.min(self.settings.lease * 3 / 4))
    }

    /// The workers that have not left, and those that were lost. One that is silent or lost is left
    /// out once another of its name has joined in its place.
    pub(super) fn workers(&self) -> (Vec<WorkerStatus>, Vec<WorkerStatus>) {
        let (silent_before, mut joined) = (self.silent_before(), HashMap::<_, Vec<_>>::new());
        for worker in self.leases.present() {
            joined.entry(&worker.info.name).or_default().push(worker.joined);
        }
        let mut status = |worker: &LeaseHolder| {
            let is_silent = worker.heard < silent_before;
            if is_silent
                && let Some(times) = joined.get_mut(&worker.info.name)
                && let Some(successor) = times.iter().position(|&time| time > worker.heard)
            {
                times.swap_remove(successor);
                return None;
            }
            Some(worker.status(self.now, is_silent))
        };
        let present = self.leases.present().filter_map(&mut status).collect();
        (present, self.leases.lost.iter().rev().filter_map(status).collect())
    }

    /// What the job `id` is doing about `question`.
    pub(super) fn activity_of(&self, id: JobId, question: Option<(u64, Problem)>) -> JobActivity {
        let mut activity = JobActivity { question, ..JobActivity::default() };
        let Some(job) = self.jobs.get(&id).filter(|job| job.is_running()) else { return activity };
        let (silent_before, mut is_anyone_heard) = (self.silent_before(), false);
        for worker in self.leases.present().filter(|worker| worker.heard >= silent_before) {
            is_anyone_heard = true;
            if worker.current_unit().is_some_and(|(_, job)| job == Some(id)) {
                activity.workers += 1;
                activity.nodes_per_second =
                    activity.nodes_per_second.saturating_add(worker.speed());
            }
        }
        activity.waiting = match is_anyone_heard {
            false => Some(Waiting::NoWorkers),
            true => self.obstacle(id, job).filter(|_| activity.workers == 0),
        };
        activity
    }

    /// Why none of the workers is on `job`, unless they are proving what it needs for another.
    fn obstacle(&self, id: JobId, job: &ActiveJob) -> Option<Waiting> {
        let is_held = |reason| self.on_hold(reason).next().is_some();
        let is_other_served = || self.leases.present().any(|it| it.current_unit().is_some());
        let heard = self.leases.present().filter(|worker| worker.heard >= self.silent_before());
        let mut leases = heard.flat_map(|worker| worker.leases.values());
        let is_queued = leases.any(|lease| lease.job == Some(id));
        if self.blocked.keys().any(|owner| owner.job == id) {
            Some(Waiting::Dispute)
        } else if is_queued || (job.offer().is_some() && is_other_served()) {
            Some(Waiting::Priority)
        } else if is_held(Hold::Audit) {
            Some(Waiting::Audits)
        } else if is_held(Hold::Loan) {
            Some(Waiting::Lent)
        } else {
            is_held(Hold::SetAside).then_some(Waiting::SetAside)
        }
    }

    /// The number of workers that are searching at or below each canonical position.
    pub fn activity(&self, txn: &Transaction) -> Result<HashMap<Position, u32>, StoreError> {
        let mut workers = HashMap::new();
        let heard = self.leases.present().filter(|worker| worker.heard >= self.silent_before());
        for (unit, _) in heard.filter_map(|worker| worker.current_unit()) {
            for position in txn.assignment(unit)?.iter().flat_map(|it| it.path()) {
                *workers.entry(position).or_default() += 1;
            }
        }
        Ok(workers)
    }
}
