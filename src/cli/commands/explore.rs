//! `outflank explore`

use std::{num::NonZeroUsize, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};

use crate::{
    api::follower::Follower,
    cli::{
        flags::{
            access::ServerArgs,
            database,
            http::{self, BudgetArgs},
            resources::SolverArgs,
        },
        process::{progress, runtime, signals::Interrupt, status::Status},
    },
    rpc::Address,
    web::Backend,
};

/// Study games in a web page, and serve a database over HTTP
///
/// It is safe beside a running coordinator. What the page solves is saved whenever no other
/// process is writing the database.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank explore --db 6x6.db --http 127.0.0.1:7465")]
pub(in crate::cli) struct Args {
    /// The database, or a certificate; a database is created if it is missing
    #[arg(long, value_name = "DIR", env = database::PATH_VARIABLE)]
    #[arg(default_value = database::DEFAULT_PATH, value_hint = clap::ValueHint::DirPath)]
    db: PathBuf,

    /// Where to listen; port 0 takes any free one
    #[arg(long, value_name = "ADDR", env = "OUTFLANK_HTTP", default_value = "127.0.0.1:7465")]
    http: Address,

    #[command(flatten)]
    solver: SolverArgs,

    #[command(flatten)]
    budget: BudgetArgs,

    #[command(flatten)]
    access: ServerArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let options = args.solver.options(NonZeroUsize::MIN)?;
    let site = args.budget.site(&args.http, &args.access.load()?, &options)?;
    let follower = Arc::new(Follower::open_or_create(&args.db, http::source(&site))?);
    runtime::run_gracefully(&interrupt, async |stop| {
        let served = site.serve(Backend::Database(Arc::clone(&follower)), stop).await;
        if !follower.save()? {
            progress::note("warning: the database could not be written, so results are not saved");
        }
        served.context("the server failed").map(|()| Status::Done)
    })
}
