//! What `verify` makes of the leaves as it passes them: their cost, and the file of `--leaves`.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
};

use crate::{
    certificate::Leaf,
    search::{TYPICAL_SPEED, outlook},
};

/// A search of fewer empties gains little from more threads.
const SHARED_EMPTIES: u32 = 20;

/// The time that solving `leaf` should take with `threads`, by the cost model alone.
pub(super) fn seconds_to_solve(leaf: &Leaf, threads: usize) -> f64 {
    let (lower, upper) = (leaf.bounds.lower().discs(), leaf.bounds.upper().discs());
    let (threshold, answer) = if leaf.is_lower() { (lower, 0) } else { (upper + 2, 1) };
    let nodes = outlook(&leaf.position, threshold).by_answer()[answer];
    let threads = if leaf.position.empties() < SHARED_EMPTIES { 1 } else { threads };
    nodes / TYPICAL_SPEED / threads as f64
}

/// Leaves as CSV.
pub(super) struct LeafList<'a> {
    file: BufWriter<&'a File>,
    /// After a failure nothing more is written.
    outcome: io::Result<()>,
}

impl<'a> LeafList<'a> {
    pub fn new(file: &'a File) -> Self {
        let mut file = BufWriter::new(file);
        Self { outcome: writeln!(file, "{}", Leaf::CSV_HEADER), file }
    }

    pub fn push(&mut self, leaf: &Leaf) {
        if self.outcome.is_ok() {
            self.outcome = writeln!(self.file, "{}", leaf.csv_row());
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.outcome.and_then(|()| self.file.flush())
    }
}
