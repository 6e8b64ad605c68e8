//! The walk down a proof, in independent passes that share their searches.

use std::{cmp::Reverse, collections::HashMap, num::NonZeroUsize, thread};

use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::{
    Limits, Particle,
    allowance::Allowance,
    book::{self, Book},
    resample,
    totals::Totals,
    visit::{Efforts, Visit, visit},
};
use crate::{
    game::{Bounds, Goal, Move, Position},
    search::{Control, Outlook, Plan, Solver, SolverError, SolverOptions, outlook},
};

/// Independent passes, whose spread is part of the interval.
pub(crate) const PASSES: usize = 4;

/// The tables of each thread. A leaf is small, and they are cleared for each forecast.
const HASH_BYTES: u64 = 32 << 20;

/// The share of a ply's cost that is left once its transpositions are proved only once. A sample
/// meets too few of them to merge, so this is applied at each ply below a resampled question.
const DISTINCT: f64 = 0.95;

/// The predicted cost of a proof.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Forecast {
    pub nodes: f64,
    pub nodes_low: f64,
    pub nodes_high: f64,
    /// At the speed of the searches that were sampled.
    pub core_seconds: f64,
}

/// A particle in its canonical orientation, whose mover has a legal move.
#[derive(Clone, Copy)]
struct Member {
    particle: Particle,
    /// Whether it, or a question above it, stands for others than itself.
    is_resampled: bool,
}

impl Member {
    fn new(mut particle: Particle, is_resampled: bool) -> Option<Self> {
        if let Ok(passed) = particle.position.play(Move::Pass) {
            (particle.position, particle.threshold) = (passed, 2 - particle.threshold);
            particle.holds = particle.holds.map(|holds| !holds);
        }
        particle.position = particle.position.canonical().0;
        (!particle.position.is_over()).then_some(Self { particle, is_resampled })
    }

    fn key(&self) -> (Position, i32) {
        (self.particle.position, self.particle.threshold)
    }
}

impl AsMut<Particle> for Member {
    fn as_mut(&mut self) -> &mut Particle {
        &mut self.particle
    }
}

/// One sample of the whole proof.
#[derive(Clone, Default)]
struct Pass {
    ply: Vec<Member>,
    /// The weighted sums of the solved leaves, and of the predictions that stand in for others.
    solved: f64,
    seconds: f64,
    predicted: f64,
}

impl Pass {
    /// Merges the ply's transpositions, and keeps `width` of its questions.
    fn thin(&mut self, width: usize, rng: &mut Pcg64) {
        let (mut places, mut merged) = (HashMap::new(), Vec::<Member>::new());
        for member in self.ply.drain(..) {
            let place =
                *places.entry((member.key(), member.particle.holds)).or_insert(merged.len());
            let Some(first) = merged.get_mut(place) else {
                merged.push(member);
                continue;
            };
            first.is_resampled |= member.is_resampled;
            let (weight, other) = (&mut first.particle.weight, member.particle.weight);
            *weight = if first.is_resampled { *weight + other } else { weight.max(other) };
        }
        let weights = Vec::from_iter(merged.iter().map(|member| member.particle.weight));
        self.ply = resample(merged, width, rng);
        for member in &mut self.ply {
            member.is_resampled |=
                member.particle.weight > weights[places[&(member.key(), member.particle.holds)]];
        }
    }

    /// Counts the ply's leaves, and replaces its other questions by those after their moves.
    fn descend(&mut self, visits: &HashMap<(Position, i32), Visit>) {
        for member @ Member { particle, is_resampled } in std::mem::take(&mut self.ply) {
            match &visits[&member.key()] {
                Visit::Solved { nodes, seconds } => {
                    self.solved += particle.weight * nodes;
                    self.seconds += particle.weight * seconds;
                }
                Visit::Skipped => self.predicted += particle.mass(),
                Visit::Split(plan) => {
                    let weight = particle.weight * if is_resampled { DISTINCT } else { 1.0 };
                    let parent = Particle { weight, ..particle };
                    let children = parent.children(plan).into_iter();
                    self.ply
                        .extend(children.filter_map(|(_, child)| Member::new(child, is_resampled)));
                }
            }
        }
    }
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

