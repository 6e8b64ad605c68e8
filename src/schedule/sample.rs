//! Measuring a job's [parts](super::ratios), and making its early work a fair sample of them.
//!
//! A worker usually stays in one corner of a proof, which says little about the others. So a large
//! job begins with *probes*. Each goes from the top to one small unit, and at each position takes a
//! reply at random, the dearer the likelier. All of that work is part of the proof.

use std::{collections::BTreeMap, hash::BuildHasher};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rustc_hash::FxBuildHasher;

use super::{
    graph::Graph,
    node_info::NodeId,
    ratios::Outcome,
    step::{NodeAim, PlanStep, StepRole},
};
use crate::{
    game::Position,
    store::{Job, Measurements, Order, StoreError, Stratum, Transaction},
};

/// Probing ends once a job has spent this share of its forecast.
const SHARE: f64 = 1.0 / 8.0;
/// A probe's unit is at most this share of the job, so that there is room for some dozens.
const UNIT_SHARE: f64 = 1.0 / 256.0;
/// A job is probed only if it is this many times the smallest unit. Others end within seconds.
const LEAST_UNITS: f64 = 128.0;
/// A part counts in full from this share of a probe's unit. Smaller ones count by their size.
const FULL_WEIGHT: f64 = 0.25;
/// A part that is split counts as at most this many times as dear as it seemed. The plan leaves a
/// line that grows more, and one such part would swamp the sample.
const MOST_GROWTH: f64 = 4.0;
/// The most parts of a job that are measured at once.
const MOST_TRIALS: usize = 256;

/// The largest unit for a probe of `job`, or `None` if it needs no more probes. `wanted` is the
/// number of units that make a sample, and no unit should be below `smallest` nodes.
pub(super) fn probe_size(job: &Job, wanted: u32, smallest: f64) -> Option<f64> {
    let is_due = job.budget.order() == Order::Input
        && job.measured.units.predicted < wanted as f32
        && (job.nodes as f64) < SHARE * total(job)
        && total(job) >= LEAST_UNITS * smallest;
    is_due.then(|| smallest.max(UNIT_SHARE * total(job)))
}

fn total(job: &Job) -> f64 {
    job.nodes as f64 + job.left().nodes
}

/// The lot that `node` draws under `seed`. The chance that it has the least among its siblings is
/// in proportion to its `cost`.
pub(super) fn lot(seed: u64, node: NodeId, cost: f64) -> u64 {
    let uniform: f64 = Pcg64::seed_from_u64(FxBuildHasher.hash_one((seed, node))).random();
    // Numbers above zero are ordered as their bits are.
    (uniform.ln().abs() / cost).to_bits()
}

/// A part that has had its first unit, and is neither settled nor split into further parts.
struct Trial {
    /// As it was before that unit.
    step: PlanStep,
    spent: f64,
    is_unit: bool,
    /// The nodes that count as 1 in the sums.
    scale: f64,
}

impl Trial {
    fn end(self, passed_on: f64, measured: &mut Measurements) {
        let passed_on = passed_on.min(MOST_GROWTH * self.scale);
        let [predicted, spent, passed_on] =
            [self.step.uncorrected, self.spent, passed_on].map(|nodes| (nodes / self.scale) as f32);
        let (empties, sums) =
            (self.step.aim.node.position().empties(), Stratum { predicted, spent, passed_on });
        Outcome { empties, is_unit: self.is_unit, sums }.add_to(measured);
    }
}

/// The parts of a job that are being measured, by their canonical positions. A restart loses them.
#[derive(Default)]
pub(super) struct Trials(BTreeMap<Position, Trial>);

impl Trials {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Notes that a unit of `job` has been issued for `step`, by way of `trail`. Claims of up to
    /// `target` nodes are units.
    pub fn begin(
        &mut self,
        job: &mut Job,
        graph: &Graph,
        (trail, step): (&[NodeAim], PlanStep),
        target: f64,
    ) {
        let (hint, position) = (graph.nodes[&step.aim.node].info.hint, step.aim.node.position());
        if step.role != StepRole::Part || hint.is_scouted || self.0.contains_key(&position) {
            return;
        }
        for aim in trail {
            if let Some(above) = self.0.remove(&aim.node.position()) {
                let parts = graph.frontier([&PlanStep { aim: *aim, ..above.step }]);
                above.end(parts.iter().map(|part| part.nodes).sum(), &mut job.measured);
            }
        }
        if self.0.len() < MOST_TRIALS && step.uncorrected > 0.0 {
            let scale = step.uncorrected.max(FULL_WEIGHT * target.min(UNIT_SHARE * total(job)));
            self.0
                .insert(position, Trial { step, spent: 0.0, is_unit: step.cost <= target, scale });
        }
    }

    /// Counts `nodes` for the parts among the canonical positions of `path`.
    pub fn charge(&mut self, path: impl Iterator<Item = Position>, nodes: u64) {
        for position in path {
            self.0.entry(position).and_modify(|trial| trial.spent += nodes as f64);
        }
    }

    /// Whether the probe that went along `trail` has yet to end in a settled part.
    pub fn is_probing(&self, graph: &Graph, trail: &[NodeAim]) -> bool {
        trail.iter().any(|&aim| self.0.contains_key(&aim.node.position()) && graph.is_open(aim))
    }

    /// Counts the parts that have been settled, and forgets those that the plan has given up.
    pub fn review(
        &mut self,
        graph: &Graph,
        txn: &Transaction,
        measured: &mut Measurements,
    ) -> Result<(), StoreError> {
        let ended;
        (self.0, ended) =
            std::mem::take(&mut self.0).into_iter().partition(|(_, it)| graph.is_open(it.step.aim));
        for (position, trial) in ended {
            let is_settled = match txn.fact(&position) {
                Err(error) if error.is_contradiction() => false,
                fact => trial.step.aim.goal.is_settled_by(fact?.bounds),
            };
            if is_settled && trial.spent > 0.0 {
                trial.end(0.0, measured);
            }
        }
        Ok(())
    }
}
