//! The active window: the part of the claim DAG that is in memory.
//!
//! Transpositions and symmetric positions are one node, whichever jobs reach them. A node is kept
//! while something pursues an aim at it or it is a child of an open node, and it is opened only when
//! a worker is sent through it. It only caches what is stored, so any idle part can be folded away.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    choice::StepPlanner,
    node_info::{Evaluator, NodeId, NodeInfo},
    step::{NodeAim, Owner, PlanStep, WorkState},
};
use crate::{
    game::{Move, Position},
    store::{Prediction, StoreError, Transaction},
};

/// An error, and the node whose dependants it stops if it is a contradiction.
pub(super) struct NodeError {
    pub node: Option<NodeId>,
    pub error: StoreError,
}

impl NodeError {
    pub fn at(node: NodeId) -> impl Fn(StoreError) -> Self {
        move |error| Self { node: Some(node), error }
    }
}

impl From<StoreError> for NodeError {
    fn from(error: StoreError) -> Self {
        Self { node: None, error }
    }
}

/// A contradiction that an entry has met.
pub(super) struct Obstacle {
    /// The disputed position, if the contradiction lies at a single one.
    pub position: Option<Position>,
    pub description: String,
}

/// An aim that at least one step leads to.
pub(super) struct Pursuit {
    pub aim: NodeAim,
    /// The number of steps that lead to it.
    pub wanted_by: u32,
    /// How it is being proved move by move, if it is open.
    pub steps: Option<Vec<PlanStep>>,
    /// What those above were last told, if it has ever been open.
    pub standing: Option<WorkState>,
    /// The [sequel](super::choice::StepPlan::sequel) of its plan, which only the forecast counts.
    pub sequel: f64,
}

pub(super) struct GraphNode {
    pub info: NodeInfo,
    pub pursuits: Vec<Pursuit>,
    /// What was last backed up from its moves, for each threshold. Its hint has room for only one.
    /// If a claim looked cheap again whenever it was given up, its parent would waver for ever.
    pub backed_up: Vec<Prediction>,
    /// Its distinct moves while any pursuit is open, and otherwise none.
    pub children: Vec<(Move, NodeId)>,
    /// The open nodes that it is a child of.
    pub parents: Vec<NodeId>,
    /// The entries that ask about it directly.
    pub owners: Vec<Owner>,
}

impl GraphNode {
    pub fn pursuit(&self, aim: NodeAim) -> Option<&Pursuit> {
        self.pursuits.iter().find(|pursuit| pursuit.aim == aim)
    }

    pub fn pursuit_mut(&mut self, aim: NodeAim) -> Option<&mut Pursuit> {
        self.pursuits.iter_mut().find(|pursuit| pursuit.aim == aim)
    }
}

pub(super) struct Graph {
    pub planner: StepPlanner,
    pub shallow_eval: Box<Evaluator>,
    pub nodes: FxHashMap<NodeId, GraphNode>,
    /// Open nodes whose plans may be out of date.
    pub stale: BTreeSet<NodeId>,
    /// Entries for which something has changed.
    pub woken: BTreeSet<Owner>,
    /// Nodes that have lost their last pursuit, and whose units may be cancelled.
    pub abandoned: Vec<NodeId>,
    /// Positions whose claims are settled, and below which no hint is needed any longer.
    pub decided: Vec<Position>,
    /// How often a claim has taken up a step of another claim on the same position.
    pub borrowed_steps: u64,
}

