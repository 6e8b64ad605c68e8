//! What the cost model should say of a question.

use std::sync::Arc;

use super::learner::Learner;
use crate::{
    eval::{CostModel, Eval, OUTPUTS, exp},
    game::{Board, Goal},
    kernel::Pages,
    search::{Control, Predictor},
    train::{Batch, TrainError},
};

/// The lookahead behind a label that is backed up, in nodes.
const LABEL_LOOKAHEAD: u64 = 600;

/// Chances that are only ever backed up grow vaguer with each phase. So this share of a label's
/// log-odds comes from a search of `VALUE_DEPTH` plies for the value, and that search's known error.
const VALUE_SHARE: f64 = 0.4;
const VALUE_DEPTH: u32 = 3;

/// The log-odds that a normal error of one standard deviation is worth.
const LOG_ODDS_PER_DEVIATION: f64 = 1.8;

/// How much the backed-up cost of an unlikely answer counts, which keeps it from drifting.
const LEAST_WEIGHT: f32 = 0.01;

/// A sample pulls as if the logarithm of its cost were at most this much above its prediction.
const LOG_OUTLIER: f32 = 2.5;

/// A question and its labels.
#[derive(Clone, Copy)]
pub(super) struct Sample<I> {
    pub inputs: I,
    /// The logarithms of its cost if the answer is yes and if it is no, and how much each counts.
    pub log_nodes: [f32; 2],
    pub weights: [f32; 2],
    pub chance: f32,
}

impl<I> Sample<I> {
    /// The slope of its loss against each of a network's `outputs`.
    ///
    /// The cost's loss is the gamma deviance, whose minimum is at the mean cost and not the median,
    /// because means are what add up over a proof. The chance's loss is the cross-entropy.
    #[inline(always)]
    pub fn slopes(&self, outputs: [f32; OUTPUTS]) -> [f32; OUTPUTS] {
        let of_cost = |answer: usize| {
            let excess = (self.log_nodes[answer] - outputs[answer]).clamp(-20.0, LOG_OUTLIER);
            self.weights[answer] * (1.0 - exp(excess))
        };
        [of_cost(0), of_cost(1), 1.0 / (1.0 + exp(-outputs[2].clamp(-20.0, 20.0))) - self.chance]
    }
}

/// Labels each board and pivot: in the first phase by a proof, and elsewhere by the planner.
pub(super) fn label<L: Learner>(
    batch: &Batch,
    model: &Arc<Pages<CostModel>>,
    questions: &[(Board, i32)],
) -> Result<Vec<Sample<L::Inputs>>, TrainError> {
    let mut solver = batch.solver(1 << 18)?.with_costs(Arc::clone(model));
    let weights = &batch.weights[0];
    let predictor = Predictor { weights, ..Predictor::built_in(batch.recipe.size) };
    let control = Control::default();
    let label = |&(board, pivot): &(Board, i32)| {
        let (position, inputs) =
            (batch.position(board), L::inputs(predictor.size, &predictor.valued(board), pivot));
        let empties = position.empties();
        if CostModel::phase_of(empties) == 0 {
            let solution = solver.solve(&position, Goal::at_least(pivot), &control);
            let chance = f32::from(u8::from(solution.bounds.lower().discs() > pivot));
            let (log_nodes, weights) =
                ([(solution.nodes as f64).ln() as f32; 2], [chance, 1.0 - chance]);
            // A question that comes twice is answered from the table, which says nothing of its cost.
            return (solution.nodes > 0).then_some(Sample { inputs, log_nodes, weights, chance });
        }
        let outlook = solver.plan(&position, pivot + 1, LABEL_LOOKAHEAD, &control).outlook;
        let value = batch.shallow_eval().value(board, VALUE_DEPTH);
        let margin = f64::from(value.0) / f64::from(Eval::DISC) - f64::from(pivot);
        let deviation = weights.endgame_errors.deviation(empties, VALUE_DEPTH, empties);
        let by_value = LOG_ODDS_PER_DEVIATION * margin / f64::from(deviation);
        let backed_up = (outlook.chance / (1.0 - outlook.chance)).ln();
        let log_odds = VALUE_SHARE * by_value + (1.0 - VALUE_SHARE) * backed_up;
        let chance = (1.0 / (1.0 + (-log_odds).exp())) as f32;
        let log_nodes = outlook.by_answer().map(|nodes| nodes.ln() as f32);
        let weights = [chance, 1.0 - chance].map(|weight| weight.max(LEAST_WEIGHT));
        Some(Sample { inputs, log_nodes, weights, chance })
    };
    Ok(questions.iter().filter_map(label).collect())
}
