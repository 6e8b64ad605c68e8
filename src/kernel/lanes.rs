//! Moves and lines on vectors of bitboards, written once for every vector width.

use super::rays::{AXES, FLIPPABLE, LANDINGS};
use crate::game::Size;

/// A vector of bitboards. A value is evidence that the CPU has the instructions for it.
pub(super) trait Lanes: Copy {
    /// A vector of the same kind with `set` in every lane.
    fn splat(self, set: u64) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    /// The squares that are not in `other`.
    fn without(self, other: Self) -> Self;
    /// Adds lane by lane, wrapping.
    fn add(self, other: Self) -> Self;
    /// Shifts each lane towards the high bits by the same lane of `by`.
    fn up(self, by: Self) -> Self;
    /// Shifts each lane towards the low bits by the same lane of `by`.
    fn down(self, by: Self) -> Self;

    /// The squares that share a line on `axis` with one of these.
    #[inline(always)]
    fn lines(self, axis: usize) -> Self {
        lines(self, axis)
    }
}

/// A vector of one.
impl Lanes for u64 {
    #[inline(always)]
    fn splat(self, set: u64) -> Self {
        set
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self & other
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self | other
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self & !other
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline(always)]
    fn up(self, by: Self) -> Self {
        self << by
    }

    #[inline(always)]
    fn down(self, by: Self) -> Self {
        self >> by
    }
}

/// As [`Lanes::lines`], by steps of 1, 2 and 4 squares each way.
#[inline(always)]
pub(super) fn lines<V: Lanes>(mut set: V, axis: usize) -> V {
    for (round, landings) in LANDINGS.iter().enumerate() {
        let (step, landings) = (set.splat(AXES[axis] << round), set.splat(landings[axis]));
        set = set.or(set.up(step).and(landings)).or(set.and(landings).down(step));
    }
    set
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

/// The legal moves of the board in each lane.
#[inline(always)]
pub(super) fn moves_of_boards<V: Lanes>(movers: V, opponents: V, size: Size) -> V {
    let mut reached = movers.splat(0);
    for axis in 0..4 {
        let flippable = opponents.and(movers.splat(FLIPPABLE[axis]));
        reached = reached.or(past_runs(movers, flippable, movers.splat(AXES[axis])));
    }
    reached.and(movers.splat(size.mask())).without(movers.or(opponents))
}
