//! Fitting the cost model, one network at a time from the end of the game backwards.
//!
//! The first network learns from real proofs. Each later one learns what the planner backs up from
//! the networks before it and from itself, so its questions are labelled again as it improves.

mod descent;
mod labels;
mod parameters;
mod questions;

use std::sync::Arc;

use descent::Descent;
use labels::Sample;

use super::{Batch, Fit, TrainError, copy_of, proofs, walk::Pool};
use crate::{
    eval::{COSTS_MIN, CostModel, Network, PHASE_SPAN, network::Shape},
    kernel::{Pages, Portable},
};

/// The passes over a phase: each one's share of the samples, in sixteenths. A network that starts
/// from another phase's needs two short passes before its own predictions are worth backing up.
const FIRST_ROUND: [usize; 3] = [2, 3, 11];
const LATER_ROUNDS: [usize; 2] = [4, 12];

/// The phases in which a proof does nearly all its lookahead. Their networks are narrow.
const NARROW_PHASES: usize = 3;

/// The samples of each phase, as a fraction of the recipe's. The last is for all further phases.
const SAMPLE_DIVISORS: [usize; 6] = [1, 2, 2, 8, 8, 32];

/// Fits the network of `phase`, and leaves the others in `model` as they are.
pub(super) fn fit(batch: &Batch, phase: usize, model: &mut CostModel) -> Result<Fit, TrainError> {
    let samples = batch.recipe.samples / SAMPLE_DIVISORS[phase.min(SAMPLE_DIVISORS.len() - 1)];
    let shape = if phase < NARROW_PHASES { Shape::NARROW } else { Shape::WIDE };
    let lowest = COSTS_MIN + phase as u32 * PHASE_SPAN;
    let empties = lowest..=lowest + PHASE_SPAN - 1;
    let (fitted, held) = Pool::pair(batch, samples / 10)?;
    let typical = proofs::typical(batch, lowest + PHASE_SPAN, samples)?;

    let is_untrained = bytemuck::bytes_of(&model.networks[phase]).iter().all(|&byte| byte == 0);
    let earlier = &model.networks[if is_untrained { phase.saturating_sub(1) } else { phase }];
    let mut descent = match earlier.shape() == shape && (phase > 0 || !is_untrained) {
        true => Descent::from(earlier, shape)?,
        false => Descent::random(shape, &mut batch.rng("weights", 0))?,
    };
    let passes: &[usize] = match (phase, is_untrained) {
        (0, _) => &[16],
        (_, true) => &FIRST_ROUND,
        (_, false) => &LATER_ROUNDS,
    };
    // A network of another shape labels the first samples of the one that takes its place.
    if is_untrained {
        descent.store(&mut model.networks[phase]);
    }

    let mut fit =
        Fit { samples: 0, measure: "error of the cost's logarithm", before: 0.0, after: 0.0 };
    for (pass, share) in passes.iter().enumerate() {
        let so_far: Arc<Pages<CostModel>> = Arc::new(copy_of(model)?);
        let make = |purpose: &str, pool: &Pool, count: usize| {
            batch.make(&format!("{purpose} {pass}"), count, 4000, |rng, count| {
                let questions = questions::sample(
                    batch,
                    &so_far,
                    (pool, &typical),
                    empties.clone(),
                    count,
                    rng,
                )?;
                labels::label(batch, &so_far, &questions)
            })
        };
        let mut labelled = make("fitted", &fitted, samples * share / 16)?;
        let checks = make("held", &held, samples * share / 16 / 50 + 1)?;
        fit.samples += labelled.len();
        fit.before = error(&model.networks[phase], &checks);
        descent.run(batch, &mut labelled, &mut batch.rng("descent", pass))?;
        descent.store(&mut model.networks[phase]);
        fit.after = error(&model.networks[phase], &checks);
    }
    Ok(fit)
}

/// The root mean square error of the logarithm of the cost, for the likelier answer.
fn error(network: &Network, samples: &[Sample]) -> f64 {
    let square = |sample: &Sample| {
        let answer = usize::from(sample.chance < 0.5);
        (network.outputs(Portable, &sample.inputs)[answer] - sample.log_nodes[answer]).powi(2)
    };
    (samples.iter().map(square).map(f64::from).sum::<f64>() / samples.len() as f64).sqrt()
}
