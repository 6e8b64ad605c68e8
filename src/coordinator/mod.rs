//! The coordinator's side of the protocol, as a state machine with no socket, thread or clock.
//!
//! [`Core`] takes a batch of [`Event`]s and the time, and returns a [`Round`]: the writes to commit,
//! and the replies to send once those are synced. The server, the simulator and the tests all drive
//! this one machine, so everything that can lose a result or make an answer wrong is in it.
//!
//! It guarantees that an acknowledged result is in the writes of that round or of an earlier one,
//! that every proof faces the audit rate before it becomes a fact, and that no stored bound is
//! derived from a disputed one. It does not decide who may call: that is the server's job.
//!
//! `machine` has the round, and `dispatch` hands out units.
//! The `auditor` decides by the `rate` which proofs to trust, with an `audit` for each doubted one in
//! a `queue`. `merges` adds those of other databases, and `disputes` those that settle contradictions.
//! `checkpoints` saves the work of lost workers, and `loans` serves those with no network.
//! `strikes` sets aside units that crash workers, and `long_polls` holds calls back until there is news.

mod audit;
mod auditor;
mod checkpoints;
mod dispatch;
mod disputes;
mod event;
mod loans;
mod long_polls;
mod machine;
mod merges;
mod queue;
mod rate;
mod strikes;
#[cfg(test)]
mod tests;

pub(crate) use event::{Counts, Event, Reply, Round, Ticket, Time};
pub(crate) use machine::{Config, Core};
pub(crate) use rate::AuditRate;
