//! A job that is not finished, and the window of its entries that is being worked on.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use super::{
    dossier::NodeId,
    graph::{Fault, Graph},
    roster::Roster,
    step::{Doubt, Standing, Step},
};
use crate::store::{Effort, Entry, Job, JobId, JobState, Ledger, StoreError};

/// Entries are admitted until this many wait for a worker, so the window grows with the cluster.
const WAITING: usize = 64;

/// The entry on whose behalf something is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Owner {
    pub job: JobId,
    pub entry: u64,
}

/// An entry that is being worked on.
struct Task {
    entry: Entry,
    /// What it needs next. More may follow once these are decided.
    steps: Vec<Step>,
    standing: Standing,
    /// Summed over its units.
    effort: Effort,
    started: Option<Duration>,
}

/// A running or paused job.
pub(super) struct OpenJob {
    id: JobId,
    pub record: Job,
    tasks: BTreeMap<u64, Task>,
    /// The tasks that have a free unit: its doubt, whether the task has workers, and the entry.
    offers: BTreeSet<(Doubt, bool, u64)>,
    /// The number of tasks that have workers.
    busy: usize,
    /// The predicted nodes of all tasks. An integer, so that additions can be undone exactly.
    nodes_left: u128,
    /// The number of tasks so far, and their predicted nodes at the outset.
    admitted: (u64, f64),
    /// The first entry that has not been admitted.
    next: u64,
    /// The record as the ledger has it.
    saved: Job,
}

impl OpenJob {
    pub fn new(id: JobId, record: Job) -> Self {
        let (tasks, offers, busy, nodes_left, admitted) = Default::default();
        let (next, saved) = (record.first_open, record.clone());
        Self { id, record, tasks, offers, busy, nodes_left, admitted, next, saved }
    }

    pub fn is_running(&self) -> bool {
        self.record.state() == JobState::Running
    }

    /// The least doubt of any unit that is free.
    pub fn offer(&self) -> Option<Doubt> {
        self.offers.first().map(|offer| offer.0).filter(|&doubt| doubt <= Doubt::MOST)
    }

    /// The entry for a worker that was `last` in one, with its steps. The job must have an offer.
    pub fn entry_for(&self, last: Option<u64>, most_doubt: Doubt) -> (u64, &[Step]) {
        let is_worthwhile = |entry: &u64| {
            let offer = self.tasks.get(entry).and_then(|task| task.standing.offer);
            offer.is_some_and(|doubt| doubt <= most_doubt)
        };
        let surest = || self.offers.first().expect("the job has an offer").2;
        let entry = last.filter(is_worthwhile).unwrap_or_else(surest);
        (entry, &self.tasks[&entry].steps)
    }

    /// The steps of the entries that have a free unit.
    pub fn ready(&self) -> impl Iterator<Item = &Step> {
        self.offers.iter().flat_map(|offer| &self.tasks[&offer.2].steps)
    }

    /// A prediction of the search that it still needs, inside the window and beyond.
    pub fn nodes_left(&self) -> f64 {
        let mean = self.admitted.1 / self.admitted.0.max(1) as f64;
        self.nodes_left as f64 + mean * (self.record.entries - self.next) as f64
    }

