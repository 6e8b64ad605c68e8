//! What a claim should cost, and how far an estimate may err.
//!
//! Both come from the solver's learned model, with a correction to each that is learnt from
//! finished units. They steer the work and never touch a bound.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::{
    game::{Position, Size},
    plan::{LOGISTIC_DEVIATION, unproven},
    search::outlook,
};

/// The nodes that a look at a position without any search is worth.
pub(super) const SHALLOW_EFFORT: u64 = 30;

/// The least cost of any claim, and the least and most error of any estimate.
const FEWEST_NODES: f64 = 10.0;
const ERRORS: (f64, f64) = (1.0, 16.0);
/// Far from the end no scout reaches it, so each is taken to err by at least this many discs for
/// each empty square.
const LEAST_ERROR_PER_EMPTY: f64 = 1.0 / 16.0;
/// A search sheds the model's error evenly, in this many doublings of its nodes for each empty
/// square, up to the second number of those.
const DOUBLINGS: (f64, u32) = (0.75, 32);
/// The model's own error is read from its chances this many discs to each side of its estimate.
const SPAN: i32 = 4;

/// The most answers of the learned model that are cached.
const CACHED: usize = 1 << 15;

/// About this many full-sized units are remembered by the corrections.
const MEMORY: f64 = 64.0;
/// The corrections stay within these factors of 1.
const MOST_COST_FACTOR: f64 = 64.0;
const MOST_ERROR_FACTOR: f64 = 2.5;

/// The learned model's estimate of `position`, in discs.
pub(crate) fn shallow_eval(position: &Position) -> i32 {
    outlook(position, 0).discs.round() as i32
}

/// What the learned model alone thinks of a position's value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prior {
    discs: f32,
    deviation: f32,
}

impl Prior {
    pub fn of(position: &Position) -> Self {
        let (discs, room) =
            (shallow_eval(position), i32::from(position.size().squares()) - SPAN - 2);
        let centre = discs.clamp(-room, room) & !1;
        let [below, above] = [centre - SPAN, centre + SPAN].map(|threshold| {
            let chance = unproven(outlook(position, threshold).chance);
            (chance / (1.0 - chance)).ln()
        });
        let deviation = LOGISTIC_DEVIATION * f64::from(2 * SPAN) / (below - above).max(0.0);
        Self { discs: discs as f32, deviation: deviation.clamp(ERRORS.0, ERRORS.1) as f32 }
    }
}

/// What was expected of a unit, to be compared with what comes of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Expectation {
    pub size: Size,
    /// Before any correction.
    pub nodes: f64,
    /// That the value reaches the threshold, if the unit asks a single question.
    pub chance: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Correction {
    /// Decaying sums of nodes, in units of the target: really spent, and predicted.
    spent: f64,
    predicted: f64,
    error_factor: f64,
}

impl Default for Correction {
    fn default() -> Self {
        Self { spent: 1.0, predicted: 1.0, error_factor: 1.0 }
    }
}

/// The learned model, as corrected so far for each size of board.
#[derive(Clone, Debug, Default)]
pub(super) struct Calibration {
    corrections: [Correction; 3],
    /// Recent answers of the learned model. Each result has its ancestors ask the same again.
    cache: RefCell<FxHashMap<(Position, i32), [f64; 2]>>,
}

impl Calibration {
    /// The mean costs of showing that `position` reaches `threshold` and that it does not, if it
    /// looks worth `discs`. The model is asked about the threshold that is as far from its own estimate.
    pub fn nodes(&self, position: &Position, prior: Prior, discs: f64, threshold: i32) -> [f64; 2] {
        let shift = 2 * ((discs - f64::from(prior.discs)) / 2.0).trunc() as i32;
        let (size, squares) = (position.size(), i32::from(position.size().squares()));
        let (asked, mut cache) =
            ((threshold - shift).clamp(2 - squares, squares), self.cache.borrow_mut());
        if cache.len() == CACHED {
            cache.clear();
        }
        let nodes =
            cache.entry((*position, asked)).or_insert_with(|| outlook(position, asked).by_answer());
        self.corrected(size, *nodes)
    }

