//! What the scheduler says of its jobs and workers.

use rustc_hash::FxHashSet;

use super::{Hold, JobStatus, Scheduler, Status, active_job::ActiveJob};
use crate::store::{JobId, StoreError, Transaction};

impl Scheduler {
    /// The job with `id`, if there is one.
    pub fn job(&self, txn: &Transaction, id: JobId) -> Result<Option<JobStatus>, StoreError> {
        let open = self.jobs.get(&id);
        let Some(job) = open.map_or_else(|| txn.job(id), |job| Ok(Some(job.record.clone())))?
        else {
            return Ok(None);
        };
        let shown = if job.first_open < job.entries { job.first_open } else { 0 };
        let entry = (shown < job.entries).then(|| txn.entry(id, shown)).transpose()?;
        let activity = self.activity_of(id, entry.map(|entry| (entry.id, entry.problem)));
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
        let nodes_left = open.filter(|job| job.is_running()).map_or(0.0, ActiveJob::nodes_left);
        Ok(Some(JobStatus { id, job, bounds, estimate, nodes_left, activity }))
    }

    /// The state of the cluster, in which `audits` results wait to be confirmed.
    pub fn status(&self, txn: &Transaction, audits: u64) -> Result<Status, StoreError> {
        let jobs = self.jobs.keys().filter_map(|&id| self.job(txn, id).transpose());
        let jobs: Vec<_> = jobs.collect::<Result<_, _>>()?;
        let nodes_left = jobs.iter().map(JobStatus::nodes_allowed).sum();
        let (workers, lost) = self.workers();
        Ok(Status {
            workers,
            lost,
            jobs,
            ready_units: self.ready(),
            nodes_left,
            audits,
            disputes: txn.disputed()?.len() as u64,
            set_aside: self.on_hold(Hold::SetAside).collect(),
        })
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
