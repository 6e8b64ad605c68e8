//! Proving bounds on one position. No I/O and no async.

mod control;
mod solver;

pub use control::Control;
pub(crate) use solver::Estimate;
pub use solver::{Solution, Solver, SolverError, SolverOptions};
