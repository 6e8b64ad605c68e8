//! Sorting more items than memory holds, through [spools](super::spool) of sorted runs.
//!
//! Items may still be added while the least are taken out, which a certificate needs and the
//! libraries for external sorting do not offer.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
    io, iter, mem,
    path::PathBuf,
};

use super::spool::{Replay, Spool, Spooled};

/// The most runs on disk. Each has an open file and half a megabyte of buffers.
const MOST_RUNS: usize = 32;

/// A priority queue that overflows to disk.
pub(crate) struct Sorter<T> {
    folder: PathBuf,
    /// The most items in memory.
    capacity: usize,
    memory: BinaryHeap<Reverse<T>>,
    runs: Runs<T>,
}

impl<T: Ord + Spooled> Sorter<T> {
    pub fn new(folder: PathBuf, capacity: usize) -> Self {
        Self { folder, capacity, memory: BinaryHeap::new(), runs: Runs::new([]) }
    }

    pub fn push(&mut self, item: T) -> io::Result<()> {
        self.memory.push(Reverse(item));
        if self.memory.len() >= self.capacity {
            let sorted = self.take_memory().map(Ok);
            self.runs.add(sorted, Spool::in_folder(&self.folder))?;
        }
        if self.runs.heads.len() >= MOST_RUNS {
            let mut all = mem::replace(&mut self.runs, Runs::new([])).into_list();
            all.sort_by_key(|(_, rest)| Reverse(rest.left()));
            let mut shortest = Runs::new(all.split_off(MOST_RUNS / 2));
            self.runs = Runs::new(all);
            let merged = iter::from_fn(|| shortest.pop().transpose());
            self.runs.add(merged, Spool::in_folder(&self.folder))?;
        }
        Ok(())
    }

    /// Takes out the least item, if it is `wanted`.
    pub fn pop_if(&mut self, wanted: impl Fn(&T) -> bool) -> io::Result<Option<T>> {
        match (self.memory.peek().map(|least| &least.0), self.runs.peek()) {
            (Some(least), other) if other.is_none_or(|other| least <= other) => {
                Ok(wanted(least).then(|| self.memory.pop()).flatten().map(|least| least.0))
            }
            (_, Some(least)) if wanted(least) => self.runs.pop(),
            _ => Ok(None),
        }
    }

    /// All the items in order. It is quicker than taking them out one by one.
    #[cfg(any(test, feature = "cluster"))]
    pub fn finish(mut self) -> impl Iterator<Item = io::Result<T>> {
        let mut memory = self.take_memory().peekable();
        iter::from_fn(move || {
            let next = memory.next_if(|least| self.runs.peek().is_none_or(|other| least <= other));
            next.map(Ok).or_else(|| self.runs.pop().transpose())
        })
    }

    fn take_memory(&mut self) -> impl Iterator<Item = T> + use<T> {
        let mut items = mem::take(&mut self.memory).into_vec();
        items.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        items.into_iter().map(|item| item.0)
    }
}

/// Sorted spools, each with its first item taken out.
struct Runs<T> {
    /// Those items, each with the place of its run.
    heads: BinaryHeap<Reverse<(T, usize)>>,
    rests: Vec<Option<Replay<T>>>,
}

impl<T: Ord + Spooled> Runs<T> {
    fn new(runs: impl IntoIterator<Item = (T, Replay<T>)>) -> Self {
        let placed = |(place, (head, rest))| (Reverse((head, place)), Some(rest));
        let (heads, rests) = runs.into_iter().enumerate().map(placed).unzip();
        Self { heads, rests }
    }

    fn into_list(mut self) -> Vec<(T, Replay<T>)> {
        let run =
            |Reverse((head, place)): Reverse<(T, usize)>| Some((head, self.rests[place].take()?));
        self.heads.into_iter().filter_map(run).collect()
    }

    fn add(
        &mut self,
        mut sorted: impl Iterator<Item = io::Result<T>>,
        mut rest: Spool<T>,
    ) -> io::Result<()> {
        let Some(head) = sorted.next().transpose()? else { return Ok(()) };
        sorted.try_for_each(|item| rest.push(&item?))?;
        self.heads.push(Reverse((head, self.rests.len())));
        self.rests.push(Some(rest.read()));
        Ok(())
    }

    fn peek(&self) -> Option<&T> {
        self.heads.peek().map(|Reverse((head, _))| head)
    }

    fn pop(&mut self) -> io::Result<Option<T>> {
        let Some(mut least) = self.heads.peek_mut() else { return Ok(None) };
        let rest = &mut self.rests[least.0.1];
        if let Some(next) = rest.as_mut().and_then(Iterator::next).transpose()? {
            return Ok(Some(mem::replace(&mut least.0.0, next)));
        }
        *rest = None;
        Ok(Some(PeekMut::pop(least).0.0))
    }
}

#[test]
fn items_come_out_as_a_sort_in_memory_gives_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for (count, capacity) in [(0, 5), (1, 5), (2500, 2500), (8000, 7), (30_000, 10_000)] {
        let mut rows = Vec::from_iter((0..count).map(|_| [0; 32].map(|_| random.u8(..2))));
        let mut sorter = Sorter::new(std::env::temp_dir(), capacity);
        rows.iter().for_each(|&row| sorter.push(row).unwrap());
        rows.sort_unstable();
        assert!(sorter.finish().map(Result::unwrap).eq(rows));
    }
}
