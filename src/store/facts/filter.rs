//! Bloom filters in memory, which say that a position is not stored without asking the disk.
//!
//! A position has about ten children and some hundreds of possible parents, and nearly all of them
//! are absent. Each *layer*, the positions of one board with one number of empties, has a filter of
//! its stored positions and of their *shapes*, which are their occupied squares. One probe of a
//! shape rules out every parent that lacks a given disc.
//!
//! A filter takes a pass over its layer. That pass advances in proportion to the lookups that go
//! without the filter, so a short command never waits for it and a long one soon has it.

use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use fastbloom::AtomicBloomFilter;
use xxhash_rust::xxh3::xxh3_64;

use super::key;
use crate::{
    game::{Board, Symmetry},
    store::{Table, Tables},
};

/// About this many records are read in order in the time of one lookup.
const RECORDS_PER_LOOKUP: usize = 16;
/// The least and the most records that a pass reads at once.
const LEAST_STEP: usize = 1 << 9;
const MOST_STEP: usize = 1 << 16;
/// A new filter wrongly admits one probe in 700. It is made anew when its entries have doubled, and
/// it admits one in 50.
const BITS_PER_ENTRY: usize = 16;
const HASHES: u32 = 5;
const LEAST_ENTRIES: usize = 1 << 10;
/// A larger layer gets no filter. This one takes 128 MiB, and four times that while it is made.
const MOST_ENTRIES: usize = 1 << 26;

/// What a filter knows a position or a shape by. It is the same in every orientation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::store) struct Entry(u64);

impl Entry {
    pub fn of_canonical(board: Board) -> Self {
        Self(xxh3_64(bytemuck::bytes_of(&[board.mover, board.opponent])))
    }

    /// The entry of the shape that has these `images`.
    pub fn of_shape(images: [u64; 8]) -> Self {
        Self(xxh3_64(&images.into_iter().fold(u64::MAX, u64::min).to_ne_bytes()))
    }

    /// Those of the position whose key is `key`, and of its shape.
    pub fn of_key(key: &[u8]) -> Option<[Self; 2]> {
        let board = key::board_of(key)?;
        Some([Self::of_canonical(board), Self::of_shape(images(board.mover | board.opponent))])
    }
}

/// `squares` under each symmetry.
pub(super) fn images(squares: u64) -> [u64; 8] {
    Symmetry::ALL.map(|symmetry| symmetry.of_set(squares))
}

/// It has the entries of all that one layer holds, and a few more.
pub(in crate::store) struct Filter {
    bloom: AtomicBloomFilter,
    entries: AtomicUsize,
}

impl Filter {
    fn of(entries: &[Entry]) -> Self {
        let bits = BITS_PER_ENTRY * entries.len().max(LEAST_ENTRIES);
        let bloom = AtomicBloomFilter::with_num_bits(bits).hashes(HASHES);
        entries.iter().for_each(|entry| _ = bloom.insert_hash(entry.0));
        Self { bloom, entries: entries.len().into() }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.load(Relaxed) == 0
    }

    pub fn may_have(&self, entry: Entry) -> bool {
        self.bloom.contains_hash(entry.0)
    }

    /// Returns whether it has room for more.
    fn add(&self, entry: Entry) -> bool {
        let is_new = !self.bloom.insert_hash(entry.0);
        let entries = self.entries.fetch_add(is_new.into(), Relaxed);
        entries < 2 * self.bloom.num_bits() / BITS_PER_ENTRY
    }
}

enum State {
    /// The entries of the keys before `from`.
    Reading {
        from: Vec<u8>,
        entries: Vec<Entry>,
    },
    Ready(Arc<Filter>),
    /// The layer is too large, or part of it cannot be read.
    Abandoned,
}

impl Default for State {
    fn default() -> Self {
        Self::Reading { from: Vec::new(), entries: Vec::new() }
    }
}

/// The filters of one database, by the first byte of their keys.
pub(crate) struct Filters(Vec<Mutex<State>>);

impl Default for Filters {
    fn default() -> Self {
        Self((0..=u8::MAX).map(|_| Mutex::default()).collect())
    }
}

impl Filters {
    fn state(&self, layer: u8) -> MutexGuard<'_, State> {
        self.0[usize::from(layer)].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The filter of `layer` in `tables`, if it is ready, for a caller that would otherwise make
    /// this many `lookups`.
    pub(in crate::store) fn get(
        &self,
        tables: &dyn Tables,
        layer: u8,
        lookups: usize,
    ) -> Option<Arc<Filter>> {
        let (mut state, mut left) = (self.state(layer), lookups.saturating_mul(RECORDS_PER_LOOKUP));
        while let State::Reading { from, entries } = &mut *state
            && left > 0
        {
            let step = left.clamp(LEAST_STEP, MOST_STEP);
            left = left.saturating_sub(step);
            let start = if from.is_empty() { &[layer][..] } else { &from[..] };
            // Whoever needs a record that cannot be read is to meet that error, and nobody else.
            let Ok(rows) = tables.page(Table::Facts, &[layer], start, step) else {
                *state = State::Abandoned;
                break;
            };
            let mut last_shape = None;
            for [position, shape] in rows.iter().filter_map(|(key, _)| Entry::of_key(key)) {
                entries.push(position);
                entries.extend((last_shape.replace(shape) != Some(shape)).then_some(shape));
            }
            match rows.get(step - 1) {
                _ if entries.len() > MOST_ENTRIES => *state = State::Abandoned,
                Some((last, _)) => *from = [last, &[0][..]].concat(),
                None => *state = State::Ready(Filter::of(entries).into()),
            }
        }
        if let State::Ready(filter) = &*state { Some(Arc::clone(filter)) } else { None }
    }

    /// Takes note of facts that have been committed. Either a pass has seen them or this adds them.
    pub(in crate::store) fn note<'a>(&self, keys: impl IntoIterator<Item = &'a [u8]>) {
        for key in keys {
            let Some(mut state) = key.first().map(|&layer| self.state(layer)) else { continue };
            let new = || Entry::of_key(key).into_iter().flatten();
            match &mut *state {
                State::Reading { from, entries } if key < &from[..] => entries.extend(new()),
                State::Ready(filter) if !new().all(|entry| filter.add(entry)) => {
                    *state = State::default();
                }
                _ => {}
            }
        }
    }
}
