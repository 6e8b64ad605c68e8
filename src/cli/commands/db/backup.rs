//! `outflank db backup` and `outflank db restore`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bytesize::ByteSize;
use serde_json::json;

use super::{EitherArgs, LocalArgs, conclude};
use crate::{
    cli::{
        flags::database::Location,
        process::{signals::Interrupt, status::Status},
        render::output::{OutputArgs, count},
    },
    store::{Chunk, Draft, Store},
    system::writing::require_outside_database,
};

/// Copy a database as it is at one moment, with its jobs
///
/// The copy is a database in its own right, and appears only when it is whole. It is safe beside a
/// running coordinator.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank db backup --db proofs.db --out monday.db
  outflank db backup --coordinator 127.0.0.1:7464 --out monday.db")]
pub(super) struct Args {
    #[command(flatten)]
    place: EitherArgs,

    /// The same as --out
    #[arg(value_name = "BACKUP", conflicts_with = "out", value_hint = clap::ValueHint::DirPath)]
    backup: Option<PathBuf>,

    /// The directory to make, on this machine; it must be new or empty
    #[arg(long, value_name = "DIR", required_unless_present = "backup", value_hint = clap::ValueHint::DirPath)]
    out: Option<PathBuf>,
}

/// Copy a backup to --db, which must be new or empty
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank db restore monday.db --db proofs.db")]
pub(super) struct RestoreArgs {
    /// What `db backup` made; it is only read
    #[arg(value_name = "BACKUP", value_hint = clap::ValueHint::DirPath)]
    backup: PathBuf,

    #[command(flatten)]
    place: LocalArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let out = args.out.as_ref().or(args.backup.as_ref()).expect("clap requires one of them");
    match args.place.location.choose()? {
        Location::Files(path) => {
            let store = Store::open_to_read(&path)?;
            copy(out, args.place.output, |sink| store.dump(sink))
        }
        Location::Coordinator(at) => {
            copy(out, args.place.output, |sink| at.ask(async |client| client.dump(sink).await))
        }
    }
}

pub(super) fn restore(args: &RestoreArgs) -> Result<Status> {
    let store = Store::open_to_read(&args.backup)?;
    copy(&args.place.db, args.place.output, |sink| store.dump(sink))
}

/// Makes a database at `target` of the chunks that `dump` gives.
fn copy(
    target: &Path,
    output: OutputArgs,
    dump: impl FnOnce(&mut dyn FnMut(Chunk) -> Result<()>) -> Result<()>,
) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    require_outside_database(target)?;
    let copied = interrupt.defer(|| {
        let mut draft = Draft::new(target)?;
        dump(&mut |chunk| match interrupt.control().is_cancelled() {
            true => bail!("stopped"),
            false => Ok(draft.add(chunk)?),
        })?;
        anyhow::Ok(draft.finish()?)
    });
    if interrupt.control().is_cancelled() {
        return Ok(Status::Interrupted);
    }
    let (positions, bytes) = copied?;
    let text =
        format!("{} positions, {}, in {}", count(positions), ByteSize(bytes), target.display());
    conclude(output, &json!({ "positions": positions, "bytes": bytes }), text)?;
    Ok(Status::Done)
}
