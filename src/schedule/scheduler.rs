//! The state machine's events and effects.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use super::{
    Call, JobStatus, Orders, Report, Session, Status, Unit, UnitSizes, WorkerInfo,
    agenda::{OpenJob, Owner},
    cost::Limits,
    graph::Graph,
    plan::{Context, Leaf, Visit, Walk},
    queue::Queue,
    roster::Roster,
};
use crate::store::{Hint, JobId, JobState, Ledger, Source, SourceId, StoreError, Submission};

/// The entries of each job that are in memory: this many, and some more for each worker.
const WINDOW: usize = 256;
const WINDOW_PER_WORKER: usize = 16;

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

/// Turns jobs into units and reports into facts. Times count from any fixed moment.
///
/// After an error it must be dropped together with the ledger. Contradictions are not errors:
/// they fail the jobs that meet them.
pub(crate) struct Scheduler {
    settings: Settings,
    next_unit: u64,
    jobs: BTreeMap<JobId, OpenJob>,
    graph: Graph,
    roster: Roster,
    queue: Queue,
    nodes_left: f64,
    is_stale: bool,
}

impl Scheduler {
    /// A scheduler for the jobs in `ledger`.
    pub fn new(settings: Settings, ledger: &Ledger) -> Result<Self, StoreError> {
        let mut jobs = BTreeMap::new();
        for id in 1..=ledger.last_job()? {
            if let Some(mut job) = ledger.job(id)?.filter(|job| !job.state().is_final()) {
                if !settings.resumes_jobs {
                    job.set_state(JobState::Paused);
                }
                jobs.insert(id, OpenJob::new(id, job));
            }
        }
        let (graph, roster, queue) = Default::default();
        let next_unit = settings.first_unit;
        Ok(Self {
            settings,
            next_unit,
            jobs,
            graph,
            roster,
            queue,
            nodes_left: 0.0,
            is_stale: true,
        })
    }

    /// Creates a job, or finds the one that this request has created before.
    pub fn submit(&mut self, ledger: &mut Ledger, job: &Submission) -> Result<JobId, StoreError> {
        let newest = ledger.last_job()?;
        let id = ledger.add_job(job)?;
        if let Some(record) = ledger.job(id)?.filter(|_| id > newest) {
            self.jobs.insert(id, OpenJob::new(id, record));
            self.is_stale = true;
        }
        Ok(id)
    }

    /// Pauses, resumes or cancels a job. One that has ended stays as it is.
    pub fn set_state(&mut self, id: JobId, state: JobState) {
        if let Some(job) = self.jobs.get_mut(&id).filter(|job| !job.record.state().is_final()) {
            job.record.set_state(state);
            self.is_stale = true;
        }
    }

    /// Takes in a worker's call. Returns `false` if a later one overtook it: it gets no orders.
    pub fn hear(
        &mut self,
        ledger: &mut Ledger,
        call: &Call,
        now: Duration,
    ) -> Result<bool, StoreError> {
        for report in &call.reports {
            let source =
                ledger.source_id(&Source::worker(&call.worker.name, &call.worker.build))?;
            if let Err(error) = self.absorb(ledger, report, source) {
                let owner = self.roster.owner(call.worker.session, report.unit.id);
                self.blame(owner.map(|owner| owner.job), error)?;
            }
            self.is_stale = true;
        }
        if self.roster.is_overtaken(call) {
            return Ok(false);
        }
        let mut charges = Vec::new();
        self.is_stale |= self.roster.hear(call, now, &mut charges);
        for charge in charges {
            if let Some(job) = self.jobs.get_mut(&charge.owner.job) {
                job.charge(charge.owner.entry, charge.nodes, charge.finished_in);
            }
        }
        Ok(true)
    }

    /// Takes back the units of workers that have been silent for too long, and names the workers.
    pub fn expire(&mut self, now: Duration) -> Vec<WorkerInfo> {
        let lost = self.roster.expire(now.saturating_sub(self.settings.lease));
        self.is_stale |= !lost.is_empty();
        lost
    }

    /// Whether the worker has been heard, and has neither left nor expired since.
    pub fn is_present(&self, session: Session) -> bool {
        self.roster.is_present(session)
    }

    /// Whether [`replan`](Self::replan) has something to do.
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Backs up what the events have brought, finishes entries and jobs, and chooses the next
    /// units. Returns the jobs that have ended.
    pub fn replan(
        &mut self,
        ledger: &mut Ledger,
        now: Duration,
    ) -> Result<Vec<(JobId, JobState)>, StoreError> {
        if !self.is_stale {
            return Ok(Vec::new());
        }
        let window = WINDOW + WINDOW_PER_WORKER * self.roster.count();
        let leaves = loop {
            match self.plan(ledger, window, now) {
                Ok(Some(leaves)) => break leaves,
                Ok(None) => {}
                Err((job, error)) => self.blame(Some(job), error)?,
            }
        };
        let owners: HashMap<_, _> =
            leaves.iter().rev().map(|leaf| (leaf.node, leaf.context.owner)).collect();
        self.roster.review(|node| owners.get(&node).copied());
        self.queue = Queue::new(leaves, &self.roster);
        self.graph.sweep();

        self.jobs.values_mut().for_each(|job| job.save(ledger));
        let ended = self.jobs.iter().filter(|(_, job)| job.record.state().is_final());
        let ended = ended.map(|(&id, job)| (id, job.record.state())).collect();
        self.jobs.retain(|_, job| !job.record.state().is_final());
        self.is_stale = self.jobs.values().any(|job| job.is_running() && job.has_room(window));
        Ok(ended)
    }

