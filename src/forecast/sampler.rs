//! The walk down a proof, in independent passes that share their searches.

use std::{
    cmp::Reverse,
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    num::NonZeroUsize,
    ops::RangeInclusive,
    sync::mpsc,
    thread,
};

use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::{
    Limits,
    allowance::Allowance,
    book::{self, Book},
    notes::{Notes, Pilot, Root, Start},
    pass::{Member, Pass, mass},
    sharing::Sharing,
    totals::Totals,
    visit::{Efforts, Visit},
};
use crate::{
    game::{Bounds, Goal, Position},
    plan::{NodeRange, Outlook, Plan, resample},
    search::{Control, Solver, SolverError, SolverOptions, TYPICAL_SPEED, outlook},
};

/// Independent passes, whose spread is part of the interval.
pub(crate) const PASSES: usize = 4;

/// The tables of each thread. A leaf is small, and they are cleared for each forecast.
const HASH_BYTES: u64 = 32 << 20;

/// The place of a claim among those of a forecast, its position, and its open thresholds.
type OpenClaim = (usize, Position, RangeInclusive<i32>);

/// The predicted cost of a proof.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Forecast {
    pub cost: NodeRange,
    /// At the speed, in CPU time, of the searches that were sampled.
    pub core_seconds: f64,
}

/// Forecasts proofs, with a small solver for each thread.
pub(crate) struct Sampler {
    solvers: Vec<Solver>,
    /// It steers the plans where it has their moves.
    pub book: Book,
}

impl Sampler {
    pub fn new(options: &SolverOptions) -> Result<Self, SolverError> {
        let threads = options.threads.get();
        let hash_bytes = (options.hash_bytes / threads as u64).min(HASH_BYTES);
        let each = SolverOptions { threads: NonZeroUsize::MIN, hash_bytes, ..options.clone() };
        let solver =
            |_| Ok(Solver::new(&each)?.with_lookahead_of(options.hash_bytes / threads as u64));
        let solvers = (0..threads).map(solver).collect::<Result<_, SolverError>>()?;
        Ok(Self { solvers, book: Box::new(|_| None) })
    }

    /// The cost of settling all of `claims` together, given the bounds that are `known`. A `pilot`
    /// proves its leaves and keeps its notes. It tells `progress` the empties of each ply and the nodes that it
    /// then expects.
    pub fn forecast<E>(
        &mut self,
        claims: &[(Position, Goal)],
        limits: Limits,
        known: &mut dyn FnMut(&Position) -> Result<Bounds, E>,
        pilot: Option<&mut dyn Pilot<E>>,
        progress: &dyn Fn(u32, f64),
    ) -> Result<Forecast, E> {
        let mut open = Vec::new();
        for (claim, (position, goal)) in claims.iter().enumerate().filter(|it| !it.1.0.is_over()) {
            let thresholds = goal.open_thresholds(known(position)?);
            open.extend((!thresholds.is_empty()).then_some((claim, *position, thresholds)));
        }
        if open.is_empty() {
            return Ok(Forecast::default());
        }
        let nearest = |(_, position, thresholds): &OpenClaim| {
            let likely = outlook(position, 0).discs as i32 & !1;
            outlook(position, likely.clamp(*thresholds.start(), *thresholds.end())).nodes
        };
        let predicted = open.iter().map(nearest).sum();
        let earlier = pilot.as_ref().map(|pilot| pilot.earlier());
        let mut allowance = Allowance::new(predicted, limits, self.solvers.len(), earlier);
        // Two pilots in one database must not draw the same sample, whose leaves would be free.
        let seed =
            if pilot.is_some() { RandomState::new().hash_one(limits.seed) } else { limits.seed };
        let mut notes = Notes(pilot);
        let start = notes.once("start", || {
            let (for_value, mut roots) = (allowance.for_value(open.len()), Vec::new());
            for claim in open {
                roots.extend(self.questions(claim, for_value, &mut allowance));
            }
            Start { seed, width: allowance.width, roots }
        })?;
        allowance.width = start.width;
        let mut roots = Vec::from_iter(start.roots.iter().filter_map(|root| root.member(claims)));
        roots.sort_by_key(|root| root.particle.position.empties());

        let mut rng = Pcg64::seed_from_u64(start.seed);
        let mut passes = vec![Pass::default(); PASSES];
        let (mut plies, mut sharing) = (0, Sharing::new());
        while let Some(empties) =
            deepest(passes.iter().flat_map(|pass| &pass.ply).chain(roots.last()))
        {
            let joining = roots.split_off(
                roots.partition_point(|root| root.particle.position.empties() < empties),
            );
            for pass in &mut passes {
                pass.ply.extend(&joining);
                pass.thin(allowance.width.div_ceil(PASSES), &mut rng);
            }
            let expected = Totals::of(passes.iter().map(Pass::total)).mean + mass(&roots);
            allowance.expect(expected);
            progress(empties, expected);

            let visits = self.visit_all(&passes, &mut allowance, known, &mut notes)?;
            let split = passes
                .iter()
                .flat_map(|pass| &pass.ply)
                .filter(|it| visits[&it.key()].plan.is_some());
            if let Some(top) = resample(split.map(|it| it.particle).collect(), 1, &mut rng).pop() {
                let nodes = allowance.for_sharing(top.nodes);
                let spent;
                (spent, sharing) = notes.once(&format!("sharing {empties}"), || {
                    (sharing.measure(&mut self.solvers[0], top, nodes), sharing)
                })?;
                allowance.spend(spent);
            }
            let distinct = sharing.distinct(empties - 1);
            tracing::debug!(empties = empties - 1, distinct, "merged");
            passes.iter_mut().for_each(|pass| pass.descend(&visits, distinct));
            plies += 1;
        }
        if allowance.has_searched() {
            self.solvers.iter_mut().for_each(Solver::clear);
        }
        Ok(summarise(&passes, plies))
    }

