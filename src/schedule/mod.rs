//! Which claims to prove next, and who holds them.
//!
//! [`Scheduler`] is a state machine with no clock, socket, thread or random number. Its caller
//! passes in events, the time and a [`Transaction`](crate::store::Transaction), commits the transaction, and only
//! then sends the [`Orders`] that have come out.
//!
//! The plan in memory is a cache of what follows from the stored facts and hints, so a restart
//! needs no recovery of its own. Hints choose the work; only [`Proof`]s and the minimax rule ever
//! change a bound.
//!
//! `model`, `node_info`, `choice` and `sizes` decide what to do at one position. `graph` holds the
//! active part of the proof, `repair` carries news up it and `descent` carries workers down.
//! `active_job` has the jobs, with a `task` for each entry, their `order` and their `budget`. `lease_table`
//! has the workers. `blocked` deals with contradictions. A job's forecast is its `remainder`, corrected by the
//! `ratios` that a `sample` of its work has shown.
//!
//! [`Proof`]: crate::store::Proof

mod accounts;
mod active_job;
mod activity;
mod blocked;
mod budget;
#[cfg(test)]
mod budget_tests;
mod choice;
mod descent;
mod exchange;
mod footprint;
#[cfg(test)]
mod forecast_tests;
mod graph;
mod hold;
mod lease_holder;
mod lease_table;
mod loans;
mod message;
mod model;
mod node_info;
mod order;
#[cfg(test)]
mod policy_tests;
mod progress;
mod ratios;
mod remainder;
mod repair;
mod resume;
#[cfg(test)]
pub(crate) mod rig;
mod sample;
mod scheduler;
mod sizes;
mod status;
mod step;
mod task;
#[cfg(test)]
mod tests;

pub(crate) use crate::work::{Call, MAX_HELD, Orders, Report, SessionId, Unit, WorkerInfo};
pub(crate) use activity::{JobActivity, Waiting};
pub(crate) use footprint::Footprint;
pub(crate) use loans::LoanTerms;
pub(crate) use message::{Hold, JobStatus, Status, WorkerStatus};
pub(crate) use model::shallow_eval;
pub(crate) use scheduler::{Scheduler, Settings};
pub(crate) use sizes::UnitSizes;
