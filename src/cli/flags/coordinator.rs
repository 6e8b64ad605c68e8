//! `--coordinator`, for the commands that always ask one.

#[cfg(feature = "cluster")]
use std::path::{Path, PathBuf};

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

/// The `--db` of a command that asks a coordinator unless it is given one.
#[cfg(feature = "cluster")]
#[derive(clap::Args)]
pub struct StoredArgs {
    /// Read this database instead, which needs no coordinator and knows of no workers
    #[arg(long, value_name = "DIR", conflicts_with_all = ["coordinator", "join"])]
    #[arg(value_hint = clap::ValueHint::DirPath)]
    db: Option<PathBuf>,
}

#[cfg(feature = "cluster")]
impl StoredArgs {
    pub fn path(&self) -> Option<&Path> {
        self.db.as_deref()
    }
}
