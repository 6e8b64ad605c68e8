//! What the scheduler says of its jobs and workers.

use rustc_hash::FxHashSet;

use super::{Hold, JobActivity, JobStatus, Scheduler, Status, active_job::ActiveJob};
use crate::store::{Job, JobId, StoreError, Transaction};

impl JobStatus {
    /// The job with `id` as the database has it, which knows nothing of workers.
    pub fn stored(txn: &Transaction, id: JobId) -> Result<Option<Self>, StoreError> {
        txn.job(id)?.map(|job| Self::of_record(txn, id, job)).transpose()
    }

    fn of_record(txn: &Transaction, id: JobId, job: Job) -> Result<Self, StoreError> {
        let shown = if job.first_open < job.entries { job.first_open } else { 0 };
        let entry = (shown < job.entries).then(|| txn.entry(id, shown)).transpose()?;
        let question = entry.map(|entry| (entry.id, entry.problem));
        let (mut bounds, mut estimate) = (None, None);
        if let Some(entry) = entry.filter(|_| job.first_open < job.entries)
            && !txn.is_revoking()?
        {
            let position = entry.problem.position;
            bounds = match txn.solution(&position) {
                Ok(solution) => Some(solution.bounds),
                Err(error) if error.is_contradiction() => None,
                Err(error) => return Err(error),
            };
            estimate = txn.hint(&position)?.zip(bounds).map(|(hint, bounds)| {
                hint.discs().clamp(bounds.lower().discs(), bounds.upper().discs())
            });
        }
        let activity = JobActivity { question, ..JobActivity::default() };
        Ok(Self { id, job, bounds, estimate, activity })
    }
}

impl Status {
    /// What the database alone can say: its unfinished jobs, audits and disputes.
    pub fn stored(txn: &Transaction) -> Result<Self, StoreError> {
        let mut jobs = Vec::new();
        for id in 1..=txn.last_job()? {
            let job = txn.job(id)?.filter(|job| !job.state().is_final());
            jobs.extend(job.map(|job| JobStatus::of_record(txn, id, job)).transpose()?);
        }
        Self::of_jobs(txn, jobs, txn.pending_results()?.len() as u64)
    }

    fn of_jobs(txn: &Transaction, jobs: Vec<JobStatus>, audits: u64) -> Result<Self, StoreError> {
        let (workers, lost, ready_units, set_aside) = Default::default();
        let disputes = txn.disputed()?.len() as u64;
        Ok(Self { workers, lost, jobs, ready_units, audits, disputes, set_aside })
    }
}

impl Scheduler {
    /// The job with `id`, if there is one.
    pub fn job(&self, txn: &Transaction, id: JobId) -> Result<Option<JobStatus>, StoreError> {
        let Some(open) = self.jobs.get(&id) else { return JobStatus::stored(txn, id) };
        let status = JobStatus::of_record(txn, id, open.record.clone())?;
        Ok(Some(JobStatus { activity: self.activity_of(id, status.activity.question), ..status }))
    }

    /// The state of the cluster, in which `audits` results wait to be confirmed.
    pub fn status(&self, txn: &Transaction, audits: u64) -> Result<Status, StoreError> {
        let jobs = self.jobs.keys().filter_map(|&id| self.job(txn, id).transpose());
        let status = Status::of_jobs(txn, jobs.collect::<Result<_, _>>()?, audits)?;
        let ((workers, lost), set_aside) = (self.workers(), self.on_hold(Hold::SetAside).collect());
        Ok(Status { workers, lost, ready_units: self.ready(), set_aside, ..status })
    }

    /// The positions at the edge of the window that wait for a worker.
    fn ready(&self) -> u64 {
        let mut steps = Vec::from_iter(self.jobs.values().flat_map(ActiveJob::ready));
        let (mut seen, mut ready) = (FxHashSet::default(), FxHashSet::default());
        while let Some(step) = steps.pop() {
            if seen.insert(step.aim) && self.graph.standing(step, &self.leases).offer.is_some() {
                let pursuit = self.graph.nodes[&step.aim.node].pursuit(step.aim);
                match pursuit.and_then(|pursuit| pursuit.steps.as_ref()) {
                    Some(below) => steps.extend(below),
                    None => _ = ready.insert(step.aim.node),
                }
            }
        }
        ready.len() as u64
    }
}
