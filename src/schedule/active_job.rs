//! A job that is not finished, and the window of its entries that is being worked on.
//!
//! In input order the window moves along the job. In order of cost every entry passes through it
//! once, to be priced, and the dearer ones go on to a backlog until their turn comes.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use super::{
    Report, Unit, WorkerInfo,
    budget::{NodeAllowance, Reservations},
    graph::{Graph, NodeError},
    lease_table::LeaseTable,
    model::Calibration,
    node_info::NodeId,
    order::{EntryBacklog, Offer, Rank},
    remainder::Forecaster,
    step::{Doubt, Owner, PlanStep, WorkState},
    task::EntryTask,
};
use crate::{
    game::Position,
    store::{Effort, Entry, Job, JobId, JobState, Order, StoreError, Transaction},
};

/// Entries are admitted until this many wait for a worker, so the window grows with the cluster.
const WAITING: usize = 64;
/// A worker leaves its entry, for which its table is warm, only for one this many times cheaper.
const LOYALTY: f64 = 2.0;
/// The milliseconds for which a job past its deadline waits for what its stopped units have proved.
pub(super) const GRACE: u64 = 2000;

/// A running or paused job.
#[derive(Default)]
pub(super) struct ActiveJob {
    id: JobId,
    pub record: Job,
    pub forecaster: Forecaster,
    tasks: BTreeMap<u64, EntryTask>,
    /// The tasks that have a free unit.
    offers: BTreeSet<Offer>,
    backlog: EntryBacklog,
    reservations: Reservations,
    /// The number of tasks that have workers.
    busy: usize,
    /// The predicted nodes of all tasks. An integer, so that additions can be undone exactly.
    nodes_left: u128,
    /// The number of tasks so far, their uncorrected nodes at the outset, and the last one's position.
    admitted: (u64, f64, Option<Position>),
    /// The first entry that has not been admitted.
    next: u64,
    /// Whether its deadline has passed.
    is_late: bool,
    /// The tasks whose search so far is not in the transaction.
    unsaved: BTreeSet<u64>,
    /// The record as the transaction has it.
    saved: Job,
}

impl ActiveJob {
    pub fn new(id: JobId, record: Job) -> Self {
        let (next, forecaster) = (record.first_open, Forecaster::new(&record));
        Self { id, next, forecaster, saved: record.clone(), record, ..Self::default() }
    }

    pub fn is_running(&self) -> bool {
        self.record.state() == JobState::Running
    }

    pub fn is_cheapest_first(&self) -> bool {
        self.record.budget.order() == Order::Cheapest
    }

    /// What remains of the job's nodes, if they are limited.
    pub fn allowance(&self) -> Option<NodeAllowance> {
        NodeAllowance::of(
            self.record.budget.max_nodes,
            self.record.nodes,
            self.reservations.nodes(),
        )
    }

    /// What remains of the nodes of `entry`, which is in the window, if they are limited.
    pub fn allowance_of(&self, entry: u64) -> Option<NodeAllowance> {
        let reserved = self.reservations.nodes_of(entry).unwrap_or(0);
        NodeAllowance::of(self.record.budget.entry_nodes, self.tasks[&entry].nodes(), reserved)
    }

    /// The doubt of the free unit that should go first.
    pub fn offer(&self) -> Option<Doubt> {
        let first = self.offers.first()?;
        let is_held_back = self.is_late
            || self.allowance().is_some_and(|allowance| !allowance.is_open())
            || self.is_cheapest_first()
                && (self.next < self.record.entries || self.would_starve_others(first.entry));
        (!is_held_back).then_some(first.doubt)
    }

    /// Whether `entry` cannot be finished within the budget, while one that can has workers.
    fn would_starve_others(&self, entry: u64) -> bool {
        let Some(NodeAllowance { left, .. }) = self.allowance() else { return false };
        let is_affordable = |task: &EntryTask| task.price <= left as f64;
        !is_affordable(&self.tasks[&entry])
            && self.tasks.values().any(|task| task.standing.is_busy && is_affordable(task))
    }

