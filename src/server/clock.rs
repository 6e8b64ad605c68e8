//! The event loop's time, which leaves out its own stalls.
//!
//! Workers cannot be heard while the disk hangs or the machine is suspended. If that time counted,
//! they would all lose their leases at once, and their units would be blamed.

use std::time::{Duration, Instant};

pub(super) struct LoopClock {
    last: Instant,
    elapsed: Duration,
    longest_step: Duration,
}

impl LoopClock {
    pub fn new(lease: Duration, start: Instant) -> Self {
        Self { last: start, elapsed: Duration::ZERO, longest_step: lease / 4 }
    }

    /// The time since the start, as of a round that begins at `instant`.
    pub fn read(&mut self, instant: Instant) -> Duration {
        self.elapsed +=
            (instant - std::mem::replace(&mut self.last, instant)).min(self.longest_step);
        self.elapsed
    }
}

#[test]
fn a_stall_counts_as_a_quarter_of_the_lease() {
    let start = Instant::now();
    let mut clock = LoopClock::new(Duration::from_secs(20), start);
    let readings = [1, 3, 600, 601].map(|seconds| clock.read(start + Duration::from_secs(seconds)));
    assert_eq!(readings, [1, 3, 8, 9].map(Duration::from_secs));
}
