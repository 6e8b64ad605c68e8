//! The `--db` flag.

use std::path::PathBuf;

use anyhow::Result;

use crate::store::Store;

pub(super) const DEFAULT_PATH: &str = "outflank.db";
pub(super) const PATH_VARIABLE: &str = "OUTFLANK_DB";

/// The database of a command that always writes one.
#[derive(clap::Args)]
pub(super) struct DatabaseArgs {
    /// The database; created if it is missing
    #[arg(long, value_name = "DIR", env = PATH_VARIABLE, default_value = DEFAULT_PATH, value_hint = clap::ValueHint::DirPath)]
    pub db: PathBuf,
}

/// The database of `solve`, which uses one only when told to.
#[derive(clap::Args)]
pub(in crate::cli) struct SolveDatabaseArgs {
    /// Take what this database knows, and add the results to it; created if it is missing
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    db: Option<PathBuf>,
}

impl SolveDatabaseArgs {
    pub fn open(&self) -> Result<Option<Store>> {
        Ok(self.db.as_deref().map(Store::open).transpose()?)
    }
}
