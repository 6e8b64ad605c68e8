//! The worker's side of the protocol, and the searching of units. It has no socket.
//!
//! A worker keeps nothing that matters: its table only saves time, and it holds each result only
//! until the coordinator has it on disk. So it can be started, stopped or killed at any moment.

mod local;
mod scout;
mod self_test;
mod session;
mod task;

pub(crate) use local::Archive;
pub(crate) use scout::MOVES_EFFORT_DIVISOR;
pub(crate) use self_test::{SelfTestError, self_test};
pub(crate) use session::{Instructions, Session};
#[cfg(test)]
pub(crate) use task::search;
pub(crate) use task::{AFTERTHOUGHT, UnitSearch};

use crate::search::Solver;

/// The program that a proof comes from: its version, a digest of the engine's code, the kernel.
pub(crate) fn build(solver: &Solver) -> String {
    let (version, engine) = (env!("CARGO_PKG_VERSION"), env!("OUTFLANK_ENGINE_DIGEST"));
    format!("{version}+{engine} {}", solver.kernel())
}

/// The name of a worker that is given none: that of its machine.
pub(crate) fn default_name() -> String {
    let host = gethostname::gethostname();
    crate::rpc::check_name(&host.to_string_lossy()).unwrap_or_else(|_| "worker".to_owned())
}
