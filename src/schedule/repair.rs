//! Bringing the plan up to date.
//!
//! A change makes the open nodes directly above it stale. Each of those, the deepest first, backs
//! up its bounds, estimate and cost and chooses its steps again, and passes on only what has changed. So
//! a result costs time in proportion to the depth of the proof, not to its size or its workers.

use super::{
    choice::{self, LOYALTY, Progress, StepPlan},
    graph::{Graph, NodeError},
    lease_table::LeaseTable,
    node_info::{NodeId, NodeInfo},
    step::{Doubt, NodeAim, PlanStep, WorkState},
};
use crate::{
    game::Position,
    plan::Outlook,
    store::{Hint, Prediction, Proof, SourceId, StoreError, Transaction},
};

/// A position decided by no more discs than this may well be asked about again.
const NEAR_MISS: i32 = 4;
/// A stored prediction is replaced once its cost, its chance or the opposite chance has changed by
/// this factor.
const STALE_FACTOR: f32 = 1.125;

impl Graph {
    /// Catches up with what the transaction says of `position`.
    pub fn refresh(&mut self, txn: &Transaction, position: &Position) -> Result<(), NodeError> {
        let id = NodeId::of(position);
        let Some(node) = self.nodes.get_mut(&id) else { return Ok(()) };
        let info = &mut node.info;
        let bounds = txn.fact(&info.position).map_err(NodeError::at(id))?.bounds;
        let hint = txn.hint(&info.position)?.unwrap_or(info.hint);
        if (bounds, hint) != (info.bounds, info.hint) {
            (info.bounds, info.hint) = (bounds, hint);
            self.stale.extend((!node.children.is_empty()).then_some(id));
            self.wake_parents(id);
        }
        Ok(())
    }

    /// Plans again wherever something has changed.
    pub fn repair(&mut self, txn: &mut Transaction, leases: &LeaseTable) -> Result<(), NodeError> {
        while let Some(id) = self.stale.pop_first() {
            if self.nodes.get(&id).is_some_and(|node| !node.children.is_empty()) {
                let has_learnt = self.back_up(txn, id).map_err(NodeError::at(id))?;
                if self.replan(txn, leases, id) || has_learnt {
                    self.wake_parents(id);
                }
            }
        }
        Ok(())
    }

    /// The state of the work beneath `step`.
    pub fn standing(&self, step: &PlanStep, leases: &LeaseTable) -> WorkState {
        let node = &self.nodes[&step.aim.node];
        if step.aim.goal.is_settled_by(node.info.bounds) {
            return WorkState::default();
        }
        let pursuit = node.pursuit(step.aim).expect("a step's aim is wanted");
        match (&pursuit.steps, pursuit.standing) {
            (Some(_), Some(standing)) => standing,
            (_, folded) => {
                let is_busy = leases.is_leased(step.aim.node);
                let left = folded.map_or(step.cost, |folded| folded.left);
                WorkState { offer: (!is_busy).then_some(Doubt::NONE), is_busy, left }
            }
        }
    }

    /// The state of the work beneath all of `steps`.
    pub fn standing_of_all(&self, steps: &[PlanStep], leases: &LeaseTable) -> WorkState {
        let mut standing = WorkState::default();
        steps.iter().for_each(|step| standing.include(step, self.standing(step, leases)));
        standing
    }

    /// Tightens the bounds of `id` by those of its children. Returns whether that is news.
    fn back_up(&mut self, txn: &mut Transaction, id: NodeId) -> Result<bool, StoreError> {
        let node = &self.nodes[&id];
        let bounds_of = |&(turn, child)| (turn, -self.nodes[&child].info.bounds);
        let moves = Vec::from_iter(node.children.iter().map(bounds_of));
        let known = node.info.bounds;
        let proof = Proof::of_moves(node.info.position, &moves);
        let Some(proof) = proof.filter(|proof| known.intersect(proof.bounds()) != Some(known))
        else {
            return Ok(false);
        };
        self.node_mut(id).info.bounds = txn.admit(&proof, SourceId::DERIVED)?;
        Ok(true)
    }

