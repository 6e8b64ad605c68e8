//! The answers that an input holds, and how a proof compares with them.

use std::ops::RangeInclusive;

use crate::game::{Bounds, Move, Position};

/// What an input says about a position. It is a claim to check, never a proof, so its numbers
/// need not be possible scores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    /// Where the value lies, for the side to move.
    pub value: RangeInclusive<i32>,
    /// The values of some or all of the moves.
    pub moves: Vec<(Move, i32)>,
}

impl Answer {
    pub(super) fn exact(value: i32) -> Self {
        Self { value: value..=value, moves: Vec::new() }
    }

    /// The first way in which it contradicts what was proven of `position`: its `bounds`, the
    /// `best` move that reaches the lower one, and the bounds of `moves`.
    pub fn contradiction(
        &self,
        position: &Position,
        bounds: Bounds,
        best: Option<Move>,
        moves: &[(Move, Bounds)],
    ) -> Option<String> {
        let (low, high) = (*self.value.start(), *self.value.end());
        if !overlaps(bounds, low, high) {
            let said = if low == high { format!("{low:+}") } else { format!("{low:+}..{high:+}") };
            return Some(format!("the value is {bounds}, but the input says {said}"));
        }
        self.moves.iter().find_map(|&(turn, said)| {
            let name = turn.name(position.size());
            if position.play(turn).is_err() {
                return Some(format!("the input scores {name}, which is not a legal move"));
            }
            let proven = match moves.iter().find(|(other, _)| *other == turn) {
                Some(&(_, proven)) => proven,
                None if best == Some(turn) => bounds,
                None => return None,
            };
            (!overlaps(proven, said, said))
                .then(|| format!("{name} is worth {proven}, but the input says {said:+}"))
        })
    }
}

fn overlaps(bounds: Bounds, low: i32, high: i32) -> bool {
    low.max(bounds.lower().discs()) <= high.min(bounds.upper().discs())
}
