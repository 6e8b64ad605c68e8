//! `outflank db repair`

use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;

use super::{LocalArgs, conclude};
use crate::{
    cli::{
        process::{signals::Interrupt, status::Status},
        render::output::count,
    },
    store::Store,
    system::writing::require_outside_database,
};

/// Salvage a damaged database into a new one, and list what could not be kept
///
/// The damaged database is not changed. The exit status is 3 if anything may have been lost.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank db repair --db proofs.db --out salvaged.db")]
pub(super) struct Args {
    #[command(flatten)]
    place: LocalArgs,

    /// The directory to make; it must be new or empty
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: PathBuf,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let _interrupt = Interrupt::install()?;
    require_outside_database(&args.out)?;
    let repaired = Store::repair(&args.place.db, &args.out)?;
    let (positions, bytes) = (count(repaired.positions), ByteSize(repaired.bytes));
    let mut text = format!("{positions} positions, {bytes}, in {}\n", args.out.display());
    if repaired.losses.is_empty() {
        text += "No damage was found.";
    }
    text += &Vec::from_iter(repaired.losses.iter().map(|loss| format!("- {loss}"))).join("\n");
    let status = if repaired.losses.is_empty() { Status::Done } else { Status::Unsettled };
    conclude(args.place.output, &repaired, text).map(|()| status)
}
