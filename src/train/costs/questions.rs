//! Questions like those that the planner asks, from sampled proofs.

use std::{ops::RangeInclusive, sync::Arc};

use rand::{
    Rng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_pcg::Pcg64;

use crate::{
    eval::CostModel,
    game::Board,
    kernel::Pages,
    plan::{Particle, resample},
    search::Control,
    train::{
        Batch, TrainError,
        proofs::{LOOKAHEAD, cost_power, root},
        walk::Pool,
    },
};

/// The questions that are followed at each ply of one proof.
const WIDTH: usize = 3;
/// The same from this many empties above the questions that are wanted.
const LATE_WIDTH: usize = 24;
const LATE_PLIES: u32 = 3;

/// The share of the proofs that start from a typical claim.
const TYPICAL_SHARE: f64 = 0.6;

/// The planner looks below the moves that it does not choose, too. So each of the first few is
/// followed with at least this share of its position's weight.
const RIVALS: usize = 3;
const RIVAL_WEIGHT: f64 = 0.05;

/// Among questions that are labelled by a proof, those predicted to cost more nodes than this are
/// taken less often in proportion.
const CHEAP: f64 = 5000.0;

/// With so little lookahead both sides go astray where the outcome is in doubt, and such lines
/// would crowd out the rest. So an even chance loses this share of its weight at each ply.
const DOUBT_DISCOUNT: f64 = 0.65;

/// `count` boards with `empties` and a legal move, each with a pivot, in no order.
pub(super) fn sample(
    batch: &Batch,
    model: &Arc<Pages<CostModel>>,
    (pool, typical): (&Pool, &[Particle]),
    empties: RangeInclusive<u32>,
    count: usize,
    rng: &mut Pcg64,
) -> Result<Vec<(Board, i32)>, TrainError> {
    let mut solver = batch.solver(1 << 16)?.with_costs(Arc::clone(model));
    let (mut questions, control) = (Vec::new(), Control::default());
    while questions.len() < count {
        let top = match typical.choose(rng).filter(|_| rng.random_bool(TYPICAL_SHARE)) {
            Some(&claim) => Some(claim),
            None => root(batch, pool, *empties.start(), rng),
        };
        let mut ply = Vec::from_iter(top);
        let power = cost_power(rng);
        while !ply.is_empty() {
            let mut next = Vec::new();
            for parent in &ply {
                let plan = solver.plan(&parent.position, parent.threshold, LOOKAHEAD, &control);
                for (rank, &(turn, outlook)) in plan.moves.iter().enumerate() {
                    let position = parent.position.play(turn).expect("a plan's moves are legal");
                    let is_solved = CostModel::phase_of(position.empties()) == 0;
                    let thrift = if is_solved { (CHEAP / outlook.nodes).min(1.0) } else { 1.0 };
                    if empties.contains(&position.empties())
                        && position.board().moves(position.size()) != 0
                        && rng.random_bool(thrift * (0.9 / (1 + rank) as f64).max(0.2))
                    {
                        questions.push((position.board(), 1 - parent.threshold));
                    }
                }
                for (rank, mut child) in parent.children(&plan) {
                    if rank < RIVALS && child.holds == Some(false) {
                        child.weight = child.weight.max(RIVAL_WEIGHT * parent.weight);
                    }
                    let chance = plan.moves[rank].1.chance;
                    child.weight *= 1.0 - DOUBT_DISCOUNT * 4.0 * chance * (1.0 - chance);
                    child.nodes = child.nodes.powf(power);
                    next.extend(
                        Some(child).filter(|_| child.position.empties() > *empties.start()),
                    );
                }
            }
            let is_late = ply[0].position.empties() <= empties.end() + LATE_PLIES;
            ply = resample(next, if is_late { LATE_WIDTH } else { WIDTH }, rng);
        }
    }
    questions.shuffle(rng);
    questions.truncate(count);
    Ok(questions)
}
