//! `outflank book export`

use std::{fs::File, num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result, bail};

use super::ExistingArgs;
use crate::{
    api::open,
    book::{self, ExportFormat},
    cli::{
        flags::resources,
        process::{
            progress,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::output::{self, OutputArgs, count},
    },
    search::SolverOptions,
    system::writing::{replace_file, require_outside_database},
};

/// The searches are short, so a small table does.
const HASH_BYTES: u64 = 32 << 20;

/// Write all estimates and proven values as one book, for Edax, Egaroucid or a spreadsheet
///
/// A proof overrides an estimate, and of several estimates the surest is written. Counts of games
/// are not. It is safe beside a running coordinator.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  outflank book export --db proofs.db --format edax --out book.dat")]
pub(super) struct Args {
    /// The program that is to read it [default: by the extension, .dat, .egbk3 or .csv]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// The file to write
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    out: PathBuf,

    /// The plies to search where the format needs a move's score that no book or proof gives
    #[arg(long, value_name = "N", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=60))]
    depth: u32,

    #[command(flatten)]
    database: ExistingArgs,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Edax,
    Egaroucid,
    Csv,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let extension = args.out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let format = match (args.format, &*extension) {
        (Some(Format::Edax), _) | (None, "dat") => ExportFormat::Edax,
        (Some(Format::Egaroucid), _) | (None, "egbk3") => ExportFormat::Egaroucid,
        (Some(Format::Csv), _) | (None, "csv") => ExportFormat::Csv,
        (None, _) => bail!(UsageError("give --format edax, egaroucid or csv".to_owned())),
    };
    require_outside_database(&args.out)?;
    let interrupt = Interrupt::install()?;
    let store = open::to_read(&args.database.db)?;
    let control = interrupt.control();
    let (threads, hash_bytes) = (NonZeroUsize::MIN, HASH_BYTES);
    let mut solver =
        resources::solver(&SolverOptions { threads, hash_bytes, ..Default::default() })?;
    let spinner = progress::spinner(|_| String::new()).with_message("writing the book");
    let write =
        |file: &File| book::export(&store, format, file, (&mut solver, args.depth), control);
    let written = interrupt.defer(|| replace_file(&args.out, write));
    drop(spinner);
    if control.is_cancelled() {
        return Ok(Status::Interrupted);
    }
    let tally = written.with_context(|| format!("cannot write {}", args.out.display()))?;
    if args.output.json {
        return output::json(&tally).map(|()| Status::Done);
    }
    let [positions, proven, left_out] = [tally.positions, tally.proven, tally.left_out].map(count);
    let rest = match tally.left_out {
        0 => String::new(),
        _ => format!("; the format has no record for {left_out} more"),
    };
    output::line(format_args!("wrote {positions} positions, {proven} of them proven{rest}"))?;
    Ok(Status::Done)
}
