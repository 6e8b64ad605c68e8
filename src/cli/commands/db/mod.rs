//! `outflank db`: looking after a database, one file for each kind of chore.

mod backup;
mod check;
mod export;
mod import;
mod repair;
mod revoke;
mod stats;

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::{
    flags::database::{self, LocationArgs},
    process::status::Status,
    render::output::{self, OutputArgs},
};

/// Inspect, copy and combine databases, and withdraw what cannot be trusted
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank db stats --db proofs.db
  outflank db backup --db proofs.db --out monday.db
  outflank db export --db proofs.db --out facts.csv.zst")]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Stats(stats::Args),
    Check(check::Args),
    Compact(check::CompactArgs),
    Export(export::Args),
    Import(import::Args),
    Merge(import::MergeArgs),
    Backup(backup::Args),
    Restore(backup::RestoreArgs),
    Repair(repair::Args),
    Revoke(revoke::Args),
    Readmit(revoke::ReadmitArgs),
}

/// The flags of a chore that needs the database's own files.
#[derive(clap::Args)]
struct LocalArgs {
    /// The database
    #[arg(long, value_name = "DIR", env = database::PATH_VARIABLE, default_value = database::DEFAULT_PATH, value_hint = clap::ValueHint::DirPath)]
    db: PathBuf,

    #[command(flatten)]
    output: OutputArgs,
}

/// The flags of a chore that a coordinator can do too.
#[derive(clap::Args)]
struct EitherArgs {
    #[command(flatten)]
    location: LocationArgs,

    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    match &args.command {
        Command::Stats(args) => stats::run(args),
        Command::Check(args) => check::run(args),
        Command::Compact(args) => check::compact(args),
        Command::Export(args) => export::run(args),
        Command::Import(args) => import::run(args),
        Command::Merge(args) => import::merge(args),
        Command::Backup(args) => backup::run(args),
        Command::Restore(args) => backup::restore(args),
        Command::Repair(args) => repair::run(args),
        Command::Revoke(args) => revoke::run(args),
        Command::Readmit(args) => revoke::readmit(args),
    }
}

/// Prints how a chore went: `json` under `--json`, and otherwise `text`.
fn conclude(output: OutputArgs, json: &impl serde::Serialize, text: String) -> Result<()> {
    if output.json { output::json(json) } else { output::line(text) }
}
