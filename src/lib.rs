//! An exact Othello solver and position database.

mod analysis;
mod bench;
mod certificate;
mod cli;
#[cfg(feature = "cluster")]
mod coordinator;
mod eval;
mod formats;
mod game;
mod kernel;
#[cfg(feature = "cluster")]
mod rpc;
#[cfg(feature = "cluster")]
mod schedule;
mod search;
#[cfg(feature = "cluster")]
mod simulation;
#[cfg(feature = "cluster")]
mod store;
mod train;
#[cfg(feature = "cluster")]
mod worker;

pub use cli::run_command_line;
pub use formats::ParsePositionError;
pub use game::{Bounds, Color, Goal, IllegalMove, Move, Position, Score, Size, Square};
pub use kernel::{KernelChoice, UnknownKernel};
pub use search::{Control, Solution, Solver, SolverError, SolverOptions};
