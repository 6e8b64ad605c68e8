//! Finding a worker its next unit, by following the plan down from an entry.
//!
//! Among the steps whose work is nearly as sure to be needed as any, a worker takes the way that it
//! came last time, where its table is warm. Failing that it takes the first under which nobody is
//! working, which gives it a subtree of its own as near the root as may be. A
//! [probe](super::sample) draws lots instead.

use super::{
    graph::{Graph, NodeError},
    lease_table::LeaseTable,
    model::Expectation,
    sample::lot,
    sizes::{Targets, UnitLimits},
    step::{Doubt, NodeAim, PlanStep},
};
use crate::{
    plan::is_clear,
    store::{Claim, Hint, Transaction},
};

/// What a worker is looking for.
pub(super) struct Errand<'a> {
    /// The way to its last unit.
    pub trail: &'a [NodeAim],
    pub most_doubt: Doubt,
    pub targets: Targets,
    /// Whether the entry's own claims are scouted before they are proved, to rank it by.
    pub prices_first: bool,
    /// Whether a claim that should be split is attempted whole instead, to end the walk.
    pub is_hurried: bool,
    /// The seed of its lots, if it is a probe.
    pub probe: Option<u64>,
}

/// A claim that is ready to be a unit.
pub(super) struct Leaf {
    /// The way to it, ending in its own aim.
    pub trail: Vec<NodeAim>,
    /// The last step of that way, and the cost up to which it is a unit.
    pub step: PlanStep,
    pub target: f64,
    pub claim: Claim,
    pub limits: UnitLimits,
    /// The predicted nodes of the unit.
    pub cost: f64,
    /// `None` if the unit says nothing about the models.
    pub expectation: Option<Expectation>,
}

impl Graph {
    /// A free leaf beneath `roots`, which must offer one. If the way leads to a split position that
    /// is not open, it opens that and returns `None`: the plan must be repaired first.
    pub fn descend(
        &mut self,
        txn: &mut Transaction,
        leases: &LeaseTable,
        roots: &[PlanStep],
        errand: &Errand,
    ) -> Result<Option<Leaf>, NodeError> {
        let (step @ PlanStep { aim, cost, chance, .. }, trail, doubt) =
            self.follow(leases, roots, errand);
        let (info, sizing) = (self.nodes[&aim.node].info, self.planner.sizing);
        let mut target = match chance.is_some_and(is_clear) {
            _ if doubt >= Doubt::SPECULATIVE => errand.targets.speculative,
            true => errand.targets.clear,
            false => errand.targets.sure,
        };
        if trail.len() > 1 {
            target = sizing.for_parts(target, info.position.size());
        }
        let is_unpriced = errand.prices_first
            && trail.len() == 1
            && sizing.pricing(cost, chance, &info.hint).is_some();
        let limits = match aim.only_scout || is_unpriced {
            true => Some(UnitLimits::to_scout(sizing.scouting(cost, chance, &info.hint), cost)),
            false => sizing.limits(cost, chance, &info.hint, target),
        };
        let whole = errand.is_hurried.then(|| UnitLimits::to_prove(target));
        let Some(limits) = limits.or(whole) else {
            if !info.hint.is_split {
                self.set_hint(txn, aim.node, Hint { is_split: true, ..info.hint });
                self.wake_parents(aim.node);
            }
            return self.open(txn, aim).map(|()| None).map_err(NodeError::at(aim.node));
        };

        let claim = Claim { position: info.position, goal: aim.goal };
        let claim = claim.beyond(info.bounds).expect("what is settled offers nothing");
        let size = claim.position.size();
        let nodes = cost / self.planner.model.cost_factor(size);
        let expectation = (limits.scout_nodes == 0).then_some(Expectation { size, nodes, chance });
        let cost = expectation.map_or(limits.scout_nodes as f64, |_| cost);
        Ok(Some(Leaf { trail, step, target, claim, limits, cost, expectation }))
    }

    /// The first step on the worker's way that is not open, the way itself, and its doubt.
    fn follow(
        &self,
        leases: &LeaseTable,
        roots: &[PlanStep],
        errand: &Errand,
    ) -> (PlanStep, Vec<NodeAim>, Doubt) {
        let (mut steps, mut trail, mut doubt) = (roots, Vec::new(), Doubt::NONE);
        loop {
            let last_time = errand.trail.get(trail.len());
            let rank = |step: &PlanStep| {
                let standing = self.standing(step, leases);
                let least = doubt + step.doubt + standing.offer?;
                let is_cold = last_time.is_none_or(|aim| aim.node != step.aim.node);
                let is_new = last_time != Some(&step.aim);
                let lot = errand.probe.map(|seed| lot(seed, step.aim.node, standing.left));
                Some((least.max(errand.most_doubt), is_new, lot, standing.is_busy, is_cold, least))
            };
            let ranked = steps.iter().filter_map(|step| Some((rank(step)?, step)));
            let (_, step) = ranked.min_by_key(|(rank, _)| *rank).expect("an offer has a source");
            trail.push(step.aim);
            doubt = doubt + step.doubt;
            let pursuit = self.nodes[&step.aim.node].pursuit(step.aim);
            match pursuit.and_then(|pursuit| pursuit.steps.as_deref()) {
                Some(below) => steps = below,
                None => return (*step, trail, doubt),
            }
        }
    }
}
