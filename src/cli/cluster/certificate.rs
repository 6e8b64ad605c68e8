//! `outflank certificate`

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::database;
use crate::{
    certificate::Writer,
    cli::{
        goal::GoalArgs,
        input::InputArgs,
        output::{self, OutputArgs},
        progress,
        report::Report,
        signals::Interrupt,
        status::{Status, UsageError},
        verdict::{self, Summary},
    },
    store::{Problem, Store},
    writing::{replace_file, require_outside_database},
};

/// Write the proof of one position to a file that `verify` checks
///
/// The database must already answer the goal. It is safe beside a running coordinator.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank certificate start --size 6 --db proofs.db --out 6x6.cert
  outflank certificate game.pgn --empties 30 --wld --out game.cert")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The database to read
    #[arg(long, value_name = "DIR", env = database::PATH_VARIABLE, default_value = database::DEFAULT_PATH, value_hint = clap::ValueHint::DirPath)]
    db: PathBuf,

    /// The file to write
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    out: PathBuf,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    goal: GoalArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let mut report = Report::new(&args.input, args.output);
    let mut entries = args.input.entries();
    let entry = match (entries.next(), entries.next()) {
        (Some(Err(bad)), _) => return report.bad(&bad).and_then(|()| report.finish()),
        (Some(Ok(entry)), None) => entry,
        _ => bail!(UsageError("a certificate is about one position; give exactly one".to_owned())),
    };
    if args.out.metadata().is_ok_and(|found| !found.is_file()) {
        bail!(UsageError(format!("--out {} is not a regular file", args.out.display())));
    }
    require_outside_database(&args.out)?;
    let problem = Problem { position: entry.position, question: args.goal.question(&entry, false) };
    let store = Store::open_to_read(&args.db)?;
    let txn = store.transaction();
    let writer = Writer::new(&txn, &problem)?;
    report.check(&entry, &txn.answer(&problem)?);

    let spinner = progress::spinner(|_| String::new()).with_message("writing the certificate");
    let written = interrupt
        .defer(|| replace_file(&args.out, |file| writer.write(file, interrupt.control())))
        .with_context(|| format!("cannot write {}", args.out.display()));
    drop(spinner);
    if interrupt.control().is_cancelled() {
        return Ok(Status::Interrupted);
    }
    let (root, counts) = written?;
    match args.output.json {
        true => output::json(&Summary::new(Some(&root), counts))?,
        false => output::line(verdict::describe(&root, counts))?,
    }
    report.finish()
}