    /// The entry for a worker that was `last` in one, with its steps and the most doubt that the
    /// worker should put up with there. The job must have an offer.
    pub fn entry_for(&self, last: Option<u64>) -> (u64, &[PlanStep], Doubt) {
        let first = *self.offers.first().expect("the job has an offer");
        let is_worthwhile = |offer: &Offer| match self.is_cheapest_first() {
            true => offer.rank.price() <= first.rank.price() * LOYALTY,
            false => offer.doubt <= first.doubt + Doubt::SLACK,
        };
        let own = last.and_then(|entry| self.tasks.get(&entry)?.offer).filter(is_worthwhile);
        let offer = own.unwrap_or(first);
        let least = if self.is_cheapest_first() { offer.doubt } else { first.doubt };
        (offer.entry, &self.tasks[&offer.entry].steps, least + Doubt::SLACK)
    }

    /// The price of the entry that would get the work if `entry` yielded, in order of cost.
    pub fn rival_price(&self, entry: u64) -> Option<f64> {
        let rival = self.offers.iter().find(|offer| offer.entry != entry);
        rival.filter(|_| self.is_cheapest_first()).map(|offer| offer.rank.price())
    }

    /// The steps of the entries that have a free unit.
    pub fn ready(&self) -> impl Iterator<Item = &PlanStep> {
        self.offers.iter().flat_map(|offer| &self.tasks[&offer.entry].steps)
    }

    /// The steps of all the entries in the window.
    pub fn steps(&self) -> impl Iterator<Item = &PlanStep> {
        self.tasks.values().flat_map(|task| &task.steps)
    }

    /// Whether any of its entries has been priced in this run.
    pub fn has_begun(&self) -> bool {
        self.admitted.2.is_some()
    }

    /// The uncorrected nodes of the entries outside the window, their number, and one like them.
    pub fn outside_window(&self) -> Option<(f64, u64, Position)> {
        let ((count, nodes, last), unread) = (self.admitted, self.record.entries - self.next);
        let nodes = self.backlog.nodes() as f64 + nodes / count as f64 * unread as f64;
        Some((nodes, self.backlog.len() as u64 + unread, last?))
    }

    /// The search that it still needs as the plan has it, by which units are sized. Unlike its
    /// forecast, this follows every result at once.
    pub fn nodes_left(&self, model: &Calibration) -> f64 {
        let corrected =
            |(nodes, _, like): (f64, u64, Position)| nodes * model.cost_factor(like.size());
        self.nodes_left as f64 + self.outside_window().map_or(0.0, corrected)
    }

    /// The same for `entry`, which is in the window.
    pub fn nodes_left_of(&self, entry: u64) -> f64 {
        self.tasks[&entry].standing.left
    }

    /// Notes that a worker has taken `unit` for `entry`.
    pub fn start(&mut self, entry: u64, unit: &Unit, now: Duration) {
        self.tasks.entry(entry).and_modify(|task| _ = task.started.get_or_insert(now));
        let nodes = unit.proof_nodes.saturating_add(unit.scout_nodes);
        self.reservations.add(unit.id, entry, NodeId::of(&unit.claim.position), nodes);
    }

    /// Notes how long `worker` took over a unit.
    pub fn time(&mut self, report: &Report, worker: &WorkerInfo) {
        self.record.measured.timed_nodes += report.nodes as f64;
        self.record.measured.core_seconds += report.time.as_secs_f64() * f64::from(worker.threads);
    }

    /// Notes that the lease on `unit` has ended.
    pub fn release(&mut self, unit: u64) {
        self.reservations.release(unit);
    }

    /// The position of `entry`, which is in the window.
    pub fn position_of(&self, entry: u64) -> Position {
        self.tasks[&entry].position()
    }

    /// Counts search that `unit` did for `entry`. Returns `false` if that is not in the window.
    pub fn charge(&mut self, entry: u64, unit: u64, nodes: u64, time: Duration) -> bool {
        self.reservations.spend(unit, nodes);
        let Some(task) = self.tasks.get_mut(&entry) else { return false };
        task.charge(nodes, time);
        self.unsaved.insert(entry);
        true
    }