    /// What costs of `nodes` by the learned model should really be.
    pub fn corrected(&self, size: Size, nodes: [f64; 2]) -> [f64; 2] {
        nodes.map(|nodes| nodes.max(FEWEST_NODES) * self.cost_factor(size))
    }

    /// The standard error in discs of an estimate of `position` that took `effort` nodes.
    pub fn deviation(&self, position: &Position, prior: Prior, effort: u64) -> f64 {
        let empties = position.empties();
        let doublings = (effort as f64 / SHALLOW_EFFORT as f64).max(1.0).log2();
        let kept = 1.0 - doublings / (DOUBLINGS.0 * f64::from(empties.clamp(1, DOUBLINGS.1)));
        let least = ERRORS.0.max(LEAST_ERROR_PER_EMPTY * f64::from(empties));
        (f64::from(prior.deviation) * kept).max(least)
            * self.corrections[slot(position.size())].error_factor
    }

    /// How many times the predicted cost units have really taken.
    pub(super) fn cost_factor(&self, size: Size) -> f64 {
        let Correction { spent, predicted, .. } = self.corrections[slot(size)];
        (spent / predicted).clamp(MOST_COST_FACTOR.recip(), MOST_COST_FACTOR)
    }

    /// Learns that a unit of a job whose units are about `target` needed `nodes`.
    pub(super) fn learn_cost(&mut self, expected: Expectation, nodes: f64, target: f64) {
        let correction = &mut self.corrections[slot(expected.size)];
        let (spent, predicted) = (nodes / target, expected.nodes / target);
        let kept = (-spent.max(predicted).min(1.0) / MEMORY).exp();
        correction.spent = correction.spent * kept + spent;
        correction.predicted = correction.predicted * kept + predicted;
    }

    /// Learns whether a claim held, by a gradient step on the logarithmic loss.
    pub(super) fn learn_outcome(&mut self, expected: Expectation, has_held: bool) {
        let Some(chance) = expected.chance.map(|chance| chance.clamp(0.001, 0.999)) else { return };
        let slope = (chance - f64::from(u8::from(has_held))) * (chance / (1.0 - chance)).ln();
        let factor = &mut self.corrections[slot(expected.size)].error_factor;
        *factor =
            (*factor * (slope / MEMORY).exp()).clamp(MOST_ERROR_FACTOR.recip(), MOST_ERROR_FACTOR);
    }
}

fn slot(size: Size) -> usize {
    usize::from(size.width() / 2 - 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::naive;

    #[test]
    fn a_search_that_finds_a_wide_margin_lowers_the_cost_and_the_error() {
        let (model, mut gain) = (Calibration::default(), 0.0);
        let positions =
            naive::positions(1, 24..=40).filter(|it| it.size() == Size::Eight && !it.is_over());
        for position in positions.take(100) {
            let prior = Prior::of(&position);
            let threshold = shallow_eval(&position).clamp(-30, 30) & !1;
            let nodes =
                |lead| model.nodes(&position, prior, f64::from(threshold + lead), threshold)[0];
            gain += (nodes(0) / nodes(24)).ln() / 100.0;
            let errors =
                Vec::from_iter((0..40).map(|bits| -model.deviation(&position, prior, 1 << bits)));
            assert!(errors.is_sorted() && errors[39] <= -1.0, "{position}");
        }
        assert!(gain > 1.0, "{gain}");
    }

    #[test]
    fn finished_units_correct_both_models_for_their_own_board() {
        let (learned, mut model) = (Calibration::default(), Calibration::default());
        let expected = Expectation { size: Size::Eight, nodes: 2e8, chance: Some(0.95) };
        for unit in 0..500 {
            model.learn_cost(expected, 1e9, 1e9);
            model.learn_outcome(expected, unit % 4 > 0);
        }
        let factors = |size| {
            let (start, prior) = (&Position::start(size), Prior::of(&Position::start(size)));
            let nodes = |model: &Calibration| model.nodes(start, prior, 3.0, 0)[0];
            let error = |model: &Calibration| model.deviation(start, prior, 1000);
            (nodes(&model) / nodes(&learned), error(&model) / error(&learned))
        };
        let (cost, error) = factors(Size::Eight);
        assert!((cost - 5.0).abs() < 0.01 && error > 2.0);
        assert_eq!(factors(Size::Six), (1.0, 1.0));
    }
}
