//! How the setting up of a connection can fail.

use std::io;

use crate::rpc::Address;

/// Why a server or a client cannot be set up.
#[derive(Debug, thiserror::Error)]
pub(crate) enum AccessError {
    /// A flag, a variable or a file that the user must put right.
    #[error("{0}")]
    Setting(String),
    #[error("cannot listen on {address}: {cause}; choose another address with {flag}")]
    Listen { address: Address, flag: &'static str, cause: io::Error },
}
