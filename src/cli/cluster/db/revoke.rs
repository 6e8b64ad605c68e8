//! `outflank db revoke` and `outflank db readmit`

use anyhow::{Result, bail};
use serde_json::json;

use super::{EitherArgs, conclude};
use crate::{
    cli::{
        cluster::database::Location,
        output::count,
        signals::Interrupt,
        status::{Status, UsageError},
    },
    store::{Store, StoreError, Suspect},
};

/// Withdraw all that a worker, a build or an import contributed, and all that was derived from it
///
/// Jobs that lose an answer run again. A worker or a build stays barred until `db readmit`.
/// `db stats` lists the names.
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").args(["worker", "build", "import", "resume"]).required(true),
    after_help = "\
Examples:
  outflank db revoke --worker node17 --coordinator 127.0.0.1:7464
  outflank db revoke --import facts.csv --db proofs.db"
)]
pub(super) struct Args {
    #[command(flatten)]
    searcher: SearcherArgs,

    /// The import of this name
    #[arg(long, value_name = "NAME")]
    import: Option<String>,

    /// Only finish a revocation that was interrupted, as any command that writes would
    #[arg(long, conflicts_with = "coordinator")]
    resume: bool,

    #[command(flatten)]
    place: EitherArgs,
}

/// Take results from a barred worker or build again; what was revoked stays revoked
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").args(["worker", "build"]).required(true),
    after_help = "Example:\n  outflank db readmit --worker node17 --db proofs.db"
)]
pub(super) struct ReadmitArgs {
    #[command(flatten)]
    searcher: SearcherArgs,

    #[command(flatten)]
    place: EitherArgs,
}

#[derive(clap::Args)]
struct SearcherArgs {
    /// The worker of this name
    #[arg(long, value_name = "NAME")]
    worker: Option<String>,

    /// Every worker that ran this build
    #[arg(long, value_name = "BUILD")]
    build: Option<String>,
}

impl SearcherArgs {
    fn suspect(&self) -> Option<Suspect> {
        self.worker.clone().map(Suspect::Worker).or(self.build.clone().map(Suspect::Build))
    }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let _interrupt = Interrupt::install()?;
    let location = args.place.location.choose()?;
    let Some(suspect) = args.searcher.suspect().or(args.import.clone().map(Suspect::Import)) else {
        let Location::Files(path) = location else {
            bail!(UsageError("--resume needs --db; a coordinator resumes by itself".to_owned()));
        };
        Store::open_existing(&path)?;
        let text = "no revocation is left unfinished".to_owned();
        return conclude(args.place.output, &json!({}), text).map(|()| Status::Done);
    };
    let revoked = match location {
        Location::Files(path) => match Store::open_existing(&path)?.revoke(&suspect) {
            Err(error @ StoreError::UnknownSource(_)) => bail!(UsageError(error.to_string())),
            revoked => revoked?,
        },
        Location::Coordinator(at) => at.ask(async |client| Ok(client.revoke(&suspect).await?))?,
    };
    let (positions, jobs) = (count(revoked.positions), revoked.jobs.len());
    let text = format!("{suspect} is revoked: {positions} positions changed, {jobs} jobs reopened");
    conclude(args.place.output, &revoked, text).map(|()| Status::Done)
}

pub(super) fn readmit(args: &ReadmitArgs) -> Result<Status> {
    let suspect = args.searcher.suspect().expect("clap requires one");
    let was_barred = match args.place.location.choose()? {
        Location::Files(path) => {
            let store = Store::open_existing(&path)?;
            let mut txn = store.transaction();
            let was_barred = txn.readmit(&suspect)?;
            store.commit(txn).map(|()| was_barred)?
        }
        Location::Coordinator(at) => at.ask(async |client| Ok(client.readmit(&suspect).await?))?,
    };
    if !was_barred {
        bail!(UsageError(format!("{suspect} is not barred")));
    }
    let text = format!("{suspect} is admitted again");
    conclude(args.place.output, &json!({ "readmitted": true }), text).map(|()| Status::Done)
}