    /// What to tell a worker now. It follows a [`replan`](Self::replan) and a commit.
    pub fn orders(&mut self, session: Session, now: Duration) -> Orders {
        let mut orders = Orders { units: Vec::new(), cancel: self.roster.cancellations(session) };
        if self.roster.is_idle(session) {
            for leaf in self.queue.take(session, &self.roster, self.settings.sizes) {
                let Leaf { node, claim, context: Context { owner, .. }, .. } = leaf;
                let Limits { proof_nodes, scout_nodes } = leaf.limits;
                let unit = Unit { id: self.next_unit, claim, proof_nodes, scout_nodes };
                self.next_unit = self.next_unit.wrapping_add(1);
                self.roster.grant(session, &unit, node, owner);
                self.graph.set_worker(node, session);
                self.jobs.entry(owner.job).and_modify(|job| job.start(owner.entry, session, now));
                orders.units.push(unit);
            }
        }
        orders
    }

    /// The job with `id`, if there is one.
    pub fn job(&self, ledger: &Ledger, id: JobId) -> Result<Option<JobStatus>, StoreError> {
        let open = self.jobs.get(&id).map(|job| job.record.clone());
        let Some(job) = open.map_or_else(|| ledger.job(id), |job| Ok(Some(job)))? else {
            return Ok(None);
        };
        let mut bounds = None;
        if job.first_open < job.entries {
            let position = ledger.entry(id, job.first_open)?.problem.position;
            bounds = match ledger.solution(&position) {
                Ok(solution) => Some(solution.bounds),
                Err(error) if error.is_contradiction() => None,
                Err(error) => return Err(error),
            };
        }
        Ok(Some(JobStatus { id, job, bounds }))
    }

    pub fn status(&self, ledger: &Ledger) -> Result<Status, StoreError> {
        let jobs = self.jobs.keys().filter_map(|&id| self.job(ledger, id).transpose());
        Ok(Status {
            workers: self.roster.status(),
            jobs: jobs.collect::<Result<_, _>>()?,
            ready_units: self.queue.len() as u64,
            nodes_left: self.nodes_left,
        })
    }

    #[cfg(test)]
    pub(super) fn nodes_in_memory(&self) -> usize {
        self.graph.len()
    }

    /// Stores a report's proofs as facts and its opinions as hints.
    fn absorb(
        &mut self,
        ledger: &mut Ledger,
        report: &Report,
        source: SourceId,
    ) -> Result<(), StoreError> {
        for proof in &report.proofs {
            self.graph.learn(ledger, proof, source)?;
        }
        for opinion in &report.opinions {
            let mut hint =
                Hint { estimate: opinion.estimate, effort: 0, overrun: 0, is_split: false };
            if opinion.position == report.unit.claim.position {
                hint.is_split = report.unit.scout_nodes == 0;
                hint.overrun = if hint.is_split { report.nodes } else { 0 };
                hint.effort = report.unit.scout_nodes.max(hint.overrun).max(1);
            }
            let hint = ledger.hint(&opinion.position)?.map_or(hint, |older| older.merged(hint));
            self.graph.set_hint(ledger, &opinion.position, hint)?;
        }
        Ok(())
    }

    /// Fails `job` if `error` is a contradiction, and passes on any other error.
    fn blame(&mut self, job: Option<JobId>, error: StoreError) -> Result<(), StoreError> {
        if !error.is_contradiction() {
            return Err(error);
        }
        tracing::error!("{error}");
        if let Some(job) = job.and_then(|id| self.jobs.get_mut(&id)) {
            job.fail(&error);
        }
        Ok(())
    }

    /// One walk over the running jobs. `None` if it backed up a bound, and so may have passed by
    /// something that this settles.
    fn plan(
        &mut self,
        ledger: &mut Ledger,
        window: usize,
        now: Duration,
    ) -> Result<Option<Vec<Leaf>>, (JobId, StoreError)> {
        let mut jobs: Vec<_> = self.jobs.iter_mut().filter(|(_, job)| job.is_running()).collect();
        jobs.sort_by_key(|(_, job)| Reverse(job.record.priority));
        let mut roots = Vec::new();
        (self.nodes_left, self.graph.has_learnt) = (0.0, false);
        for (&id, job) in jobs {
            job.advance(&mut self.graph, ledger, window, now).map_err(|error| (id, error))?;
            let (inside, beyond) =
                job.cost(&mut self.graph, ledger).map_err(|error| (id, error))?;
            let target = self.settings.sizes.target(inside + beyond, self.roster.count());
            self.nodes_left += beyond;
            for (&entry, task) in &job.tasks {
                let owner = Owner { job: id, entry };
                let context = Context { owner, target, home: task.home, is_speculative: false };
                roots.extend(task.claims.iter().map(|&(place, claim)| Visit {
                    place,
                    goal: claim.goal,
                    estimate: None,
                    least_cost: 0.0,
                    context,
                }));
            }
        }

        let mut walk = Walk::new(&mut self.graph, ledger, &self.roster, self.settings.sizes);
        let mut roots = roots.into_iter();
        while let Some(visit) = roots.next().or_else(|| walk.next_speculation()) {
            walk.visit(visit).map_err(|error| (visit.context.owner.job, error))?;
        }
        self.nodes_left += walk.leaves.iter().map(|leaf| leaf.cost).sum::<f64>();
        let leaves = walk.leaves;
        Ok((!self.graph.has_learnt).then_some(leaves))
    }
}
