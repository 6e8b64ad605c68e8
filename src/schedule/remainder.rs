//! A job's forecast: the predicted cost at the edge of its plan, times what such parts have taken.

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::{
    Hold,
    active_job::ActiveJob,
    graph::Graph,
    lease_table::LeaseTable,
    ratios::{self, Ratio, Ratios},
    sample::Trials,
    step::{NodeAim, PlanStep, StepRole},
};
use crate::{
    plan::{NodeRange, Retry, SHARED_TABLE, after_overrun},
    store::{Job, JobId, Moment, StoreError, Transaction},
};

/// The standard deviation of the logarithm of the rest that no sample removes. The plan may yet
/// change near its top.
const PLAN_ERROR: f64 = 0.4;

/// A forecast walks the whole plan. So it is made once for each so many of its claims that a job
/// changes, or after this long.
const CLAIMS_PER_CHANGE: usize = 32;
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// The history gains a moment when the nodes spent have grown by this factor and this number, or
/// after these milliseconds. A year's proof then has a few thousand.
const GROWTH: (f64, f64) = (1.02, 1e6);
const LONGEST_GAP: u64 = 6 * 3600 * 1000;

/// A claim that the plan needs, and has not opened.
pub(super) struct Unopened {
    aim: NodeAim,
    /// Its share of the cost that is backed up to the roots, by the cost model.
    pub nodes: f64,
    /// Those of the part that it is, or whose chosen move it is.
    empties: u32,
}

impl Graph {
    /// Whether `aim` is wanted and not settled.
    pub fn is_open(&self, aim: NodeAim) -> bool {
        let node = self.nodes.get(&aim.node).filter(|node| node.pursuit(aim).is_some());
        node.is_some_and(|node| !aim.goal.is_settled_by(node.info.bounds))
    }

    /// The edge of the plan beneath `roots`, with each claim once.
    ///
    /// Each open claim's cost is shared out among its steps. It is more than their sum where a choice
    /// may need repair, and less where all are needed: each step's own cost includes its unlikely
    /// answer, and the first of those ends them all. A window of which only one threshold is planned
    /// is on the edge too, with the mean cost of the next.
    pub fn frontier<'a>(&'a self, roots: impl IntoIterator<Item = &'a PlanStep>) -> Vec<Unopened> {
        let mut next = Vec::from_iter(roots.into_iter().map(|step| (step, 1.0, 0)));
        let (mut seen, mut edge) = (FxHashSet::default(), Vec::new());
        while let Some((step @ &PlanStep { aim, role, .. }, weight, above)) = next.pop() {
            if !self.is_open(aim) || !seen.insert(aim) {
                continue;
            }
            let empties =
                if role == StepRole::Part { aim.node.position().empties() } else { above };
            let pursuit = self.nodes[&aim.node].pursuit(aim);
            if let Some(sequel) = pursuit.map(|it| it.sequel).filter(|&nodes| nodes > 0.0) {
                let factor = self.planner.model.cost_factor(aim.node.position().size());
                edge.push(Unopened {
                    aim,
                    nodes: weight * sequel / SHARED_TABLE / factor,
                    empties,
                });
            }
            match pursuit.and_then(|it| it.steps.as_ref().zip(it.standing)) {
                Some((steps, standing)) => {
                    let needed = steps.iter().filter(|step| step.is_needed());
                    let apart = needed.clone().map(|step| step.cost).sum::<f64>();
                    let weight = weight * standing.left / SHARED_TABLE / apart;
                    next.extend(needed.map(|step| (step, weight, empties)));
                }
                None => edge.push(Unopened { aim, nodes: weight * step.uncorrected, empties }),
            }
        }
        edge
    }
}

/// A sum of costs whose ratios err together, and each of which also errs by itself.
#[derive(Default)]
struct Total {
    nodes: f64,
    shared_error: f64,
    squares: f64,
}

impl Total {
    /// Adds `nodes` in `count` equal claims, to which `ratio` has been applied.
    fn add(&mut self, nodes: f64, count: f64, ratio: Ratio) {
        self.nodes += nodes;
        self.shared_error += nodes * ratio.error;
        self.squares += nodes * nodes / count.max(1.0);
    }

