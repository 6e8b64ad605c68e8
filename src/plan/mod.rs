//! Choosing the cheapest proof. No I/O, and no search: nothing here ever changes an answer.
//!
//! The solver, the scheduler, the sampler and training all take their rules from here.
//!
//! - `outlook` says what a yes-or-no question should cost, and has the rules for proven bounds,
//!   overruns and estimates of the value. `backup` gets that from the outlooks of its moves.
//! - `lookahead` sharpens the outlooks below a question by a best-first search. It keeps what it
//!   has seen in a `graph` of `node`s, which all of a solver's threads share.
//! - `sample` follows a [`Plan`] with weighted questions that stand for a whole proof.

mod backup;
mod graph;
mod lookahead;
mod node;
mod outlook;
#[cfg(feature = "cluster")]
mod range;
mod sample;
#[cfg(test)]
mod tests;

#[cfg(feature = "cluster")]
pub(crate) use backup::SHARED_TABLE;
pub(crate) use backup::{Costs, Failures};
pub(crate) use graph::Graph;
pub(crate) use lookahead::{Breadth, Lookahead, Source, Visit};
pub(crate) use node::{Edge, Edges, Question};
#[cfg(feature = "cluster")]
pub(crate) use outlook::{LOGISTIC_DEVIATION, chance_of_lead, unproven};
pub(crate) use outlook::{Outlook, Retry, after_overrun, is_clear, is_likely, is_unlikely};
#[cfg(feature = "cluster")]
pub(crate) use range::{LeftJson, NodeRange};
pub(crate) use sample::{Particle, resample};

use crate::game::Move;

/// How a search would go about a yes-or-no question.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    pub outlook: Outlook,
    /// Every legal move, in the order in which they would be tried, for the side that makes them.
    pub moves: Vec<(Move, Outlook)>,
    /// The nodes of lookahead behind it, with those that earlier plans have left in the graph.
    pub effort: u64,
}

/// Puts `moves` in the order that costs least on average, which is that of rising price.
pub(crate) fn sort<M>(moves: &mut [(M, Outlook)]) {
    moves.sort_by(|a, b| a.1.by_price(&b.1));
}

/// The outlook of a position whose `moves` are tried in this order.
pub(crate) fn back_up<M>(moves: &[(M, Outlook)]) -> Outlook {
    Outlook::of_ordered(moves.iter().map(|&(_, outlook)| outlook))
}
