//! The part of the game graph that the plan touches: a write-through cache of the ledger.
//!
//! Transpositions and symmetric positions are one node. A node keeps the orientation in which it
//! was first reached, because that is the one in which workers' tables know its relatives.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use super::Session;
use crate::{
    game::{Bounds, Move, Position},
    search::ranked_children,
    store::{Hint, Ledger, Proof, SourceId, StoreError},
};

/// A position up to symmetry and colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(Position);

impl NodeId {
    pub fn of(position: &Position) -> Self {
        Self(position.canonical().0)
    }
}

/// A position in some orientation, with its node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub id: NodeId,
    position: Position,
}

impl Place {
    pub fn of(position: Position) -> Self {
        Self { id: NodeId::of(&position), position }
    }
}

/// A legal move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub turn: Move,
    pub child: Place,
    /// The static estimate of the move, for the side that makes it.
    pub discs: i32,
}

pub(super) struct Node {
    pub position: Position,
    pub bounds: Bounds,
    pub hint: Option<Hint>,
    /// The worker that searched it last.
    pub worker: Option<Session>,
    edges: Option<Arc<[Edge]>>,
    is_used: bool,
}

impl Node {
    /// Returns whether they are new.
    fn set_bounds(&mut self, bounds: Bounds) -> bool {
        std::mem::replace(&mut self.bounds, bounds) != bounds
    }

    /// Its moves, those first that look cheapest for reaching the first `threshold` asked about.
    pub fn edges(&mut self, threshold: i32) -> Arc<[Edge]> {
        let edge = |(turn, child, discs)| Edge { turn, child: Place::of(child), discs };
        let rank = || ranked_children(&self.position, threshold).into_iter().map(edge).collect();
        self.edges.get_or_insert_with(rank).clone()
    }
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: HashMap<NodeId, Node>,
    /// The bounds of a node have changed since this was last cleared.
    pub has_learnt: bool,
}

impl Graph {
    /// The node at `place`, read from the ledger if need be. It survives the next sweep.
    pub fn node(&mut self, ledger: &Ledger, place: Place) -> Result<&mut Node, StoreError> {
        let node = match self.nodes.entry(place.id) {
            Entry::Occupied(node) => node.into_mut(),
            Entry::Vacant(slot) => slot.insert(Node {
                position: place.position,
                bounds: ledger.fact(&place.position)?.bounds,
                hint: ledger.hint(&place.position)?,
                worker: None,
                edges: None,
                is_used: true,
            }),
        };
        node.is_used = true;
        Ok(node)
    }

    /// Stores `proof`. A node that it contradicts is dropped, so that its next reader fails.
    pub fn learn(
        &mut self,
        ledger: &mut Ledger,
        proof: &Proof,
        source: SourceId,
    ) -> Result<(), StoreError> {
        let learnt = ledger.learn(proof, source);
        if let Entry::Occupied(mut node) = self.nodes.entry(NodeId::of(proof.position())) {
            match learnt {
                Ok(bounds) => self.has_learnt |= node.get_mut().set_bounds(bounds),
                Err(_) => drop(node.remove()),
            }
        }
        learnt.map(drop)
    }

    /// Stores `hint`, whose move is in the orientation of `position`.
    pub fn set_hint(
        &mut self,
        ledger: &mut Ledger,
        position: &Position,
        hint: Hint,
    ) -> Result<(), StoreError> {
        ledger.set_hint(position, hint);
        self.refresh(ledger, position)
    }

    /// Catches up with a change that was made to the ledger directly.
    pub fn refresh(&mut self, ledger: &Ledger, position: &Position) -> Result<(), StoreError> {
        let id = NodeId::of(position);
        if let Some(mut node) = self.nodes.remove(&id) {
            self.has_learnt |= node.set_bounds(ledger.fact(&node.position)?.bounds);
            node.hint = ledger.hint(&node.position)?;
            self.nodes.insert(id, node);
        }
        Ok(())
    }

    pub fn set_worker(&mut self, id: NodeId, worker: Session) {
        self.nodes.entry(id).and_modify(|node| node.worker = Some(worker));
    }

    /// Forgets every node that nobody has asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.nodes.retain(|_, node| std::mem::take(&mut node.is_used));
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.nodes.len()
    }
}
