//! An exact Othello solver and position database.

mod analysis;
mod bench;
mod cli;
mod eval;
mod formats;
mod game;
mod kernel;
mod search;

pub use cli::run_command_line;
pub use formats::ParsePositionError;
pub use game::{Bounds, Color, Goal, IllegalMove, Move, Position, Score, Size, Square};
pub use kernel::{KernelChoice, UnknownKernel};
pub use search::{Control, Solution, Solver, SolverError, SolverOptions};
