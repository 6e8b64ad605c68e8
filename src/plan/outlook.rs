//! What it should cost to settle a yes-or-no question, and the rule that backs that up from moves.

use std::cmp::Ordering;

use crate::game::Size;

/// The share of their separate costs that moves take when they are searched with one table.
const SHARED_TABLE: f64 = 0.95;

/// The nodes that a position takes besides those below its moves.
const OWN_NODES: f64 = 20.0;

/// The less likely answer is charged at most this many times the other's cost. Proving it could
/// take a million times as long, but the search turns to another move long before that.
const SURPRISE: f64 = 8.0;

/// An answer is likely if the other has less than this chance.
const DOUBT: f64 = 0.1;

/// An attempt that has overrun is taken to need at least this many times as much again, if the next
/// one finds its table and if it does not. Where one move overruns its rivals are usually
/// underpriced too, so with more than the first a solver leaves too many moves half proved.
const REST_IN_SAME_TABLE: f64 = 0.2;
const REST_ELSEWHERE: f64 = 1.0;

/// Where a question is taken up again after an overrun.
#[derive(Clone, Copy)]
pub(crate) enum Retry {
    SameTable,
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    Elsewhere,
}

/// The standard deviation of a logistic distribution of scale 1.
#[cfg(feature = "cluster")]
pub(crate) const LOGISTIC_DEVIATION: f64 = 1.814;

/// Whether an answer with this `chance` is all but sure.
pub(crate) fn is_likely(chance: f64) -> bool {
    chance > 1.0 - DOUBT
}

/// Whether the other answer is.
pub(crate) fn is_unlikely(chance: f64) -> bool {
    chance < DOUBT
}

/// Whether a question with this `chance` is all but decided. Cost then matters more than value.
pub(crate) fn is_clear(chance: f64) -> bool {
    is_likely(chance) || is_unlikely(chance)
}

/// What is left of a question that is predicted to take `nodes`, if attempts at it have been stopped
/// after `spent`.
pub(crate) fn after_overrun(nodes: f64, spent: f64, retry: Retry) -> f64 {
    let rest = match retry {
        Retry::SameTable => REST_IN_SAME_TABLE,
        Retry::Elsewhere => REST_ELSEWHERE,
    };
    nodes.max(rest * spent)
}

/// The chance that a value passes a pivot which its estimate leads by `discs`, if the estimate has
/// a standard error of `deviation`.
#[cfg(feature = "cluster")]
pub(crate) fn chance_of_lead(discs: f64, deviation: f64) -> f64 {
    1.0 / (1.0 + (-discs * LOGISTIC_DEVIATION / deviation).exp())
}

/// `chance`, kept short of the certainty that belongs to proofs.
#[cfg(feature = "cluster")]
pub(crate) fn unproven(chance: f64) -> f64 {
    chance.clamp(1e-6, 1.0 - 1e-6)
}

/// An estimate about the question "does the mover get at least this score?". It proves nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Outlook {
    /// The mean number of nodes that the solver needs to settle it, either way.
    pub nodes: f64,
    /// The chance that the answer is yes.
    pub chance: f64,
    /// The likely score.
    pub discs: f64,
    /// The mean cost if the answer is no, over that if it is yes. A yes takes one move and a no
    /// takes all, and these alternate down a proof, so backing up a single mean would overstate it.
    pub no_over_yes: f64,
}

impl Outlook {
    /// From the mean costs if the answer is yes and if it is no, which are positive.
    pub fn new([if_yes, if_no]: [f64; 2], chance: f64, discs: f64) -> Self {
        let (if_yes, if_no) = match chance > 0.5 {
            true => (if_yes, if_no.min(SURPRISE * if_yes)),
            false => (if_yes.min(SURPRISE * if_no), if_no),
        };
        let nodes = chance * if_yes + (1.0 - chance) * if_no;
        Self { nodes, chance, discs, no_over_yes: if_no / if_yes }
    }

    /// That of a question whose answer is known from a proven bound of `discs`.
    pub fn settled(holds: bool, discs: i32) -> Self {
        Self { nodes: 0.0, chance: u8::from(holds).into(), discs: discs.into(), no_over_yes: 1.0 }
    }

    /// The mean costs if the answer is yes and if it is no.
    pub fn by_answer(&self) -> [f64; 2] {
        let if_yes = self.nodes / (self.chance + (1.0 - self.chance) * self.no_over_yes);
        [if_yes, if_yes * self.no_over_yes]
    }

    /// The same costs for each answer, with another `chance`.
    #[must_use]
    pub fn with_chance(self, chance: f64) -> Self {
        let [if_yes, if_no] = self.by_answer();
        Self { nodes: chance * if_yes + (1.0 - chance) * if_no, chance, ..self }
    }

    /// The same question as the other side sees it: a child's outlook becomes that of its move.
    #[must_use]
    pub fn opposite(self) -> Self {
        let (chance, no_over_yes) = (1.0 - self.chance, self.no_over_yes.recip());
        Self { nodes: self.nodes, chance, discs: -self.discs, no_over_yes }
    }

    /// Cost over chance. Trying moves by rising price gives the least mean cost.
    pub fn price(&self) -> f64 {
        (self.nodes + 1.0) / self.chance
    }

    /// The order in which to try two moves.
    pub fn by_price(&self, other: &Self) -> Ordering {
        self.price().total_cmp(&other.price())
    }

    /// The outlook of a position from those of its `moves`, which it sorts by price.
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub fn of_moves(moves: &mut [Self]) -> Self {
        moves.sort_by(Self::by_price);
        Self::of_ordered(moves.iter().copied())
    }

    /// The outlook of a position whose `moves` are tried in this order until one succeeds.
    pub fn of_ordered(moves: impl IntoIterator<Item = Self>) -> Self {
        let mut failures = Failures::default();
        let mut discs = -f64::from(Size::Eight.squares());
        // The cost of the failures so far, and the sum of chance times cost over the successes.
        let (mut failed, mut succeeded) = (0.0, 0.0);
        for outlook in moves {
            let [if_yes, if_no] = outlook.by_answer();
            succeeded += failures.then(outlook.chance) * (failed + if_yes);
            failed += if_no;
            discs = outlook.discs.max(discs);
        }
        let chance = 1.0 - failures.chance();
        let if_yes = if chance > 0.0 { succeeded / chance } else { failed };
        let with_own = |nodes: f64| OWN_NODES + SHARED_TABLE * nodes;
        Self::new([with_own(if_yes), with_own(failed)], chance, discs)
    }
}

/// The chance that every move of a sequence fails.
///
/// Sibling moves succeed and fail together far more often than independent events would, because
/// one misjudgement of the position misleads about them all. So their odds add as the sides of a
/// right triangle do, which lies between taking the greatest and treating them as independent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Failures {
    squared_odds: f64,
    /// That some move so far succeeds.
    success: f64,
}

impl Failures {
    /// That all moves so far fail.
    pub fn chance(self) -> f64 {
        1.0 - self.success
    }

    /// Adds a move that succeeds with `chance`, and returns the chance that it is the first to.
    pub fn then(&mut self, chance: f64) -> f64 {
        let odds = chance / (1.0 - chance);
        self.squared_odds += odds * odds;
        let before = self.success;
        self.success = 1.0 - 1.0 / (1.0 + self.squared_odds.sqrt());
        self.success - before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
