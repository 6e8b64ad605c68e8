//! `outflank coordinator`

use std::time::Duration;

use anyhow::Result;

use super::{access::ServerArgs, database::DatabaseArgs, runtime};
use crate::{
    cli::{signals::Interrupt, status::Status},
    coordinator::{Coordinator, Door, Role},
    rpc::Address,
    store::Store,
};

/// Serve a database to workers and clients
///
/// It takes up the database's unfinished jobs, and runs until a signal stops it. Beyond loopback
/// it needs a token, or --insecure.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank coordinator --db proofs.db
  outflank coordinator --db proofs.db --listen 0.0.0.0:7464 --token-file tokens")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    database: DatabaseArgs,

    /// Where to listen; port 0 takes any free one
    #[arg(long, value_name = "ADDR", env = "OUTFLANK_LISTEN", default_value = Address::DEFAULT)]
    listen: Address,

    /// How long a silent worker keeps its units
    #[arg(long, value_name = "DURATION", env = "OUTFLANK_LEASE", value_parser = parse_lease)]
    #[arg(default_value = "30s")]
    lease: Duration,

    #[command(flatten)]
    access: ServerArgs,
}

fn parse_lease(text: &str) -> Result<Duration, &'static str> {
    let lease = humantime::parse_duration(text).ok().filter(|lease| lease.as_secs() >= 1);
    lease.ok_or("give at least a second, with its unit, such as 90s or 5m")
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let door = Door::open(&args.listen, args.access.load()?)?;
    let coordinator = Coordinator::new(Store::open(&args.database.db)?, Role::Service, args.lease);
    runtime::run_gracefully(&interrupt, async |stop| {
        tracing::info!("listening on {}", door.socket());
        coordinator.serve(vec![door], stop).await?;
        Ok(Status::Done)
    })
}
