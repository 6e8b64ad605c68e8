//! All that is known and believed about one position.

use std::ops::Neg;

use super::model::{Calibration, Prior, SHALLOW_EFFORT};
use crate::{
    game::{Bounds, Move, Position},
    plan::{Outlook, Retry, after_overrun, chance_of_lead, unproven},
    search::Estimate,
    store::{Hint, Prediction, StoreError, Transaction},
};

/// A move's own estimate counts as much as its parent's with this fraction of the effort.
const EFFORT_PER_PLY: f64 = 8.0;
/// The discs by which a move is taken to fall short of the one that a scout found best.
const RUNNER_UP: f64 = 2.0;

/// A static estimate in discs, for the side to move.
pub(super) type Evaluator = dyn Fn(&Position) -> i32;

/// A position up to symmetry and colour. Those nearer the end of the game sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(u8, Position);

impl NodeId {
    pub fn of(position: &Position) -> Self {
        Self(position.empties() as u8, position.canonical().0)
    }

    /// The canonical position.
    pub fn position(self) -> Position {
        self.1
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NodeInfo {
    /// As it was first reached: the orientation in which workers' tables know its relatives.
    pub position: Position,
    prior: Prior,
    pub bounds: Bounds,
    /// The stored one, or else a shallow evaluation.
    pub hint: Hint,
}

impl NodeInfo {
    pub fn read(
        txn: &Transaction,
        position: Position,
        shallow_eval: &Evaluator,
    ) -> Result<Self, StoreError> {
        let hint = txn.hint(&position)?.unwrap_or_else(|| first_look(&position, shallow_eval));
        Ok(Self {
            position,
            prior: Prior::of(&position),
            bounds: txn.fact(&position)?.bounds,
            hint,
        })
    }

    /// One move to each distinct child, the one that looked best first.
    pub fn moves(&self) -> Vec<(Move, NodeId, Position)> {
        let mut children = Vec::from_iter(self.position.children());
        children.sort_by_key(|&(turn, _)| Some(turn) != self.hint.estimate.best);
        let mut moves: Vec<(Move, NodeId, Position)> = Vec::with_capacity(children.len());
        for (turn, child) in children {
            let id = NodeId::of(&child);
            if moves.iter().all(|other| other.1 != id) {
                moves.push((turn, id, child));
            }
        }
        moves
    }

    /// The value for the side to move.
    pub fn belief(&self, model: &Calibration) -> Belief {
        let discs = self.hint.discs().into();
        Belief {
            discs,
            deviation: model.deviation(&self.position, self.prior, self.hint.effort),
            bounds: self.bounds,
        }
    }

    fn prediction(&self, threshold: i32) -> Option<Prediction> {
        self.hint.prediction.filter(|prediction| prediction.threshold == threshold)
    }

    /// The prediction for `threshold`, if more has gone into it than into the estimate of the value.
    pub fn lookahead(&self, threshold: i32) -> Option<Prediction> {
        self.prediction(threshold).filter(|prediction| prediction.effort > self.hint.effort)
    }

    /// That it reaches `threshold`, given a `belief` in its value.
    pub fn chance(&self, belief: Belief, threshold: i32) -> f64 {
        let predicted = self.lookahead(threshold).map(|prediction| prediction.chance.into());
        unproven(predicted.unwrap_or_else(|| belief.chance(threshold)))
    }

    /// What settling `threshold` still needs, given a `belief` in its value.
    pub fn outlook(&self, belief: Belief, threshold: i32, model: &Calibration) -> Outlook {
        let rest = |nodes| after_overrun(nodes, self.hint.overrun as f64, Retry::Elsewhere);
        let nodes = match self.prediction(threshold) {
            Some(prediction) => model.corrected(self.position.size(), prediction.by_answer()),
            None => self.nodes_afresh(belief, threshold, model).map(rest),
        };
        Outlook::new(nodes, self.chance(belief, threshold), belief.value())
    }

    /// The costs of all of that claim for each answer, by the model alone.
    pub fn nodes_afresh(&self, belief: Belief, threshold: i32, model: &Calibration) -> [f64; 2] {
        model.nodes(&self.position, self.prior, belief.value(), threshold)
    }

    /// The value for the side to move of `turn`, which leads to `child`.
    ///
    /// This position's scout saw further than a quick look at the child: it says that the best move
    /// is worth its estimate, and the others less. The child's own word gains weight with its effort.
    pub fn belief_in_move(&self, turn: Move, child: &Self, model: &Calibration) -> Belief {
        let own = -child.belief(model);
        let is_best = self.hint.estimate.best == Some(turn);
        let scouted = f64::from(self.hint.estimate.discs) - if is_best { 0.0 } else { RUNNER_UP };
        if child.hint.is_split || (!is_best && own.discs <= scouted) {
            return own;
        }
        let effort = child.hint.effort as f64 * EFFORT_PER_PLY;
        let weight = effort / (effort + self.hint.effort as f64 + 1.0);
        let deviation = own.deviation.min(self.belief(model).deviation);
        Belief { discs: scouted + weight * (own.discs - scouted), deviation, ..own }
    }
}

fn first_look(position: &Position, shallow_eval: &Evaluator) -> Hint {
    let discs =
        position.final_score().map_or_else(|| shallow_eval(position), |score| score.discs());
    Hint::new(Estimate { discs: discs.clamp(-64, 64), best: None }, SHALLOW_EFFORT)
}

/// A logistic distribution of a value, cut off at its proven bounds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Belief {
    pub discs: f64,
    pub deviation: f64,
    pub bounds: Bounds,
}

impl Belief {
    fn limits(self) -> (f64, f64) {
        (self.bounds.lower().discs().into(), self.bounds.upper().discs().into())
    }

    /// The likeliest value.
    pub fn value(self) -> f64 {
        let (lower, upper) = self.limits();
        self.discs.clamp(lower, upper)
    }

    /// That the value is at least the even `threshold`.
    pub fn chance(self, threshold: i32) -> f64 {
        let (lower, upper) = self.limits();
        let centre = self.discs.clamp(lower - 2.0, upper + 2.0);
        let above = |discs: f64| chance_of_lead(centre - discs, self.deviation);
        let (all, none) = (above(lower - 1.0), above(upper + 1.0));
        ((above(f64::from(threshold - 1)) - none) / (all - none)).clamp(0.0, 1.0)
    }
}

/// The same belief as the opponent holds it.
impl Neg for Belief {
    type Output = Self;

    fn neg(self) -> Self {
        Self { discs: -self.discs, bounds: -self.bounds, ..self }
    }
}
