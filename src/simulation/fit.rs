//! From a survey to a model, and a check of the values that this plants against the real ones.

use std::f64::consts::FRAC_PI_2;

use serde::Serialize;

use super::{
    Survey,
    model::{self, Model, Regression, evaluation},
    planted::Planted,
    survey::Family,
};
use crate::train::least_squares;

/// A model and its check.
#[derive(Serialize)]
pub(crate) struct Fitted {
    #[serde(flatten)]
    pub(super) model: Model,
    /// The least and the most empties of the claims, and their nodes in all.
    claim_empties: [u32; 2],
    claim_nodes: u64,
    pub(super) real: Moves,
    pub(super) planted: Moves,
}

/// How the values of moves are spread, as means over the positions that were surveyed.
#[derive(Debug, Default, Serialize)]
pub(super) struct Moves {
    pub best_moves: f64,
    /// The discs that a random move loses, and that the best by static evaluation does.
    pub mean_loss: f64,
    pub evaluation_loss: f64,
}

impl Moves {
    fn of(families: &[Family], mut values: impl FnMut(&Family) -> Vec<i32>) -> Self {
        let (mut means, share) = (Self::default(), 1.0 / families.len() as f64);
        for family in families {
            let losses =
                Vec::from_iter(values(family).iter().map(|value| f64::from(value + family.value)));
            let chosen =
                (0..losses.len()).min_by_key(|&place| evaluation(&family.children[place].0));
            means.best_moves += share * losses.iter().filter(|&&loss| loss == 0.0).count() as f64;
            means.mean_loss += share * losses.iter().sum::<f64>() / losses.len() as f64;
            means.evaluation_loss += share * chosen.map_or(0.0, |place| losses[place]);
        }
        means
    }
}

/// The model of `survey`, unless it has too few samples or too little variety to give one.
pub(crate) fn fit(Survey { claims, families, .. }: &Survey) -> Option<Fitted> {
    let costs = claims.iter().map(|claim| {
        (model::cost_terms(&claim.position, claim.margin), (claim.nodes.max(1) as f64).ln())
    });
    // The mean size of a normal error is its standard deviation over the root of pi / 2.
    let errors = families.iter().flat_map(|Family { position, value, estimates, .. }| {
        estimates.iter().map(move |&(effort, discs)| {
            (
                model::error_terms(position, effort),
                f64::from((discs - value).abs()) * FRAC_PI_2.sqrt(),
            )
        })
    });
    let children = families.iter().flat_map(|Family { position, value, children, .. }| {
        children.iter().map(|(next, discs)| {
            (model::child_terms(*value, evaluation(position), evaluation(next)), f64::from(*discs))
        })
    });
    let model = Model {
        cost: regress(costs.collect())?,
        error: regress(errors.collect())?,
        child: regress(children.collect())?,
    };
    let plant = |family: &Family| {
        let mut planted = Planted::new(model.child.clone(), 0);
        planted.fix(&family.position, family.value);
        planted.settle(&family.position);
        family.children.iter().map(|(next, _)| planted.peek(next)).collect()
    };
    let empties = || claims.iter().map(|claim| claim.position.empties());
    Some(Fitted {
        claim_empties: [empties().min()?, empties().max()?],
        claim_nodes: claims.iter().map(|claim| claim.nodes).sum(),
        real: Moves::of(families, |family| family.children.iter().map(|child| child.1).collect()),
        planted: Moves::of(families, plant),
        model,
    })
}

/// The best fit and its spread, to four decimal places.
pub(super) fn regress<const N: usize>(samples: Vec<([f64; N], f64)>) -> Option<Regression> {
    let rounded = |number: f64| (number * 1e4).round() / 1e4;
    let coefficients = least_squares(samples.iter().copied())?.map(rounded).to_vec();
    let fit = Regression { coefficients, spread: 0.0, samples: samples.len() };
    let squares: f64 =
        samples.iter().map(|(terms, outcome)| (outcome - fit.mean(terms)).powi(2)).sum();
    let freedom = samples.len().checked_sub(N).filter(|&freedom| freedom > 0)?;
    Some(Regression { spread: rounded((squares / freedom as f64).sqrt()), ..fit })
}