    /// The one or two questions that settle a claim, if the value that `nodes` of search estimate is right.
    fn questions(
        &mut self,
        (claim, position, thresholds): OpenClaim,
        nodes: f64,
        allowance: &mut Allowance,
    ) -> impl Iterator<Item = Root> + use<> {
        let (lowest, highest) = thresholds.into_inner();
        let mut likely = outlook(&position, lowest).discs as i32 & !1;
        if let Some((discs, _)) = book::score(&self.book, &position) {
            likely = 2 * (discs / 2.0).round() as i32;
        } else if lowest < highest && !allowance.is_late() {
            let control = Control::default();
            likely = self.solvers[0].estimate(&position, nodes as u64, &control).discs & !1;
            allowance.spend(control.nodes() as f64);
        }
        let [first, last] = [likely, likely + 2].map(|threshold| threshold.clamp(lowest, highest));
        (first..=last).step_by(2).map(move |threshold| {
            // A value inside the window is taken to be right; a single question may go either way.
            let holds = (first < last).then_some(threshold == first);
            tracing::debug!(threshold, holds, "pricing");
            Root { claim, threshold, holds, nodes: outlook(&position, threshold).nodes }
        })
    }

    /// Visits each distinct question of the passes' plies once, unless the `notes` have it.
    fn visit_all<E>(
        &mut self,
        passes: &[Pass],
        allowance: &mut Allowance,
        known: &mut dyn FnMut(&Position) -> Result<Bounds, E>,
        notes: &mut Notes<E>,
    ) -> Result<HashMap<(Position, i32), Visit>, E> {
        let mut members = Vec::from_iter(passes.iter().flat_map(|pass| &pass.ply));
        members.sort_by_key(|member| member.key());
        members.dedup_by_key(|member| member.key());
        // Dealt out from the dearest down, which gives each thread a like share on every run.
        members.sort_by_key(|member| Reverse(member.particle.nodes as u64));
        let dearest = members.first().map_or(0.0, |member| member.particle.nodes);
        let lookahead = allowance.lookahead(dearest) / mass(members.iter().copied());
        let efforts =
            Efforts { leaf_nodes: allowance.leaf_nodes(), lookahead, deadline: allowance.deadline };
        let (mut visits, mut leaves, mut others) = (HashMap::new(), Vec::new(), Vec::new());
        for member in members {
            match notes.visit(member)? {
                Some(visit) => drop(visits.insert(member.key(), visit)),
                None if notes.0.is_some() && efforts.is_leaf(&member.particle) => {
                    leaves.push(member)
                }
                None => others.push(member),
            }
        }
        let mut record = |member: &Member, mut visit: Visit, notes: &mut Notes<E>| {
            let (position, threshold) = member.key();
            if let Some(plan) = &mut visit.plan {
                book::steer(plan, &position, threshold, &self.book);
                credit(plan, &position, threshold, known)?;
            }
            notes.add_visit(member, &visit)?;
            visits.insert(member.key(), visit);
            Ok(())
        };
        let threads = self.solvers.len();
        thread::scope(|scope| {
            let (sender, done) = mpsc::channel();
            for (solver, first) in self.solvers.iter_mut().zip(0..others.len()) {
                let (mut hand, sender) = (others[first..].iter().step_by(threads), sender.clone());
                scope.spawn(move || {
                    hand.try_for_each(|&it| {
                        sender.send((it, efforts.visit(&it.particle, solver))).ok()
                    })
                });
            }
            drop(sender);
            done.into_iter().try_for_each(|(member, visit)| record(member, visit, notes))
        })?;
        for leaf in leaves {
            let pilot = notes.0.as_deref_mut().expect("only a pilot sets leaves apart");
            record(leaf, efforts.prove(&leaf.particle, pilot)?, notes)?;
        }
        allowance.spend(visits.values().map(|visit| visit.nodes).sum());
        Ok(visits)
    }
}

/// The most empties among `members`.
fn deepest<'a>(members: impl Iterator<Item = &'a Member>) -> Option<u32> {
    members.map(|member| member.particle.position.empties()).max()
}

/// Makes free those moves of the `plan` for `position` that `known` bounds settle.
fn credit<E>(
    plan: &mut Plan,
    position: &Position,
    threshold: i32,
    known: &mut dyn FnMut(&Position) -> Result<Bounds, E>,
) -> Result<(), E> {
    for (turn, outlook) in &mut plan.moves {
        let bounds = -known(&position.play(*turn).expect("a plan's moves are legal"))?;
        if Goal::at_least(threshold).is_settled_by(bounds) {
            let lower = bounds.lower().discs();
            *outlook = Outlook::settled(lower >= threshold, lower);
        }
    }
    plan.moves.sort_by_key(|(_, outlook)| outlook.chance < 1.0);
    Ok(())
}

/// The forecast of `passes` that went down `plies`.
fn summarise(passes: &[Pass], plies: u32) -> Forecast {
    let totals = Totals::of(passes.iter().map(Pass::total));
    if totals.mean == 0.0 {
        return Forecast::default();
    }
    let mean = |of: fn(&Pass) -> f64| Totals::of(passes.iter().map(of)).mean;
    let (nodes, measured) = (totals.mean, mean(|pass| pass.measured));
    let error = totals.error(plies, mean(|pass| pass.predicted) / nodes);
    let speed = if measured > 0.0 { measured / mean(|pass| pass.seconds) } else { TYPICAL_SPEED };
    Forecast { cost: NodeRange::around(nodes, error), core_seconds: nodes / speed }
}
