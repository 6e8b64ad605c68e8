//! `--coordinator`, for the commands that always ask one.

use anyhow::Result;

use super::access;
use crate::rpc::{Address, Client};

/// The `--coordinator` flag, and those of access to it.
#[derive(clap::Args)]
pub struct CoordinatorArgs {
    /// The coordinator, as host:port or a URL [default: OUTFLANK_COORDINATOR, or else 127.0.0.1:7464]
    #[arg(long, value_name = "ADDR")]
    pub coordinator: Option<Address>,

    #[command(flatten)]
    pub access: access::ClientArgs,
}

impl CoordinatorArgs {
    pub fn client(&self) -> Result<Client> {
        let usual = || Address::DEFAULT.parse().expect("it is an address");
        self.access
            .client(&self.access.coordinator(self.coordinator.as_ref())?.unwrap_or_else(usual))
    }
}