impl Graph {
    pub fn new(planner: StepPlanner, shallow_eval: Box<Evaluator>) -> Self {
        let (nodes, stale, woken, abandoned, decided) = Default::default();
        Self { planner, shallow_eval, nodes, stale, woken, abandoned, decided, borrowed_steps: 0 }
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut GraphNode {
        self.nodes.get_mut(&id).expect("a node is kept while anything refers to it")
    }

    /// What is known of the node `id`, which `position` stands for if it is not in memory.
    pub fn look_up(
        &self,
        txn: &Transaction,
        id: NodeId,
        position: Position,
    ) -> Result<NodeInfo, StoreError> {
        let known = self.nodes.get(&id).map(|node| Ok(node.info));
        known.unwrap_or_else(|| NodeInfo::read(txn, position, &self.shallow_eval))
    }

    fn insert(&mut self, id: NodeId, info: NodeInfo) -> &mut GraphNode {
        self.nodes.entry(id).or_insert_with(|| {
            let (pursuits, backed_up, children, parents, owners) = Default::default();
            GraphNode { info, pursuits, backed_up, children, parents, owners }
        })
    }

    /// Starts to pursue `aim` at the position of `info`, for `owner`.
    pub fn attach(&mut self, owner: Owner, info: NodeInfo, aim: NodeAim) {
        self.insert(aim.node, info).owners.push(owner);
        self.want(aim);
    }

    pub fn detach(&mut self, owner: Owner, aim: NodeAim) {
        let GraphNode { info, owners, .. } = self.node_mut(aim.node);
        remove_one(owners, owner);
        let is_decided = info.hint.is_scouted && aim.goal.is_settled_by(info.bounds);
        let position = info.position;
        self.decided.extend(is_decided.then_some(position));
        self.release(aim);
    }

    pub fn want(&mut self, aim: NodeAim) {
        let node = self.node_mut(aim.node);
        match node.pursuit_mut(aim) {
            Some(pursuit) => pursuit.wanted_by += 1,
            None => node.pursuits.push(Pursuit {
                aim,
                wanted_by: 1,
                steps: None,
                standing: None,
                sequel: 0.0,
            }),
        }
    }

    /// Undoes one [`want`](Self::want). The last takes with it all that only this aim needed.
    pub fn release(&mut self, aim: NodeAim) {
        let pursuit = self.node_mut(aim.node).pursuit_mut(aim).expect("the aim is wanted");
        pursuit.wanted_by -= 1;
        if pursuit.wanted_by == 0 {
            self.close(aim);
            let pursuits = &mut self.node_mut(aim.node).pursuits;
            pursuits.retain(|pursuit| pursuit.aim != aim);
            if pursuits.is_empty() {
                self.abandoned.push(aim.node);
                self.drop_if_unused(aim.node);
            }
        }
    }

    /// Has `aim` pursued move by move. Its steps are chosen by the next repair.
    pub fn open(&mut self, txn: &Transaction, aim: NodeAim) -> Result<(), StoreError> {
        let node = &self.nodes[&aim.node];
        if node.children.is_empty() {
            // All are read before any is linked, so that an error leaves nothing half done.
            let read = |(turn, id, child)| Ok((turn, id, self.look_up(txn, id, child)?));
            let moves = node.info.moves().into_iter().map(read);
            for (turn, id, info) in moves.collect::<Result<Vec<_>, StoreError>>()? {
                self.insert(id, info).parents.push(aim.node);
                self.node_mut(aim.node).children.push((turn, id));
            }
        }
        let pursuit = self.node_mut(aim.node).pursuit_mut(aim).expect("the aim is wanted");
        pursuit.steps.get_or_insert_default();
        self.stale.insert(aim.node);
        Ok(())
    }

    /// Undoes [`open`](Self::open), if `aim` is open.
    pub fn close(&mut self, aim: NodeAim) {
        let pursuit = self.nodes.get_mut(&aim.node).and_then(|node| node.pursuit_mut(aim));
        let Some(steps) = pursuit.and_then(|pursuit| pursuit.steps.take()) else { return };
        steps.into_iter().for_each(|step| self.release(step.aim));
        let node = self.node_mut(aim.node);
        if node.pursuits.iter().all(|pursuit| pursuit.steps.is_none()) {
            for (_, child) in std::mem::take(&mut node.children) {
                remove_one(&mut self.node_mut(child).parents, aim.node);
                self.drop_if_unused(child);
            }
        }
    }

    fn drop_if_unused(&mut self, id: NodeId) {
        let node = &self.nodes[&id];
        if node.pursuits.is_empty() && node.parents.is_empty() {
            self.nodes.remove(&id);
        }
    }

    /// Closes every pursuit beneath which nobody is working.
    pub fn fold(&mut self) {
        let pursuits = self.nodes.values().flat_map(|node| &node.pursuits);
        let idle = pursuits.filter(|pursuit| pursuit.standing.is_some_and(|known| !known.is_busy));
        let mut idle = Vec::from_iter(idle.map(|pursuit| pursuit.aim));
        idle.sort_by_key(|aim| (aim.node, aim.goal.alpha(), aim.goal.beta()));
        for aim in idle {
            self.close(aim);
            self.wake_parents(aim.node);
        }
    }

    /// Tells the nodes and entries directly above `id` that it has changed.
    pub fn wake_parents(&mut self, id: NodeId) {
        if let Some(node) = self.nodes.get(&id) {
            self.stale.extend(&node.parents);
            self.woken.extend(&node.owners);
        }
    }

    /// Every entry whose answer may rest on `id`.
    pub fn owners_above(&self, id: NodeId) -> BTreeSet<Owner> {
        let (mut owners, mut seen, mut next) = (BTreeSet::new(), FxHashSet::default(), vec![id]);
        while let Some(id) = next.pop() {
            if let Some(node) = self.nodes.get(&id).filter(|_| seen.insert(id)) {
                owners.extend(&node.owners);
                next.extend(&node.parents);
            }
        }
        owners
    }
}

fn remove_one<T: PartialEq>(items: &mut Vec<T>, item: T) {
    let place = items.iter().position(|other| *other == item).expect("the link exists");
    items.swap_remove(place);
}
