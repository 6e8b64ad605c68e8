//! A growing book in memory: positions up to symmetry, joined by moves, with scores backed up.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Index,
};

use super::select::Priorities;
use crate::{
    game::Position,
    store::{StoredScore, past_pass},
};

/// A position that is not solved errs by at least this much, even if its best move is solved.
const LEAST_ERROR: f64 = 0.5;

/// Each ply of book above a leaf shrinks the leaf's error by this factor. That is less than a ply of
/// search does, because a book looks at few of the alternatives.
const ERROR_PER_PLY: f64 = 0.96;

pub(super) type NodeId = u32;

/// A move. Symmetric moves are one edge.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub child: NodeId,
    /// Turns the child's score into the move's: -1, or 1 if the opponent must pass.
    pub sign: f32,
}

pub(super) struct Node {
    /// Canonical, and not a forced pass.
    position: Position,
    /// A leaf's by search, and otherwise its best move's. An error of 0 means that it is solved.
    pub score: StoredScore,
    /// Empty for a leaf.
    pub edges: Box<[Edge]>,
    parents: Vec<NodeId>,
    /// Whether a thread is expanding it.
    pub is_busy: bool,
    pub priorities: Priorities,
}

impl Node {
    pub fn is_solved(&self) -> bool {
        self.score.error == 0.0
    }
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    ids: HashMap<Position, NodeId>,
    /// The nodes whose scores are not saved.
    changed: HashSet<NodeId>,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

/// The distinct canonical positions after the moves of `position`, each with the sign of its edge.
fn children(position: &Position) -> Vec<(Position, f64)> {
    let mut children = Vec::new();
    for (child, has_passed) in position.children().map(|(_, child)| past_pass(&child)) {
        let child = (child.canonical().0, if has_passed { 1.0 } else { -1.0 });
        if !children.contains(&child) {
            children.push(child);
        }
    }
    children
}

impl Graph {
    /// The graph of a book's `scores`, in which children come before their parents.
    pub fn load<E>(
        scores: impl Iterator<Item = Result<(Position, StoredScore), E>>,
    ) -> Result<Self, E> {
        let mut graph = Self::default();
        for found in scores {
            let (position, score) = found?;
            let id = graph.add(position, score);
            graph.changed.remove(&id);
            if score.leaf.is_none() && graph.new_children(id).0.is_empty() {
                graph.expand(id, &[]);
            }
        }
        Ok(graph)
    }

    pub fn len(&self) -> u64 {
        self.nodes.len() as u64
    }

    /// The node of `position`, which becomes a leaf with `score` if it is new.
    pub fn add(&mut self, position: Position, score: StoredScore) -> NodeId {
        *self.ids.entry(position).or_insert_with(|| {
            let (id, priorities) = (self.nodes.len() as NodeId, Priorities::default());
            let (edges, parents, is_busy) = Default::default();
            let mut node = Node { position, score, edges, parents, is_busy, priorities };
            node.priorities = Priorities::of_leaf(&node);
            self.nodes.push(node);
            self.changed.insert(id);
            id
        })
    }

    /// The children of `leaf` that are not in the graph, and the best score of its other moves.
    pub fn new_children(&self, leaf: NodeId) -> (Vec<(Position, f64)>, f64) {
        let (known, new): (Vec<_>, Vec<_>) =
            children(&self[leaf].position).into_iter().partition(|it| self.ids.contains_key(&it.0));
        let scores = known.iter().map(|(child, sign)| sign * self[self.ids[child]].score.discs);
        (new, scores.fold(f64::NEG_INFINITY, f64::max))
    }

    pub fn set_busy(&mut self, leaf: NodeId, is_busy: bool) {
        self.nodes[leaf as usize].is_busy = is_busy;
        self.back_up(leaf);
    }

    /// Joins `leaf` to its children, of which those that were new have `scores`.
    pub fn expand(&mut self, leaf: NodeId, scores: &[(Position, StoredScore)]) {
        for &(child, score) in scores {
            self.add(child, score);
        }
        let edge =
            |(child, sign): (Position, f64)| Edge { child: self.ids[&child], sign: sign as f32 };
        let edges: Box<[_]> = children(&self[leaf].position).into_iter().map(edge).collect();
        for edge in &edges {
            self.nodes[edge.child as usize].parents.push(leaf);
        }
        self.nodes[leaf as usize].edges = edges;
        self.set_busy(leaf, false);
    }

    /// The scores that have changed since the last call.
    pub fn take_changes(&mut self) -> Vec<(Position, StoredScore)> {
        let nodes = self.changed.drain().map(|id| &self.nodes[id as usize]);
        nodes.map(|node| (node.position, node.score)).collect()
    }

    /// What the move `edge` is worth.
    pub fn worth(&self, edge: Edge) -> f64 {
        f64::from(edge.sign) * self[edge.child].score.discs
    }

    /// Brings `from` and all its ancestors up to date, each after all its children.
    fn back_up(&mut self, from: NodeId) {
        let mut stale = BTreeSet::from([(0, from)]);
        while let Some((_, id)) = stale.pop_first() {
            let score = self.minimax(&self[id]).unwrap_or(self[id].score);
            if std::mem::replace(&mut self.nodes[id as usize].score, score) != score {
                self.changed.insert(id);
            }
            self.nodes[id as usize].priorities = Priorities::of(self, &self[id]);
            stale.extend(self[id].parents.iter().map(|&it| (self[it].position.empties(), it)));
        }
    }

    /// The score of `node` by its moves, unless it is a leaf.
    fn minimax(&self, node: &Node) -> Option<StoredScore> {
        let rank = |edge: &Edge| (self.worth(*edge), self[edge.child].score.depth);
        let best = *node.edges.iter().reduce(|a, b| if rank(b) > rank(a) { b } else { a })?;
        let (discs, below) = (self.worth(best), &self[best.child]);
        let is_wipe_out = below.is_solved() && discs == f64::from(node.position.size().squares());
        let error = match is_wipe_out || node.edges.iter().all(|it| self[it.child].is_solved()) {
            true => 0.0,
            false => (below.score.error * ERROR_PER_PLY).max(LEAST_ERROR),
        };
        Some(StoredScore { discs, error, depth: below.score.depth + 1, leaf: None })
    }
}
