//! What a proof would cost, from a sample of its plan.
//!
//! It goes down the plan a ply at a time, as the scheduler would but with smaller leaves. Whenever
//! a ply has too many claims, it keeps a random few, the dearer the likelier, and each survivor
//! stands for those that it displaced. It searches every leaf that it reaches.

use std::rc::Rc;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rustc_hash::FxHashMap;

use super::{
    Report, Unit, UnitSizes,
    choice::Planner,
    dossier::{Dossier, NodeId},
    model::Model,
    sizes::{Limits, Sizing},
    step::{Aim, Role, Step},
};
use crate::{
    game::Position,
    search::glance,
    store::{Claim, Hint},
};

/// Independent passes, whose spread gives the interval.
pub(crate) const PASSES: usize = 4;
/// Student's t for a 90% interval from that many.
const STUDENT: f64 = 2.353;
/// The factor that the interval allows for errors that all passes share.
const SHARED_ERROR: f64 = 2.0;

/// Sampled leaves cost about this share of the proof in all, if the limits on each allow.
const LEAF_SHARE: f64 = 1.0 / 8.0;
const LEAF_SIZES: UnitSizes = UnitSizes { smallest: 1e5, largest: 2e7 };

/// The predicted cost of a proof.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Forecast {
    pub cost: Cost,
    pub nodes_low: f64,
    pub nodes_high: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cost {
    pub units: f64,
    pub nodes: f64,
    /// At the speed of the searches that were sampled.
    pub seconds: f64,
}

impl Cost {
    fn add(&mut self, other: Self, weight: f64) {
        self.units += other.units * weight;
        self.nodes += other.nodes * weight;
        self.seconds += other.seconds * weight;
    }
}

/// A claim that stands for `weight` like it.
#[derive(Clone, Copy)]
struct Sample {
    dossier: Dossier,
    step: Step,
    weight: f64,
    /// Whether the scheduler would leave it to the unit of a claim above.
    is_inside_unit: bool,
}

/// The search that a claim took, and the claims that remain beneath it.
struct Visit {
    cost: Cost,
    below: Vec<(Dossier, Step)>,
}

struct Sampler<S> {
    planner: Planner,
    search: S,
    /// The costs above which the sampler, and a real scheduler, split a claim.
    leaf_target: f64,
    unit_target: f64,
    /// A second search of a claim would find the answer in the table.
    visits: FxHashMap<Aim, Rc<Visit>>,
}

/// Forecasts the cost of deciding all `claims`, following `sample` of each ply's claims in all.
/// `search` does a worker's part.
pub(crate) fn forecast(
    claims: &[Claim],
    sample: usize,
    seed: u64,
    search: impl FnMut(Unit) -> Report,
) -> Forecast {
    let planner =
        Planner { model: Model::default(), sizing: Sizing { sizes: LEAF_SIZES, workers: 2 } };
    let root = |claim: &Claim| {
        let dossier = Dossier::unread(claim.position, &glance);
        let step =
            claim.beyond(dossier.bounds).map(|open| planner.first_step(&dossier, open.goal))?;
        Some(Sample { dossier, step, weight: 1.0, is_inside_unit: false })
    };
    let roots = Vec::from_iter(claims.iter().filter_map(root));
    let guess: f64 = roots.iter().map(|root| root.step.cost).sum();
    let mut sampler = Sampler {
        leaf_target: (guess * LEAF_SHARE / sample as f64)
            .clamp(LEAF_SIZES.smallest, LEAF_SIZES.largest),
        unit_target: Sizing { sizes: UnitSizes::default(), ..planner.sizing }
            .targets(0.0, guess)
            .sure,
        planner,
        search,
        visits: FxHashMap::default(),
    };

    let mut rng = Pcg64::seed_from_u64(seed);
    let passes =
        [(); PASSES].map(|()| sampler.pass(roots.clone(), sample.div_ceil(PASSES), &mut rng));
    let mut cost = Cost::default();
    passes.iter().for_each(|&pass| cost.add(pass, 1.0 / PASSES as f64));
    let logs = passes.map(|pass| pass.nodes.ln_1p());
    let centre = logs.iter().sum::<f64>() / PASSES as f64;
    let variance = logs.iter().map(|log| (log - centre).powi(2)).sum::<f64>() / (PASSES - 1) as f64;
    let factor = (STUDENT * (variance / PASSES as f64).sqrt()).hypot(SHARED_ERROR.ln()).exp();
    Forecast { cost, nodes_low: cost.nodes / factor, nodes_high: cost.nodes * factor }
}

impl<S: FnMut(Unit) -> Report> Sampler<S> {
    fn pass(&mut self, mut ply: Vec<Sample>, width: usize, rng: &mut Pcg64) -> Cost {
        let mut total = Cost::default();
        while !ply.is_empty() {
            let mut next: Vec<Sample> = Vec::new();
            for sample in thin(ply, width, rng) {
                let visit = self.visit(sample.dossier, sample.step);
                let units = f64::from(u8::from(!sample.is_inside_unit));
                total.add(Cost { units, ..visit.cost }, sample.weight);
                let is_inside_unit = sample.is_inside_unit || sample.step.cost <= self.unit_target;
                let below = |&(dossier, step)| Sample { dossier, step, is_inside_unit, ..sample };
                next.extend(visit.below.iter().map(below));
            }
            // A transposition is proved once.
            let key = |sample: &Sample| (sample.step.aim.node, sample.step.aim.goal.beta());
            next.sort_by(|a, b| key(a).cmp(&key(b)).then(b.weight.total_cmp(&a.weight)));
            next.dedup_by_key(|sample| sample.step.aim);
            ply = next;
        }
        total
    }

