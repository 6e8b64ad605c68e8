//! Drives a worker: `online` with a connection to a coordinator, or `offline` with the `files` that a
//! coordinator lends and takes back.

pub(crate) mod files;
mod offline;
mod online;

pub(crate) use offline::{Offline, OfflineError};
#[cfg(feature = "cluster")]
pub(crate) use online::WorkerError;
pub(crate) use online::work;
