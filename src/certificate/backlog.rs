//! The claims that still need a record: a priority queue that overflows to disk.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    claim::Cited,
    error::ScratchError,
    spool::{Replay, Spool},
};

/// The claims that are kept in memory: 22 MiB of them.
pub(super) const CAPACITY: usize = 1 << 18;

/// The most sorted runs on disk. Each has an open file and about a megabyte of buffers.
const MOST_RUNS: usize = 32;

pub(super) struct Backlog {
    capacity: usize,
    memory: BinaryHeap<Reverse<Cited>>,
    runs: Runs,
}

impl Backlog {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, memory: BinaryHeap::new(), runs: Runs::default() }
    }

    pub fn push(&mut self, cited: Cited) -> Result<(), ScratchError> {
        self.memory.push(Reverse(cited));
        if self.memory.len() >= self.capacity {
            self.runs.add(|| Ok(self.memory.pop().map(|least| least.0)))?;
        }
        if self.runs.0.len() >= MOST_RUNS {
            self.runs.0.sort_by_key(|(_, rest)| Reverse(rest.left()));
            let mut shortest = Runs(self.runs.0.split_off(MOST_RUNS / 2));
            self.runs.add(|| shortest.pop())?;
        }
        Ok(())
    }

    /// Takes out the first claim and all like it, and returns the strongest of them.
    pub fn pop(&mut self) -> Result<Option<Cited>, ScratchError> {
        let Some(mut strongest) = self.pop_if(|_| true)? else { return Ok(None) };
        while let Some(next) = self.pop_if(|next| next.claim.is_like(&strongest.claim))? {
            if !next.claim.allows(strongest.claim.discs) {
                strongest = next;
            }
        }
        Ok(Some(strongest))
    }

    fn pop_if(&mut self, wanted: impl Fn(&Cited) -> bool) -> Result<Option<Cited>, ScratchError> {
        let in_memory = self.memory.peek().map(|least| &least.0);
        let on_disk = self.runs.0.iter().map(|(head, _)| head);
        match on_disk.chain(in_memory).min().filter(|least| wanted(least)) {
            None => Ok(None),
            least if least == in_memory => Ok(self.memory.pop().map(|least| least.0)),
            Some(_) => self.runs.pop(),
        }
    }
}

/// Sorted files, each with its first claim taken out.
#[derive(Default)]
struct Runs(Vec<(Cited, Replay)>);

impl Runs {
    /// Adds a run of what `next` gives, which is in order.
    fn add(
        &mut self,
        mut next: impl FnMut() -> Result<Option<Cited>, ScratchError>,
    ) -> Result<(), ScratchError> {
        let Some(head) = next()? else { return Ok(()) };
        let mut rest = Spool::new()?;
        while let Some(cited) = next()? {
            rest.push(&cited)?;
        }
        self.0.push((head, rest.replay()?));
        Ok(())
    }

    fn pop(&mut self) -> Result<Option<Cited>, ScratchError> {
        let least = (0..self.0.len()).min_by_key(|&index| &self.0[index].0);
        let Some(index) = least else { return Ok(None) };
        let (head, rest) = &mut self.0[index];
        Ok(Some(match rest.pop()? {
            Some(next) => std::mem::replace(head, next),
            None => self.0.swap_remove(index).0,
        }))
    }
}