    /// Has a claim searched until it is decided or split.
    fn visit(&mut self, mut dossier: Dossier, mut step: Step) -> Rc<Visit> {
        if let Some(known) = self.visits.get(&step.aim) {
            return Rc::clone(known);
        }
        let claim = Claim { position: dossier.position, goal: step.aim.goal };
        let (mut cost, mut hints) = (Cost::default(), FxHashMap::default());
        let below = loop {
            let limits =
                self.planner.sizing.limits(step.cost, step.chance, &dossier.hint, self.leaf_target);
            let Some(Limits { proof_nodes, scout_nodes }) = limits else {
                break self.split(&dossier, step.aim, &hints);
            };
            let report = (self.search)(Unit { id: 0, claim, proof_nodes, scout_nodes });
            cost.add(
                Cost { units: 0.0, nodes: report.nodes as f64, seconds: report.time.as_secs_f64() },
                1.0,
            );
            hints.extend(report.hints().map(|(position, hint)| (NodeId::of(&position), hint)));
            match hints.remove(&step.aim.node) {
                Some(hint) => dossier.hint = dossier.hint.merged(hint),
                None => break Vec::new(),
            }
            step = self.planner.first_step(&dossier, claim.goal);
        };
        Rc::clone(self.visits.entry(step.aim).or_insert(Rc::new(Visit { cost, below })))
    }

    /// The claims that prove `aim` if the estimates are right.
    fn split(
        &self,
        parent: &Dossier,
        aim: Aim,
        hints: &FxHashMap<NodeId, Hint>,
    ) -> Vec<(Dossier, Step)> {
        let child = |(turn, id, position): (_, NodeId, Position)| {
            let dossier = Dossier::unread(position, &glance);
            (
                (turn, id),
                Dossier { hint: hints.get(&id).copied().unwrap_or(dossier.hint), ..dossier },
            )
        };
        let children = Vec::from_iter(parent.moves().into_iter().map(child));
        let prospects =
            children.iter().map(|(edge, child)| self.planner.prospect(parent, *edge, child));
        let plan = self.planner.plan(parent, aim.goal, &Vec::from_iter(prospects), |_| 1.0);
        let needed = plan.steps.into_iter().filter(|step| step.role == Role::Needed);
        let with_child = |step: Step| {
            let &(_, child) = children.iter().find(|((_, id), _)| *id == step.aim.node)?;
            (!step.aim.goal.is_settled_by(child.bounds)).then_some((child, step))
        };
        needed.filter_map(with_child).collect()
    }
}

/// At most `width` of `samples`, reweighted so that the expected value of any sum is unchanged.
fn thin(mut samples: Vec<Sample>, width: usize, rng: &mut Pcg64) -> Vec<Sample> {
    let size = |sample: &Sample| sample.weight * sample.step.cost;
    samples.sort_by(|a, b| size(a).total_cmp(&size(b)));
    let mut kept = Vec::new();
    // Those that are at least one stride long are certain. The rest are met by evenly spaced points.
    let stride = loop {
        let stride = samples.iter().map(size).sum::<f64>() / (width - kept.len()) as f64;
        let is_room = samples.len() + kept.len() <= width;
        match samples.pop_if(|last| is_room || (size(last) > stride && kept.len() + 1 < width)) {
            Some(certain) => kept.push(certain),
            None => break stride,
        }
    };
    let mut point = rng.random::<f64>() * stride;
    for sample in samples {
        point -= size(&sample);
        if point < 0.0 {
            point += stride;
            kept.push(Sample { weight: stride / sample.step.cost, ..sample });
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Goal, Size};

    #[test]
    fn thinning_keeps_the_expected_count() {
        let planner =
            Planner { model: Model::default(), sizing: Sizing { sizes: LEAF_SIZES, workers: 2 } };
        let dossier = Dossier::unread(Position::start(Size::Six), &glance);
        let step = planner.first_step(&dossier, Goal::EXACT);
        let sample = |cost| Sample {
            dossier,
            step: Step { cost, ..step },
            weight: 2.0,
            is_inside_unit: false,
        };
        let samples = Vec::from_iter((10..40).map(f64::from).chain([900.0, 2000.0]).map(sample));
        let mut rng = Pcg64::seed_from_u64(1);
        for width in [1, 2, 5, 31, 32, 100] {
            let mut count = || {
                let kept = thin(samples.clone(), width, &mut rng);
                assert_eq!(kept.len(), width.min(32));
                kept.iter().map(|sample| sample.weight).sum::<f64>()
            };
            let mean = (0..10_000).map(|_| count()).sum::<f64>() / 10_000.0;
            assert!((mean / 64.0 - 1.0).abs() < 0.1, "{width}: {mean}");
        }
    }
}
