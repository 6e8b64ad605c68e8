//! Taking a node's children in order of cost, without sorting them: most nodes need only the first.

use crate::kernel::scalar;

/// Up to `N` places in a list of children, yielded cheapest first. `N` is at most 64.
pub(super) struct Queue<const N: usize> {
    /// A cost above a place, so that all differ; `u32::MAX` where there is no child.
    keys: [u32; N],
    /// The least key until one is taken, and then the last one taken.
    least: u32,
    is_started: bool,
    len: usize,
}

impl<const N: usize> Queue<N> {
    /// The cost that comes before all others. Costs are from here to its negation.
    pub const FIRST: i32 = -(1 << 22);

    #[inline(always)]
    pub fn new() -> Self {
        Self { keys: [u32::MAX; N], least: u32::MAX, is_started: false, len: 0 }
    }

    /// Adds a place that has not been added yet. Nothing is added once one has been taken.
    #[inline(always)]
    pub fn push(&mut self, place: usize, cost: i32) {
        debug_assert!(
            cost.abs() <= -Self::FIRST && self.keys[place] == u32::MAX && !self.is_started
        );
        let key = scalar(u64::from(((cost - Self::FIRST) as u32) << 6 | place as u32)) as u32;
        self.keys[place % N] = key;
        self.least = self.least.min(key);
        self.len += 1;
    }
}

impl<const N: usize> Iterator for Queue<N> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.len = self.len.checked_sub(1)?;
        if std::mem::replace(&mut self.is_started, true) {
            // Keys already taken wrap around to the top, so this is a plain minimum with no branch.
            let floor = self.least + 1;
            let mut above_floor = u32::MAX;
            for key in &self.keys {
                above_floor = above_floor.min(key.wrapping_sub(floor));
            }
            self.least = floor + above_floor;
        }
        Some(self.least as usize % 64)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl<const N: usize> ExactSizeIterator for Queue<N> {}
