//! The nodes near the root that a running search has begun and finished, for another thread to read.

use std::{collections::HashMap, sync::Mutex};

use super::{Solution, tables::Proof, team::lock};
use crate::game::{Board, Bounds, Move, Size};

#[derive(Debug)]
pub(crate) struct Journal {
    empties_min: u32,
    /// With the number of searches begun.
    entries: Mutex<(HashMap<Board, Entry>, u64)>,
}

/// What has become of one node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    /// What its finished searches proved, and the nodes that their own threads spent.
    pub solution: Solution,
    /// If its last search has not finished, the number of nodes that were begun before it.
    pub begun: Option<u64>,
}

impl Journal {
    #[cfg(feature = "worker")]
    pub fn new(empties_min: u32) -> Self {
        Self { empties_min, entries: Mutex::default() }
    }

    #[inline(always)]
    pub(super) fn covers(&self, empties: u32) -> bool {
        empties >= self.empties_min
    }

    #[inline(never)]
    pub(super) fn begin(&self, board: Board, size: Size) {
        let (entries, count) = &mut *lock(&self.entries);
        let solution = Solution::proven(Bounds::unknown(size), None, 0);
        entries.entry(board).or_insert(Entry { solution, begun: None }).begun = Some(*count);
        *count += 1;
    }

    #[inline(never)]
    pub(super) fn finish(&self, board: Board, proof: Proof, nodes: u64) {
        if let Some(Entry { solution, begun }) = lock(&self.entries).0.get_mut(&board) {
            solution.raise(proof.lower, Move::placing(proof.square));
            solution.cap(proof.upper);
            (solution.nodes, *begun) = (solution.nodes + nodes, None);
        }
    }

    #[cfg(feature = "worker")]
    pub fn entry(&self, board: Board) -> Option<Entry> {
        lock(&self.entries).0.get(&board).copied()
    }
}
