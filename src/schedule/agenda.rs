//! The jobs that are not finished, and the window of each one's entries that is being worked on.

use std::{collections::BTreeMap, time::Duration};

use super::{
    Session, cost,
    graph::{Graph, Place},
};
use crate::store::{Claim, Effort, Entry, Job, JobId, JobState, Ledger, StoreError};

/// The entries of a job that one round may look at, so that a long job that the database already
/// answers does not hold up the workers.
const ADMISSIONS_PER_ROUND: usize = 1024;

/// The entry on whose behalf something is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Owner {
    pub job: JobId,
    pub entry: u64,
}

/// An entry that is being worked on.
pub(super) struct Task {
    entry: Entry,
    /// What it needs next. More may follow once these are decided.
    pub claims: Vec<(Place, Claim)>,
    /// Summed over its units.
    effort: Effort,
    started: Option<Duration>,
    /// The worker that took its first unit.
    pub home: Option<Session>,
}

/// A running or paused job.
pub(super) struct OpenJob {
    id: JobId,
    pub record: Job,
    pub tasks: BTreeMap<u64, Task>,
    /// The first entry that has not been admitted.
    next: u64,
    /// The record as the ledger has it.
    saved: Job,
}

impl OpenJob {
    pub fn new(id: JobId, record: Job) -> Self {
        Self { id, next: record.first_open, tasks: BTreeMap::new(), saved: record.clone(), record }
    }

    pub fn is_running(&self) -> bool {
        self.record.state() == JobState::Running
    }

    /// Notes that `worker` has taken a unit of `entry`.
    pub fn start(&mut self, entry: u64, worker: Session, now: Duration) {
        if let Some(task) = self.tasks.get_mut(&entry) {
            task.started.get_or_insert(now);
            task.home.get_or_insert(worker);
        }
    }

    /// Counts search that was done for `entry`, with the time of a unit that has ended.
    pub fn charge(&mut self, entry: u64, nodes: u64, finished_in: Option<Duration>) {
        self.record.units += u64::from(finished_in.is_some());
        self.record.nodes = self.record.nodes.saturating_add(nodes);
        if let Some(task) = self.tasks.get_mut(&entry) {
            task.effort.nodes = task.effort.nodes.saturating_add(nodes);
            task.effort.time = task.effort.time.saturating_add(finished_in.unwrap_or_default());
        }
    }

    pub fn fail(&mut self, cause: &StoreError) {
        self.record.set_state(JobState::Failed);
        self.record.failure = cause.to_string();
    }

    /// Whether entries wait that a window of `window` has room for.
    pub fn has_room(&self, window: usize) -> bool {
        self.tasks.len() < window && self.next < self.record.entries
    }

    /// Moves on every task whose claims are decided, and fills the window with new ones.
    pub fn advance(
        &mut self,
        graph: &mut Graph,
        ledger: &mut Ledger,
        window: usize,
        now: Duration,
    ) -> Result<(), StoreError> {
        for index in self.tasks.keys().copied().collect::<Vec<_>>() {
            self.advance_task(index, graph, ledger, now)?;
        }
        for _ in 0..ADMISSIONS_PER_ROUND {
            if !self.has_room(window) {
                break;
            }
            let (index, entry) = (self.next, ledger.entry(self.id, self.next)?);
            self.next += 1;
            if entry.effort.is_none() {
                let task = Task {
                    entry,
                    claims: Vec::new(),
                    effort: Effort::default(),
                    started: None,
                    home: None,
                };
                self.tasks.insert(index, task);
                self.advance_task(index, graph, ledger, now)?;
            }
        }
        self.record.first_open = self.tasks.keys().next().copied().unwrap_or(self.next);
        if self.record.first_open == self.record.entries {
            self.record.set_state(JobState::Done);
        }
        Ok(())
    }

    fn advance_task(
        &mut self,
        index: u64,
        graph: &mut Graph,
        ledger: &mut Ledger,
        now: Duration,
    ) -> Result<(), StoreError> {
        let task = self.tasks.get_mut(&index).expect("the task is in the window");
        for &(place, claim) in &task.claims {
            if !claim.goal.is_settled_by(graph.node(ledger, place)?.bounds) {
                return Ok(());
            }
        }
        let claims = ledger.open_claims(&task.entry.problem);
        graph.refresh(ledger, &task.entry.problem.position)?;
        task.claims = claims?.into_iter().map(|claim| (Place::of(claim.position), claim)).collect();
        if task.claims.is_empty() {
            // Units side by side overlap in time, and units in a bundle wait for each other.
            let elapsed =
                task.started.map_or(Duration::ZERO, |started| now.saturating_sub(started));
            let effort = Some(Effort { time: elapsed.min(task.effort.time), ..task.effort });
            ledger.set_entry(self.id, index, &Entry { effort, ..task.entry });
            self.tasks.remove(&index);
            self.record.answered += 1;
        }
        Ok(())
    }

    /// The predicted cost of the claims in the window, and of the entries beyond it.
    pub fn cost(&self, graph: &mut Graph, ledger: &Ledger) -> Result<(f64, f64), StoreError> {
        let mut inside = 0.0;
        for (place, claim) in self.tasks.values().flat_map(|task| &task.claims) {
            let hint = graph.node(ledger, *place)?.hint;
            inside += cost::predict(claim, hint.map(|hint| hint.estimate.discs));
        }
        let mean = inside / self.tasks.len().max(1) as f64;
        Ok((inside, mean * (self.record.entries - self.next) as f64))
    }

    /// Writes the record if it has changed.
    pub fn save(&mut self, ledger: &mut Ledger) {
        if self.record != self.saved {
            ledger.set_job(self.id, &self.record);
            self.saved = self.record.clone();
        }
    }
}
