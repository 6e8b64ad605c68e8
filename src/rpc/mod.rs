//! The gRPC service of `proto/`: its generated types, checked conversions, and a client.
//!
//! Nothing from the wire reaches another module except through a `TryFrom` here.

mod access;
mod address;
mod client;
#[cfg(feature = "cluster")]
mod database;
mod game;
#[cfg(feature = "cluster")]
mod jobs;
mod loans;
#[cfg(all(test, feature = "cluster"))]
mod tests;
#[cfg(feature = "cluster")]
mod tree;
#[cfg(feature = "cluster")]
mod upload;
mod work;

/// Generated from `proto/outflank/v1/coordinator.proto`.
pub(crate) mod wire {
    tonic::include_proto!("outflank.v1");

    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
}

use std::hash::{BuildHasher, RandomState};

pub(crate) use access::{
    AccessError, Caller, ClientAccess, Denied, Invitation, InviteError, Remote, Right,
    ServerAccess, Tls, TokenRole, Tokens, read_secret,
};
pub(crate) use address::Address;
pub(crate) use client::{Client, RpcError, backoff};
#[cfg(feature = "cluster")]
pub(crate) use database::{MAX_REVOKED, suspect};
#[cfg(feature = "cluster")]
pub(crate) use jobs::{
    JobResult, MAX_ANNOTATION, MAX_QUERY, MAX_QUESTIONS, answer_to_wire, job_state,
};
pub(crate) use loans::{LentUnit, OfflineResult};
#[cfg(feature = "cluster")]
pub(crate) use upload::{Framed, Upload};
pub(crate) use work::check_name;

/// The version of the protocol, and of the program, for a message about a mismatch.
pub(crate) const PROTOCOL: &str = concat!("outflank.v1 (Outflank ", env!("CARGO_PKG_VERSION"), ")");

/// The bytes of a stream that may be under way. With more, a slow link would show no progress for
/// minutes, and pings would wait behind them. It allows 2.6 MB a second at a round trip of 100 ms.
pub(crate) const STREAM_WINDOW: u32 = 256 << 10;

/// A message that breaks the protocol.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl From<Invalid> for tonic::Status {
    fn from(invalid: Invalid) -> Self {
        Self::invalid_argument(invalid.0)
    }
}

/// A number that no other process is likely to pick, for sessions, units and requests.
pub(crate) fn unique_number() -> u64 {
    // The standard library seeds these keys from the system's generator.
    RandomState::new().hash_one(())
}

/// A name that no other request has, which makes a job safe to submit twice.
pub(crate) fn new_request() -> String {
    format!("{:016x}{:016x}", unique_number(), unique_number())
}

/// Converts a field that must be present.
pub(crate) fn required<W, T: TryFrom<W, Error = Invalid>>(
    field: Option<W>,
    name: &str,
) -> Result<T, Invalid> {
    present(field, name)?.try_into()
}

fn present<T>(field: Option<T>, name: &str) -> Result<T, Invalid> {
    field.ok_or_else(|| Invalid(format!("`{name}` is missing")))
}

/// Converts a repeated field of at most `limit` items.
pub(crate) fn list<W, T: TryFrom<W, Error = Invalid>>(
    items: Vec<W>,
    limit: usize,
    name: &str,
) -> Result<Vec<T>, Invalid> {
    if items.len() > limit {
        return Err(Invalid(format!("`{name}` has more than {limit} items")));
    }
    items.into_iter().map(T::try_from).collect()
}

pub(crate) fn to_wire<T: Into<W>, W>(items: impl IntoIterator<Item = T>) -> Vec<W> {
    items.into_iter().map(Into::into).collect()
}
