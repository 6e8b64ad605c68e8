//! Proving bounds on one position. No I/O and no async.
//!
//! # The contract
//!
//! Scores are even. An exact search takes an odd *pivot* and says on which side of it the value
//! lies: a result above the pivot is a lower bound, and one below it is an upper bound. That is
//! fail-soft alpha-beta with a null window, and a child's pivot is simply the negation.
//!
//! Exact searches return discs as `i32`, and they alone write to the proof table. Searches that
//! may be wrong return [`Eval`](crate::eval::Eval) and write to the hint table, whose moves only
//! order the exact search. A search that is stopped returns `Err(Stopped)`, so it has no value to
//! store.
//!
//! # Layers
//!
//! From the root down: `root` chooses pivots, `selective` guesses, and `deep`, `near` and `last`
//! prove, each with cheaper ordering than the one before. `limits` says where they meet. Where a
//! node is dear, `planned` orders its moves by the costs that the lookahead of
//! [`plan`](crate::plan) backs up from `expander`.

mod control;
mod crew;
mod deep;
mod expander;
mod journal;
mod last;
mod lead;
mod limits;
mod near;
#[cfg(test)]
mod plan_tests;
mod planned;
mod predictor;
mod principal;
mod queue;
mod ranking;
mod root;
mod scope;
mod searcher;
mod selective;
mod shallow;
mod shallow_eval;
mod solver;
mod split;
mod stability;
mod tables;
mod team;
#[cfg(test)]
mod tests;
mod wipe_out;

pub use control::Control;
pub(crate) use crew::Crew;
pub(crate) use journal::Journal;
pub(crate) use planned::Effort;
pub(crate) use predictor::Predictor;
pub(crate) use predictor::{TYPICAL_SPEED, outlook};
pub(crate) use root::Estimate;
pub use root::Solution;
pub(crate) use shallow_eval::ShallowEval;
#[cfg(feature = "cluster")]
pub(crate) use shallow_eval::shallow_eval;
pub use solver::{Solver, SolverError, SolverOptions};
