//! The worker's side of the protocol, and the searching of units. It has no socket.
//!
//! A worker keeps nothing that matters: its table only saves time, and it holds each result only
//! until the coordinator has it on disk. So it can be started, stopped or killed at any moment.

mod scout;
mod self_test;
mod session;
mod task;

pub(crate) use scout::{Scout, Sight, VALUE_SIGHT};
pub(crate) use self_test::{SelfTestError, self_test};
pub(crate) use session::{Instructions, Session};
#[cfg(test)]
pub(crate) use task::search;
pub(crate) use task::{AFTERTHOUGHT, UnitSearch};
