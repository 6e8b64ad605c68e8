//! The flags that commands share, and what each group of them opens or builds.

#[cfg(feature = "worker")]
pub mod access;
pub mod advisor;
pub mod budget;
#[cfg(feature = "worker")]
pub mod coordinator;
#[cfg(feature = "cluster")]
pub mod database;
pub mod goal;
#[cfg(feature = "cluster")]
pub mod http;
pub mod input;
pub mod peer;
pub mod resources;
