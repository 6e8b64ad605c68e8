//! The process around a command: its exit status, standard error, signals and memory.

#[cfg(feature = "cluster")]
pub mod batches;
pub mod memory;
pub mod progress;
#[cfg(feature = "worker")]
pub mod runtime;
pub mod signals;
pub mod status;
