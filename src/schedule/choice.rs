//! The cheapest way that can be seen to decide a claim through the moves of its position.
//!
//! Where one move should suffice, it is the one with the least cost for its chance. Where none
//! should, all must be refuted, the likeliest exception first. A window is two such claims around
//! the estimate. Everything here is a pure function of node infos.

use super::{
    model::Calibration,
    node_info::{Belief, NodeId, NodeInfo},
    sizes::Sizing,
    step::{Doubt, NodeAim, PlanStep, StepRole},
};
use crate::{
    game::{Goal, Move},
    plan::{Outlook, is_clear},
    store::Prediction,
};

/// Work that has begun on a move is set aside only for one that looks this many times cheaper.
pub(super) const LOYALTY: f64 = 2.0;
/// The advantage of a move that is partly proved, by more than its predicted cost shows.
const HEAD_START: f64 = 1.5;
/// The most moves that are scouted beside the favourite.
const RIVALS: usize = 2;
/// A longer lookahead may find a move this many times cheaper.
const LOOKAHEAD_LUCK: f64 = 4.0;
/// A second move is worth an idle worker if the favourite's chance is below this.
const SAFE_CHANCE: f64 = 0.7;
/// The chance that the estimate of an exact value is not too high.
const GUESS_HOLDS: f64 = 0.75;

/// The models, and the cluster that they are applied to.
pub(super) struct StepPlanner {
    pub model: Calibration,
    pub sizing: Sizing,
}

/// A move of a split position.
pub(super) struct Prospect<'a> {
    turn: Move,
    id: NodeId,
    child: &'a NodeInfo,
    /// For the side that makes the move.
    belief: Belief,
}

/// What the work so far says about the claim that a move leads to.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    /// For the side that replies, if it has been backed up from that side's moves.
    pub backed_up: Option<Prediction>,
    /// The factor on its price for being under way, or wanted elsewhere too.
    pub discount: f64,
}

/// A move that may yet reach a threshold.
struct Candidate<'a> {
    prospect: &'a Prospect<'a>,
    /// The prospect's, with the latest prediction for that threshold.
    child: NodeInfo,
    /// Of its reaching the threshold.
    outlook: Outlook,
    /// The factor by which its costs have been corrected.
    correction: f64,
    discount: f64,
}

impl Candidate<'_> {
    /// The step that asks whether it reaches `threshold`.
    fn step(&self, threshold: i32) -> PlanStep {
        PlanStep {
            aim: aim(self.prospect, threshold),
            role: StepRole::Part,
            doubt: Doubt::NONE,
            cost: self.outlook.nodes,
            uncorrected: self.outlook.nodes / self.correction,
            chance: Some(1.0 - self.outlook.chance),
        }
    }
}

/// How to settle one threshold, or all that a goal needs.
pub(super) struct StepPlan {
    /// In the order of doing.
    pub steps: Vec<PlanStep>,
    /// The nodes that all of it still needs.
    pub nodes: f64,
    /// The mean nodes of a second threshold that is not planned, but follows if the first surprises.
    pub sequel: f64,
    /// The first threshold, its outlook as backed up from the moves, and the move that should suffice.
    pub threshold: i32,
    pub outlook: Outlook,
    pub chosen: Option<Move>,
}

impl StepPlanner {
    /// The step that pursues `goal` at a position that no move leads to.
    pub fn first_step(&self, info: &NodeInfo, goal: Goal) -> PlanStep {
        let belief = info.belief(&self.model);
        let (first, second) = thresholds(belief, goal);
        let nodes = |threshold| info.outlook(belief, threshold, &self.model).nodes;
        // A window that the value clearly lies beyond is a single question too.
        let (open, chance) = (goal.open_thresholds(info.bounds), info.chance(belief, first));
        let edge = if chance > 0.5 { open.end() } else { open.start() };
        let is_single = open.start() == open.end() || (first == *edge && is_clear(chance));
        let cost = nodes(first) + second.map_or(0.0, nodes);
        PlanStep {
            aim: NodeAim { node: NodeId::of(&info.position), goal, only_scout: false },
            role: StepRole::Part,
            doubt: Doubt::NONE,
            cost,
            uncorrected: cost / self.model.cost_factor(info.position.size()),
            chance: is_single.then_some(chance),
        }
    }

