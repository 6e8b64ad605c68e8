//! Taking a node's children in order of cost, without sorting them: most nodes need only the first.

/// Up to `N` places in a list of children, yielded cheapest first. `N` is at most 64.
pub(super) struct Queue<const N: usize> {
    /// A cost above a place, so that all differ; `u32::MAX` where there is no child.
    keys: [u32; N],
    /// Every key below this has been taken.
    floor: u32,
    len: usize,
}

impl<const N: usize> Queue<N> {
    /// The cost that comes before all others. Costs are from here to its negation.
    pub const FIRST: i32 = -(1 << 22);

    #[inline(always)]
    pub fn new() -> Self {
        Self { keys: [u32::MAX; N], floor: 0, len: 0 }
    }

    /// Adds a place that has not been added yet. Nothing is added once one has been taken.
    #[inline(always)]
    pub fn push(&mut self, place: usize, cost: i32) {
        debug_assert!(
            cost.abs() <= -Self::FIRST && self.keys[place] == u32::MAX && self.floor == 0
        );
        self.keys[place % N] = ((cost - Self::FIRST) as u32) << 6 | place as u32;
        self.len += 1;
    }
}

impl<const N: usize> Iterator for Queue<N> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.len = self.len.checked_sub(1)?;
        // Keys already taken wrap around to the top, so this is a plain minimum with no branch.
        let mut above_floor = u32::MAX;
        for key in self.keys {
            above_floor = above_floor.min(key.wrapping_sub(self.floor));
        }
        let key = self.floor + above_floor;
        self.floor = key + 1;
        Some(key as usize % 64)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl<const N: usize> ExactSizeIterator for Queue<N> {}
