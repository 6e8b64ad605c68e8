//! What Solve is likely to take. It is the cost model's first impression, with no search, so it may
//! be out by a factor of several. `outflank plan` does better.

use std::{
    num::NonZeroUsize,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use crate::{
    analysis::Analysis,
    game::{Bounds, Position},
    search::{TYPICAL_SPEED, outlook},
};

/// A shorter search says little about the speed.
const SHORTEST_MEASURE: Duration = Duration::from_millis(500);

/// The speed of the solver that proves for the page.
pub(super) struct Speed {
    threads: u64,
    of_thread: AtomicU64,
}

impl Speed {
    pub fn new(threads: NonZeroUsize) -> Self {
        Self { threads: threads.get() as u64, of_thread: (TYPICAL_SPEED as u64).into() }
    }

    pub fn measure(&self, nodes: u64, time: Duration) {
        if time >= SHORTEST_MEASURE && nodes > 0 {
            self.of_thread
                .store((nodes as f64 / time.as_secs_f64()) as u64 / self.threads, Relaxed);
        }
    }

    /// Nodes a second, with the help of `more_threads` like its own.
    pub fn with(&self, more_threads: f64) -> f64 {
        self.of_thread.load(Relaxed).max(1) as f64 * more_threads.max(self.threads as f64)
    }
}

/// The nodes to prove the value of `position`, and to prove that of every move, given what is `known`.
pub(super) fn to_solve(position: &Position, known: &Analysis) -> [f64; 2] {
    let of_move = |(turn, child)| exact(&child, -known.of_move(turn).unwrap_or(known.bounds));
    let value = exact(position, known.bounds);
    [value, position.children().map(of_move).sum::<f64>().max(value)]
}

/// An exact value takes two proofs: that the likely score is reached, and that the next is not.
fn exact(position: &Position, bounds: Bounds) -> f64 {
    let (lower, upper) = (bounds.lower().discs(), bounds.upper().discs());
    let likely = (2 * (outlook(position, 0).discs / 2.0).round() as i32).clamp(lower, upper);
    let open = [likely, likely + 2].into_iter().filter(|&score| lower < score && score <= upper);
    open.fold(0.0, |nodes, score| nodes + outlook(position, score).nodes)
}
