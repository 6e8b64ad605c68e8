//! `outflank db revoke` and `outflank db readmit`

use std::ffi::OsString;

use anyhow::{Result, bail};
use serde_json::json;

use super::{EitherArgs, conclude};
use crate::{
    cli::{
        flags::{database::Location, input::ReadArgs},
        process::{
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::output::count,
    },
    rpc::MAX_REVOKED,
    store::{Revocation, Store, StoreError, Suspect},
};

/// Withdraw the bounds of a worker, a build, an import or a position, and all derived from them
///
/// Jobs that lose an answer run again. A worker or a build stays barred until `db readmit`.
/// `db stats` lists the names.
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").args(["worker", "build", "import", "position", "resume"]).required(true),
    after_help = "\
Examples:
  outflank db revoke --worker node17 --coordinator 127.0.0.1:7464
  outflank db revoke --import facts.csv --db proofs.db
  outflank db revoke --position f5d6c3 --db proofs.db"
)]
pub(super) struct Args {
    #[command(flatten)]
    searcher: SearcherArgs,

    /// The import of this name
    #[arg(long, value_name = "NAME")]
    import: Option<String>,

    /// These positions: a board, a move list or a file. The bounds of their moves stay
    #[arg(long, value_name = "INPUT", num_args = 1.., value_hint = clap::ValueHint::FilePath)]
    position: Vec<OsString>,

    #[command(flatten)]
    read: ReadArgs,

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

impl Args {
    /// What to revoke, unless the command is only to resume.
    fn revocation(&self) -> Result<Option<Revocation>, UsageError> {
        if self.position.is_empty() {
            let suspect = self.searcher.suspect().or(self.import.clone().map(Suspect::Import));
            return Ok(suspect.map(Revocation::Source));
        }
        // One bad entry refuses them all, so that nothing is half revoked.
        let entries = self.read.reader(&self.position, false).entries();
        let positions = entries.map(|entry| entry.map(|it| it.position)).take(MAX_REVOKED + 1);
        let positions: Vec<_> =
            positions.collect::<Result<_, _>>().map_err(|bad| UsageError(bad.to_string()))?;
        match (1..=MAX_REVOKED).contains(&positions.len()) {
            true => Ok(Some(Revocation::Positions(positions))),
            false => Err(UsageError(format!("--position takes 1 to {MAX_REVOKED} positions"))),
        }
    }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let _interrupt = Interrupt::install()?;
    let location = args.place.location.choose()?;
    let Some(revocation) = args.revocation()? else {
        let Location::Files(path) = location else {
            bail!(UsageError("--resume needs --db; a coordinator resumes by itself".to_owned()));
        };
        Store::open_existing(&path)?;
        let text = "no revocation is left unfinished".to_owned();
        return conclude(args.place.output, &json!({}), text).map(|()| Status::Done);
    };
    let revoked = match location {
        Location::Files(path) => match Store::open_existing(&path)?.revoke(&revocation) {
            Err(error @ StoreError::UnknownSource(_)) => bail!(UsageError(error.to_string())),
            revoked => revoked?,
        },
        Location::Coordinator(at) => {
            at.ask(async |client| Ok(client.revoke(&revocation).await?))?
        }
    };
    let (positions, jobs) = (count(revoked.positions), revoked.jobs.len());
    let text =
        format!("{revocation} is revoked: {positions} positions changed, {jobs} jobs reopened");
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