    fn range(&self) -> NodeRange {
        let own = self.squares * NodeRange::MODEL_ERROR.powi(2);
        let variance = (self.shared_error.powi(2) + own) / self.nodes.max(1.0).powi(2);
        NodeRange::around(self.nodes, (variance + PLAN_ERROR.powi(2)).sqrt()).map(f64::ceil)
    }
}

/// Keeps the forecast in a job's record up to date.
#[derive(Default)]
pub(super) struct Forecaster {
    pub trials: Trials,
    /// The correction that an earlier run had come to, and the error of its forecast. They hold for
    /// the claims which that run split, until this one opens them.
    inherited: Option<Ratio>,
    /// The changes to let pass, and the time until which they may.
    rest: (usize, Duration),
    /// The last moment that this run has added to the history.
    recorded: Option<Moment>,
}

impl Forecaster {
    pub fn new(job: &Job) -> Self {
        let earlier = job.measured.correction.zip(job.latest.left.error());
        let inherited = earlier.map(|(mean, error)| Ratio {
            mean,
            error: (error.powi(2) - PLAN_ERROR.powi(2)).max(0.0).sqrt(),
        });
        Self { inherited, ..Self::default() }
    }
}

impl ActiveJob {
    /// Brings the forecast of the job `id` up to date, if that is due.
    pub fn forecast(
        &mut self,
        id: JobId,
        (graph, leases): (&Graph, &LeaseTable),
        txn: &mut Transaction,
        (now, date): (Duration, u64),
    ) -> Result<(), StoreError> {
        let (changes, until) = &mut self.forecaster.rest;
        *changes = changes.saturating_sub(1);
        let is_resting = *changes > 0 && now < *until;
        let is_answered = self.record.answered == self.record.entries;
        // A dispute takes an entry's plan away until it is settled, and the last figure then stands.
        let has_plan = self.has_begun() && self.steps().next().is_some();
        if !self.is_running() || !is_answered && (is_resting || !has_plan) {
            return Ok(());
        }
        self.forecaster.trials.review(graph, txn, &mut self.record.measured)?;
        let edge = graph.frontier(self.steps());
        let effort = edge.len() + self.forecaster.trials.len();
        self.forecaster.rest = (effort / CLAIMS_PER_CHANGE, now.saturating_add(LONGEST_WAIT));

        let left = self.price(&edge, graph, leases);
        let (nodes, cost_ratio) = (self.record.nodes, ratios::of_finished(&self.record.measured));
        let moment = Moment { date, nodes, left, cost_ratio };
        if moment != (Moment { date, ..self.record.latest }) {
            self.record.latest = moment;
            let is_due = |last: Moment| {
                nodes as f64 > last.nodes as f64 * GROWTH.0 + GROWTH.1
                    || date.saturating_sub(last.date) > LONGEST_GAP
            };
            if self.forecaster.recorded.is_none_or(is_due) {
                txn.add_moment(id, self.forecaster.recorded.insert(moment));
            }
        }
        Ok(())
    }

    /// The cost of the `edge` of its plan, and of the entries outside its window.
    fn price(&mut self, edge: &[Unopened], graph: &Graph, leases: &LeaseTable) -> NodeRange {
        let (ratios, mut total) = (Ratios::of(&self.record.measured), Total::default());
        let mut unstarted = 0.0;
        for &Unopened { aim, nodes, empties } in edge {
            let node = &graph.nodes[&aim.node];
            let is_inherited = node.info.hint.minimax.is_some() && node.backed_up.is_empty();
            let (ratio, count) = match self.forecaster.inherited.filter(|_| is_inherited) {
                // That error has those of the many claims below this one in it already.
                Some(ratio) => (ratio, f64::INFINITY),
                None => (ratios.at(empties), 1.0),
            };
            let nodes = nodes * ratio.mean;
            unstarted += nodes;
            if leases.holds.get(&aim.node).is_none_or(|held| held.1 != Hold::Audit) {
                let spent = leases.nodes_at(aim.node) as f64;
                total.add(after_overrun(nodes - spent, spent, Retry::SameTable), count, ratio);
            }
        }
        let predicted = self.steps().map(|step| step.uncorrected).sum::<f64>();
        self.record.measured.correction = Some(unstarted / predicted).filter(|it| it.is_normal());
        if let Some((nodes, count, like)) = self.outside_window() {
            let ratio = ratios.at(like.empties());
            total.add(nodes * ratio.mean, count as f64, ratio);
        }
        total.range()
    }
}