    /// The cost of settling all of `claims` together, given the bounds that are `known`. It tells
    /// `progress` the empties of each ply and the nodes that it then expects.
    pub fn forecast<E>(
        &mut self,
        claims: &[(Position, Goal)],
        limits: Limits,
        known: &mut dyn FnMut(&Position) -> Result<Bounds, E>,
        progress: &dyn Fn(u32, f64),
    ) -> Result<Forecast, E> {
        let mut open = Vec::new();
        for (position, goal) in claims.iter().filter(|(position, _)| !position.is_over()) {
            let thresholds = goal.open_thresholds(known(position)?);
            open.extend(
                (!thresholds.is_empty())
                    .then(|| (*position, *thresholds.start(), *thresholds.end())),
            );
        }
        let nearest = |&(position, lowest, highest): &(Position, i32, i32)| {
            let likely = outlook(&position, 0).discs as i32 & !1;
            outlook(&position, likely.clamp(lowest, highest)).nodes
        };
        let predicted = open.iter().map(nearest).sum();
        let mut allowance = Allowance::new(predicted, limits, self.solvers.len());
        let for_value = allowance.left() / 8.0 / open.len() as f64;
        let mut roots = Vec::new();
        for claim in open {
            roots.extend(self.questions(claim, for_value, &mut allowance));
        }
        roots.sort_by_key(|root| root.particle.position.empties());

        let mut rng = Pcg64::seed_from_u64(limits.seed);
        let mut passes = vec![Pass::default(); PASSES];
        let mut plies = 0;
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
            let mass = |members: &[Member]| {
                members.iter().map(|member| member.particle.mass()).sum::<f64>()
            };
            let total = |pass: &Pass| pass.solved + pass.predicted + mass(&pass.ply);
            let expected = Totals::of(passes.iter().map(total)).likely() + mass(&roots);
            allowance.expect(expected);
            progress(empties, expected);

            let mut visits = self.visit_all(&passes, &mut allowance);
            for ((position, threshold), visit) in &mut visits {
                if let Visit::Split(plan) = visit {
                    book::steer(plan, position, *threshold, &self.book);
                    credit(plan, position, *threshold, known)?;
                }
            }
            passes.iter_mut().for_each(|pass| pass.descend(&visits));
            plies += 1;
        }
        if allowance.has_searched() {
            self.solvers.iter_mut().for_each(Solver::clear);
        }
        Ok(summarise(&passes, plies, allowance.speed()))
    }

    /// The one or two questions that settle the thresholds from `lowest` to `highest`, if the value
    /// that `nodes` of search estimate is right.
    fn questions(
        &mut self,
        (position, lowest, highest): (Position, i32, i32),
        nodes: f64,
        allowance: &mut Allowance,
    ) -> impl Iterator<Item = Member> + use<> {
        let mut likely = outlook(&position, lowest).discs as i32 & !1;
        if let Some((discs, _)) = book::score(&self.book, &position) {
            likely = 2 * (discs / 2.0).round() as i32;
        } else if lowest < highest && !allowance.is_late() {
            let control = Control::default();
            likely = self.solvers[0].estimate(&position, nodes as u64, &control).discs & !1;
            allowance.spend(control.nodes() as f64);
        }
        let [first, last] = [likely, likely + 2].map(|threshold| threshold.clamp(lowest, highest));
        (first..=last).step_by(2).filter_map(move |threshold| {
            // A value inside the window is taken to be right; a single question may go either way.
            let holds = (first < last).then_some(threshold == first);
            let nodes = outlook(&position, threshold).nodes;
            Member::new(Particle { position, threshold, holds, weight: 1.0, nodes }, false)
        })
    }

    /// Visits each distinct question of the passes' plies once.
    fn visit_all(
        &mut self,
        passes: &[Pass],
        allowance: &mut Allowance,
    ) -> HashMap<(Position, i32), Visit> {
        let mut members = Vec::from_iter(passes.iter().flat_map(|pass| &pass.ply));
        members.sort_by_key(|member| member.key());
        members.dedup_by_key(|member| member.key());
        // Dealt out from the dearest down, which gives each thread a like share on every run.
        members.sort_by_key(|member| Reverse(member.particle.nodes as u64));
        let dearest = members.first().map_or(0.0, |member| member.particle.nodes);
        let lookahead = allowance.lookahead(dearest);
        let leaf_nodes = allowance.leaf_nodes();
        let mass: f64 = members.iter().map(|member| member.particle.mass()).sum();

        let (threads, members, shared) = (self.solvers.len(), &members, &*allowance);
        let done = thread::scope(|scope| {
            let hands = self.solvers.iter_mut().zip(0..members.len()).map(|(solver, first)| {
                let hand = members[first..].iter().step_by(threads);
                let visit = move |member: &&Member| {
                    let efforts = Efforts {
                        leaf_nodes,
                        lookahead: lookahead * member.particle.mass() / mass,
                    };
                    (member.key(), visit(solver, &member.particle, efforts, shared))
                };
                scope.spawn(move || Vec::from_iter(hand.map(visit)))
            });
            let hands = Vec::from_iter(hands).into_iter();
            Vec::from_iter(hands.flat_map(|hand| hand.join().expect("a search does not panic")))
        });
        allowance.spend(done.iter().map(|(_, (_, spent))| spent).sum());
        done.into_iter().map(|(key, (visit, _))| (key, visit)).collect()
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

/// The forecast of `passes` that went down `plies`. `speed` prices predicted nodes.
fn summarise(passes: &[Pass], plies: u32, speed: f64) -> Forecast {
    let totals = Totals::of(passes.iter().map(|pass| pass.solved + pass.predicted));
    if totals.mean == 0.0 {
        return Forecast::default();
    }
    let per_node = |of: &dyn Fn(&Pass) -> f64| Totals::of(passes.iter().map(of)).mean / totals.mean;
    let (nodes, factor) = (totals.likely(), totals.reach(plies, per_node(&|pass| pass.predicted)));
    Forecast {
        nodes,
        nodes_low: nodes / factor,
        nodes_high: nodes * factor,
        core_seconds: nodes * per_node(&|pass| pass.seconds + pass.predicted / speed),
    }
}
