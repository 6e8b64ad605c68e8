//! Move generation on vectors of bitboards, written once for every vector width.

use super::rays::{AXES, FLIPPABLE};

/// A vector of bitboards. A value is evidence that the CPU has the instructions for it.
pub(super) trait Lanes: Copy {
    /// A vector of the same kind with `set` in every lane.
    fn splat(self, set: u64) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    /// Adds lane by lane, wrapping.
    fn add(self, other: Self) -> Self;
    /// Shifts each lane towards the high bits by the same lane of `by`.
    fn up(self, by: Self) -> Self;
    /// Shifts each lane towards the low bits by the same lane of `by`.
    fn down(self, by: Self) -> Self;
}

/// The runs of `flippable` that start next to `from`, going up each lane's axis and going down it.
///
/// A run has from one to six discs. A leap over two discs and then a leap over three, each of which
/// may be left out, cover 0, 2, 3 or 5 of them, and a last single step covers the rest.
#[inline(always)]
pub(super) fn runs<V: Lanes>(from: V, flippable: V, step: V) -> (V, V) {
    let (two, three) = (step.add(step), step.add(step).add(step));
    // The discs on which a leap can land.
    let two_up = flippable.and(flippable.up(step));
    let three_up = flippable.and(two_up.up(step));
    let (two_down, three_down) = (two_up.down(step), three_up.down(two));
    let up = from.or(from.up(two).and(two_up));
    let up = up.or(up.up(three).and(three_up));
    let down = from.or(from.down(two).and(two_down));
    let down = down.or(down.down(three).and(three_down));
    (up.or(up.up(step)).and(flippable), down.or(down.down(step)).and(flippable))
}

/// The squares just past the [`runs`] from `mover`.
#[inline(always)]
pub(super) fn past_runs<V: Lanes>(mover: V, flippable: V, step: V) -> V {
    let (up, down) = runs(mover, flippable, step);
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
