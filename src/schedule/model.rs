//! What a claim should cost, and how likely it is to hold.
//!
//! Two small regressions, which `fit` makes from real searches, and a correction to each that is
//! learnt from finished units. They steer the work and never touch a bound.

use crate::game::{Position, Size};

pub(super) const COST_TERMS: usize = 6;
pub(super) const ERROR_TERMS: usize = 3;

/// The coefficients for one size of board.
pub(super) struct Fit {
    /// Of [`Shape::cost_terms`], for the logarithm of the mean nodes.
    pub cost: [f64; COST_TERMS],
    /// Of [`Shape::error_terms`], for the standard error in discs.
    pub error: [f64; ERROR_TERMS],
}

/// The errors are those that were fitted on 6x6.
const EIGHT: Fit =
    Fit { cost: [-2.68998, 0.62113, -0.00462, 0.00160, 2.24618, 0.05270], error: SIX.error };
const SIX: Fit = Fit {
    cost: [-6.78445, 0.74757, -0.00457, 0.07710, 2.26922, -0.32605],
    error: [0.741, 0.259, -0.464],
};

/// The least cost of any claim, and the least error of any estimate.
const FEWEST_NODES: f64 = 10.0;
const LEAST_ERROR: f64 = 1.0;
/// The fit sees only positions that are quick to solve. Further out no scout reaches the end of the
/// game, so each is taken to err by at least this many discs for each empty square.
const LEAST_ERROR_PER_EMPTY: f64 = 1.0 / 16.0;

/// About this many full-sized units are remembered by the corrections.
const MEMORY: f64 = 64.0;
/// A unit that overran is taken to have needed this many times what it spent.
pub(super) const OVERRUN_REST: f64 = 2.0;
/// The corrections stay within these factors of 1.
const MOST_COST_FACTOR: f64 = 64.0;
const MOST_ERROR_FACTOR: f64 = 2.5;

/// What the models need to know of a position.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    size: Size,
    empties: u8,
    /// The logarithms of one more than the moves of the side to move, and of the other side.
    mobility: [f32; 2],
}

impl Shape {
    pub fn of(position: &Position) -> Self {
        let (board, size) = (position.board(), position.size());
        let mobility =
            [board, board.passed()].map(|board| (board.moves(size).count_ones() as f32).ln_1p());
        Self { size, empties: position.empties() as u8, mobility }
    }

    /// The side that the `margin` favours needs one move at each turn, and the other tries all.
    pub(super) fn cost_terms(self, margin: f64) -> [f64; COST_TERMS] {
        let (empties, lead, leads) = (f64::from(self.empties), margin.abs(), margin > 0.0);
        let [mover, opponent] = self.mobility.map(f64::from);
        let (prover, defender) = if leads { (mover, opponent) } else { (opponent, mover) };
        [1.0, empties, lead * empties, prover, defender, f64::from(u8::from(leads))]
    }

    pub(super) fn error_terms(self, effort: u64) -> [f64; ERROR_TERMS] {
        [1.0, f64::from(self.empties.min(32)), (effort as f64).ln_1p()]
    }

    pub(super) fn fit(self) -> &'static Fit {
        if self.size == Size::Eight { &EIGHT } else { &SIX }
    }
}

pub(super) fn dot<const N: usize>(terms: [f64; N], coefficients: [f64; N]) -> f64 {
    terms.into_iter().zip(coefficients).map(|(term, coefficient)| term * coefficient).sum()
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

/// The fitted models, as corrected so far for each size of board.
#[derive(Clone, Debug, Default)]
pub(crate) struct Model([Correction; 3]);

impl Model {
    /// The mean cost of a yes-or-no question, for a position whose estimate is `margin` discs above
    /// the odd number between "yes" and "no".
    pub fn nodes(&self, shape: Shape, margin: f64) -> f64 {
        let fitted = dot(shape.cost_terms(margin), shape.fit().cost).exp();
        fitted.max(FEWEST_NODES) * self.cost_factor(shape.size)
    }

    /// The standard error in discs of an estimate that took `effort` nodes.
    pub fn deviation(&self, shape: Shape, effort: u64) -> f64 {
        let fitted = dot(shape.error_terms(effort), shape.fit().error);
        let least = LEAST_ERROR.max(LEAST_ERROR_PER_EMPTY * f64::from(shape.empties));
        fitted.max(least) * self.0[slot(shape.size)].error_factor
    }

    /// How many times the fitted cost units have really taken.
    pub(super) fn cost_factor(&self, size: Size) -> f64 {
        let Correction { spent, predicted, .. } = self.0[slot(size)];
        (spent / predicted).clamp(MOST_COST_FACTOR.recip(), MOST_COST_FACTOR)
    }

    /// Learns that a unit of a job whose units are about `target` needed `nodes`.
    pub(super) fn learn_cost(&mut self, expected: Expectation, nodes: f64, target: f64) {
        let correction = &mut self.0[slot(expected.size)];
        let (spent, predicted) = (nodes / target, expected.nodes / target);
        let kept = (-spent.max(predicted).min(1.0) / MEMORY).exp();
        correction.spent = correction.spent * kept + spent;
        correction.predicted = correction.predicted * kept + predicted;
    }

    /// Learns whether a claim held, by a gradient step on the logarithmic loss.
    pub(super) fn learn_outcome(&mut self, expected: Expectation, has_held: bool) {
        let Some(chance) = expected.chance.map(|chance| chance.clamp(0.001, 0.999)) else { return };
        let slope = (chance - f64::from(u8::from(has_held))) * (chance / (1.0 - chance)).ln();
        let factor = &mut self.0[slot(expected.size)].error_factor;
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
    fn a_clearer_claim_never_costs_more_and_more_effort_never_errs_more() {
        let model = Model::default();
        for position in naive::positions(1, 8..=60).take(500) {
            let (shape, most) = (Shape::of(&position), 2 * position.size().squares());
            for sign in [-1.0, 1.0] {
                let costs = (1..most).map(|lead| -model.nodes(shape, sign * f64::from(lead)));
                assert!(costs.is_sorted(), "{position}");
            }
            assert!((0..40).map(|bits| -model.deviation(shape, 1 << bits)).is_sorted());
        }
    }

    #[test]
    fn finished_units_correct_both_models_for_their_own_board() {
        let (fitted, mut model) = (Model::default(), Model::default());
        let [six, eight] = [Size::Six, Size::Eight].map(|size| Shape::of(&Position::start(size)));
        let expected = Expectation { size: Size::Eight, nodes: 2e8, chance: Some(0.95) };
        for unit in 0..500 {
            model.learn_cost(expected, 1e9, 1e9);
            model.learn_outcome(expected, unit % 4 > 0);
        }
        assert!((model.nodes(eight, 3.0) / fitted.nodes(eight, 3.0) - 5.0).abs() < 0.01);
        assert!(model.deviation(eight, 1000) > 2.0 * fitted.deviation(eight, 1000));
        assert_eq!(model.nodes(six, 3.0), fitted.nodes(six, 3.0));
    }
}
