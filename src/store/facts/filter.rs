//! What a process keeps in memory of each *layer*, the positions of one board with one number of
//! empties, so that it can say that a position is not stored without asking the disk.
//!
//! A position has about ten children and some hundreds of possible parents, and nearly all of them
//! are absent. A layer that this process only reads is kept [whole](super::resident) if there is
//! room. Any other gets a Bloom filter of its positions and of their [shapes](super::shape).
//!
//! Either takes a pass over the layer. That pass advances in proportion to the lookups that go
//! without it, so a short command never waits for it and a long one soon has it.

use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError,
    atomic::{
        AtomicBool, AtomicUsize,
        Ordering::{Relaxed, SeqCst},
    },
};

use fastbloom::AtomicBloomFilter;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    key,
    resident::{Resident, Room, Row, Rows},
    shape::Form,
};
use crate::store::{StoreError, Tables};

/// About this many records are read in order in the time of one lookup.
const RECORDS_PER_LOOKUP: usize = 32;
/// The least and the most records that a pass reads at once.
const LEAST_STEP: usize = 1 << 11;
const MOST_STEP: usize = 1 << 14;
/// A new filter wrongly admits one probe in 700. It is made anew when its entries have doubled, and
/// it admits one in 50.
const BITS_PER_ENTRY: usize = 16;
const HASHES: u32 = 5;
const LEAST_ENTRIES: usize = 1 << 10;
/// A larger layer gets no filter. This one takes 128 MiB, and four times that while it is made.
const MOST_ENTRIES: usize = 1 << 26;

/// What a filter knows a position or a shape by. It is the same in every orientation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Entry(u64);

impl Entry {
    pub fn of_form(form: Form) -> Self {
        Self(xxh3_64(bytemuck::bytes_of(&[form.shape, form.mover])))
    }

    pub fn of_shape(id: u64) -> Self {
        Self(xxh3_64(&id.to_ne_bytes()))
    }

    /// Those of the position whose key is `key`, and of its shape.
    pub fn of_key(key: &[u8]) -> impl Iterator<Item = Self> + use<> {
        Self::of_forms(key::board_of(key).map(Form::of).into_iter())
    }

    /// Those of `forms` and their shapes, without most repeats.
    fn of_forms(forms: impl Iterator<Item = Form>) -> impl Iterator<Item = Self> {
        let mut last = None;
        forms.flat_map(move |form| {
            let is_new = last.replace(form.shape) != Some(form.shape);
            is_new.then(|| Self::of_shape(form.shape)).into_iter().chain([Self::of_form(form)])
        })
    }
}

/// It has the entries of all that one layer holds, and a few more.
pub(super) struct Filter {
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

pub(super) enum Kept {
    Whole(Resident),
    Filter(Filter),
}

/// What is kept of a layer whose pass has ended.
pub(super) struct Summary {
    pub kept: Kept,
    is_current: AtomicBool,
}

impl Summary {
    /// Whether it still follows the database. If not, its holder must ask for another.
    pub fn is_current(&self) -> bool {
        self.is_current.load(SeqCst)
    }
}

/// What a pass has read so far.
enum Gathered {
    Rows(Rows),
    Entries(Vec<Entry>),
}

impl Gathered {
    /// Gives up the records, if it has them, and keeps what a filter needs.
    fn entries(&mut self) -> &mut Vec<Entry> {
        if let Self::Rows(rows) = self {
            *self = Self::Entries(Entry::of_forms(rows.forms()).collect());
        }
        let Self::Entries(entries) = self else { unreachable!("they have just been made") };
        entries
    }
}

enum State {
    /// It has the keys before `from`.
    Reading {
        from: Vec<u8>,
        gathered: Gathered,
        /// The records that it has read beyond those that lookups have called for.
        ahead: usize,
    },
    Ready(Arc<Summary>),
    /// The layer is too large, or part of it cannot be read.
    Abandoned,
}

impl State {
    fn unread(gathered: Gathered) -> Self {
        Self::Reading { from: Vec::new(), gathered, ahead: 0 }
    }

    fn ready(kept: Kept) -> Self {
        Self::Ready(Arc::new(Summary { kept, is_current: true.into() }))
    }

    fn replace(&mut self, next: Self) -> Self {
        if let Self::Ready(summary) = self {
            summary.is_current.store(false, SeqCst);
        }
        std::mem::replace(self, next)
    }

