//! What the hints expect of one position, and what that asks of each of its moves.

use super::State;
use crate::{
    game::{Bounds, Goal, Move, Position, Score},
    plan::Outlook,
    search::outlook,
    store::{Claim, Hint, StoreError, Transaction},
};

/// A position with all that is proven and believed of it, for its side to move.
pub(super) struct Prospect {
    pub position: Position,
    pub bounds: Bounds,
    pub estimate: i32,
    hint: Option<Hint>,
    is_derived: bool,
}

/// The answer that a position is expected to give.
pub(super) struct Plan {
    /// The score that one move must reach, and the score that none may beat.
    reach: Option<i32>,
    limit: Option<i32>,
    /// The move that should reach it.
    pub favourite: Option<Move>,
    /// What is proven of the position.
    known: Bounds,
}

impl Prospect {
    pub fn read(txn: &Transaction, position: Position, bounds: Bounds) -> Result<Self, StoreError> {
        let (hint, fact) = (txn.hint(&position)?, txn.fact(&position)?);
        let guess = || hint.map_or_else(|| outlook(&position, 0).discs as i32, |it| it.discs());
        let estimate = bounds.value().map_or_else(guess, Score::discs);
        Ok(Self {
            position,
            bounds,
            estimate: estimate.clamp(bounds.lower().discs(), bounds.upper().discs()),
            hint,
            is_derived: fact.lower_source.is_derived() || fact.upper_source.is_derived(),
        })
    }

    /// Whether it is, or was, being proved move by move.
    pub fn is_split(&self) -> bool {
        self.is_derived || self.hint.is_some_and(|hint| hint.is_split)
    }

    /// The weakest bounds that should come to answer `goal`.
    fn expected(&self, goal: Goal) -> Bounds {
        let mut value = (self.estimate + 1) & !1;
        // The scheduler goes by chances, which may point the other way than the estimate does.
        if let Some(Hint { is_split: true, prediction: Some(prediction), chosen, .. }) = self.hint
            && goal.open_thresholds(self.bounds).contains(&prediction.threshold)
        {
            let threshold = prediction.threshold & !1;
            value = if chosen.is_some() { value.max(threshold) } else { value.min(threshold - 2) };
        }
        let claim = Claim { position: self.position, goal };
        let likely = Score::new(value).map(Bounds::exact);
        let answer = claim.weakest_answer(self.bounds).or_else(|| claim.weakest_answer(likely?));
        answer.unwrap_or(self.bounds)
    }

    /// The search that `goal` should still take.
    pub fn nodes_left(&self, goal: Goal) -> f64 {
        let (expected, open) = (self.expected(goal), goal.open_thresholds(self.bounds));
        let prediction = self.hint.and_then(|hint| hint.prediction);
        let cost = |threshold| match prediction.filter(|it| it.threshold == threshold) {
            Some(it) => Outlook::new(it.by_answer(), it.chance.into(), 0.0).nodes,
            None => outlook(&self.position, threshold).nodes,
        };
        let thresholds = [expected.lower().discs(), expected.upper().discs() + 2];
        thresholds.into_iter().filter(|threshold| open.contains(threshold)).map(cost).sum()
    }

    /// How `goal` should be answered through `moves`, of which `best` reaches the lower bound.
    pub fn plan(&self, goal: Goal, best: Option<Move>, moves: &[(Move, Self)]) -> Plan {
        let (expected, all) = (self.expected(goal), Bounds::unknown(self.position.size()));
        let reach = (expected.lower() > all.lower()).then(|| expected.lower().discs());
        let limit = (expected.upper() < all.upper()).then(|| expected.upper().discs());
        let chosen = self.hint.and_then(|hint| hint.chosen.or(hint.estimate.best));
        let hopeful = moves.iter().filter(|(_, child)| -child.bounds.lower() >= expected.lower());
        let likeliest = hopeful.min_by_key(|(turn, child)| (Some(*turn) != chosen, child.estimate));
        let proven = best.filter(|_| self.bounds.lower() >= expected.lower());
        let favourite = reach.and(proven.or(likeliest.map(|(turn, _)| *turn)));
        Plan { reach, limit, favourite, known: self.bounds }
    }
}

impl Plan {
    /// The question about a move that has `bounds`, and its state if it has no worker.
    pub fn part(&self, turn: Move, bounds: Bounds) -> (Goal, State) {
        let (lower, upper) = (bounds.lower().discs(), bounds.upper().discs());
        let reach = self.reach.filter(|_| self.favourite == Some(turn) || self.limit.is_none());
        let goal = match (reach, self.limit) {
            (Some(reach), Some(limit)) => Goal::window(reach - 2, limit + 2),
            (Some(reach), None) => Some(Goal::at_least(reach)),
            (None, limit) => limit.map(Goal::at_most),
        };
        let Some(goal) = goal else { return (Goal::EXACT, State::Unneeded) };
        let is_favourite = self.favourite == Some(turn);
        let is_needed = self.limit.is_some_and(|limit| self.known.upper().discs() > limit)
            || is_favourite && !goal.is_settled_by(self.known);
        let state = match reach {
            _ if !goal.is_settled_by(bounds) && is_needed => State::Waiting,
            Some(reach) if lower >= reach => State::Proven,
            Some(reach) if upper < reach => State::Refuted,
            None if goal.is_settled_by(bounds) => State::Refuted,
            _ => State::Unneeded,
        };
        (goal, state)
    }
}

/// As [`Plan::part`], for a move to which the whole `goal` applies.
pub(super) fn on_its_own(goal: Goal, bounds: Bounds) -> (Goal, State) {
    let state = match goal.is_settled_by(bounds) {
        false => State::Waiting,
        true if bounds.upper().discs() <= goal.alpha() => State::Refuted,
        true => State::Proven,
    };
    (goal, state)
}
