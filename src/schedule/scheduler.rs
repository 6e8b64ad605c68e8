//! The state machine, and the round in which it catches up with events.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use super::{
    SessionId, Unit, UnitSizes, WorkerInfo,
    active_job::{ActiveJob, GRACE},
    choice::StepPlanner,
    graph::{Graph, Obstacle},
    lease_table::LeaseTable,
    model::Calibration,
    node_info::NodeId,
    sizes::Sizing,
    step::{Doubt, Owner},
};
use crate::{
    game::Position,
    store::{JobId, JobState, RunId, StoreError, Transaction},
};

/// The entries that one round may admit, so that a long job that the database already answers does
/// not hold up the workers.
const ADMISSIONS_PER_ROUND: usize = 1024;

/// How a scheduler behaves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// How long a silent worker keeps its units.
    pub lease: Duration,
    pub sizes: UnitSizes,
    /// How long a full-sized unit should take its worker. With it, `sizes` scale with each worker.
    pub unit_time: Option<Duration>,
    /// Units are numbered from here. It must be far from the numbers of earlier runs, and also
    /// names this run in the stored costs.
    pub first_unit: u64,
    /// Whether stored jobs that were running go on. If not they count as paused, for this run only.
    pub resumes_jobs: bool,
    /// Idle parts of the graph are folded away once it has twice the nodes that the last folding
    /// left, and at least this many.
    pub fold_from: usize,
    /// The walks down the plan that finding one unit may take. Each opens a position, which may
    /// change the plan above it, and estimates promise no end to that.
    pub most_descents: usize,
    /// A large job begins with [probes](super::sample), until this many units have been measured.
    pub sample: u32,
}

impl Settings {
    /// The settings of a long-running coordinator.
    pub fn new(lease: Duration) -> Self {
        Self {
            lease,
            sizes: UnitSizes::default(),
            unit_time: None,
            first_unit: 0,
            resumes_jobs: true,
            fold_from: 1 << 16,
            most_descents: 4096,
            sample: 200,
        }
    }
}

/// A job's place in the queue for workers: speculation last, then by priority, then by age.
pub(super) type JobRank = (bool, Reverse<i32>, JobId);

