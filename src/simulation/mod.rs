//! The real [`Core`](crate::coordinator::Core) and [`Session`](crate::worker::Session)s on a virtual
//! network, disk and clock. `docs/simulation.md` describes the model and its limits.
//!
//! A run is a function of its seed: one thread, one queue of events, no clock. Nothing here is
//! ever written to a database, and no value that it makes up leaves it except labelled as such.
//!
//! `world` stands in for the search, by the `model` that `fit` makes from real ones. `worker` drives
//! a session, and `conduct` makes some workers lie. `network` carries the messages, and `cluster`
//! runs it all. `invariants` judges a run, and `scenario` sets runs up.

mod cluster;
mod conduct;
mod fit;
mod invariants;
mod model;
mod network;
mod planted;
mod scenario;
mod sight;
mod survey;
#[cfg(test)]
mod tests;
mod worker;
mod world;

pub(crate) use cluster::RunTotals;
pub(crate) use fit::fit;
pub(crate) use scenario::{Scale, with_faults};
pub(crate) use survey::Survey;
