//! What a unit has proved so far, so that another worker can go on from there.

use std::collections::HashSet;

use super::{Claim, MAX_FINDINGS, Proof};
use crate::{
    game::{Move, Position},
    search::Journal,
};

/// A search is followed so many plies down, where a position is a few ten-thousandths of it.
const PLIES: u32 = 10;
/// Smaller positions are too many and too cheap to follow.
const EMPTIES_MIN: u32 = 18;
/// Going on below a position takes a unit for each of its open moves. That pays if so many nodes
/// have been finished there, and this part of all that the search has spent.
const NODES_MIN: u64 = 1_000_000;
const SHARE_MIN: u64 = 128;

/// The finished parts of a search. Each checkpoint of a unit takes the place of the one before.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Checkpoint {
    pub claim: Claim,
    /// The nodes spent so far.
    pub nodes: u64,
    /// Bounds on the positions of the trail and on their children.
    pub proofs: Vec<Proof>,
    /// The unfinished positions from the claim's down, each with the move that it is trying.
    pub trail: Vec<(Position, Option<Move>)>,
}

impl Checkpoint {
    /// A journal that notes enough of a search of `root`.
    pub fn journal(root: &Position) -> Journal {
        Journal::new(root.empties().saturating_sub(PLIES).max(EMPTIES_MIN))
    }

    /// How far a search of `claim` has come after `nodes`, unless that is too little to keep.
    pub fn of(claim: Claim, nodes: u64, journal: &Journal) -> Option<Self> {
        let mut this = Self { claim, nodes, proofs: Vec::new(), trail: Vec::new() };
        let own = journal.entry(claim.position.board());
        this.proofs.extend(own.and_then(|own| Proof::of_search(claim.position, own.solution)));
        this.gather(claim.position, journal, &mut HashSet::new());
        this.proofs.truncate(MAX_FINDINGS);
        this.trail.truncate(MAX_FINDINGS);
        (!this.proofs.is_empty()).then_some(this)
    }

    /// Adds what is finished at and below the unfinished `position`, if that is worth keeping.
    /// Returns the nodes that it took.
    fn gather(
        &mut self,
        position: Position,
        journal: &Journal,
        seen: &mut HashSet<Position>,
    ) -> u64 {
        let (proofs, place) = (self.proofs.len(), self.trail.len());
        self.trail.push((position, None));
        let (mut nodes, mut latest, mut open) = (0, None, Vec::new());
        for (turn, child) in position.children() {
            let entry = journal.entry(child.board());
            // The search takes a pass in its stride, and notes only the position after it.
            let begun = match child.play(Move::Pass) {
                Ok(passed) => journal.entry(passed.board()).map(|it| it.begun.unwrap_or(0)),
                Err(_) => entry.and_then(|entry| entry.begun),
            };
            if let Some(entry) = entry {
                self.proofs.extend(Proof::of_search(child, entry.solution));
                nodes += entry.solution.nodes;
            }
            if begun > latest {
                (latest, self.trail[place].1) = (begun, Some(turn));
            }
            open.extend(begun.and(Some(child)));
        }
        for child in open {
            if seen.insert(child) {
                nodes += self.gather(child, journal, seen);
            }
        }
        if nodes < NODES_MIN.max(self.nodes / SHARE_MIN) {
            self.proofs.truncate(proofs);
            self.trail.truncate(place);
        }
        nodes
    }
}