    /// Changes the state. A job that does not run keeps nothing in the graph.
    pub fn set_state(&mut self, state: JobState, graph: &mut Graph) {
        self.record.set_state(state);
        for entry in Vec::from_iter(self.tasks.keys().copied()) {
            if self.is_running() {
                graph.woken.insert(Owner { job: self.id, entry });
            } else {
                self.clear(entry, graph);
            }
        }
    }

    /// Takes all its tasks out of the graph, to be planned again from the stored facts.
    pub fn start_afresh(&mut self, graph: &mut Graph) {
        for entry in Vec::from_iter(self.tasks.keys().copied()) {
            self.clear(entry, graph);
            graph.woken.insert(Owner { job: self.id, entry });
        }
    }

    /// Replaces `old`, which is the same job as it was before its record was rewritten.
    pub fn take_over(&mut self, mut old: Self, graph: &mut Graph) {
        old.start_afresh(graph);
        self.reservations = old.reservations;
    }

    pub fn fail(&mut self, cause: &str, graph: &mut Graph) {
        self.set_state(JobState::Failed, graph);
        self.record.failure = cause.to_owned();
    }

    /// Ends a running job whose budget is spent at `date`, once its units have come back.
    pub fn enforce_budget(&mut self, date: u64, graph: &mut Graph, leases: &mut LeaseTable) {
        let overdue = self.record.budget.deadline.and_then(|deadline| date.checked_sub(deadline));
        let is_spent = overdue.is_some() || self.allowance().is_some_and(NodeAllowance::is_spent);
        if !is_spent || !self.is_running() || self.record.answered == self.record.entries {
            return;
        }
        if overdue.is_some() && !std::mem::replace(&mut self.is_late, true) {
            self.reservations.positions().for_each(|node| leases.cancel(node));
        }
        if self.reservations.is_empty() || overdue >= Some(GRACE) {
            self.set_state(JobState::Cancelled, graph);
            self.record.is_out_of_budget = true;
        }
    }

    /// Whether an entry waits that should come into the window.
    pub fn has_room(&self) -> bool {
        let is_short = self.tasks.len() < self.busy + WAITING;
        let beats_window = |rank| self.offers.first().is_none_or(|first| rank < first.rank);
        self.is_running()
            && match self.next < self.record.entries {
                true => is_short || self.is_cheapest_first(),
                false => self.backlog.cheapest().is_some_and(|rank| is_short || beats_window(rank)),
            }
    }

    /// Takes the next entry into the window, and returns it unless it is answered already.
    pub fn admit(&mut self, txn: &Transaction) -> Result<Option<u64>, StoreError> {
        let is_new = self.next < self.record.entries;
        let index = if is_new { self.next } else { self.backlog.pop().expect("an entry waits") };
        let entry = txn.entry(self.id, index)?;
        self.next += u64::from(is_new);
        Ok(entry.effort.is_none().then(|| {
            self.tasks.insert(index, EntryTask::new(entry));
            index
        }))
    }

    /// Brings the task of entry `index` up to date. It leaves the window if it is answered, or its
    /// own budget is spent.
    pub fn advance(
        &mut self,
        index: u64,
        graph: &mut Graph,
        txn: &mut Transaction,
        leases: &LeaseTable,
        now: Duration,
    ) -> Result<(), NodeError> {
        let is_running = self.is_running();
        let Some(task) = self.tasks.get_mut(&index).filter(|_| is_running) else { return Ok(()) };
        let is_fresh = task.steps.is_empty() && task.started.is_none();
        task.advance(Owner { job: self.id, entry: index }, graph, txn)?;
        let is_answered = task.steps.is_empty();
        let standing = graph.standing_of_all(&task.steps, leases);
        if self.record.budget.order() == Order::Cheapest {
            task.reprice(graph, leases);
        }
        if is_fresh {
            let (count, nodes, _) = self.admitted;
            self.admitted = (count + 1, nodes + task.uncorrected(), Some(task.position()));
        }
        self.set_standing(index, standing);

        let is_spent = self.allowance_of(index).is_some_and(NodeAllowance::is_spent);
        if is_answered {
            let entry = self.remove(index, graph, now);
            let answered = Entry { effort: Some(entry.spent), spent: Effort::default(), ..entry };
            txn.set_entry(self.id, index, &answered);
            self.record.answered += 1;
        } else if is_spent && self.reservations.nodes_of(index).is_none() {
            txn.set_entry(self.id, index, &self.remove(index, graph, now));
        }
        self.defer_dearest(graph, txn, now);
        Ok(())
    }

