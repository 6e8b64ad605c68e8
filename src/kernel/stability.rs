//! Discs that can never be flipped.

use super::{
    Kernel,
    lanes::Lanes,
    rays::{AXES, inside},
    scalar,
};
use crate::game::{Board, Size};

/// Some of the opponent's discs that no play can flip; never one that can be.
///
/// A disc is stable if on each axis its line is full, or it is next to the edge or to a stable disc
/// of its own colour.
#[inline(always)]
pub(crate) fn stable_discs(kernel: impl Kernel, board: Board, size: Size) -> u64 {
    let open = kernel.open_lines(board.empty(size));
    let (row, column) = (!(open[0] & inside(size, 0)), !(open[1] & inside(size, 1)));
    let (rising, falling) = (!(open[2] & inside(size, 2)), !(open[3] & inside(size, 3)));
    let mut stable = board.opponent & row & column & rising & falling;
    loop {
        // What a shift wraps lands on an edge, which is safe anyway.
        let safe =
            |axis: usize, held: u64| scalar(held | stable << AXES[axis] | stable >> AXES[axis]);
        let grown = (board.opponent & safe(0, row) & safe(1, column))
            & (safe(2, rising) & safe(3, falling));
        if grown == stable {
            return stable;
        }
        stable = grown;
    }
}

/// How to look for the stable discs of the side that has just moved, in a node's children.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StableQuery {
    /// The empty squares of the node.
    pub empty: u64,
    /// Discs of either colour that are known to be stable there.
    pub known: u64,
    /// The times that stability spreads from a disc to its neighbours. A fixed number needs no
    /// branch, and the children's own searches take it further.
    pub steps: u32,
    /// The number of stable discs that is of interest.
    pub wanted: u32,
}

impl StableQuery {
    /// In each lane, some of `discs` that are stable by the rule of [`stable_discs`], once the disc
    /// `placed` has been played.
    #[inline(always)]
    pub(super) fn among<V: Lanes>(self, discs: V, placed: V, size: Size) -> V {
        let (all, empty) = (discs.splat(u64::MAX), discs.splat(self.empty).without(placed));
        let (mut held, mut held_on_all) = ([all; 4], all);
        for (axis, held) in held.iter_mut().enumerate() {
            *held = all.without(empty.lines(axis).and(all.splat(inside(size, axis))));
            held_on_all = held_on_all.and(*held);
        }
        let mut stable = discs.and(held_on_all.or(all.splat(self.known)));
        for _ in 0..self.steps {
            let mut safe = held;
            for (safe, step) in safe.iter_mut().zip(AXES) {
                *safe = safe.or(stable.up(all.splat(step))).or(stable.down(all.splat(step)));
            }
            stable = discs.and(safe[0]).and(safe[1]).and(safe[2].and(safe[3]));
        }
        stable
    }
}
