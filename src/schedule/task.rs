//! An entry of a job while it is being worked on.

use std::time::Duration;

use super::{
    graph::{Graph, NodeError},
    lease_table::LeaseTable,
    node_info::NodeId,
    order::Offer,
    step::{Owner, PlanStep, WorkState},
};
use crate::{
    game::Position,
    store::{Effort, Entry, Transaction},
};

/// A claim that is yet to be scouted may turn out this many times cheaper than it looks.
const LUCK: f64 = 64.0;
/// Its scout is worthwhile once the cheapest entry that is known costs this many times as much.
const SCOUT_RETURN: f64 = 32.0;
/// This share of what an entry has taken is added to its price. Costs have a heavy tail, and a dear
/// proof looks nearly finished many times before it is.
const SUSPICION: f64 = 1.0 / 8.0;

pub(super) struct EntryTask {
    /// As it was when it came into the window.
    entry: Entry,
    /// What it needs next. More may follow once these are decided.
    pub steps: Vec<PlanStep>,
    pub standing: WorkState,
    /// The nodes by which it is ranked in order of cost.
    pub price: f64,
    pub offer: Option<Offer>,
    /// Summed over its units since then.
    effort: Effort,
    pub started: Option<Duration>,
}

impl EntryTask {
    pub fn new(entry: Entry) -> Self {
        let (steps, standing, price, offer, effort, started) = Default::default();
        Self { entry, steps, standing, price, offer, effort, started }
    }

    pub fn charge(&mut self, nodes: u64, time: Duration) {
        self.effort.nodes = self.effort.nodes.saturating_add(nodes);
        self.effort.time = self.effort.time.saturating_add(time);
    }

    pub fn position(&self) -> Position {
        self.entry.problem.position
    }

    /// The nodes that its steps still need, before any correction.
    pub fn uncorrected(&self) -> f64 {
        self.steps.iter().map(|step| step.uncorrected).sum()
    }

    /// All that its job has spent on it.
    pub fn nodes(&self) -> u64 {
        self.entry.spent.nodes.saturating_add(self.effort.nodes)
    }

    /// Its entry, with the search up to `now`.
    pub fn entry_at(&self, now: Duration) -> Entry {
        // Units side by side overlap in time, and units in a bundle wait for each other.
        let elapsed = self.started.map_or(Duration::ZERO, |started| now.saturating_sub(started));
        let time = self.entry.spent.time.saturating_add(elapsed.min(self.effort.time));
        Entry { spent: Effort { nodes: self.nodes(), time }, ..self.entry }
    }

    /// Brings its steps up to date, and moves on to the next claims if all are decided. It is left
    /// with none only if it is answered.
    pub fn advance(
        &mut self,
        owner: Owner,
        graph: &mut Graph,
        txn: &mut Transaction,
    ) -> Result<(), NodeError> {
        let mut is_decided = true;
        for step in &mut self.steps {
            let info = &graph.nodes[&step.aim.node].info;
            if !step.aim.goal.is_settled_by(info.bounds) {
                (*step, is_decided) = (graph.planner.first_step(info, step.aim.goal), false);
            }
        }
        if is_decided {
            let problem = self.entry.problem;
            let claims = txn.open_claims(&problem);
            graph.refresh(txn, &problem.position)?;
            let mut roots = Vec::new();
            for claim in claims? {
                let info = graph.look_up(txn, NodeId::of(&claim.position), claim.position)?;
                roots.push((info, graph.planner.first_step(&info, claim.goal)));
            }
            roots.iter().for_each(|&(info, step)| graph.attach(owner, info, step.aim));
            self.set_steps(owner, roots.into_iter().map(|root| root.1).collect(), graph);
        }
        Ok(())
    }

    /// Replaces its steps by `steps`, which are attached already.
    pub fn set_steps(&mut self, owner: Owner, steps: Vec<PlanStep>, graph: &mut Graph) {
        for old in std::mem::replace(&mut self.steps, steps) {
            graph.detach(owner, old.aim);
        }
    }

    /// Sets its price to the predicted rest of its proof. A claim that is due for a scout gets the
    /// benefit of the doubt, so the front-runners are scouted before any is proved.
    pub fn reprice(&mut self, graph: &Graph, leases: &LeaseTable) {
        // Entries are priced at different times, and the correction would favour some of those.
        let factor = graph.planner.model.cost_factor(self.entry.problem.position.size());
        let price = |step: &PlanStep| {
            let left = graph.standing(step, leases).left / factor;
            let hint = &graph.nodes[&step.aim.node].info.hint;
            let scout = graph.planner.sizing.pricing(step.cost, step.chance, hint);
            scout.map_or(left, |scout| left.min(left / LUCK + scout as f64 * SCOUT_RETURN))
        };
        self.price = self.steps.iter().map(price).sum::<f64>() + self.nodes() as f64 * SUSPICION;
    }
}
