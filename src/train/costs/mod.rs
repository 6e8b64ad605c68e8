//! Fitting the cost model, one network at a time from the end of the game backwards.
//!
//! The first network learns from real proofs. Each later one learns what the planner backs up from
//! the networks before it and from itself, so its questions are labelled again as it improves.

mod descent;
mod labels;
mod learner;
mod parameters;
mod questions;
mod quick;
pub(super) mod tier;

use std::sync::Arc;

use descent::Descent;
use labels::Sample;
use learner::Learner;
use quick::QuickDescent;

use super::{Batch, Fit, TrainError, copy_of, proofs, walk::Pool};
use crate::{
    eval::{COSTS_MIN, CostModel, Network, PHASE_SPAN, QUICK_PHASES},
    kernel::Pages,
};

/// The passes over a phase: each one's share of the samples, in sixteenths. A network that starts
/// from another phase's needs two short passes before its own predictions are worth backing up.
const FIRST_ROUND: [usize; 3] = [2, 3, 11];
const LATER_ROUNDS: [usize; 2] = [4, 12];

/// The samples of each phase, as a fraction of the recipe's. The last is for all further phases.
const SAMPLE_DIVISORS: [usize; QUICK_PHASES + 1] = [1, 1, 1, 1, 2, 2, 4, 4, 16];

/// Fits the network of `phase`, and leaves the others in `model` as they are.
pub(super) fn fit(batch: &Batch, phase: usize, model: &mut CostModel) -> Result<Fit, TrainError> {
    let is_trained = |network: &Network| bytemuck::bytes_of(network).iter().any(|&byte| byte != 0);
    let has_wide = phase > 0 && is_trained(&model.wide[phase - 1]);
    let mut rng = batch.rng("weights", 0);
    if phase >= QUICK_PHASES {
        let earlier = &model.wide[if has_wide { phase - 1 } else { phase - 2 }];
        let descent = match is_trained(earlier) {
            true => Descent::from(earlier)?,
            false => Descent::random(&mut rng)?,
        };
        return improve(batch, (phase, has_wide), descent, model, |model| {
            &mut model.wide[phase - 1]
        });
    }
    let has_quick = model.quick[phase].is_trained();
    let earlier = &model.quick[if has_quick { phase } else { phase.saturating_sub(1) }];
    let descent = QuickDescent::new(earlier, batch.recipe.size, &mut rng);
    let known = (phase, has_quick || has_wide);
    let fit = improve(batch, known, descent, model, |model| &mut model.quick[phase])?;
    // A wide network from a file of the first layout has labelled the first samples, and is done.
    if has_wide {
        bytemuck::write_zeroes(&mut model.wide[phase - 1]);
    }
    Ok(fit)
}

/// Fits `learner` to `phase`, which the `model` may already know, and stores it as its `network`.
fn improve<L: Learner>(
    batch: &Batch,
    (phase, is_known): (usize, bool),
    mut learner: L,
    model: &mut CostModel,
    network: impl Fn(&mut CostModel) -> &mut L::Network,
) -> Result<Fit, TrainError> {
    let samples = batch.recipe.samples / SAMPLE_DIVISORS[phase.min(QUICK_PHASES)];
    let lowest = COSTS_MIN + phase as u32 * PHASE_SPAN;
    let empties = lowest..=lowest + PHASE_SPAN - 1;
    let (fitted, held) = Pool::pair(batch, samples / 10)?;
    let typical = proofs::typical(batch, lowest + PHASE_SPAN, samples)?;
    let passes: &[usize] = match (phase, is_known) {
        (0, _) => &[16],
        (_, false) => &FIRST_ROUND,
        (_, true) => &LATER_ROUNDS,
    };
    if !is_known && phase > 0 {
        learner.store(network(model));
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
                labels::label::<L>(batch, &so_far, &questions)
            })
        };
        let mut labelled = make("fitted", &fitted, samples * share / 16)?;
        let checks = make("held", &held, samples * share / 16 / 50 + 1)?;
        fit.samples += labelled.len();
        fit.before = error::<L>(network(model), &checks);
        learner.run(batch, &mut labelled, &mut batch.rng("descent", pass))?;
        learner.store(network(model));
        fit.after = error::<L>(network(model), &checks);
    }
    Ok(fit)
}

/// The root mean square error of the logarithm of the cost, for the likelier answer.
fn error<L: Learner>(network: &L::Network, samples: &[Sample<L::Inputs>]) -> f64 {
    let square = |sample: &Sample<L::Inputs>| {
        let answer = usize::from(sample.chance < 0.5);
        (L::outputs(network, &sample.inputs)[answer] - sample.log_nodes[answer]).powi(2)
    };
    (samples.iter().map(square).map(f64::from).sum::<f64>() / samples.len() as f64).sqrt()
}
