//! `outflank certificate`

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result, bail};

use crate::{
    api::open,
    certificate::{self, Counts, Statement, WriteError},
    cli::{
        flags::{
            database,
            goal::GoalArgs,
            input::InputArgs,
            resources::{parse_threads, thread_pool},
        },
        process::{
            progress,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::{
            output::{self, OutputArgs},
            report::Report,
            verdict::{self, Summary},
        },
    },
    formats::{BadEntry, Entry},
    store::{Problem, Store},
    system::writing::require_outside_database,
};

/// Write the proofs of positions to one file that `verify` checks
///
/// The database must already answer the goal. It is safe beside a running coordinator, and if it
/// is stopped the same command goes on from where it was.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank certificate start --size 6 --db proofs.db --out 6x6.cert
  outflank certificate game.pgn --empties 30 --wld --out game.cert
  outflank certificate claims.csv --skip-unsettled --out so-far.cert")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The database to read
    #[arg(long, value_name = "DIR", env = database::PATH_VARIABLE, default_value = database::DEFAULT_PATH, value_hint = clap::ValueHint::DirPath)]
    db: PathBuf,

    /// The file to write
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    out: PathBuf,

    /// Leave out the entries that the database does not answer, rather than fail
    #[arg(long)]
    skip_unsettled: bool,

    /// Threads that read the database and compress [default: all cores]
    #[arg(long, value_name = "N", env = "OUTFLANK_THREADS", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    goal: GoalArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    if args.out.metadata().is_ok_and(|found| !found.is_file()) {
        bail!(UsageError(format!("--out {} is not a regular file", args.out.display())));
    }
    require_outside_database(&args.out)?;
    args.input.require_safe_output(&args.out)?;
    let mut report = Report::new(&args.input, args.output);
    let mut entries = args.input.entries().peekable();
    while let Some(Err(bad)) = entries.next_if(Result::is_err) {
        report.bad(&bad)?;
        if entries.peek().is_none() {
            return report.finish();
        }
    }
    let store = open::to_read(&args.db)?;
    let spinner = progress::spinner(|_| String::new()).with_message("reading the roots");
    let statement = state(args, entries, &store, &mut report)?;

    let pool = thread_pool(args.threads)?;
    let control = interrupt.control();
    let go_on = |counts: Counts| {
        if counts.records > 0 {
            spinner.set_message(format!("{} records written", output::count(counts.records)));
        }
        !control.is_cancelled()
    };
    let write = || certificate::write(&store, &statement, &args.out, go_on);
    let written = interrupt.defer(|| pool.install(write));
    drop(spinner);
    if let Err(WriteError::Stopped) = written {
        progress::note("stopped; run the same command again to go on");
        return Ok(Status::Interrupted);
    }
    let counts = written.with_context(|| format!("cannot write {}", args.out.display()))?;
    match args.output.json {
        true => output::json(&Summary::new(&statement.roots, counts))?,
        false => output::line(verdict::describe(&statement.roots, counts))?,
    }
    report.finish()
}

/// Makes a root of each of `entries`. There is at least one, or it fails.
fn state(
    args: &Args,
    entries: impl Iterator<Item = Result<Entry, BadEntry>>,
    store: &Store,
    report: &mut Report,
) -> Result<Statement> {
    let (txn, mut statement, mut open) = (store.transaction(), Statement::default(), 0);
    for entry in entries {
        let Some(entry) = report.good(entry)? else { continue };
        let question = args.goal.question(&entry, false);
        match statement.add(&txn, &Problem { position: entry.position, question }) {
            Ok(answer) => report.check(&entry, &answer),
            Err(WriteError::Unproven(..)) if args.skip_unsettled => open += 1,
            Err(error @ WriteError::Unproven(..)) if !args.input.is_one_position() => {
                bail!("{}: {error}, or pass --skip-unsettled", entry.origin)
            }
            Err(error @ WriteError::TooManyRoots) => bail!(UsageError(error.to_string())),
            Err(error) => return Err(error.into()),
        }
    }
    match (statement.roots.len(), open) {
        (0, 0) => bail!(UsageError("the input has no position".to_owned())),
        (0, _) => bail!("the database settles no entry; run `outflank prove` first"),
        (_, 0) => {}
        _ => progress::note(format_args!("unsettled entries left out: {}", output::count(open))),
    }
    Ok(statement)
}
