//! The real [`Scheduler`](crate::schedule::Scheduler) among virtual workers, a virtual network and
//! a virtual disk. `docs/simulation.md` describes the model and its limits.
//!
//! A run is a function of its seed: one thread, one queue of events, no clock. Nothing here is
//! ever written to a database, and no value that it makes up leaves it except labelled as such.
//!
//! `world` stands in for the search, by the `model` that `fit` makes from real ones. `worker` and
//! `event_loop` stand in for the two ends of the protocol, `network` carries their messages, and
//! `cluster` runs them. `audit` judges a run, and `scenario` sets runs up.

mod audit;
mod cluster;
mod disk;
mod event_loop;
mod fit;
mod model;
mod network;
mod planted;
mod scenario;
mod survey;
#[cfg(test)]
mod tests;
mod worker;
mod world;

pub(crate) use cluster::Tally;
pub(crate) use fit::fit;
pub(crate) use scenario::{Scale, with_faults};
pub(crate) use survey::Survey;
