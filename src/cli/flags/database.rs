//! The `--db` flag, and the choice between it and `--coordinator`.

use std::{env, path::PathBuf};

use anyhow::{Result, bail};

use super::access::ClientArgs;
use crate::{
    cli::process::{runtime, status::UsageError},
    rpc::{Address, Client},
    store::Store,
};

pub const DEFAULT_PATH: &str = "outflank.db";
pub const PATH_VARIABLE: &str = "OUTFLANK_DB";

/// The database of a command that always writes one.
#[derive(clap::Args)]
pub struct DatabaseArgs {
    /// The database; created if it is missing
    #[arg(long, value_name = "DIR", env = PATH_VARIABLE, default_value = DEFAULT_PATH, value_hint = clap::ValueHint::DirPath)]
    pub db: PathBuf,
}

/// The database of a command that reaches it either by its files or through its coordinator.
#[derive(clap::Args)]
pub struct LocationArgs {
    /// The database, or a certificate if it is only read [default: OUTFLANK_COORDINATOR's, or else OUTFLANK_DB, or else outflank.db]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    db: Option<PathBuf>,

    /// Ask this coordinator, as host:port or a URL
    #[arg(long, value_name = "ADDR", conflicts_with = "db")]
    coordinator: Option<Address>,

    #[command(flatten)]
    access: ClientArgs,
}

pub enum Location<'a> {
    Files(PathBuf),
    Coordinator(Remote<'a>),
}

pub struct Remote<'a>(Address, &'a ClientArgs);

impl LocationArgs {
    pub fn choose(&self) -> Result<Location<'_>> {
        let address = match self.db {
            Some(_) if self.access.joins() => {
                bail!(UsageError("give --db or --join, not both".into()))
            }
            Some(_) => None,
            None => self.access.coordinator(self.coordinator.as_ref())?,
        };
        let path = self.db.clone().or_else(|| env::var_os(PATH_VARIABLE).map(PathBuf::from));
        Ok(match address {
            Some(address) => Location::Coordinator(Remote(address, &self.access)),
            None => Location::Files(path.unwrap_or_else(|| DEFAULT_PATH.into())),
        })
    }
}

impl Remote<'_> {
    /// Runs `work` with a client of the coordinator.
    pub fn ask<T>(&self, work: impl AsyncFnOnce(Client) -> Result<T>) -> Result<T> {
        runtime::block_on(async { work(self.1.client(&self.0)?).await })
    }
}

/// The database of `solve`, which uses one only when told to.
#[derive(clap::Args)]
pub struct SolveDatabaseArgs {
    /// Take what this database knows, and add the results to it; created if it is missing
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    db: Option<PathBuf>,
}

impl SolveDatabaseArgs {
    pub fn open(&self) -> Result<Option<Store>> {
        Ok(self.db.as_deref().map(Store::open).transpose()?)
    }
}
