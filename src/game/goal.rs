//! What is asked about a position.

use std::ops::{Neg, RangeInclusive};

use super::Bounds;

/// Outside every score, so that a window can include -64 and 64.
const INFINITY: i32 = 65;

/// A question about a position's value, as an alpha-beta window.
///
/// It is answered by the exact value, by "at most alpha" or by "at least beta".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    alpha: i8,
    beta: i8,
}

impl Goal {
    /// The exact value.
    pub const EXACT: Self = Self { alpha: -INFINITY as i8, beta: INFINITY as i8 };

    /// Win, draw or loss.
    pub const WIN_DRAW_LOSS: Self = Self { alpha: -1, beta: 1 };

    /// Whether the value is at least `discs`.
    pub fn at_least(discs: i32) -> Self {
        let beta = discs.clamp(1 - INFINITY, INFINITY) as i8;
        Self { alpha: beta - 1, beta }
    }

    /// Whether the value is at most `discs`.
    pub fn at_most(discs: i32) -> Self {
        Self::at_least(discs.saturating_add(1))
    }

    /// The exact value if it lies strictly between `alpha` and `beta`, or else the bound that it
    /// crosses. `None` unless `alpha` is below `beta`.
    pub fn window(alpha: i32, beta: i32) -> Option<Self> {
        (alpha < beta).then(|| Self {
            alpha: alpha.clamp(-INFINITY, INFINITY - 1) as i8,
            beta: beta.clamp(1 - INFINITY, INFINITY) as i8,
        })
    }

    /// The lower edge of the window, from -65 to 64.
    pub fn alpha(self) -> i32 {
        self.alpha.into()
    }

    /// The upper edge of the window, from -64 to 65.
    pub fn beta(self) -> i32 {
        self.beta.into()
    }

    /// Whether `bounds` answer the question.
    pub fn is_settled_by(self, bounds: Bounds) -> bool {
        self.open_thresholds(bounds).is_empty()
    }

    /// The range of `t` for which deciding "at least `t`" still helps. Both ends are even.
    pub(crate) fn open_thresholds(self, bounds: Bounds) -> RangeInclusive<i32> {
        let lowest = (self.alpha().max(bounds.lower().discs()) + 2) & !1;
        let highest = (self.beta().min(bounds.upper().discs()) + 1) & !1;
        lowest..=highest
    }
}

/// The same question as the opponent sees it.
impl Neg for Goal {
    type Output = Self;

    fn neg(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Score;

    #[test]
    fn a_goal_is_settled_by_the_value_or_by_a_crossed_edge() {
        let scores = || (-64..=64).filter_map(Score::new);
        let all_bounds: Vec<_> = scores()
            .flat_map(|lower| scores().filter_map(move |upper| Bounds::new(lower, upper)))
            .collect();
        let edges = [-70, -65, -64, -63, -2, -1, 0, 1, 2, 7, 63, 64, 65, 70];
        for (alpha, beta) in edges.iter().flat_map(|&a| edges.map(|b| (a, b))) {
            let Some(goal) = Goal::window(alpha, beta) else {
                assert!(alpha >= beta);
                continue;
            };
            for &bounds in &all_bounds {
                let settled = bounds.value().is_some()
                    || bounds.upper().discs() <= alpha
                    || bounds.lower().discs() >= beta;
                assert_eq!(goal.is_settled_by(bounds), settled, "{goal:?} {bounds}");
                assert_eq!((-goal).is_settled_by(-bounds), settled);
            }
        }
    }
}
