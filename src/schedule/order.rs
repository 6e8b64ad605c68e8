//! Which entry of a job gets work next.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
};

use super::step::Doubt;

/// An entry with a free unit. The least goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Offer {
    is_speculative: bool,
    pub rank: Rank,
    is_busy: bool,
    pub entry: u64,
    pub doubt: Doubt,
}

impl Offer {
    /// The offer of an entry whose surest free unit has `doubt`. With a `price`, in nodes, the
    /// cheapest goes first. One that has workers counts double, as splitting it costs more.
    pub fn new(entry: u64, doubt: Doubt, is_busy: bool, price: Option<f64>) -> Self {
        let price = price.map_or(1.0, |price| if is_busy { 2.0 * price } else { price });
        let rank = Rank::of(price / doubt.chance());
        Self { is_speculative: doubt >= Doubt::SPECULATIVE, rank, is_busy, entry, doubt }
    }
}

/// A price on a logarithmic scale: 16 for each doubling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u16);

impl Rank {
    pub fn of(price: f64) -> Self {
        Self((16.0 * price.log2()).round() as u16)
    }

    pub fn price(self) -> f64 {
        (f64::from(self.0) / 16.0).exp2()
    }
}

/// The entries that have been priced and wait outside the window, in some 25 bytes each.
#[derive(Default)]
pub(super) struct EntryBacklog {
    by_rank: BinaryHeap<Reverse<(Rank, u32)>>,
    /// The uncorrected nodes of each.
    entries: BTreeMap<u32, f32>,
    /// Their sum. An integer, so that additions can be undone exactly.
    nodes: u128,
}

impl EntryBacklog {
    pub fn push(&mut self, entry: u64, rank: Rank, nodes: f64) {
        let entry = u32::try_from(entry).expect("a job has at most a few million entries");
        let nodes = nodes.min(1e30) as f32;
        self.by_rank.push(Reverse((rank, entry)));
        self.entries.insert(entry, nodes);
        self.nodes += nodes as u128;
    }

    /// Takes out the cheapest.
    pub fn pop(&mut self) -> Option<u64> {
        let Reverse((_, entry)) = self.by_rank.pop()?;
        self.nodes -= self.entries.remove(&entry).expect("both lists have each entry") as u128;
        Some(entry.into())
    }

    pub fn cheapest(&self) -> Option<Rank> {
        self.by_rank.peek().map(|cheapest| cheapest.0.0)
    }

    /// The one that comes first in the job.
    pub fn earliest(&self) -> Option<u64> {
        self.entries.keys().next().map(|&entry| entry.into())
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn nodes(&self) -> u128 {
        self.nodes
    }
}
