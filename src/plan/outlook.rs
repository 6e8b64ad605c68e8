//! What it should cost to settle a yes-or-no question.

use std::cmp::Ordering;

use super::backup::{Costs, odds};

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
    #[cfg(any(test, feature = "cluster"))]
    pub fn new(nodes: [f64; 2], chance: f64, discs: f64) -> Self {
        Self::with_costs(Costs::new(nodes, odds(chance), discs), chance)
    }

    fn with_costs(Costs { if_yes, if_no, discs, .. }: Costs, chance: f64) -> Self {
        let nodes = chance * if_yes + (1.0 - chance) * if_no;
        Self { nodes, chance, discs, no_over_yes: if nodes > 0.0 { if_no / if_yes } else { 1.0 } }
    }

    /// That of a question whose answer is known from a proven bound of `discs`.
    pub fn settled(holds: bool, discs: i32) -> Self {
        Costs::settled(holds, discs).into()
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
        Costs::of_ordered(moves.into_iter().map(Costs::from)).into()
    }
}

impl From<Costs> for Outlook {
    fn from(costs: Costs) -> Self {
        Self::with_costs(costs, costs.chance())
    }
}

impl From<Outlook> for Costs {
    fn from(outlook: Outlook) -> Self {
        let [if_yes, if_no] = outlook.by_answer();
        Self { if_yes, if_no, odds: odds(outlook.chance), discs: outlook.discs }
    }
}
