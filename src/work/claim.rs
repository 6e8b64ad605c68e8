//! A goal at a position.

use crate::game::{Bounds, Goal, Position, Score};

/// One thing to decide: a goal at a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    pub position: Position,
    pub goal: Goal,
}

impl Claim {
    /// The part of the claim that `bounds` leave open, if any.
    pub fn beyond(self, bounds: Bounds) -> Option<Self> {
        let open = self.goal.open_thresholds(bounds);
        let goal = Goal::window(open.start() - 1, *open.end()).filter(|_| !open.is_empty())?;
        Some(Self { goal, ..self })
    }

    /// The widest bounds that decide the claim as `known` does, if it does.
    pub fn weakest_answer(self, known: Bounds) -> Option<Bounds> {
        let (all, goal) = (Bounds::unknown(self.position.size()), self.goal);
        if known.lower().discs() >= goal.beta() {
            Bounds::new(Score::new((goal.beta() + 1) & !1)?.max(all.lower()), all.upper())
        } else if known.upper().discs() <= goal.alpha() {
            Bounds::new(all.lower(), Score::new(goal.alpha() & !1)?.min(all.upper()))
        } else {
            known.value().map(Bounds::exact)
        }
    }
}