    /// Moves the dearest idle task to the backlog, if the window is crowded.
    fn defer_dearest(&mut self, graph: &mut Graph, txn: &mut Transaction, now: Duration) {
        if !self.is_cheapest_first() || self.offers.len() <= self.busy + 2 * WAITING {
            return;
        }
        let is_idle = |entry: &u64| {
            !self.tasks[entry].standing.is_busy && self.reservations.nodes_of(*entry).is_none()
        };
        let others = self.offers.iter().skip(1).rev();
        let Some(index) = others.map(|offer| offer.entry).find(is_idle) else { return };
        let task = &self.tasks[&index];
        self.backlog.push(index, Rank::of(task.price), task.uncorrected());
        let is_unsaved = self.unsaved.contains(&index);
        let entry = self.remove(index, graph, now);
        if is_unsaved {
            txn.set_entry(self.id, index, &entry);
        }
    }

    /// Takes the steps of a task out of the graph.
    pub fn clear(&mut self, entry: u64, graph: &mut Graph) {
        let task = self.tasks.get_mut(&entry).expect("the task is in the window");
        task.set_steps(Owner { job: self.id, entry }, Vec::new(), graph);
        self.set_standing(entry, WorkState::default());
    }

    /// Takes a task out of the window, and returns its entry for the caller to store.
    fn remove(&mut self, entry: u64, graph: &mut Graph, now: Duration) -> Entry {
        self.clear(entry, graph);
        self.unsaved.remove(&entry);
        self.tasks.remove(&entry).expect("the task is in the window").entry_at(now)
    }

    fn set_standing(&mut self, entry: u64, new: WorkState) {
        let (is_open, is_priced) =
            (self.allowance_of(entry).is_none_or(NodeAllowance::is_open), self.is_cheapest_first());
        let task = self.tasks.get_mut(&entry).expect("the task is in the window");
        let old = std::mem::replace(&mut task.standing, new);
        let price = is_priced.then_some(task.price);
        let doubt = new.offer.filter(|&doubt| is_open && doubt <= Doubt::MOST);
        task.offer.map(|offer| self.offers.remove(&offer));
        task.offer = doubt.map(|doubt| Offer::new(entry, doubt, new.is_busy, price));
        self.offers.extend(task.offer);
        self.busy = self.busy + usize::from(new.is_busy) - usize::from(old.is_busy);
        let nodes = |standing: WorkState| standing.left.min(1e30) as u128;
        self.nodes_left = self.nodes_left + nodes(new) - nodes(old);
    }

    /// Ends the job if no entry is left to work on, and writes what has changed.
    pub fn save(&mut self, txn: &mut Transaction, now: Duration) {
        for index in std::mem::take(&mut self.unsaved) {
            txn.set_entry(self.id, index, &self.tasks[&index].entry_at(now));
        }
        let open = self.tasks.keys().next().copied().into_iter().chain(self.backlog.earliest());
        self.record.first_open = open.min().unwrap_or(self.next);
        if self.is_running() && self.record.first_open == self.record.entries {
            let has_given_up = self.record.budget.entry_nodes.is_some()
                && self.record.answered < self.record.entries;
            self.record.is_out_of_budget = has_given_up;
            self.record.set_state(if has_given_up { JobState::Cancelled } else { JobState::Done });
        }
        if self.record != self.saved {
            txn.set_job(self.id, &self.record);
            self.saved = self.record.clone();
        }
    }
}
