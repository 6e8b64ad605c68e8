//! Who may call a server, and how each end knows the other.
//!
//! - A token is sent only inside TLS, to a server that has proved who it is: by a certificate that
//!   the user trusts, or else by the [identity](token_identity) that follows from the token.
//! - A server with no tokens gives all rights to the [user](local_user) who runs it, and lets the
//!   other users of its machine read.
//! - Nothing crosses a network in clear unless both ends were given `--insecure`.

mod client;
mod error;
mod invitation;
mod invitees;
mod keyring;
mod local_user;
mod rights;
mod server;
#[cfg(test)]
mod tests;
mod tls;
mod token_identity;
mod tokens;

pub(crate) use client::ClientAccess;
pub(super) use client::{Bearer, Protection};
pub(crate) use error::AccessError;
pub(crate) use invitation::Invitation;
pub(crate) use invitees::InviteError;
pub(crate) use rights::{Caller, Denied, Right, TokenRole};
pub(crate) use server::{Remote, ServerAccess};
pub(crate) use tls::Tls;
pub(crate) use tokens::{Tokens, read_secret};
