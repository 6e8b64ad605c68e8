//! The cheapest way that can be seen to decide a claim through the moves of its position.
//!
//! Where one move should suffice, it is the one with the least cost for its chance. Where none
//! should, all must be refuted, the likeliest exception first. A window is two such claims around
//! the estimate. Everything here is a pure function of dossiers.

use super::{
    dossier::{Belief, Dossier, NodeId},
    model::{Model, OVERRUN_REST},
    sizes::Sizing,
    step::{Aim, Doubt, Role, Step},
};
use crate::game::{Goal, Move};

/// Work that has begun on a move is set aside only for one that looks this many times cheaper.
pub(super) const LOYALTY: f64 = 2.0;
/// The advantage of a move that has been split at some time, and so is partly proved.
const HEAD_START: f64 = 1.5;
/// The most moves that are scouted beside the favourite.
const RIVALS: usize = 2;
/// A second move is worth an idle worker if the favourite's chance is below this.
const SAFE_CHANCE: f64 = 0.7;
/// The chance that the estimate of an exact value is not too high.
const GUESS_HOLDS: f64 = 0.75;

/// The models, and the cluster that they are applied to.
pub(super) struct Planner {
    pub model: Model,
    pub sizing: Sizing,
}

/// A move of a split position.
pub(super) struct Prospect<'a> {
    turn: Move,
    id: NodeId,
    child: &'a Dossier,
    /// For the side that makes the move.
    belief: Belief,
}

/// The steps towards one claim, in the order of doing.
#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    /// The predicted cost of the steps that it no longer needs, because they are proved.
    pub done: f64,
}

impl Planner {
    /// The step that pursues `goal` at a position that no move leads to.
    pub fn first_step(&self, dossier: &Dossier, goal: Goal) -> Step {
        let belief = dossier.belief(&self.model);
        let (first, second) = thresholds(belief, goal);
        let nodes = |threshold| self.model.nodes(dossier.shape, belief.margin(threshold));
        let is_single = goal.open_thresholds(dossier.bounds).count() == 1;
        Step {
            aim: Aim { node: NodeId::of(&dossier.position), goal, only_scout: false },
            role: Role::Needed,
            doubt: Doubt::NONE,
            cost: (nodes(first) + second.map_or(0.0, nodes)).max(least_cost(dossier)),
            chance: is_single.then(|| belief.chance(first)),
        }
    }

