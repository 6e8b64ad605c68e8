//! `outflank db check` and `outflank db compact`

use std::num::NonZeroUsize;

use anyhow::Result;
use bytesize::ByteSize;
use serde_json::json;

use super::{LocalArgs, conclude};
use crate::{
    cli::{
        flags::resources::{parse_threads, thread_pool},
        process::{progress, signals::Interrupt, status::Status},
        render::output::count,
    },
    store::Store,
};

/// Verify checksums, stored moves, and each position against its children
///
/// It exits with 1 if it finds a fault. It does not search, so it cannot tell a false leaf from a
/// true one; `verify --resolve` can. It is safe beside a running coordinator.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank db check --db proofs.db")]
pub(super) struct Args {
    /// Threads that check positions [default: all cores]
    #[arg(long, value_name = "N", env = "OUTFLANK_THREADS", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,

    #[command(flatten)]
    place: LocalArgs,
}

/// Rewrite the database in its smallest form
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank db compact --db proofs.db")]
pub(super) struct CompactArgs {
    #[command(flatten)]
    place: LocalArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let _interrupt = Interrupt::install()?;
    let mut faults = 0;
    let report = |fault| {
        faults += 1;
        progress::note(format_args!("error: {fault}"));
    };
    let store = Store::open_to_read(&args.place.db)?;
    let positions = thread_pool(args.threads)?.install(|| store.check(report))?;
    let json = json!({ "valid": faults == 0, "positions": positions, "faults": faults });
    let text = format!("{} positions checked, {} faults", count(positions), count(faults));
    conclude(args.place.output, &json, text)?;
    Ok(if faults == 0 { Status::Done } else { Status::Failed })
}

pub(super) fn compact(args: &CompactArgs) -> Result<Status> {
    let _interrupt = Interrupt::install()?;
    let store = Store::open_existing(&args.place.db)?;
    let before = store.bytes()?;
    store.finish_pruning()?;
    store.compact()?;
    let bytes = store.bytes()?;
    let text = format!("{} before, {} now", ByteSize(before), ByteSize(bytes));
    let json = json!({ "bytes": bytes, "bytes_before": before });
    conclude(args.place.output, &json, text).map(|()| Status::Done)
}
