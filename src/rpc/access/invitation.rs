//! All that a client needs to connect, in one string.

use std::{fmt, str::FromStr};

use super::Tokens;
use crate::rpc::Address;

const SCHEME: &str = "outflank://";

/// `outflank://TOKEN@HOST:PORT`. The server's identity follows from the token, so no other server
/// is shown it.
#[derive(Clone)]
pub(crate) struct Invitation {
    pub address: Address,
    token: String,
}

impl Invitation {
    /// The invitation to `address` with a `token` that a coordinator has made.
    pub fn new(address: &Address, token: &str) -> Result<Self, &'static str> {
        format!("{SCHEME}{token}@{address}").parse()
    }

    /// Whether `text` is meant as an invitation rather than as an address.
    pub fn is_meant_by(text: &str) -> bool {
        text.trim_start().starts_with(SCHEME)
    }

    pub fn tokens(&self) -> Tokens {
        self.token.parse().expect("hexadecimal digits are a token")
    }
}

/// The error never quotes the text, which may hold a token.
impl FromStr for Invitation {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (token, address) = text.trim().strip_prefix(SCHEME)?.split_once('@')?;
            let is_whole = token.len() == 32 && token.bytes().all(|byte| byte.is_ascii_hexdigit());
            is_whole.then_some(Self { address: address.parse().ok()?, token: token.to_owned() })
        };
        read().ok_or("this is not a whole invitation; one reads outflank://TOKEN@HOST:PORT")
    }
}

impl fmt::Display for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}@{}", self.token, self.address)
    }
}
