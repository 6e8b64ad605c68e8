//! Removing the evaluation's bias for or against the side to move.
//!
//! Labels come from searches of even depth, which lean the same way each time, and the lean adds up
//! from phase to phase. Searches of odd depth lean the other way, so each number of empties gets the
//! constant that puts its static value midway between the two.

use super::{Batch, Fit, TrainError, values::EXACT_MAX, walk::Pool};
use crate::{
    eval::{Eval, Weights},
    game::{Board, Size},
    search::ShallowEval,
};

pub(super) fn fit(batch: &Batch, weights: &mut Weights) -> Result<Fit, TrainError> {
    let (size, count) = (batch.recipe.size, batch.recipe.samples / 500 + 50);
    let (pool, held_pool) = Pool::pair(batch, 40 * count)?;
    let levels = EXACT_MAX + 1..=u32::from(size.squares()) - 4;
    let (mut before, mut after) = (0.0, 0.0);
    for empties in levels.clone() {
        let draw = |purpose, pool: &Pool, count| {
            batch.make(&format!("{purpose} {empties}"), count, 500, |rng, count| {
                Ok((0..count).map(|_| pool.sample(rng, empties)).collect())
            })
        };
        let (boards, held) =
            (draw("samples", &pool, count)?, draw("held samples", &held_pool, count / 8)?);
        // The terms are in eighths of a disc.
        let correction = (8.0 * lean(weights, size, &boards)).round() as i16;
        weights.terms[empties as usize].own_moves.iter_mut().for_each(|term| *term -= correction);
        before += lean(&batch.weights[0], size, &held).abs();
        after += lean(weights, size, &held).abs();
        tracing::debug!(empties, correction, "balanced");
    }
    let levels = levels.count();
    let (before, after) = (before / levels as f64, after / levels as f64);
    Ok(Fit { samples: count * levels, measure: "mean bias in discs", before, after })
}

/// The mean discs by which static values exceed the midpoint of searches of two and three plies.
fn lean(weights: &Weights, size: Size, boards: &[Board]) -> f64 {
    let shallow_eval = ShallowEval::new(weights, size);
    let doubled = |&board: &Board| {
        2 * shallow_eval.value(board, 0).0
            - shallow_eval.value(board, 2).0
            - shallow_eval.value(board, 3).0
    };
    let sum: i64 = boards.iter().map(|board| i64::from(doubled(board))).sum();
    sum as f64 / f64::from(2 * Eval::DISC) / boards.len() as f64
}