/// Turns jobs into units and reports into facts. Times count from any fixed moment.
///
/// After an error it must be dropped together with the transaction. Contradictions are not errors:
/// the entries that meet one wait until its dispute is settled.
pub(crate) struct Scheduler {
    pub(super) settings: Settings,
    pub(super) next_unit: u64,
    pub(super) jobs: BTreeMap<JobId, ActiveJob>,
    /// The jobs that have a free unit.
    pub(super) queue: BTreeSet<JobRank>,
    /// Jobs that may have entries to admit, a record to save or a new place in the queue.
    pub(super) restless: BTreeSet<JobId>,
    /// The jobs that were told to run, if stored ones do not run by themselves.
    pub(super) started: BTreeSet<JobId>,
    /// The entries that wait for a dispute to be settled.
    pub(super) blocked: BTreeMap<Owner, Obstacle>,
    /// The date as last told, and those at which jobs must be looked at for their deadlines.
    date: u64,
    alarms: BTreeSet<(u64, JobId)>,
    /// Jobs that have ended since the caller was last told.
    ended: Vec<(JobId, JobState)>,
    pub(super) graph: Graph,
    fold_at: usize,
    is_pruning: bool,
    /// When the largest scout is next fitted to the workers.
    resize_at: Duration,
    /// The time at which leases were last looked at.
    pub(super) now: Duration,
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
        let sizing = Sizing { sizes: settings.sizes, workers: 0 };
        let planner = StepPlanner { model: Calibration::default(), sizing };
        let mut scheduler = Self {
            settings,
            next_unit: settings.first_unit,
            jobs: BTreeMap::new(),
            queue: BTreeSet::new(),
            restless: BTreeSet::new(),
            started: BTreeSet::new(),
            blocked: BTreeMap::new(),
            date: 0,
            now: Duration::ZERO,
            alarms: BTreeSet::new(),
            ended: Vec::new(),
            graph: Graph::new(planner, Box::new(shallow_eval)),
            fold_at: settings.fold_from,
            is_pruning: txn.is_pruning()?,
            resize_at: Duration::ZERO,
            leases: LeaseTable::default(),
        };
        (1..=txn.last_job()?).try_for_each(|id| scheduler.reload(txn, id))?;
        Ok(scheduler)
    }

    /// Whether it takes up the jobs that earlier runs have left.
    pub fn resumes_jobs(&self) -> bool {
        self.settings.resumes_jobs
    }

    /// Reads a job from `txn`, in place of what it has of it in memory. Its units stay out.
    pub fn reload(&mut self, txn: &Transaction, id: JobId) -> Result<(), StoreError> {
        let Some(mut record) = txn.job(id)?.filter(|job| !job.state().is_final()) else {
            return Ok(());
        };
        if !self.settings.resumes_jobs && !self.started.contains(&id) {
            record.set_state(JobState::Paused);
        }
        let mut job = ActiveJob::new(id, record);
        if let Some(old) = self.jobs.remove(&id) {
            job.take_over(old, &mut self.graph);
            self.graph.abandoned.clear();
        }
        self.blocked.retain(|owner, _| owner.job != id);
        self.jobs.insert(id, job);
        self.restless.insert(id);
        Ok(())
    }

    /// Writes all that it has not written of its jobs, so that their records may be changed in
    /// `txn` and [reloaded](Self::reload). It follows a [`replan`](Self::replan).
    pub fn save_jobs(&mut self, txn: &mut Transaction, now: Duration) {
        self.jobs.values_mut().for_each(|job| job.save(txn, now));
    }

    /// Takes up a job that the caller has put in `txn`, unless it is open already or has ended.
    pub fn take_up(&mut self, txn: &Transaction, id: JobId) -> Result<(), StoreError> {
        self.started.extend((!self.settings.resumes_jobs).then_some(id));
        if !self.jobs.contains_key(&id) {
            self.reload(txn, id)?;
        }
        Ok(())
    }

    /// How often a claim has taken up a step of another claim on the same position. Two that did so
    /// in turn could go on for ever, so the simulator looks out for it.
    pub fn borrowed_steps(&self) -> u64 {
        self.graph.borrowed_steps
    }

    /// The name of this run in the stored costs.
    pub fn run(&self) -> RunId {
        self.settings.first_unit
    }

    /// Whether it gave `unit` to the worker, which still has the lease.
    pub fn has_issued(&self, session: SessionId, unit: &Unit) -> bool {
        self.leases.has_issued(session, unit)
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
            match state == JobState::Running && !self.settings.resumes_jobs {
                true => self.started.insert(id),
                false => self.started.remove(&id),
            };
        }
    }

    /// Takes back the units of workers that have been silent for too long, and names the workers.
    pub fn expire(&mut self, now: Duration) -> Vec<WorkerInfo> {
        self.now = now;
        if let Some(time) = self.settings.unit_time.filter(|_| now >= self.resize_at)
            && let Some(speed) = self.leases.least_speed()
        {
            // The plan asks for a scout before it knows who will get it, so it suits the slowest.
            let largest = (speed * time.as_secs_f64()).max(self.settings.sizes.largest);
            self.graph.planner.sizing.sizes.largest = largest;
            self.resize_at = now.saturating_add(self.settings.lease);
        }
        self.leases.expire(now.saturating_sub(self.settings.lease))
    }

    /// Tells it the date in milliseconds since 1970, by which jobs pass their deadlines.
    pub fn set_date(&mut self, date: u64) {
        self.date = date;
        while let Some(&(_, id)) = self.alarms.first().filter(|alarm| alarm.0 <= date) {
            self.alarms.pop_first();
            self.restless.insert(id);
        }
    }

    /// The worker, if it has been heard and has neither left nor expired since.
    pub fn worker(&self, session: SessionId) -> Option<&WorkerInfo> {
        self.leases.worker(session).map(|worker| &worker.info)
    }

    /// The names of all such workers.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.leases.present().map(|worker| &*worker.info.name)
    }

    /// Whether [`replan`](Self::replan) has something to do.
    pub fn is_stale(&self) -> bool {
        !(self.is_repaired() && self.restless.is_empty() && self.ended.is_empty())
    }

    /// Takes a step in deleting the hints that are needed no longer.
    pub fn prune_hints(&mut self, txn: &mut Transaction) -> Result<(), StoreError> {
        let decided = std::mem::take(&mut self.graph.decided);
        if self.is_pruning || !decided.is_empty() {
            let is_in_use = |at: &Position| self.graph.nodes.contains_key(&NodeId::of(at));
            self.is_pruning = txn.prune_hints(&decided, is_in_use)?;
        }
        Ok(())
    }

    /// Whether the store has hints left to prune.
    pub fn is_pruning(&self) -> bool {
        self.is_pruning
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
            self.fold_at = self.settings.fold_from.max(2 * self.graph.nodes.len());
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
            && self.leases.ended.is_empty()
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
            self.charge_ended(txn)?;
            self.forget_loosened(txn);
            self.leases.changed.drain(..).for_each(|node| self.graph.wake_parents(node));
            for (unit, owner) in self.leases.released.drain(..) {
                self.jobs.entry(owner.job).and_modify(|job| job.release(unit));
                self.graph.woken.insert(owner);
            }
            if let Err(fault) = self.graph.repair(txn, &self.leases) {
                self.block(txn, None, fault)?;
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
                    self.file(id, txn, now)?;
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
        let is_free = !self.blocked.contains_key(&owner);
        let Some(job) = self.jobs.get_mut(&owner.job).filter(|_| is_free) else { return Ok(()) };
        self.restless.insert(owner.job);
        let advanced = job.advance(owner.entry, &mut self.graph, txn, &self.leases, now);
        advanced.or_else(|fault| self.block(txn, Some(owner), fault))
    }

    /// Saves a job, and gives it its place in the queue or lets it go.
    fn file(&mut self, id: JobId, txn: &mut Transaction, now: Duration) -> Result<(), StoreError> {
        let job = self.jobs.get_mut(&id).expect("the job is open");
        job.forecast(id, (&self.graph, &self.leases), txn, (now, self.date))?;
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
            self.blocked.retain(|owner, _| owner.job != id);
            self.ended.push((id, state));
        }
        // Adopted units that the plan has not reached belong to no job in particular.
        if state != JobState::Running && !self.is_any_job_running() {
            self.leases.cancel_all();
        }
        Ok(())
    }

    pub(super) fn is_any_job_running(&self) -> bool {
        self.jobs.values().any(ActiveJob::is_running)
    }
}
