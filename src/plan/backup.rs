//! The one rule that backs up the cost and the chance of a position from those of its moves.

/// The share of their separate costs that moves take when they are searched with one table.
pub(crate) const SHARED_TABLE: f64 = 0.95;

/// The nodes that a position takes besides those below its moves.
const OWN_NODES: f64 = 20.0;

/// The less likely answer is charged at most this many times the other's cost. Proving it could
/// take a million times as long, but the search turns to another move long before that.
const SURPRISE: f64 = 8.0;

/// An [`Outlook`](super::Outlook) in the form that is quickest to back up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Costs {
    /// The mean nodes if the answer is yes, and if it is no.
    pub if_yes: f64,
    pub if_no: f64,
    /// The odds of a yes. They are zero or infinite only by a proof.
    pub odds: f64,
    /// The likely score.
    pub discs: f64,
}

impl Costs {
    /// From the mean costs if the answer is yes and if it is no.
    #[inline(always)]
    pub fn new([if_yes, if_no]: [f64; 2], odds: f64, discs: f64) -> Self {
        let (if_yes, if_no) = match odds > 1.0 {
            true => (if_yes, lesser(if_no, SURPRISE * if_yes)),
            false => (lesser(if_yes, SURPRISE * if_no), if_no),
        };
        Self { if_yes, if_no, odds, discs }
    }

    /// Those of a question whose answer is known from a proven bound of `discs`.
    #[inline(always)]
    pub fn settled(holds: bool, discs: i32) -> Self {
        let odds = if holds { f64::INFINITY } else { 0.0 };
        Self { if_yes: 0.0, if_no: 0.0, odds, discs: discs.into() }
    }

    #[inline(always)]
    pub fn is_settled(&self) -> bool {
        self.if_yes == 0.0
    }

    /// The chance that the answer is yes.
    #[inline(always)]
    pub fn chance(&self) -> f64 {
        1.0 - 1.0 / (1.0 + self.odds)
    }

    /// The mean nodes, either way.
    #[inline(always)]
    pub fn nodes(&self) -> f64 {
        self.if_no + self.chance() * (self.if_yes - self.if_no)
    }

    /// Mean cost over chance. Trying moves by rising price gives the least mean cost.
    #[inline(always)]
    pub fn price(&self) -> f64 {
        self.if_yes + 1.0 + (self.if_no + 1.0) / self.odds
    }

    /// The same question as the other side sees it: a child's costs become those of its move.
    #[inline(always)]
    #[must_use]
    pub fn opposite(self) -> Self {
        Self { if_yes: self.if_no, if_no: self.if_yes, odds: self.odds.recip(), discs: -self.discs }
    }

    /// Those of a position whose `moves` are tried in this order until one succeeds.
    #[inline(always)]
    pub fn of_ordered(moves: impl IntoIterator<Item = Self>) -> Self {
        let (mut failures, mut discs) = (Failures::default(), -64.0);
        // The cost of the failures so far, and the sum of chance times cost over the successes.
        let (mut failed, mut succeeded) = (0.0, 0.0);
        for costs in moves {
            succeeded += failures.then_at_odds(costs.odds) * (failed + costs.if_yes);
            failed += costs.if_no;
            discs = -lesser(-costs.discs, -discs);
        }
        let if_yes = if failures.success > 0.0 { succeeded / failures.success } else { failed };
        let with_own = |nodes: f64| OWN_NODES + SHARED_TABLE * nodes;
        Self::new([with_own(if_yes), with_own(failed)], failures.odds, discs)
    }
}

/// One instruction, where `f64::min` takes several for the sake of NaNs.
#[inline(always)]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The odds of an event with this `chance`.
pub(super) fn odds(chance: f64) -> f64 {
    chance / (1.0 - chance)
}

/// The chance that every move of a sequence fails.
///
/// Sibling moves succeed and fail together far more often than independent events would, because
/// one misjudgement of the position misleads about them all. So their odds add as the sides of a
/// right triangle do, which lies between taking the greatest and treating them as independent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Failures {
    squared_odds: f64,
    /// The odds and the chance that some move so far succeeds.
    odds: f64,
    success: f64,
}

impl Failures {
    /// That all moves so far fail.
    #[inline(always)]
    pub fn chance(self) -> f64 {
        1.0 - self.success
    }

    /// Adds a move that succeeds with `chance`, and returns the chance that it is the first to.
    pub fn then(&mut self, chance: f64) -> f64 {
        self.then_at_odds(odds(chance))
    }

    /// The same for a move with these `odds`.
    #[inline(always)]
    pub fn then_at_odds(&mut self, odds: f64) -> f64 {
        self.squared_odds += odds * odds;
        self.odds = self.squared_odds.sqrt();
        let before = std::mem::replace(&mut self.success, 1.0 - 1.0 / (1.0 + self.odds));
        self.success - before
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Outlook;

    fn outlook(nodes: f64, chance: f64) -> Outlook {
        Outlook::new([nodes; 2], chance, chance)
    }

    #[track_caller]
    fn assert_costs(nodes: f64, below: f64) {
        assert!((nodes - OWN_NODES - SHARED_TABLE * below).abs() < 1e-3, "{nodes}");
    }

    #[test]
    fn a_prover_pays_for_its_cheapest_sure_move_and_a_defender_for_all() {
        let mut sure = [outlook(9e6, 1.0), outlook(1e3, 0.0), outlook(2e6, 1.0)];
        assert_costs(Outlook::of_moves(&mut sure).nodes, 2e6);
        assert_eq!(sure.map(|outlook| outlook.nodes), [2e6, 9e6, 1e3]);
        assert_costs(Outlook::of_moves(&mut [outlook(1e6, 0.0), outlook(3e6, 0.0)]).nodes, 4e6);
    }

    #[test]
    fn a_doubtful_move_is_charged_for_its_repair() {
        let both = Outlook::of_moves(&mut [outlook(1e7, 0.5), Outlook::new([1e6, 3e6], 0.5, 0.0)]);
        assert!(0.5 < both.chance && both.chance < 0.75, "{both:?}");
        let [if_yes, if_no] = both.by_answer();
        assert_costs(if_yes, (0.5 * 1e6 + (both.chance - 0.5) * 13e6) / both.chance);
        assert_costs(if_no, 13e6);
        let [opposite_yes, opposite_no] = both.opposite().by_answer();
        assert!((opposite_yes - if_no).abs() < 1e-3 && (opposite_no - if_yes).abs() < 1e-3);
    }

    #[test]
    fn a_proven_move_makes_its_position_all_but_free() {
        let mut moves =
            [outlook(1e9, 0.999), Outlook::settled(false, -8), Outlook::settled(true, 4)];
        let Outlook { nodes, chance, discs, .. } = Outlook::of_moves(&mut moves);
        assert_eq!((nodes, chance, discs), (OWN_NODES, 1.0, 4.0));
    }
}
