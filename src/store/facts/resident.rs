//! A *resident* layer: all the records of one layer in memory, grouped by their shapes.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::shape::Form;

/// The most that a position takes: its row, and its share of a word and of a start.
const BYTES_PER_POSITION: usize = size_of::<Row>() + 12 / SHAPES_PER_SLOT;

/// One absent shape in 200 then gets past the marks.
const SHAPES_PER_SLOT: usize = 2;

/// One position and its record.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub form: Form,
    /// The record's length and its bytes, or zeros if it does not fit.
    record: [u8; 8],
}

impl Row {
    #[inline]
    pub fn new(form: Form, bytes: &[u8]) -> Self {
        let mut record = [0; 8];
        if bytes.len() < record.len() {
            let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
            record = (word << 8 | bytes.len() as u64).to_le_bytes();
        }
        Self { form, record }
    }

    /// The bytes of its record, unless they must be read from the database.
    pub fn record(&self) -> Option<&[u8]> {
        (self.record[0] > 0).then(|| &self.record[1..=usize::from(self.record[0])])
    }
}

/// The bytes that the resident layers of one database may still take.
#[derive(Clone)]
pub(super) struct Room(Arc<AtomicUsize>);

impl Room {
    pub fn new(bytes: usize) -> Self {
        Self(Arc::new(bytes.into()))
    }
}

/// Rows that have room. They give it back when they are dropped.
pub(super) struct Rows {
    rows: Vec<Row>,
    room: Room,
}

impl Rows {
    pub fn new(room: &Room) -> Self {
        Self { rows: Vec::new(), room: room.clone() }
    }

    /// Adds all of `more` if there is room, and returns whether there was.
    pub fn extend(&mut self, more: &[Row]) -> bool {
        let take = |left: usize| left.checked_sub(more.len() * BYTES_PER_POSITION);
        let has_room = self.room.0.fetch_update(Relaxed, Relaxed, take).is_ok();
        self.rows.extend_from_slice(if has_room { more } else { &[] });
        has_room
    }

    pub fn forms(&self) -> impl Iterator<Item = Form> {
        self.rows.iter().map(|row| row.form)
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        self.room.0.fetch_add(self.rows.len() * BYTES_PER_POSITION, Relaxed);
    }
}

/// Its rows are in the order of their forms. The ids of shapes are spread evenly, so their range is
/// cut into equal *slots*.
pub(super) struct Resident {
    pub rows: Rows,
    /// For each slot, the marks of its shapes. Most probes end here, in a twelfth of the memory.
    marks: Vec<u64>,
    /// The first row of each slot, and the end of the last.
    starts: Vec<u32>,
}

fn slot_of(shape: u64, slots: usize) -> usize {
    ((u128::from(shape) * slots as u128) >> 64) as usize
}

fn mark_of(shape: u64) -> u64 {
    1 << (shape >> 20 & 63) | 1 << (shape >> 26 & 63)
}

impl Resident {
    pub fn new(mut all: Rows) -> Self {
        let rows = &mut all.rows;
        rows.sort_unstable_by_key(|it| u128::from(it.form.shape) << 64 | u128::from(it.form.mover));
        let slots =
            rows.chunk_by(|a, b| a.form.shape == b.form.shape).count() / SHAPES_PER_SLOT + 1;
        let (mut marks, mut starts) = (vec![0; slots], vec![0; slots + 1]);
        for Row { form, .. } in rows.iter() {
            marks[slot_of(form.shape, slots)] |= mark_of(form.shape);
            starts[slot_of(form.shape, slots) + 1] += 1;
        }
        (0..slots).for_each(|slot| starts[slot + 1] += starts[slot]);
        Self { rows: all, marks, starts }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.rows.is_empty()
    }

    #[inline]
    pub fn may_have_shape(&self, shape: u64) -> bool {
        mark_of(shape) & !self.marks[slot_of(shape, self.marks.len())] == 0
    }

    /// The rows that share a slot with `shape`.
    fn slot(&self, shape: u64) -> &[Row] {
        let slot = slot_of(shape, self.marks.len());
        &self.rows.rows[self.starts[slot] as usize..self.starts[slot + 1] as usize]
    }

    /// The positions whose shape has the id `shape`.
    pub fn group(&self, shape: u64) -> &[Row] {
        let rows = self.slot(shape);
        let rows = &rows[rows.partition_point(|row| row.form.shape < shape)..];
        &rows[..rows.partition_point(|row| row.form.shape == shape)]
    }

    pub fn find(&self, form: Form) -> Option<&Row> {
        let rows = self.slot(form.shape);
        rows.binary_search_by_key(&form, |row| row.form).ok().map(|at| &rows[at])
    }
}
