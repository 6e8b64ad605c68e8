//! `outflank worker`

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use anyhow::Result;
use bytesize::ByteSize;
use clap::ValueHint;

use crate::{
    certificate::Shard,
    cli::{
        flags::{
            coordinator::CoordinatorArgs,
            resources::{self, SolverArgs},
        },
        process::{
            progress, runtime,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::{output, rough},
    },
    rpc,
    runner::{self, Offline, OfflineError},
    search::Solver,
    work, worker,
};

const OFFLINE: &str = "Without a network";

/// Search units for a coordinator
///
/// It tests itself on known positions, and waits for a coordinator that is not there yet or has
/// gone away. On a signal it reports what it has proved and hands the rest back.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank worker --coordinator 127.0.0.1:7464 --threads 8 --hash 4GiB
  outflank worker --offline loan.jsonl --out results.jsonl")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    remote: CoordinatorArgs,

    /// The name under which its results are stored, unless its token has one [default: the machine's]
    #[arg(long, env = "OUTFLANK_NAME", value_parser = rpc::check_name)]
    name: Option<String>,

    #[command(flatten)]
    solver: SolverArgs,

    /// Search the claims in this file from `jobs lend`, and call nobody
    #[arg(long, value_name = "FILE", requires = "out", conflicts_with_all = ["coordinator", "join"])]
    #[arg(help_heading = OFFLINE, value_hint = ValueHint::FilePath)]
    offline: Option<PathBuf>,

    /// Add each result to this file, for `jobs return`; the same command goes on from what it has
    #[arg(long, value_name = "RESULTS", requires = "offline")]
    #[arg(help_heading = OFFLINE, value_hint = ValueHint::FilePath)]
    out: Option<PathBuf>,

    /// Search only every Nth claim, from the Ith
    #[arg(long, value_name = "I/N", requires = "offline", help_heading = OFFLINE)]
    shard: Option<Shard>,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let options = args.solver.worker_options(NonZeroUsize::MIN)?;
    let solver = resources::solver(&options)?;
    let name = args.name.clone().unwrap_or_else(work::default_name);
    if let Some((lent, out)) = args.offline.as_ref().zip(args.out.as_ref()) {
        let run =
            Offline::open(lent, args.shard.unwrap_or(Shard::WHOLE), out).map_err(|error| {
                match error {
                    OfflineError::BadFile(cause) => UsageError(cause).into(),
                    other => anyhow::Error::from(other),
                }
            })?;
        return interrupt.defer(|| work_offline(run, out, &name, solver, &interrupt));
    }
    let (threads, hash, kernel) = (options.threads, ByteSize(options.hash_bytes), solver.kernel());
    runtime::run_gracefully(&interrupt, async |stop| {
        let client = args.remote.client()?;
        tracing::info!(threads, %hash, %kernel, "{name} works for {}", client.address());
        runner::work(client, name, threads.get(), solver, stop).await?;
        Ok(Status::Done)
    })
}

fn work_offline(
    mut run: Offline,
    out: &Path,
    name: &str,
    mut solver: Solver,
    interrupt: &Interrupt,
) -> Result<Status> {
    worker::self_test(&mut solver)?;
    let (left, out) = (std::mem::take(&mut run.left), out.display());
    let (all, nodes) =
        (run.done + left.len(), left.iter().map(|it| it.predicted_nodes as f64).sum());
    tracing::info!(
        "{} of {all} claims are left, for about {} nodes",
        left.len(),
        rough::count(nodes)
    );
    let date = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    if left.iter().any(|it| u128::from(it.expires) < date) {
        tracing::warn!("the loan has expired, so others may be proving its claims too");
    }
    for lent in &left {
        let Some(report) = run.search(lent, name, &mut solver, interrupt.control())? else {
            progress::note(format_args!(
                "stopped: {out} has {} of {all} results; run this again to resume",
                run.done
            ));
            return Ok(Status::Interrupted);
        };
        let outcome = if report.verdict().is_some() { "settled" } else { "estimated" };
        tracing::info!(
            "{} of {all}: {outcome} after {} nodes",
            run.done,
            output::count(report.nodes)
        );
    }
    progress::note(format_args!("{out} has all {all} results; give it to `outflank jobs return`"));
    Ok(Status::Done)
}
