//! An exact Othello solver and position database.

mod game;
mod kernel;
mod search;

pub use game::{Bounds, Color, Goal, IllegalMove, Move, Position, Score, Size, Square};
pub use kernel::{KernelChoice, UnknownKernel};
pub use search::{Control, Solution, Solver, SolverError, SolverOptions};
