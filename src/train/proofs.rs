//! Sampled proofs, as a source of the positions that a long proof spends its time on.

use rand::{Rng, seq::IndexedRandom};
use rand_pcg::Pcg64;

use super::{Batch, TrainError, corpus::Line, walk::Pool};
use crate::{
    game::Position,
    plan::{Particle, resample},
    search::{Control, Effort},
};

/// The lookahead behind each sampled choice, in nodes.
pub(super) const LOOKAHEAD: u64 = 180;

/// Typical claims are sampled this many plies above the questions that are drawn from them, but with
/// no fewer empties than this.
const TYPICAL_PLIES: u32 = 8;
const TYPICAL_EMPTIES_MIN: u32 = 34;
/// There is one for this many samples, and each ply gets this many nodes of lookahead for each.
const SAMPLES_PER_CLAIM: usize = 2000;
const TYPICAL_LOOKAHEAD: f64 = 3e3;

/// A proof is sampled in proportion to one of these powers of the cost. Time goes into the dear
/// questions, but the search must know the cheap ones well to steer towards them.
const COST_POWERS: [f64; 4] = [1.0, 0.8, 0.5, 0.2];

/// One of [`COST_POWERS`].
pub(super) fn cost_power(rng: &mut Pcg64) -> f64 {
    *COST_POWERS.choose(rng).expect("there are some")
}

/// `count` paths down proofs, each as far as `empties`. The built-in models choose the moves.
pub(super) fn lines(
    batch: &Batch,
    purpose: &str,
    pool: &Pool,
    empties: u32,
    count: usize,
) -> Result<Vec<Line>, TrainError> {
    batch.make(purpose, count, 500, |rng, count| {
        let (mut solver, control) = (Batch::built_in_solver(1 << 16)?, Control::default());
        let line = |_| {
            let (mut line, power) = (Line::new(), cost_power(rng));
            let mut next = root(batch, pool, empties, rng);
            while let Some(at) = next.take() {
                line.push(at.position.board());
                if at.position.empties() > empties {
                    let plan = solver.plan(&at.position, at.threshold, LOOKAHEAD, &control);
                    let children = at
                        .children(&plan)
                        .into_iter()
                        .map(|(_, child)| Particle { nodes: child.nodes.powf(power), ..child });
                    next = resample(children.collect(), 1, rng).pop();
                }
            }
            line
        };
        Ok((0..count).map(line).collect())
    })
}

/// Claims with more than `empties` that stand for equal parts of the cost of proving the start's
/// result, enough for so many `samples`. There are none so near the start.
pub(super) fn typical(
    batch: &Batch,
    empties: u32,
    samples: usize,
) -> Result<Vec<Particle>, TrainError> {
    let (position, width) = (Position::start(batch.recipe.size), samples / SAMPLES_PER_CLAIM + 1);
    let (mut solver, mut rng) = (Batch::built_in_solver(1 << 24)?, batch.rng("typical", 0));
    let last = (empties + TYPICAL_PLIES).max(TYPICAL_EMPTIES_MIN);
    if last >= position.empties() {
        return Ok(Vec::new());
    }
    let top = |(threshold, holds)| Particle {
        position,
        threshold,
        holds: Some(holds),
        weight: 1.0,
        nodes: 1.0,
    };
    let mut ply = Vec::from([(0, true), (2, false)].map(top));
    for _ in last..position.empties() {
        batch.check_stop()?;
        let effort =
            Effort::AsInProof { most: TYPICAL_LOOKAHEAD * width as f64 / ply.len() as f64 };
        let children = ply.iter().flat_map(|at| {
            at.children(&solver.plan_with(&at.position, at.threshold, effort, &Control::default()))
        });
        ply = resample(children.map(|(_, child)| child).collect(), width, &mut rng);
    }
    Ok(ply)
}

/// The top of a proof with more than `empties`: the start, an opening after some blunders, or a
/// close position of the middle game.
pub(super) fn root(batch: &Batch, pool: &Pool, empties: u32, rng: &mut Pcg64) -> Option<Particle> {
    let start = Position::start(batch.recipe.size);
    let (most, squares) = (start.empties(), i32::from(start.size().squares()));
    let kind = rng.random_range(0..10);
    let (at, walk) = match kind {
        0 => (most, 0),
        1..=5 => {
            (rng.random_range(most * 2 / 3..=most - 6).max(empties + 4), rng.random_range(0..=10))
        }
        _ => (empties + rng.random_range(2..=14), rng.random_range(0..=3)),
    };
    let board = pool.walk(rng, at.min(most), walk)?;
    let value = batch.shallow_eval().value(board, 2).even_discs();
    let threshold = match kind {
        0..=4 => 2 * rng.random_range(0..=1),
        5 | 6 => value + 2 * rng.random_range(-16..=16),
        _ => value + 2 * rng.random_range(-2..=3),
    };
    let threshold = threshold.clamp(2 - squares, squares);
    Some(Particle {
        position: batch.position(board),
        threshold,
        holds: None,
        weight: 1.0,
        nodes: 1.0,
    })
}