    /// Chooses the steps of each open pursuit at `id`. Returns whether those above must hear.
    fn replan(&mut self, txn: &mut Transaction, leases: &LeaseTable, id: NodeId) -> bool {
        let node = &self.nodes[&id];
        let info = node.info;
        let prospect =
            |&edge: &(_, NodeId)| self.planner.prospect(&info, edge, &self.nodes[&edge.1].info);
        let moves = Vec::from_iter(node.children.iter().map(prospect));
        let mut hint = Hint { minimax: Some(choice::minimax(&moves)), ..info.hint };
        let (mut plans, mut settled) = (Vec::new(), Vec::new());
        // Its claims choose as one. If each took the others for strangers whose work it could
        // share, two of them could swap moves for ever.
        let old = Vec::from_iter(node.pursuits.iter().flat_map(|it| &it.steps).flatten().copied());
        for pursuit in &node.pursuits {
            let (aim, Some(steps)) = (pursuit.aim, &pursuit.steps) else { continue };
            let progress = |turn, aim| {
                // A plan that is read afresh takes up the choice that was stored.
                let was_chosen = steps.is_empty() && hint.chosen == Some(turn);
                self.progress(aim, &old, was_chosen, leases)
            };
            match aim.goal.is_settled_by(info.bounds) {
                true => settled.push(aim),
                false => plans.push((aim, self.planner.plan(&info, aim.goal, &moves, progress))),
            }
        }

        for (aim, plan) in plans.iter().filter(|_| node.pursuits.len() > 1) {
            let own = node.pursuit(*aim).and_then(|it| it.steps.as_deref()).unwrap_or_default();
            let is_among =
                |steps: &[PlanStep], step: &PlanStep| steps.iter().any(|it| it.aim == step.aim);
            let is_borrowed =
                |step| !own.is_empty() && !is_among(own, step) && is_among(&old, step);
            self.borrowed_steps += u64::from(plan.steps.iter().any(is_borrowed));
        }

        let mut has_changed = !settled.is_empty();
        let factor = self.planner.model.cost_factor(info.position.size());
        let (known, effort) =
            (&mut self.node_mut(id).backed_up, hint.prediction.map_or(0, |it| it.effort));
        // The first plan comes last, so the hint is left with its prediction.
        for (_, plan) in plans.iter().rev() {
            let outlook = Outlook { nodes: plan.outlook.nodes / factor, ..plan.outlook };
            let new = Prediction::new(plan.threshold, outlook, effort);
            let old = known.extract_if(.., |old| old.threshold == new.threshold).last();
            let kept = old.filter(|old| is_close(old, &new));
            has_changed |= kept.is_none();
            known.push(kept.unwrap_or(new));
            (hint.prediction, hint.chosen) = (known.last().copied(), plan.chosen);
        }
        has_changed |= hint != info.hint;
        if hint != info.hint {
            self.set_hint(txn, id, hint);
        }
        if plans.is_empty() && !may_be_asked_again(&info, &settled) {
            self.decided.push(info.position);
        }
        for (aim, plan) in plans {
            has_changed |= self.adopt(aim, plan, leases);
        }
        settled.into_iter().for_each(|aim| self.close(aim));
        has_changed
    }

    pub fn set_hint(&mut self, txn: &mut Transaction, id: NodeId, hint: Hint) {
        let info = &mut self.node_mut(id).info;
        info.hint = hint;
        txn.set_hint(&info.position, hint);
    }

    /// The work so far on `aim`, as a position sees it whose claims' steps were `old`.
    fn progress(
        &self,
        aim: NodeAim,
        old: &[PlanStep],
        was_chosen: bool,
        leases: &LeaseTable,
    ) -> Progress {
        let node = &self.nodes[&aim.node];
        let own = old.iter().filter(|step| step.aim == aim);
        let has_begun = node.info.hint.is_split || leases.is_leased(aim.node);
        let is_chosen = was_chosen || own.clone().any(PlanStep::is_needed);
        let pursuit = node.pursuit(aim);
        // A claim that other plans want too is proved once for all of them.
        let others = pursuit.map_or(0, |pursuit| pursuit.wanted_by - own.count() as u32);
        let loyalty = if has_begun && is_chosen { LOYALTY } else { 1.0 };
        Progress {
            backed_up: node.backed_up.iter().copied().find(|it| it.threshold == aim.goal.beta()),
            discount: 1.0 / (loyalty * f64::from(1 + others)),
        }
    }

    /// Gives `aim` new steps. Returns whether its standing has changed.
    fn adopt(
        &mut self,
        aim: NodeAim,
        StepPlan { steps, nodes, sequel, .. }: StepPlan,
        leases: &LeaseTable,
    ) -> bool {
        // What both plans want is never let go.
        steps.iter().for_each(|step| self.want(step.aim));
        let standing = WorkState { left: nodes, ..self.standing_of_all(&steps, leases) };
        let pursuit = self.node_mut(aim.node).pursuit_mut(aim).expect("the aim is open");
        pursuit.sequel = sequel;
        let old = pursuit.steps.replace(steps).unwrap_or_default();
        let has_changed =
            old.is_empty() || pursuit.standing.is_none_or(|told| standing.differs_from(told));
        if has_changed {
            pursuit.standing = Some(standing);
        }
        old.into_iter().for_each(|step| self.release(step.aim));
        has_changed
    }
}

/// Whether a position whose last claims are `settled` was decided so narrowly that its hints may
/// serve another.
fn may_be_asked_again(info: &NodeInfo, settled: &[NodeAim]) -> bool {
    let is_near = |aim: &NodeAim| {
        (aim.goal.alpha() - NEAR_MISS..=aim.goal.beta() + NEAR_MISS)
            .contains(&info.hint.estimate.discs)
    };
    info.bounds.value().is_none() && settled.iter().any(is_near)
}

/// Whether `old` may stand in for `new`.
fn is_close(old: &Prediction, new: &Prediction) -> bool {
    // Chances of under a hundredth hardly move a price.
    let figures =
        |it: &Prediction| [it.nodes_if_yes, it.nodes_if_no, it.chance + 0.01, 1.01 - it.chance];
    let is_near = |(a, b): (f32, f32)| a.max(b) <= a.min(b) * STALE_FACTOR;
    old.effort == new.effort && figures(old).into_iter().zip(figures(new)).all(is_near)
}
