//! Which claims to prove next, and who holds them.
//!
//! [`Scheduler`] is a state machine with no clock, socket, thread or random number. Its caller
//! passes in events, the time and a [`Ledger`](crate::store::Ledger), commits the ledger, and only
//! then sends the [`Orders`] that come out.
//!
//! The plan is a function of the stored facts and hints, worked out again after each batch of
//! results, so a restart needs no recovery of its own. Hints choose the work; only [`Proof`]s and
//! the minimax rule ever change a bound.
//!
//! [`Proof`]: crate::store::Proof

mod agenda;
mod cost;
mod graph;
mod message;
mod plan;
mod queue;
mod roster;
mod scheduler;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

pub(crate) use cost::UnitSizes;
pub(crate) use message::{
    Call, JobStatus, MAX_FINDINGS, MAX_HELD, Opinion, Orders, Report, Session, Status, Unit,
    WorkerInfo, WorkerStatus,
};
pub(crate) use scheduler::{Scheduler, Settings};
