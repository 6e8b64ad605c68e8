//! Playing a proof: what the earlier positions of a game guarantee to the side that is to move.
//!
//! A position's own lower bound is no guide. Below a leaf of a proof the database holds nothing,
//! or a weaker bound left by another search, whose move may throw away what the leaf promised.

use crate::game::{Bounds, Goal, Position};

/// Up to this many empties the exact value takes seconds, and is proved whatever was promised.
const EXACT_EMPTIES: u32 = 24;

/// The positions before `position` whose bounds [`promise`] needs.
pub(crate) fn promising<'a>(position: &Position, earlier: &'a [Position]) -> &'a [Position] {
    if position.empties() > EXACT_EMPTIES { earlier } else { &[] }
}

/// The most that the side to move at `position` was proven to get at any `earlier` position of its
/// game, if anything. It still gets that unless it has made a mistake since.
pub(crate) fn promise(
    position: &Position,
    earlier: impl IntoIterator<Item = (Position, Bounds)>,
) -> Option<Goal> {
    let for_mover = |(before, bounds): (Position, Bounds)| match before.side() == position.side() {
        true => bounds.lower(),
        false => -bounds.upper(),
    };
    let most = earlier.into_iter().map(for_mover).max()?;
    (most > Bounds::unknown(position.size()).lower()).then(|| Goal::at_least(most.discs()))
}
