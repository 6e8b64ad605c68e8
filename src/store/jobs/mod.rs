//! Jobs and their forecasts, the units that are out, and the search that has been spent.

pub(super) mod assignment;
pub(super) mod checkpoint;
pub(super) mod cost;
pub(super) mod job;
pub(super) mod loan;
pub(super) mod progress;
