//! Fitting the ordering tier for a side with a wide lead, to the ends of sampled proofs.

use std::{ops::RangeInclusive, sync::Arc};

use super::questions;
use crate::{
    eval::{CostModel, ORDERING_MAX},
    plan::is_clear,
    search::Predictor,
    train::{
        Batch, Fit, TrainError, copy_of, ordering, ordering_samples::cut_nodes, proofs, walk::Pool,
    },
};

/// The empties of the questions whose proofs are sampled.
const ROOT_EMPTIES: RangeInclusive<u32> = 12..=16;

/// There is one of them for this many of the recipe's samples.
const SAMPLES_PER_ROOT: usize = 40;

/// Improves the tier of `model`. A model that has none starts from that of the values.
pub(in crate::train) fn fit(batch: &Batch, model: &mut CostModel) -> Result<Fit, TrainError> {
    let weights = &batch.weights[0];
    if model.tier().is_none() {
        (model.ordering_patterns, model.ordering) = (weights.ordering_patterns, weights.ordering);
        model.ordering[ORDERING_MAX as usize..].fill(weights.ordering[ORDERING_MAX as usize]);
    }
    let so_far = Arc::new(copy_of(model)?);
    let predictor =
        Predictor { weights, costs: Some(&so_far[0]), ..Predictor::built_in(batch.recipe.size) };
    let solver = |bytes| Ok(batch.solver(bytes)?.with_costs(Arc::clone(&so_far)));
    let (samples, most) = (batch.recipe.samples, *ROOT_EMPTIES.end());
    let (fitted, held) = Pool::pair(batch, samples / 10)?;
    let typical = proofs::typical(batch, most, samples)?;
    let make = |purpose, pool, count| {
        batch.make(purpose, count, 1000, |rng, count| {
            let tops = (pool, &typical[..]);
            let mut roots = questions::sample(batch, &so_far, tops, ROOT_EMPTIES, count, rng)?;
            roots.retain(|&(board, pivot)| is_clear(predictor.outlook(board, pivot).chance));
            cut_nodes(batch, solver, &roots, most, rng)
        })
    };
    let roots = samples / SAMPLES_PER_ROOT;
    let nodes = (make("fitted", &fitted, roots)?, &make("held", &held, roots / 30 + 4)?[..]);
    ordering::improve(batch, nodes, &mut model.ordering_patterns, &mut model.ordering)
}
