//! An exact Othello solver and position database.
//!
//! A [`Solver`] proves [`Bounds`] on the final disc difference of a [`Position`], for the side to
//! move. A [`Reader`] takes positions from files, and [`Solver::solve_each`] answers a list of
//! them. With the default `cluster` feature, a `Database` keeps bounds on disk, and a `Client` has a
//! cluster prove them.
//!
//! ```
//! use outflank::{Control, Goal, Position, Solver, SolverOptions};
//!
//! let position: Position =
//!     "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X".parse()?;
//! let mut solver = Solver::new(&SolverOptions::default())?;
//! let solution = solver.solve(&position, Goal::EXACT, &Control::default());
//! assert_eq!(solution.bounds.to_string(), "+18");
//! assert_eq!(solution.best.map(|best| best.name(position.size())).as_deref(), Some("g8"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
#[cfg(feature = "cluster")]
mod api;
mod batch;
mod bench;
#[cfg(feature = "cluster")]
mod book;
mod certificate;
mod cli;
#[cfg(feature = "cluster")]
mod coordinator;
mod engine;
mod eval;
#[cfg(feature = "cluster")]
mod forecast;
mod formats;
mod game;
mod kernel;
mod plan;
// A worker uses only one side of these.
#[cfg(feature = "worker")]
#[cfg_attr(not(feature = "cluster"), allow(dead_code, unused_imports))]
mod rpc;
#[cfg(feature = "worker")]
mod runner;
#[cfg(feature = "cluster")]
mod schedule;
mod search;
#[cfg(feature = "cluster")]
mod server;
#[cfg(feature = "cluster")]
mod simulation;
#[cfg(feature = "cluster")]
mod store;
mod system;
mod train;
#[cfg(feature = "cluster")]
mod tree;
#[cfg(feature = "cluster")]
mod web;
#[cfg(feature = "worker")]
#[cfg_attr(not(feature = "cluster"), allow(dead_code, unused_imports))]
mod work;
#[cfg(feature = "worker")]
#[cfg_attr(not(feature = "cluster"), allow(dead_code, unused_imports))]
mod worker;

pub use analysis::{Contradiction, Question};
#[cfg(feature = "cluster")]
pub use api::client::{Client, ClientError, ClientOptions, JobProgress};
#[cfg(feature = "cluster")]
pub use api::database::{Database, DatabaseError, Known};
pub use batch::{Outcome, SearchBudget};
pub use cli::run_command_line;
pub use formats::{BadEntry, BadSetting, Entry, ParsePositionError, Provenance, Reader};
pub use game::{Bounds, Color, Goal, IllegalMove, Move, Position, Score, Size, Square};
pub use kernel::{KernelChoice, UnknownKernel};
pub use search::{Control, Solution, Solver, SolverError, SolverOptions};