    pub fn prospect<'a>(
        &self,
        parent: &NodeInfo,
        (turn, id): (Move, NodeId),
        child: &'a NodeInfo,
    ) -> Prospect<'a> {
        Prospect { turn, id, child, belief: parent.belief_in_move(turn, child, &self.model) }
    }

    /// How to pursue `goal` at `parent`, whose bounds do not settle it.
    pub fn plan(
        &self,
        parent: &NodeInfo,
        goal: Goal,
        moves: &[Prospect],
        progress: impl Fn(Move, NodeAim) -> Progress,
    ) -> StepPlan {
        let belief = Belief { discs: minimax(moves).into(), ..parent.belief(&self.model) };
        let (first, second) = thresholds(belief, goal);
        let overrun = parent.hint.overrun as f64 / if second.is_some() { 2.0 } else { 1.0 };
        let part = |threshold| {
            let candidates = self.candidates(moves, threshold, overrun, &progress);
            let mut outlooks = Vec::from_iter(candidates.iter().map(|it| it.outlook));
            let outlook = Outlook::of_moves(&mut outlooks);
            let (steps, chosen) = match outlooks.iter().any(|outlook| outlook.chance > 0.5) {
                true => self.one_of(parent, &candidates, threshold),
                false => (all_of(&candidates, threshold, belief.chance(threshold)), None),
            };
            StepPlan { steps, nodes: outlook.nodes, sequel: 0.0, threshold, outlook, chosen }
        };
        let mut plan = part(first);
        if let Some(StepPlan { steps, nodes, .. }) = second.map(part) {
            let doubt = Doubt::of(GUESS_HOLDS);
            plan.steps.extend(
                steps.into_iter().map(|step| PlanStep { doubt: step.doubt + doubt, ..step }),
            );
            plan.nodes += nodes;
        } else {
            let (open, chance) = (goal.open_thresholds(belief.bounds), plan.outlook.chance);
            let next = [(first + 2, chance), (first - 2, 1.0 - chance)].into_iter();
            let next = next.filter(|(threshold, _)| open.contains(threshold));
            plan.sequel = next.map(|(threshold, chance)| chance * part(threshold).nodes).sum();
        }
        plan
    }

    /// The `moves` that are not known to fall short of `threshold`, at a claim that has had an
    /// attempt of `overrun` nodes.
    fn candidates<'a>(
        &self,
        moves: &'a [Prospect],
        threshold: i32,
        overrun: f64,
        progress: impl Fn(Move, NodeAim) -> Progress,
    ) -> Vec<Candidate<'a>> {
        let is_open = |turn: &Prospect| turn.belief.bounds.upper().discs() >= threshold;
        let candidate = |prospect: &'a Prospect| {
            let Progress { backed_up, discount } =
                progress(prospect.turn, aim(prospect, threshold));
            let mut child = *prospect.child;
            child.hint.prediction = backed_up.or(child.hint.prediction);
            let outlook = child.outlook(-prospect.belief, 2 - threshold, &self.model).opposite();
            let correction = self.model.cost_factor(child.position.size());
            Candidate { prospect, child, outlook, correction, discount }
        };
        let mut candidates =
            Vec::from_iter(moves.iter().filter(|turn| is_open(turn)).map(candidate));
        if overrun > 0.0 {
            // The overrun shows that the parts cost more than they seemed to.
            let afresh = |Prospect { child, belief, .. }: &Prospect| {
                let nodes = child.nodes_afresh(-*belief, 2 - threshold, &self.model);
                Outlook::new(nodes, child.chance(-*belief, 2 - threshold), 0.0).nodes
            };
            let at_first = |it: &Candidate| match it.prospect.child.hint.is_split {
                true => Outlook { nodes: it.outlook.nodes.max(afresh(it.prospect)), ..it.outlook },
                false => it.outlook,
            };
            let open =
                Outlook::of_moves(&mut Vec::from_iter(candidates.iter().map(at_first))).nodes;
            let done = moves.iter().filter(|turn| !is_open(turn)).map(afresh).sum::<f64>();
            let scale = (overrun / (open + done)).max(1.0);
            for whole in candidates.iter_mut().filter(|it| !it.prospect.child.hint.is_split) {
                whole.outlook.nodes *= scale;
            }
        }
        candidates
    }

    /// The cost of showing that a move reaches `threshold` over the chance that it does, if it is
    /// `bonus` standard errors better than it looks.
    fn price(&self, candidate: &Candidate, threshold: i32, bonus: f64) -> f64 {
        let (child, belief) = (&candidate.child, candidate.prospect.belief);
        if child.lookahead(2 - threshold).is_some() {
            return candidate.outlook.price() / LOOKAHEAD_LUCK.powf(bonus);
        }
        let hoped = Belief { discs: belief.discs + bonus * belief.deviation, ..belief };
        // A move is no bargain for being quick to refute.
        let holding =
            |belief: Belief| -Belief { discs: belief.discs.max(threshold.into()), ..belief };
        let afresh = |belief| child.nodes_afresh(holding(belief), 2 - threshold, &self.model)[1];
        let [mut nodes, _] = match child.hint.is_split || belief.discs >= threshold.into() {
            true => candidate.outlook.by_answer(),
            false => {
                child.outlook(holding(belief), 2 - threshold, &self.model).opposite().by_answer()
            }
        };
        if bonus > 0.0 {
            nodes *= afresh(hoped) / afresh(belief);
        }
        let chance = 1.0 - child.chance(-hoped, 2 - threshold);
        Outlook { nodes, chance, ..candidate.outlook }.price()
    }

    /// The steps for a claim that one of `candidates` should prove, and the move of the favourite.
    fn one_of(
        &self,
        parent: &NodeInfo,
        candidates: &[Candidate],
        threshold: i32,
    ) -> (Vec<PlanStep>, Option<Move>) {
        let priced = |candidate: &Candidate| {
            // An overrun leaves the move that it was trying half proved in a worker's table. A
            // lookahead sees that for itself.
            let (child, turn) = (&candidate.child, candidate.prospect.turn);
            let was_tried = parent.hint.overrun > 0 && parent.hint.estimate.best == Some(turn);
            let has_start =
                (was_tried || child.hint.is_split) && child.lookahead(2 - threshold).is_none();
            self.price(candidate, threshold, 0.0) * candidate.discount
                / if has_start { HEAD_START } else { 1.0 }
        };
        let mut ranked = Vec::from_iter(candidates.iter().map(|it| (priced(it), it)));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (favourite, rivals) = (ranked[0].1, &ranked[1..ranked.len().min(1 + RIVALS)]);
        let (mut main, hint) = (favourite.step(threshold), &favourite.child.hint);

        // Once the favourite has been looked at, so are the moves that may yet turn out cheaper.
        let mut steps = Vec::new();
        if hint.is_scouted {
            let to_beat = self.price(favourite, threshold, 0.0);
            for &(_, rival) in rivals {
                let (step, child) = (rival.step(threshold), &rival.child);
                let cost = step.cost.min(main.cost);
                let effort = self.sizing.scouting(cost, step.chance, &child.hint);
                let is_unseen = match child.lookahead(2 - threshold) {
                    Some(_) => Sizing::exceeds(effort, &child.hint),
                    None => Sizing::lacks(effort, &child.hint),
                };
                if is_unseen
                    && !child.hint.is_split
                    && self.price(rival, threshold, 1.0) * LOYALTY < to_beat
                {
                    let aim = NodeAim { only_scout: true, ..step.aim };
                    steps.push(PlanStep { aim, role: StepRole::Optional, cost, ..step });
                }
            }
        }
        if !steps.is_empty() && !hint.is_split {
            main.doubt = Doubt::AFTER_SCOUTS;
        }
        steps.push(PlanStep { role: StepRole::Chosen, ..main });

        let chance = favourite.outlook.chance;
        if let Some(&(_, rival)) = rivals.first().filter(|_| chance < SAFE_CHANCE) {
            let doubt = Doubt::SPECULATIVE + Doubt::of(1.0 - chance);
            steps.push(PlanStep { role: StepRole::Optional, doubt, ..rival.step(threshold) });
        }
        (steps, Some(favourite.prospect.turn))
    }
}

/// The steps that refute all `candidates`. `exception` is the chance that one reaches `threshold`
/// after all.
fn all_of(candidates: &[Candidate], threshold: i32, exception: f64) -> Vec<PlanStep> {
    let mut steps = Vec::from_iter(candidates.iter().map(|it| it.step(threshold)));
    let threat = |step: &PlanStep| step.chance.map_or(0.0, |refuted| 1.0 - refuted);
    steps.sort_by(|a, b| threat(b).total_cmp(&threat(a)));
    // Siblings' errors go together, so their threats add up to no more than the position's.
    let total = steps.iter().map(threat).sum::<f64>();
    let scale = (exception.min(0.9) / total).min(1.0);
    let mut need = 1.0;
    for step in &mut steps {
        step.doubt = Doubt::of(need);
        need -= threat(step) * scale;
    }
    steps
}

/// The estimate of a position that follows from those of its moves.
pub(super) fn minimax(moves: &[Prospect]) -> i32 {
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
fn aim(turn: &Prospect, threshold: i32) -> NodeAim {
    NodeAim { node: turn.id, goal: Goal::at_least(2 - threshold), only_scout: false }
}
