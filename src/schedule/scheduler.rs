//! The state machine, and the round in which it catches up with events.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use super::{
    SessionId, UnitSizes, WorkerInfo,
    active_job::{ActiveJob, GRACE, Owner},
    choice::StepPlanner,
    graph::{Graph, NodeError},
    lease_table::LeaseTable,
    model::CostModel,
    node_info::NodeId,
    sizes::Sizing,
    step::Doubt,
};
use crate::{
    game::Position,
    store::{JobId, JobState, StoreError, Submission, Transaction},
};

/// The entries that one round may admit, so that a long job that the database already answers does
/// not hold up the workers.
const ADMISSIONS_PER_ROUND: usize = 1024;

/// Idle parts of the graph are folded away once it has twice the nodes that the last folding left,
/// and at least this many.
const FOLD_FROM: usize = if cfg!(test) { 64 } else { 1 << 16 };

/// How a scheduler behaves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// How long a silent worker keeps its units.
    pub lease: Duration,
    pub sizes: UnitSizes,
    /// Units are numbered from here. It must be far from the numbers of earlier runs.
    pub first_unit: u64,
    /// Whether stored jobs that were running go on. If not they count as paused, for this run only.
    pub resumes_jobs: bool,
}

/// A job's place in the queue for workers: speculation last, then by priority, then by age.
pub(super) type JobRank = (bool, Reverse<i32>, JobId);

/// Turns jobs into units and reports into facts. Times count from any fixed moment.
///
/// After an error it must be dropped together with the transaction. Contradictions are not errors:
/// they fail the jobs that meet them.
pub(crate) struct Scheduler {
    lease: Duration,
    pub(super) next_unit: u64,
    pub(super) jobs: BTreeMap<JobId, ActiveJob>,
    /// The jobs that have a free unit.
    pub(super) queue: BTreeSet<JobRank>,
    /// Jobs that may have entries to admit, a record to save or a new place in the queue.
    restless: BTreeSet<JobId>,
    /// The date as last told, and those at which jobs must be looked at for their deadlines.
    date: u64,
    alarms: BTreeSet<(u64, JobId)>,
    /// Jobs that have ended since the caller was last told.
    ended: Vec<(JobId, JobState)>,
    pub(super) graph: Graph,
    fold_at: usize,
    pub(super) leases: LeaseTable,
}

impl Scheduler {
    /// A scheduler for the jobs in `txn`. `shallow_eval` gives a static estimate of a position that
    /// no worker has looked at; it is all the searching that the scheduler does.
    pub fn new(
        settings: Settings,
        shallow_eval: impl Fn(&Position) -> i32 + 'static,
        txn: &Transaction,
    ) -> Result<Self, StoreError> {
        let mut jobs = BTreeMap::new();
        for id in 1..=txn.last_job()? {
            if let Some(mut job) = txn.job(id)?.filter(|job| !job.state().is_final()) {
                if !settings.resumes_jobs {
                    job.set_state(JobState::Paused);
                }
                jobs.insert(id, ActiveJob::new(id, job));
            }
        }
        let sizing = Sizing { sizes: settings.sizes, workers: 0 };
        Ok(Self {
            lease: settings.lease,
            next_unit: settings.first_unit,
            restless: jobs.keys().copied().collect(),
            jobs,
            queue: BTreeSet::new(),
            date: 0,
            alarms: BTreeSet::new(),
            ended: Vec::new(),
            graph: Graph::new(
                StepPlanner { model: CostModel::default(), sizing },
                Box::new(shallow_eval),
            ),
            fold_at: FOLD_FROM,
            leases: LeaseTable::default(),
        })
    }

    /// Creates a job, or finds the one that this request has created before.
    pub fn submit(&mut self, txn: &mut Transaction, job: &Submission) -> Result<JobId, StoreError> {
        let newest = txn.last_job()?;
        let id = txn.add_job(job)?;
        if let Some(record) = txn.job(id)?.filter(|_| id > newest) {
            self.jobs.insert(id, ActiveJob::new(id, record));
            self.restless.insert(id);
        }
        Ok(id)
    }

    /// Takes up a job that the caller has put in `txn`, unless it is open already or has ended.
    pub fn take_up(&mut self, txn: &Transaction, id: JobId) -> Result<(), StoreError> {
        if let Some(job) = txn.job(id)?.filter(|job| !job.state().is_final()) {
            self.jobs.entry(id).or_insert_with(|| ActiveJob::new(id, job));
            self.restless.insert(id);
        }
        Ok(())
    }

    /// The worker that has the wanted lease on `position`.
    pub fn holder(&self, position: &Position) -> Option<SessionId> {
        self.leases.holder(NodeId::of(position))
    }

    /// Pauses, resumes or cancels a job. One that has ended stays as it is.
    pub fn set_state(&mut self, id: JobId, state: JobState) {
        if let Some(job) = self.jobs.get_mut(&id).filter(|job| !job.record.state().is_final()) {
            job.set_state(state, &mut self.graph);
            self.restless.insert(id);
        }
    }

    /// Takes back the units of workers that have been silent for too long, and names the workers.
    pub fn expire(&mut self, now: Duration) -> Vec<WorkerInfo> {
        self.leases.expire(now.saturating_sub(self.lease))
    }

    /// Tells it the date in milliseconds since 1970, by which jobs pass their deadlines.
    pub fn set_date(&mut self, date: u64) {
        self.date = date;
        while let Some(&(_, id)) = self.alarms.first().filter(|alarm| alarm.0 <= date) {
            self.alarms.pop_first();
            self.restless.insert(id);
        }
    }

