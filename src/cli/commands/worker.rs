//! `outflank worker`

use std::num::NonZeroUsize;

use anyhow::Result;
use bytesize::ByteSize;

use crate::{
    cli::{
        flags::{
            coordinator::CoordinatorArgs,
            resources::{self, SolverArgs},
        },
        process::{runtime, signals::Interrupt, status::Status},
    },
    rpc, server, work,
};

/// Search units for a coordinator
///
/// It tests itself on known positions, and waits for a coordinator that is not there yet or has
/// gone away. On a signal it reports what it has proved and hands the rest back.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  outflank worker --coordinator 127.0.0.1:7464 --threads 8 --hash 4GiB"
)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    remote: CoordinatorArgs,

    /// The name under which its results are stored, unless its token has one [default: the machine's]
    #[arg(long, env = "OUTFLANK_NAME", value_parser = rpc::check_name)]
    name: Option<String>,

    #[command(flatten)]
    solver: SolverArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let options = args.solver.options(NonZeroUsize::MIN)?;
    let solver = resources::solver(&options)?;
    let name = args.name.clone().unwrap_or_else(work::default_name);
    let (threads, hash, kernel) = (options.threads, ByteSize(options.hash_bytes), solver.kernel());
    runtime::run_gracefully(&interrupt, async |stop| {
        let client = args.remote.client()?;
        tracing::info!(threads, %hash, %kernel, "{name} works for {}", client.address());
        server::work(client, name, threads.get(), solver, stop).await?;
        Ok(Status::Done)
    })
}
