//! `outflank book`: opening books, one file for each thing done with them.

mod export;
mod grow;
mod import;
mod list;
mod mistakes;
mod show;

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::{flags::database, process::status::Status};

/// Import, grow, read and export opening books
///
/// A book holds estimates, or counts of games. It lives in the database beside the proofs, which
/// override it, and `analyze`, `review`, `engine`, `plan` and `prove` all start from it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank book import book.dat WTH_2023.wtb --db proofs.db
  outflank book grow start --db proofs.db --time 10m
  outflank book show f5d6c3 --db proofs.db")]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Import(import::Args),
    Grow(grow::Args),
    Show(show::Args),
    Mistakes(mistakes::Args),
    List(list::Args),
    Remove(list::RemoveArgs),
    Export(export::Args),
}

/// The database of a command that does not create one.
#[derive(clap::Args)]
struct ExistingArgs {
    /// The database
    #[arg(long, value_name = "DIR", env = database::PATH_VARIABLE, default_value = database::DEFAULT_PATH, value_hint = clap::ValueHint::DirPath)]
    db: PathBuf,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    match &args.command {
        Command::Import(args) => import::run(args),
        Command::Grow(args) => grow::run(args),
        Command::Show(args) => show::run(args),
        Command::Mistakes(args) => mistakes::run(args),
        Command::List(args) => list::run(args),
        Command::Remove(args) => list::remove(args),
        Command::Export(args) => export::run(args),
    }
}

/// Reads the name of a new book.
fn parse_name(text: &str) -> Result<String, &'static str> {
    let is_fit = !text.trim().is_empty() && text.len() <= 255 && !text.contains(char::is_control);
    is_fit.then(|| text.to_owned()).ok_or("give a name of one line and at most 255 bytes")
}
