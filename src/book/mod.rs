//! Opening books: importing them, exporting them, and growing one by search.
//!
//! A book's scores are estimates, whatever its maker says of them. They steer analysis, play and
//! the scheduler, a proof overrides them, and nothing turns one into a bound. The store keeps them,
//! and `analysis` reads them.

mod export;
mod grow;
mod import;
mod preparation;
mod searcher;
#[cfg(test)]
mod tests;

pub(crate) use export::{ExportFormat, export};
pub(crate) use grow::{GrowError, Grown, Growth, Method, grow};
pub(crate) use import::{ImportError, Imported, import};
pub(crate) use preparation::{ListedGame, Visit, habits, opening};
