//! The walk from the jobs' claims down to the leaves that workers can take.
//!
//! It is principal-variation search turned inside out. At a split position, a move that is likely
//! to be good enough gets the whole question and the others wait; if there is none, every move
//! must be refuted, and all are released together. Bounds are backed up on the way.

use std::{
    cmp::Reverse,
    collections::{HashSet, VecDeque},
};

use super::{
    Session,
    agenda::Owner,
    cost::{self, Limits, UnitSizes},
    graph::{Edge, Graph, NodeId, Place},
    roster::Roster,
};
use crate::{
    game::{Bounds, Goal},
    store::{Claim, Hint, Ledger, Proof, SourceId, StoreError},
};

/// Discs taken off a move that nobody has looked at closely.
const DOUBT: i32 = 4;
/// Discs by which another move must look better before work on a split one is set aside.
const LOYALTY: i32 = 4;

/// A claim that is ready to be a unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub node: NodeId,
    pub claim: Claim,
    pub limits: Limits,
    /// The predicted cost of the whole claim, even if the unit only scouts it.
    pub cost: f64,
    pub context: Context,
}

/// What a claim inherits from those above it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context {
    pub owner: Owner,
    /// The cost above which claims are split.
    pub target: f64,
    /// The worker that last searched the position or, failing that, its nearest ancestor.
    pub home: Option<Session>,
    /// It is needed only if an estimate turns out right, so it goes to idle workers alone.
    pub is_speculative: bool,
}

/// A claim to visit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub place: Place,
    pub goal: Goal,
    /// The parent's idea of the value, for want of a better one.
    pub estimate: Option<i32>,
    /// What an overrun of the parent says about the cost.
    pub least_cost: f64,
    pub context: Context,
}

/// A move that may still improve its position's lower bound.
struct Choice {
    child: Place,
    discs: i32,
    /// Its place in the order of trying: the higher, the sooner.
    merit: i32,
}

pub(super) struct Walk<'a, 'l> {
    graph: &'a mut Graph,
    ledger: &'a mut Ledger<'l>,
    roster: &'a Roster,
    sizes: UnitSizes,
    visited: HashSet<(NodeId, Goal)>,
    speculation: VecDeque<Visit>,
    /// In depth-first order, which finishes subtrees and so keeps the graph small.
    pub leaves: Vec<Leaf>,
}

impl<'a, 'l> Walk<'a, 'l> {
    pub fn new(
        graph: &'a mut Graph,
        ledger: &'a mut Ledger<'l>,
        roster: &'a Roster,
        sizes: UnitSizes,
    ) -> Self {
        let (visited, speculation, leaves) = Default::default();
        Self { graph, ledger, roster, sizes, visited, speculation, leaves }
    }

    /// The next claim that was put off as speculative, the soonest needed first.
    pub fn next_speculation(&mut self) -> Option<Visit> {
        self.speculation.pop_front()
    }

    /// Adds the leaves that `visit`'s claim needs now.
    pub fn visit(&mut self, visit: Visit) -> Result<(), StoreError> {
        let node = self.graph.node(self.ledger, visit.place)?;
        let claim = Claim { position: node.position, goal: visit.goal };
        let Some(claim) = claim.beyond(node.bounds) else { return Ok(()) };
        if !self.visited.insert((visit.place.id, claim.goal)) {
            return Ok(());
        }
        let context = Context { home: node.worker.or(visit.context.home), ..visit.context };
        let hint = node.hint;
        if let Some(hint) = hint.filter(|hint| hint.is_split) {
            return self.split(visit.place, claim, hint, context);
        }

        let estimate = hint.map(|hint| hint.estimate.discs).or(visit.estimate);
        let cost = cost::predict(&claim, estimate).max(visit.least_cost);
        let scout = self.sizes.scout(cost, hint.map_or(0, |hint| hint.effort), estimate.is_some());
        let limits = match (scout, hint) {
            _ if cost <= context.target => Limits::to_prove(context.target),
            (Some(scout), _) => scout,
            (None, Some(hint)) if !self.roster.is_leased(visit.place.id) => {
                let hint = Hint { is_split: true, ..hint };
                self.graph.set_hint(self.ledger, &claim.position, hint)?;
                return self.split(visit.place, claim, hint, context);
            }
            (None, _) => Limits::to_prove(context.target),
        };
        self.leaves.push(Leaf { node: visit.place.id, claim, limits, cost, context });
        Ok(())
    }

