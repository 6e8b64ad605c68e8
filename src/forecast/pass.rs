//! One sample of a whole proof, a ply at a time.

use std::collections::HashMap;

use rand_pcg::Pcg64;

use super::visit::Visit;
use crate::{
    game::{Move, Position},
    plan::{Particle, resample},
};

/// A particle in its canonical orientation, whose mover has a legal move.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub particle: Particle,
    /// Whether it, or a question above it, stands for others than itself.
    pub is_resampled: bool,
}

impl Member {
    pub fn new(mut particle: Particle, is_resampled: bool) -> Option<Self> {
        if let Ok(passed) = particle.position.play(Move::Pass) {
            (particle.position, particle.threshold) = (passed, 2 - particle.threshold);
            particle.holds = particle.holds.map(|holds| !holds);
        }
        particle.position = particle.position.canonical().0;
        (!particle.position.is_over()).then_some(Self { particle, is_resampled })
    }

    pub fn key(&self) -> (Position, i32) {
        (self.particle.position, self.particle.threshold)
    }
}

impl AsMut<Particle> for Member {
    fn as_mut(&mut self) -> &mut Particle {
        &mut self.particle
    }
}

/// The predicted cost of all that `members` stand for.
pub(super) fn mass<'a>(members: impl IntoIterator<Item = &'a Member>) -> f64 {
    members.into_iter().map(|member| member.particle.mass()).sum()
}

/// `members` with each transposition once, in their order.
pub(super) fn merge(members: Vec<Member>) -> Vec<Member> {
    let (mut places, mut merged) = (HashMap::new(), Vec::<Member>::new());
    for member in members {
        let place = *places.entry((member.key(), member.particle.holds)).or_insert(merged.len());
        let Some(first) = merged.get_mut(place) else {
            merged.push(member);
            continue;
        };
        first.is_resampled |= member.is_resampled;
        let (weight, other) = (&mut first.particle.weight, member.particle.weight);
        *weight = if first.is_resampled { *weight + other } else { weight.max(other) };
    }
    merged
}

#[derive(Clone, Default)]
pub(super) struct Pass {
    pub ply: Vec<Member>,
    /// The weighted sums of the nodes that were really spent, and of their CPU time.
    pub measured: f64,
    pub seconds: f64,
    /// That of the predictions that stand in for searches which were not finished.
    pub predicted: f64,
}

impl Pass {
    /// The cost of the whole proof, as far as it has been sampled.
    pub fn total(&self) -> f64 {
        self.measured + self.predicted + mass(&self.ply)
    }

    /// Merges the ply's transpositions, and keeps `width` of its questions.
    pub fn thin(&mut self, width: usize, rng: &mut Pcg64) {
        let merged = merge(std::mem::take(&mut self.ply));
        let key = |member: &Member| (member.key(), member.particle.holds);
        let weights: HashMap<_, _> =
            merged.iter().map(|it| (key(it), it.particle.weight)).collect();
        self.ply = resample(merged, width, rng);
        for member in &mut self.ply {
            member.is_resampled |= member.particle.weight > weights[&key(member)];
        }
    }

    /// Counts the searches of the ply, and replaces its split questions by those after their moves.
    /// Below a resampled question, only the share `distinct` of those is not met by another path.
    pub fn descend(&mut self, visits: &HashMap<(Position, i32), Visit>, distinct: f64) {
        for member @ Member { particle, is_resampled } in std::mem::take(&mut self.ply) {
            let Visit { nodes, seconds, rest, plan } = &visits[&member.key()];
            self.measured += particle.weight * nodes;
            self.seconds += particle.weight * seconds;
            self.predicted += particle.weight * rest;
            let weight = particle.weight * if is_resampled { distinct } else { 1.0 };
            let children =
                plan.iter().flat_map(|plan| Particle { weight, ..particle }.children(plan));
            self.ply.extend(children.filter_map(|(_, child)| Member::new(child, is_resampled)));
        }
    }
}