    /// Notes that a worker has taken a unit of `entry`.
    pub fn start(&mut self, entry: u64, now: Duration) {
        self.tasks.entry(entry).and_modify(|task| _ = task.started.get_or_insert(now));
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

    /// Changes the state. A job that does not run keeps nothing in the graph.
    pub fn set_state(&mut self, state: JobState, graph: &mut Graph) {
        self.record.set_state(state);
        for entry in Vec::from_iter(self.tasks.keys().copied()) {
            if self.is_running() {
                graph.woken.insert(Owner { job: self.id, entry });
            } else {
                self.set_steps(entry, Vec::new(), graph);
                self.set_standing(entry, Standing::default());
            }
        }
    }

    pub fn fail(&mut self, cause: &StoreError, graph: &mut Graph) {
        self.set_state(JobState::Failed, graph);
        self.record.failure = cause.to_string();
    }

    /// Whether entries wait that the window has room for.
    pub fn has_room(&self) -> bool {
        self.is_running()
            && self.tasks.len() < self.busy + WAITING
            && self.next < self.record.entries
    }

    /// Takes the next entry into the window, and returns it unless it is answered already.
    pub fn admit(&mut self, ledger: &Ledger) -> Result<Option<u64>, StoreError> {
        let (index, entry) = (self.next, ledger.entry(self.id, self.next)?);
        self.next += 1;
        Ok(entry.effort.is_none().then(|| {
            let (steps, standing, effort, started) = Default::default();
            self.tasks.insert(index, Task { entry, steps, standing, effort, started });
            index
        }))
    }

    /// Brings the task of entry `index` up to date, and moves it on if its claims are decided.
    pub fn advance(
        &mut self,
        index: u64,
        graph: &mut Graph,
        ledger: &mut Ledger,
        roster: &Roster,
        now: Duration,
    ) -> Result<(), Fault> {
        let is_running = self.is_running();
        let Some(task) = self.tasks.get_mut(&index).filter(|_| is_running) else { return Ok(()) };
        let is_fresh = task.steps.is_empty() && task.started.is_none();
        let mut is_decided = true;
        for step in &mut task.steps {
            let dossier = &graph.nodes[&step.aim.node].dossier;
            if !step.aim.goal.is_settled_by(dossier.bounds) {
                (*step, is_decided) = (graph.planner.first_step(dossier, step.aim.goal), false);
            }
        }
        if is_decided {
            let problem = task.entry.problem;
            let claims = ledger.open_claims(&problem);
            graph.refresh(ledger, &problem.position)?;
            let mut roots = Vec::new();
            for claim in claims? {
                let dossier = graph.look_up(ledger, NodeId::of(&claim.position), claim.position)?;
                roots.push((dossier, graph.planner.first_step(&dossier, claim.goal)));
            }
            let owner = Owner { job: self.id, entry: index };
            roots.iter().for_each(|&(dossier, step)| graph.attach(owner, dossier, step.aim));
            self.set_steps(index, roots.into_iter().map(|root| root.1).collect(), graph);
        }

        let standing = graph.standing_of_all(&self.tasks[&index].steps, roster);
        self.set_standing(index, standing);
        if is_fresh {
            self.admitted = (self.admitted.0 + 1, self.admitted.1 + standing.left);
        }
        if self.tasks[&index].steps.is_empty() {
            self.finish(index, ledger, now);
        }
        Ok(())
    }

    /// Replaces the steps of a task by `steps`, which are attached already.
    fn set_steps(&mut self, entry: u64, steps: Vec<Step>, graph: &mut Graph) {
        let task = self.tasks.get_mut(&entry).expect("the task is in the window");
        for old in std::mem::replace(&mut task.steps, steps) {
            graph.detach(Owner { job: self.id, entry }, old.aim);
        }
    }

    fn set_standing(&mut self, entry: u64, new: Standing) {
        let task = self.tasks.get_mut(&entry).expect("the task is in the window");
        let old = std::mem::replace(&mut task.standing, new);
        old.offer.map(|doubt| self.offers.remove(&(doubt, old.is_busy, entry)));
        self.offers.extend(new.offer.map(|doubt| (doubt, new.is_busy, entry)));
        self.busy = self.busy + usize::from(new.is_busy) - usize::from(old.is_busy);
        let nodes = |standing: Standing| standing.left.min(1e30) as u128;
        self.nodes_left = self.nodes_left + nodes(new) - nodes(old);
    }

    fn finish(&mut self, index: u64, ledger: &mut Ledger, now: Duration) {
        let task = self.tasks.remove(&index).expect("the task is in the window");
        // Units side by side overlap in time, and units in a bundle wait for each other.
        let elapsed = task.started.map_or(Duration::ZERO, |started| now.saturating_sub(started));
        let effort = Some(Effort { time: elapsed.min(task.effort.time), ..task.effort });
        ledger.set_entry(self.id, index, &Entry { effort, ..task.entry });
        self.record.answered += 1;
    }

    /// Ends the job if every entry is answered, and writes the record if it has changed.
    pub fn save(&mut self, ledger: &mut Ledger) {
        self.record.first_open = self.tasks.keys().next().copied().unwrap_or(self.next);
        if self.is_running() && self.record.first_open == self.record.entries {
            self.record.set_state(JobState::Done);
        }
        if self.record != self.saved {
            ledger.set_job(self.id, &self.record);
            self.saved = self.record.clone();
        }
    }
}