    pub fn prospect<'a>(
        &self,
        parent: &Dossier,
        (turn, id): (Move, NodeId),
        child: &'a Dossier,
    ) -> Prospect<'a> {
        Prospect { turn, id, child, belief: parent.belief_in_move(turn, child, &self.model) }
    }

    /// How to pursue `goal` at `parent`, whose bounds do not settle it. `discount` says by what
    /// factor the work already done has cut the price of an aim.
    pub fn plan(
        &self,
        parent: &Dossier,
        goal: Goal,
        moves: &[Prospect],
        discount: impl Fn(Aim) -> f64,
    ) -> Plan {
        let belief = Belief { discs: outlook(moves).into(), ..parent.belief(&self.model) };
        let (first, second) = thresholds(belief, goal);
        let mut plan = Plan::default();
        let mut doubt = Doubt::NONE;
        for threshold in [first].into_iter().chain(second) {
            let part = match moves.iter().any(|turn| turn.belief.margin(threshold) > 0.0) {
                true => self.one_of(parent, moves, threshold, &discount),
                false => self.all_of(moves, threshold, belief.chance(threshold)),
            };
            let steps = part.steps.into_iter();
            plan.steps.extend(steps.map(|step| Step { doubt: step.doubt + doubt, ..step }));
            plan.done += part.done;
            doubt = Doubt::of(GUESS_HOLDS);
        }
        // An overrun shows that the parts cost more than they seem to.
        let needed = plan.steps.iter().filter(|step| step.role == Role::Needed);
        let seeming = needed.map(|step| step.cost).sum::<f64>() + plan.done;
        let scale = (parent.hint.overrun as f64 / seeming).max(1.0);
        plan.steps.iter_mut().for_each(|step| step.cost *= scale);
        Plan { done: plan.done * scale, ..plan }
    }

    /// The step that asks whether `turn` reaches `threshold`.
    fn step(&self, turn: &Prospect, threshold: i32) -> Step {
        let nodes = self.model.nodes(turn.child.shape, -turn.belief.margin(threshold));
        Step {
            aim: aim(turn, threshold),
            role: Role::Needed,
            doubt: Doubt::NONE,
            cost: nodes.max(least_cost(turn.child)),
            chance: Some(1.0 - turn.belief.chance(threshold)),
        }
    }

    /// The cost of showing that `turn` reaches `threshold` over the chance that it does, if it is
    /// `bonus` standard errors better than it looks.
    fn price(&self, turn: &Prospect, threshold: i32, bonus: f64) -> f64 {
        let belief =
            Belief { discs: turn.belief.discs + bonus * turn.belief.deviation, ..turn.belief };
        let nodes = self.model.nodes(turn.child.shape, -belief.margin(threshold).max(1.0));
        nodes / belief.chance(threshold).max(f64::EPSILON)
    }

    fn one_of(
        &self,
        parent: &Dossier,
        moves: &[Prospect],
        threshold: i32,
        discount: impl Fn(Aim) -> f64,
    ) -> Plan {
        let priced = |turn: &Prospect| {
            // An overrun leaves the move that it was trying half proved in a worker's table.
            let was_tried = parent.hint.overrun > 0 && parent.hint.estimate.best == Some(turn.turn);
            let start = if was_tried || turn.child.hint.is_split { HEAD_START } else { 1.0 };
            self.price(turn, threshold, 0.0) * discount(aim(turn, threshold)) / start
        };
        let open = moves.iter().filter(|turn| turn.belief.bounds.upper().discs() >= threshold);
        let mut ranked = Vec::from_iter(open.map(|turn| (priced(turn), turn)));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (favourite, rivals) = (ranked[0].1, &ranked[1..ranked.len().min(1 + RIVALS)]);
        let mut main = self.step(favourite, threshold);

        // Once the favourite has been looked at, so are the moves that may yet turn out cheaper.
        let mut steps = Vec::new();
        if favourite.child.hint.is_scouted {
            let to_beat = self.price(favourite, threshold, 0.0);
            for &(_, rival) in rivals {
                let (step, hint) = (self.step(rival, threshold), &rival.child.hint);
                let cost = step.cost.min(main.cost);
                let is_unseen = Sizing::lacks(self.sizing.scouting(cost, step.chance, hint), hint);
                if is_unseen
                    && !hint.is_split
                    && self.price(rival, threshold, 1.0) * LOYALTY < to_beat
                {
                    let aim = Aim { only_scout: true, ..step.aim };
                    steps.push(Step { aim, role: Role::Optional, cost, ..step });
                }
            }
        }
        if !steps.is_empty() && !favourite.child.hint.is_split {
            main.doubt = Doubt::AFTER_SCOUTS;
        }
        steps.push(main);

        let chance = favourite.belief.chance(threshold);
        if let Some(&(_, rival)) = rivals.first().filter(|_| chance < SAFE_CHANCE) {
            let doubt = Doubt::SPECULATIVE + Doubt::of(1.0 - chance);
            steps.push(Step { role: Role::Optional, doubt, ..self.step(rival, threshold) });
        }
        Plan { steps, done: 0.0 }
    }

    /// `exception` is the chance that some move reaches `threshold` after all.
    fn all_of(&self, moves: &[Prospect], threshold: i32, exception: f64) -> Plan {
        let mut plan = Plan::default();
        for turn in moves {
            let step = self.step(turn, threshold);
            match turn.belief.bounds.upper().discs() < threshold {
                true => plan.done += step.cost,
                false => plan.steps.push(step),
            }
        }
        let threat = |step: &Step| step.chance.map_or(0.0, |refuted| 1.0 - refuted);
        plan.steps.sort_by(|a, b| threat(b).total_cmp(&threat(a)));
        // Siblings' errors go together, so their threats add up to no more than the position's.
        let total = plan.steps.iter().map(threat).sum::<f64>();
        let scale = (exception.min(0.9) / total).min(1.0);
        let mut need = 1.0;
        for step in &mut plan.steps {
            step.doubt = Doubt::of(need);
            need -= threat(step) * scale;
        }
        plan
    }
}

/// The estimate of a position that follows from those of its moves.
pub(super) fn outlook(moves: &[Prospect]) -> i32 {
    moves.iter().map(|turn| turn.belief.value().round() as i32).max().unwrap_or(0)
}

/// The one or two thresholds that decide `goal` if the value is as believed.
fn thresholds(belief: Belief, goal: Goal) -> (i32, Option<i32>) {
    let (lowest, highest) = goal.open_thresholds(belief.bounds).into_inner();
    let guess = (belief.value() / 2.0).round() as i32 * 2;
    let first = guess.min(highest).max(lowest);
    (first, (first == guess && first < highest).then_some(first + 2))
}

/// A move reaches `threshold` unless the reply reaches the next score above its negation.
fn aim(turn: &Prospect, threshold: i32) -> Aim {
    Aim { node: turn.id, goal: Goal::at_least(2 - threshold), only_scout: false }
}

fn least_cost(dossier: &Dossier) -> f64 {
    dossier.hint.overrun as f64 * OVERRUN_REST
}
