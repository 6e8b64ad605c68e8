//! Move generation on vectors of bitboards, written once for every vector width.

use super::rays::{AXES, FLIPPABLE};

/// A vector of bitboards. A value is evidence that the CPU has the instructions for it.
pub(super) trait Lanes: Copy {
    /// A vector of the same kind with `set` in every lane.
    fn splat(self, set: u64) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    /// Shifts each lane towards the high bits by the same lane of `by`.
    fn up(self, by: Self) -> Self;
    /// Shifts each lane towards the low bits by the same lane of `by`.
    fn down(self, by: Self) -> Self;
}

/// The squares just past each run of `flippable` that starts next to `mover`, both ways along
/// each lane's axis. Two single steps and two double ones cover the longest run, of six.
#[inline(always)]
pub(super) fn past_runs<V: Lanes>(mover: V, flippable: V, step: V) -> V {
    let double = step.up(step.splat(1));
    let pairs_up = flippable.and(flippable.up(step));
    let pairs_down = pairs_up.down(step);
    let mut up = flippable.and(mover.up(step));
    let mut down = flippable.and(mover.down(step));
    up = up.or(flippable.and(up.up(step)));
    down = down.or(flippable.and(down.down(step)));
    for _ in 0..2 {
        up = up.or(pairs_up.and(up.up(double)));
        down = down.or(pairs_down.and(down.down(double)));
    }
    up.up(step).or(down.down(step))
}

/// With a board in each lane, the squares past a run in any direction: the legal moves are the
/// empty ones among them.
#[inline(always)]
pub(super) fn past_runs_of_boards<V: Lanes>(movers: V, opponents: V) -> V {
    let mut reached = movers.splat(0);
    for axis in 0..4 {
        let flippable = opponents.and(movers.splat(FLIPPABLE[axis]));
        reached = reached.or(past_runs(movers, flippable, movers.splat(AXES[axis])));
    }
    reached
}