    /// Pursues `claim` through the moves of its position.
    fn split(
        &mut self,
        place: Place,
        claim: Claim,
        hint: Hint,
        context: Context,
    ) -> Result<(), StoreError> {
        let edges = self.graph.node(self.ledger, place)?.edges(claim.goal.beta());
        let bounds = self.back_up(place, &edges)?;
        let Some(Claim { goal, .. }) = claim.beyond(bounds) else { return Ok(()) };
        let (lowest, highest) = goal.open_thresholds(bounds).into_inner();
        let choices = self.choices(&edges, hint, goal, bounds)?;
        let visit = |choice: &Choice, goal: Goal| Visit {
            place: choice.child,
            goal: -goal,
            estimate: Some(-choice.discs),
            least_cost: 0.0,
            context,
        };

        if let Some(favourite) = choices.iter().find(|choice| choice.discs >= lowest - 1) {
            self.visit(Visit { least_cost: hint.overrun as f64 / 2.0, ..visit(favourite, goal) })?;
            // If its value is as expected, the others will have to be shown no better.
            let better = ((favourite.discs + 1) & !1) + 2;
            if better <= highest {
                let context = Context { is_speculative: true, ..context };
                let others = choices.iter().filter(|other| other.child.id != favourite.child.id);
                let later = |other| Visit { context, ..visit(other, Goal::at_least(better)) };
                self.speculation.extend(others.map(later));
            }
        } else {
            for choice in &choices {
                self.visit(visit(choice, Goal::at_least(lowest)))?;
            }
        }
        self.back_up(place, &edges).map(drop)
    }

    /// Tightens the bounds at `place` by those of its children, and returns them.
    fn back_up(&mut self, place: Place, edges: &[Edge]) -> Result<Bounds, StoreError> {
        let moves = edges
            .iter()
            .map(|edge| Ok((edge.turn, -self.graph.node(self.ledger, edge.child)?.bounds)))
            .collect::<Result<Vec<_>, StoreError>>()?;
        let node = self.graph.node(self.ledger, place)?;
        if let Some(proof) = Proof::of_moves(node.position, &moves)
            && node.bounds.intersect(proof.bounds()) != Some(node.bounds)
        {
            self.graph.learn(self.ledger, &proof, SourceId::DERIVED)?;
        }
        Ok(self.graph.node(self.ledger, place)?.bounds)
    }

    /// The moves that can still matter to `goal`, the most promising first.
    fn choices(
        &mut self,
        edges: &[Edge],
        parent: Hint,
        goal: Goal,
        bounds: Bounds,
    ) -> Result<Vec<Choice>, StoreError> {
        let (lowest, highest) = goal.open_thresholds(bounds).into_inner();
        let mut choices = Vec::with_capacity(edges.len());
        for edge in edges {
            let child = self.graph.node(self.ledger, edge.child)?;
            let proven = -child.bounds;
            if proven.upper().discs() < lowest {
                continue;
            }
            let opinion = child.hint.map_or(edge.discs, |hint| -hint.estimate.discs);
            let mut discs = match child.hint {
                Some(hint) if hint.effort > 0 => opinion,
                _ if parent.estimate.best == Some(edge.turn) => parent.estimate.discs,
                _ => opinion.min(parent.estimate.discs) - DOUBT,
            };
            // A move that has just beaten the others is the one whose value is wanted next.
            let is_leader = proven.lower() == bounds.lower()
                && proven.lower() > Bounds::unknown(child.position.size()).lower();
            if is_leader && lowest < highest {
                discs = discs.max(lowest);
            }
            let discs = discs.clamp(proven.lower().discs(), proven.upper().discs());
            let loyalty = if child.hint.is_some_and(|hint| hint.is_split) { LOYALTY } else { 0 };
            choices.push(Choice { child: edge.child, discs, merit: discs + loyalty });
        }
        choices.sort_by_key(|choice| Reverse(choice.merit));
        Ok(choices)
    }
}
