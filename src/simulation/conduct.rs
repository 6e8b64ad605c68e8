//! The ways in which a virtual worker can be wrong.

use std::time::Duration;

use rand::{Rng, seq::IteratorRandom};
use rand_pcg::Pcg64;

use super::world::World;
use crate::{
    game::{Bounds, Goal, Position, Score},
    schedule::{Report, Unit},
    store::{Claim, Proof},
};

/// The false proofs that go with each report of a worker that lies on the side.
const SIDE_LIES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Conduct {
    Honest,
    /// It gets one unit wrong, after this many right ones.
    ErrsOnce(u32),
    /// It gets every unit wrong, audits included. So two such workers confirm each other.
    Lies,
    /// It gets its units right, and adds false proofs of positions beneath them.
    LiesOnTheSide,
    /// It first reports trivial positions that nobody asked for, and then [lies](Self::Lies).
    Pads,
}

impl Conduct {
    /// Changes a true `report` as this worker would.
    pub fn distort(&mut self, report: &mut Report, world: &mut World, rng: &mut Pcg64) {
        let Claim { position, goal } = report.unit.claim;
        if report.verdict().is_none() {
            return;
        }
        match self {
            Self::Honest => {}
            Self::ErrsOnce(later @ 1..) => *later -= 1,
            Self::ErrsOnce(0) | Self::Lies | Self::Pads => {
                if let Some(lie) = lie(position, goal, world, rng) {
                    report.proofs = vec![lie];
                    *self = if *self == Self::ErrsOnce(0) { Self::Honest } else { *self };
                }
            }
            Self::LiesOnTheSide => {
                for _ in 0..SIDE_LIES {
                    let empties = position.empties().saturating_sub(rng.random_range(1..=4));
                    let below = play_to(rng, position, empties);
                    report.proofs.extend(lie(below, Goal::EXACT, world, rng));
                }
            }
        }
    }
}

/// A false proof that settles `goal` otherwise than the truth does, if there is one.
fn lie(position: Position, goal: Goal, world: &mut World, rng: &mut Pcg64) -> Option<Proof> {
    let truth = world.value(&position);
    let side = |value: i32| value.clamp(goal.alpha(), goal.beta());
    let near = [truth + 2, truth - 2, (goal.beta() + 1) & !1, goal.alpha() & !1];
    let lies = near.into_iter().filter(|&lie| side(lie) != side(truth)).filter_map(Score::new);
    let (turn, _) = position.children().choose(rng)?;
    Proof::new(position, Bounds::exact(lies.take(2).choose(rng)?), Some(turn)).ok()
}

/// A true report on a unit at `position` that the worker has made up.
pub(super) fn unsolicited(position: Position, world: &mut World, rng: &mut Pcg64) -> Report {
    let claim = Claim { position, goal: Goal::EXACT };
    let unit = Unit { id: rng.random(), claim, proof_nodes: 0, scout_nodes: 0 };
    let proofs = Vec::from_iter(world.prove(claim));
    Report { unit, nodes: 1, time: Duration::ZERO, proofs, opinions: Vec::new() }
}

/// Where random moves lead from `position`: to `empties`, or to an earlier end.
pub(super) fn play_to(rng: &mut Pcg64, mut position: Position, empties: u32) -> Position {
    while let Some((_, next)) =
        position.children().choose(rng).filter(|_| position.empties() > empties)
    {
        position = next;
    }
    position
}