    /// Whether the worker has been heard, and has neither left nor expired since.
    pub fn is_present(&self, session: SessionId) -> bool {
        self.leases.is_present(session)
    }

    /// Whether [`replan`](Self::replan) has something to do.
    pub fn is_stale(&self) -> bool {
        !(self.is_repaired() && self.restless.is_empty() && self.ended.is_empty())
    }

    /// Backs up what the events have brought, and finishes entries and jobs. Returns the jobs that
    /// have ended.
    pub fn replan(
        &mut self,
        txn: &mut Transaction,
        now: Duration,
    ) -> Result<Vec<(JobId, JobState)>, StoreError> {
        self.settle(txn, now, ADMISSIONS_PER_ROUND)?;
        if self.graph.nodes.len() >= self.fold_at {
            self.graph.fold();
            self.fold_at = FOLD_FROM.max(2 * self.graph.nodes.len());
            self.settle(txn, now, 0)?;
        }
        Ok(std::mem::take(&mut self.ended))
    }

    fn is_repaired(&self) -> bool {
        let Graph { stale, woken, abandoned, .. } = &self.graph;
        stale.is_empty()
            && woken.is_empty()
            && abandoned.is_empty()
            && self.leases.changed.is_empty()
            && self.leases.released.is_empty()
    }

    /// Makes the plan, the leases, the jobs' records and the queue agree with each other.
    pub(super) fn settle(
        &mut self,
        txn: &mut Transaction,
        now: Duration,
        mut admissions: usize,
    ) -> Result<(), StoreError> {
        self.graph.planner.sizing.workers = self.leases.count();
        let mut unfilled = Vec::new();
        loop {
            self.leases.changed.drain(..).for_each(|node| self.graph.wake_parents(node));
            for (unit, owner) in self.leases.released.drain(..) {
                self.jobs.entry(owner.job).and_modify(|job| job.release(unit));
                self.graph.woken.insert(owner);
            }
            if let Err(fault) = self.graph.repair(txn, &self.leases) {
                self.blame(None, fault)?;
            } else if let Some(owner) = self.graph.woken.pop_first() {
                self.advance(owner, txn, now)?;
            } else if let Some(node) = self.graph.abandoned.pop() {
                if self.graph.nodes.get(&node).is_none_or(|node| node.pursuits.is_empty()) {
                    self.leases.cancel(node);
                }
            } else if let Some(id) = self.restless.pop_first() {
                let Some(job) = self.jobs.get_mut(&id) else { continue };
                if job.has_room() && admissions > 0 {
                    admissions -= 1;
                    self.graph.woken.extend(job.admit(txn)?.map(|entry| Owner { job: id, entry }));
                    self.restless.insert(id);
                } else {
                    unfilled.extend(job.has_room().then_some(id));
                    self.file(id, txn, now);
                }
            } else {
                self.restless.extend(unfilled);
                return Ok(());
            }
        }
    }

    fn advance(
        &mut self,
        owner: Owner,
        txn: &mut Transaction,
        now: Duration,
    ) -> Result<(), StoreError> {
        let Some(job) = self.jobs.get_mut(&owner.job) else { return Ok(()) };
        self.restless.insert(owner.job);
        let advanced = job.advance(owner.entry, &mut self.graph, txn, &self.leases, now);
        advanced.or_else(|fault| self.blame(Some(owner.job), fault))
    }

    /// Saves a job, and gives it its place in the queue or lets it go.
    fn file(&mut self, id: JobId, txn: &mut Transaction, now: Duration) {
        let job = self.jobs.get_mut(&id).expect("the job is open");
        job.enforce_budget(self.date, &mut self.graph, &mut self.leases);
        job.save(txn, now);
        if let Some(deadline) = job.record.budget.deadline {
            for alarm in [deadline, deadline.saturating_add(GRACE)] {
                match alarm > self.date && job.is_running() {
                    true => self.alarms.insert((alarm, id)),
                    false => self.alarms.remove(&(alarm, id)),
                };
            }
        }
        let (state, priority) = (job.record.state(), Reverse(job.record.priority));
        self.queue.remove(&(false, priority, id));
        self.queue.remove(&(true, priority, id));
        self.queue.extend(job.offer().map(|doubt| (doubt >= Doubt::SPECULATIVE, priority, id)));
        if state.is_final() {
            self.jobs.remove(&id);
            self.ended.push((id, state));
        }
        // Adopted units that the plan has not reached belong to no job in particular.
        if state != JobState::Running && !self.is_any_job_running() {
            self.leases.cancel_all();
        }
    }

    pub(super) fn is_any_job_running(&self) -> bool {
        self.jobs.values().any(ActiveJob::is_running)
    }

    /// If `fault` is a contradiction, fails `job` and all that rest on it. Passes on any other.
    pub(super) fn blame(&mut self, job: Option<JobId>, fault: NodeError) -> Result<(), StoreError> {
        if !fault.error.is_contradiction() {
            return Err(fault.error);
        }
        tracing::error!("{}", fault.error);
        let owners = fault.node.map(|node| self.graph.owners_above(node)).unwrap_or_default();
        for id in BTreeSet::from_iter(owners.iter().map(|owner| owner.job).chain(job)) {
            if let Some(job) = self.jobs.get_mut(&id) {
                job.fail(&fault.error, &mut self.graph);
                self.restless.insert(id);
            }
        }
        Ok(())
    }
}
