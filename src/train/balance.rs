//! Removing the bias of searches for or against the side to move.
//!
//! The values are fitted to positions after any move, but a search's result comes from a position
//! after a good one, whose mover they overrate. So searches of even depth lean one way, and those of
//! odd depth the other. Each number of empties gets the constant with which a search that ends
//! there agrees, on average, with the exact value or else with a search one ply deeper.
//!
//! Searches can all agree and still favour one colour, and that error grows with each empty beyond
//! the exact labels. It is measured at the start, whose value is published, and taken off in
//! proportion.

use super::{Batch, Fit, TrainError, walk::Pool};
use crate::{
    eval::{Eval, Weights},
    game::{Board, Position, Size},
    search::ShallowEval,
};

/// The fewest empties at which a search ends in the evaluation.
const LEAF_MIN: u32 = 9;

/// The most empties whose truth is a proof.
const EXACT_MAX: u32 = 16;

/// The plies of the searches that are balanced.
const DEPTH: u32 = 3;

/// Boards with their true values, as far as those are known.
type Truths = Vec<(Board, Eval)>;

pub(super) fn fit(batch: &Batch, weights: &mut Weights) -> Result<Fit, TrainError> {
    let (size, count) = (batch.recipe.size, batch.recipe.samples / 400 + 50);
    let (pool, held_pool) = Pool::pair(batch, 40 * count)?;
    let most = u32::from(size.squares()) - 4;
    let (mut before, mut after) = (0.0, 0.0);
    for leaf in LEAF_MIN..=most {
        let depth = DEPTH.min(most - leaf);
        let so_far = ShallowEval::new(weights, size);
        let draw = |purpose, pool: &Pool, count| {
            batch.make(&format!("{purpose} {leaf}"), count, 500, |rng, count| {
                let boards = (0..count).map(|_| pool.sample(rng, leaf + depth));
                if leaf + depth <= EXACT_MAX {
                    let mut solver = batch.solver(1 << 20)?;
                    Ok(boards.map(|board| (board, batch.exact(&mut solver, board))).collect())
                } else {
                    Ok(boards.map(|board| (board, so_far.value(board, depth + 1))).collect())
                }
            })
        };
        let (truths, held) =
            (draw("samples", &pool, count)?, draw("held samples", &held_pool, count / 8)?);
        // The terms are in eighths of a disc, for the side to move where the search ends.
        let sign = if depth % 2 == 0 { 8.0 } else { -8.0 };
        let correction = (sign * lean(so_far, &truths, depth)).round() as i16;
        weights.terms[leaf as usize].own_moves.iter_mut().for_each(|term| *term -= correction);
        before += lean(batch.shallow_eval(), &held, depth).abs();
        after += lean(ShallowEval::new(weights, size), &held, depth).abs();
        tracing::debug!(leaf, correction, "balanced");
    }
    anchor(size, weights);
    let levels = (LEAF_MIN..=most).count();
    let (before, after) = (before / levels as f64, after / levels as f64);
    Ok(Fit { samples: count * levels, measure: "mean bias in discs", before, after })
}

/// Shifts the values between the colours, so that searches of the start find about its value.
fn anchor(size: Size, weights: &mut Weights) {
    // By Hiroki Takizawa (2023) and Joel Feinstein (1993).
    let published = Eval::from_discs(if size == Size::Eight { 0 } else { -4 });
    let (start, shallow_eval) = (Position::start(size), ShallowEval::new(weights, size));
    let truths = vec![(start.board(), published)];
    let excess = [7, 8].map(|depth| lean(shallow_eval, &truths, depth)).iter().sum::<f64>() / 2.0;
    let (sound, most) = (EXACT_MAX - DEPTH, start.empties());
    for empties in sound..=most {
        let share = (f64::from(empties - sound) / f64::from(most - 8 - sound)).min(1.0);
        let sign = if (most - empties) % 2 == 0 { 8.0 } else { -8.0 };
        let correction = (sign * share * excess).round() as i16;
        weights.terms[empties as usize].own_moves.iter_mut().for_each(|term| *term -= correction);
    }
}

/// The mean discs by which searches of `depth` exceed the `truths`.
fn lean(shallow_eval: ShallowEval, truths: &Truths, depth: u32) -> f64 {
    let excess = |&(board, truth): &(Board, Eval)| shallow_eval.value(board, depth) - truth;
    let sum: i64 = truths.iter().map(|pair| i64::from(excess(pair).0)).sum();
    sum as f64 / f64::from(Eval::DISC) / truths.len() as f64
}
