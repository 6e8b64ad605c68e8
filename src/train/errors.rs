//! Fitting ProbCut's models: how far shallow searches stray from deep ones and from the truth.

use rand::Rng;
use rand_pcg::Pcg64;

use super::{Batch, Fit, TrainError, least_squares, walk::Pool};
use crate::{
    eval::{ErrorModel, Eval, Weights},
    game::Goal,
    search::Control,
};

/// The deepest full-width search that is compared.
const DEPTH_MAX: u32 = 7;

/// The most empties whose truth is a proof. Beyond, a selective search to the end stands in.
const EXACT_MAX: u32 = 18;

/// The gap in discs between a search of `shallow` plies and one of `deep`.
struct Sample {
    empties: u32,
    shallow: u32,
    deep: u32,
    gap: f64,
}

impl Sample {
    /// The standard deviation of normal errors whose mean size is this one's.
    fn deviation(&self) -> f64 {
        self.gap.abs() * std::f64::consts::FRAC_PI_2.sqrt()
    }
}

pub(super) fn fit(batch: &Batch, weights: &mut Weights) -> Result<Fit, TrainError> {
    let count = batch.recipe.samples / 4000 + 4;
    let (pool, held_pool) = Pool::pair(batch, 40 * count)?;
    let make = |purpose, pool, count| {
        batch.make(purpose, count, 10, |rng, count| compare(batch, pool, rng, count))
    };
    let (samples, held) =
        (make("samples", &pool, count)?, make("held samples", &held_pool, count / 8 + 1)?);

    let to_the_end = |sample: &Sample| sample.deep == sample.empties;
    weights.endgame_errors = error_model(samples.iter().filter(|sample| to_the_end(sample)));
    weights.midgame_errors = error_model(samples.iter().filter(|sample| !to_the_end(sample)));
    let misfit = |weights: &Weights| {
        let squares = held.iter().map(|sample| {
            let model =
                if to_the_end(sample) { weights.endgame_errors } else { weights.midgame_errors };
            (f64::from(model.deviation(sample.empties, sample.shallow, sample.deep))
                - sample.deviation())
            .powi(2)
        });
        (squares.sum::<f64>() / held.len() as f64).sqrt()
    };
    tracing::debug!(endgame = ?weights.endgame_errors, midgame = ?weights.midgame_errors, "fitted");
    let (before, after) = (misfit(&batch.weights[0]), misfit(weights));
    Ok(Fit { samples: samples.len(), measure: "misfit of the deviation in discs", before, after })
}

/// Compares searches of `count` positions near the end and of as many anywhere.
fn compare(
    batch: &Batch,
    pool: &Pool,
    rng: &mut Pcg64,
    count: usize,
) -> Result<Vec<Sample>, TrainError> {
    let (mut solver, shallow_eval, control) =
        (batch.solver(1 << 24)?, batch.shallow_eval(), Control::default());
    let most = u32::from(batch.recipe.size.squares()) - 8;
    let mut samples = Vec::new();
    for to_the_end in [true, false].repeat(count) {
        let empties = rng.random_range(12..=if to_the_end { 24 } else { most });
        let board = pool.sample(rng, empties);
        let mut values: Vec<_> =
            (0..=DEPTH_MAX).map(|depth| (depth, shallow_eval.value(board, depth))).collect();
        if to_the_end {
            let position = batch.position(board);
            let discs = match empties {
                ..=EXACT_MAX => {
                    solver.solve(&position, Goal::EXACT, &control).bounds.lower().discs()
                }
                _ => solver.estimate(&position, 1 << (empties - 2), &control).discs,
            };
            values.push((empties, Eval::from_discs(discs)));
        }
        for (i, &(deep, truth)) in values.iter().enumerate().skip(3) {
            samples.extend(values[..i].iter().map(|&(shallow, value)| {
                let gap = f64::from((value - truth).0) / f64::from(Eval::DISC);
                Sample { empties, shallow, deep, gap }
            }));
        }
    }
    Ok(samples)
}

/// The best fit, with a slight pull to the prior that keeps it regular.
fn error_model<'a>(samples: impl Iterator<Item = &'a Sample>) -> ErrorModel {
    let prior = ErrorModel::PRIOR.0.into_iter().enumerate();
    let prior = prior.map(|(i, value)| (std::array::from_fn(|j| f64::from(i == j)), value.into()));
    let observed = samples.map(|sample| {
        let terms = ErrorModel::terms(sample.empties, sample.shallow, sample.deep);
        (terms.map(f64::from), sample.deviation())
    });
    let fitted = least_squares(prior.chain(observed)).expect("the prior fixes every coefficient");
    ErrorModel(fitted.map(|coefficient| coefficient as f32))
}

#[test]
fn a_linear_law_is_recovered() {
    let law = ErrorModel([3.0, 0.1, -1.0, 0.5]);
    let cases = (0..50_000).map(|i| (12 + i % 23, i % 7, 8 + i % 11));
    let samples: Vec<_> = cases
        .map(|(empties, shallow, deep)| {
            let gap = f64::from(law.deviation(empties, shallow, deep))
                / std::f64::consts::FRAC_PI_2.sqrt();
            Sample { empties, shallow, deep, gap }
        })
        .collect();
    let fitted = error_model(samples.iter());
    assert!(fitted.0.iter().zip(law.0).all(|(a, b)| (a - b).abs() < 0.02), "{fitted:?}");
}