    /// Reads up to `step` more records of `layer`.
    fn advance(self, tables: &dyn Tables, layer: u8, step: usize) -> Result<Self, StoreError> {
        let Self::Reading { from, mut gathered, ahead } = self else { return Ok(self) };
        let (mut rows, mut next) = (Vec::with_capacity(step), None);
        for (count, pair) in tables.layer_from(layer, &from).enumerate() {
            let (key, value) = pair?;
            if count == step {
                next = Some(key.to_vec());
                break;
            }
            rows.extend(key::board_of(&key).map(|board| Row::new(Form::of(board), &value)));
        }
        let has_room =
            if let Gathered::Rows(all) = &mut gathered { all.extend(&rows) } else { false };
        if !has_room {
            gathered.entries().extend(Entry::of_forms(rows.iter().map(|row| row.form)));
        }
        Ok(match (next, gathered) {
            (_, Gathered::Entries(entries)) if entries.len() > MOST_ENTRIES => Self::Abandoned,
            (Some(from), gathered) => Self::Reading { from, gathered, ahead: ahead + step },
            (None, Gathered::Rows(rows)) => Self::ready(Kept::Whole(Resident::new(rows))),
            (None, Gathered::Entries(entries)) => Self::ready(Kept::Filter(Filter::of(&entries))),
        })
    }
}

/// What is kept of each layer of one database, by the first byte of its keys.
pub(crate) struct Filters {
    layers: Vec<Mutex<State>>,
    room: Room,
}

impl Filters {
    /// Resident layers may take so many `bytes` together.
    pub(in crate::store) fn new(bytes: usize) -> Self {
        let room = Room::new(bytes);
        let unread = |_| State::unread(Gathered::Rows(Rows::new(&room))).into();
        Self { layers: (0..=u8::MAX).map(unread).collect(), room }
    }

    fn state(&self, layer: u8) -> MutexGuard<'_, State> {
        self.layers[usize::from(layer)].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The summary of `layer` in `tables`, if it is ready, for a caller that would otherwise make
    /// this many `lookups`.
    pub(super) fn get(
        &self,
        tables: &dyn Tables,
        layer: u8,
        lookups: usize,
    ) -> Option<Arc<Summary>> {
        let (mut state, due) = (self.state(layer), lookups.saturating_mul(RECORDS_PER_LOOKUP));
        while let State::Reading { ahead, .. } = &mut *state {
            if let Some(rest) = ahead.checked_sub(due) {
                *ahead = rest;
                break;
            }
            // Whoever needs a record that cannot be read is to meet that error, and nobody else.
            let advanced = state.replace(State::Abandoned).advance(
                tables,
                layer,
                due.clamp(LEAST_STEP, MOST_STEP),
            );
            *state = advanced.unwrap_or(State::Abandoned);
        }
        if let State::Ready(summary) = &*state { Some(Arc::clone(summary)) } else { None }
    }

    #[cfg(test)]
    pub(in crate::store) fn abandon(&self) {
        (0..=u8::MAX).for_each(|layer| drop(self.state(layer).replace(State::Abandoned)));
    }

    /// Gives the room of `layer` to others, if it is resident.
    pub(in crate::store) fn release(&self, layer: u8) {
        let mut state = self.state(layer);
        if matches!(&*state, State::Ready(summary) if matches!(summary.kept, Kept::Whole(_))) {
            state.replace(State::unread(Gathered::Rows(Rows::new(&self.room))));
        }
    }

    /// Runs `commit`, which sets or deletes the facts of `keys`. Their layers cease to be resident
    /// before it, so that no reader gets a record that has been replaced.
    pub(in crate::store) fn around<'a, T>(
        &self,
        keys: impl Iterator<Item = &'a [u8]> + Clone,
        commit: impl FnOnce() -> T,
    ) -> T {
        let mut last = None;
        let layers = keys.clone().filter_map(|key| key.first().copied());
        layers.filter(|&it| last.replace(it) != Some(it)).for_each(|layer| self.unsettle(layer));
        let committed = commit();
        keys.for_each(|key| self.note(key));
        committed
    }

    fn unsettle(&self, layer: u8) {
        let mut state = self.state(layer);
        match &mut *state {
            State::Reading { gathered, .. } => _ = gathered.entries(),
            State::Ready(summary) => {
                if let Kept::Whole(resident) = &summary.kept {
                    let filter =
                        Filter::of(&Vec::from_iter(Entry::of_forms(resident.rows.forms())));
                    state.replace(State::ready(Kept::Filter(filter)));
                }
            }
            State::Abandoned => {}
        }
    }

    /// Takes note of a fact that has been committed. Either a pass has seen it or this adds it.
    fn note(&self, key: &[u8]) {
        let Some(mut state) = key.first().map(|&layer| self.state(layer)) else { return };
        match &mut *state {
            State::Reading { from, gathered, .. } if key < &from[..] => {
                gathered.entries().extend(Entry::of_key(key));
            }
            State::Ready(summary) => {
                let is_added = |filter: &Filter| Entry::of_key(key).all(|entry| filter.add(entry));
                if !matches!(&summary.kept, Kept::Filter(filter) if is_added(filter)) {
                    state.replace(State::unread(Gathered::Entries(Vec::new())));
                }
            }
            _ => {}
        }
    }
}
