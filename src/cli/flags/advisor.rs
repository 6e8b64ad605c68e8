//! What `analyze`, `review` and `engine` share: a solver, perhaps a database, and times.

use std::{num::NonZeroUsize, time::Duration};

use anyhow::Result;

use super::resources::{self, SolverArgs};
use crate::analysis::{Advisor, NoBook};
#[cfg(feature = "cluster")]
use crate::{
    api::{follower::Follower, open},
    store::{Source, Store, StoreError, archive::Archive},
    work,
};

/// What a command does with its database.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Creates it if it is missing, and adds what is proved unless another process is writing.
    Write,
}

#[cfg(feature = "cluster")]
impl Access {
    pub fn open(self, path: &std::path::Path) -> Result<Store, StoreError> {
        match (self == Self::Write).then(|| Store::open(path)) {
            Some(Err(StoreError::Locked(_))) => {
                crate::cli::process::progress::note(
                    "warning: another process is writing the database, so results are not saved",
                );
                Store::open_to_read(path)
            }
            Some(Err(StoreError::File(_))) | None => open::to_read(path),
            Some(opened) => opened,
        }
    }
}

#[derive(clap::Args)]
pub struct AdvisorArgs {
    /// Take what this database or certificate knows before searching
    #[cfg(feature = "cluster")]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    db: Option<std::path::PathBuf>,

    #[command(flatten)]
    solver: SolverArgs,
}

impl AdvisorArgs {
    /// Runs `work` with the advisor that the flags describe.
    #[cfg_attr(not(feature = "cluster"), expect(unused_variables))]
    pub fn with<T>(&self, access: Access, work: impl FnOnce(Advisor) -> Result<T>) -> Result<T> {
        let solver = &mut resources::solver(&self.solver.options(NonZeroUsize::MIN)?)?;
        #[cfg(feature = "cluster")]
        if let Some(path) = &self.db {
            if access == Access::Read {
                let source = Source::worker(&work::default_name(), &work::build(solver));
                return work(Advisor { solver, book: &mut Follower::open(path, source)? });
            }
            let store = access.open(path)?;
            return work(Advisor { solver, book: &mut Archive::new(&store) });
        }
        work(Advisor { solver, book: &mut NoBook })
    }
}

/// Reads a time limit such as `500ms` or `1.5s`.
pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
    time.ok_or("give a time above zero with its unit, such as 500ms, 10s or 2m")
}
