//! Sorting more rows than memory holds, through a temporary file of sorted runs.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
};

/// Rows sort as their bytes do.
pub(in crate::store) type Row = [u8; 32];

/// The rows of a run that are in memory while the runs are merged.
const BUFFER: u64 = 1024;

pub(in crate::store) struct Sorter {
    file: File,
    /// The rows in a full run.
    capacity: usize,
    waiting: Vec<Row>,
    runs: Vec<Run>,
}

struct Run {
    /// Its rows in the file that have not been read.
    unread: Range<u64>,
    /// The next ones, last first.
    buffer: Vec<Row>,
}

impl Sorter {
    /// `file` is empty.
    pub fn new(file: File, capacity: usize) -> Self {
        Self { file, capacity, waiting: Vec::new(), runs: Vec::new() }
    }

    pub fn push(&mut self, row: Row) -> io::Result<()> {
        self.waiting.push(row);
        if self.waiting.len() == self.capacity {
            self.waiting.sort_unstable();
            self.file.write_all(self.waiting.as_flattened())?;
            let start = (self.runs.len() * self.capacity) as u64;
            self.runs.push(Run { unread: start..start + self.capacity as u64, buffer: Vec::new() });
            self.waiting.clear();
        }
        Ok(())
    }

    /// All rows in order.
    pub fn finish(self) -> io::Result<impl Iterator<Item = io::Result<Row>>> {
        let Self { file, mut waiting, mut runs, .. } = self;
        waiting.sort_unstable_by(|a, b| b.cmp(a));
        runs.push(Run { unread: 0..0, buffer: waiting });
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(run.next(&file)?.map(|row| Reverse((row, index))));
        }
        Ok(std::iter::from_fn(move || {
            let Reverse((row, index)) = heads.pop()?;
            let next = runs[index].next(&file);
            Some(
                next.map(|next| heads.extend(next.map(|next| Reverse((next, index)))))
                    .map(|()| row),
            )
        }))
    }
}

impl Run {
    fn next(&mut self, mut file: &File) -> io::Result<Option<Row>> {
        if self.buffer.is_empty() && !self.unread.is_empty() {
            let count = BUFFER.min(self.unread.end - self.unread.start);
            self.buffer.resize(count as usize, Row::default());
            file.seek(SeekFrom::Start(self.unread.start * size_of::<Row>() as u64))?;
            file.read_exact(self.buffer.as_flattened_mut())?;
            self.buffer.reverse();
            self.unread.start += count;
        }
        Ok(self.buffer.pop())
    }
}

#[test]
fn rows_come_out_as_a_sort_in_memory_gives_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in [0, 1, 2500, 5000, 8000] {
        let mut rows = Vec::from_iter((0..count).map(|_| [0; 32].map(|_| random.u8(..2))));
        let mut sorter = Sorter::new(tempfile::tempfile().unwrap(), 2500);
        rows.iter().for_each(|&row| sorter.push(row).unwrap());
        rows.sort_unstable();
        assert!(sorter.finish().unwrap().map(Result::unwrap).eq(rows));
    }
}
