//! `outflank query`

use std::{
    env,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::mpsc,
    time::Instant,
};

use anyhow::Result;

use super::{database, follow, runtime};
use crate::{
    analysis::{Analysis, Question, analyse},
    cli::{
        input::InputArgs,
        output::OutputArgs,
        progress,
        report::Report,
        resources::{self, SolverArgs},
        signals::Interrupt,
        solve,
        status::{Status, UsageError},
    },
    formats::Entry,
    game::{Goal, Position},
    rpc::{Address, Client, MAX_QUERY},
    store::{Effort, Problem, Store, StoreError},
    worker::Archive,
};

/// Print what is proven about positions and each of their moves
///
/// It is safe beside a running coordinator. With neither --db nor --coordinator, it takes
/// OUTFLANK_COORDINATOR, or else OUTFLANK_DB, or else outflank.db.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank query f5d6c3 --db proofs.db
  outflank query games.pgn --empties 20 --coordinator 127.0.0.1:7464 --solve")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Read this database
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    db: Option<PathBuf>,

    /// Ask this coordinator, as host:port or a URL
    #[arg(long, value_name = "ADDR", conflicts_with = "db")]
    coordinator: Option<Address>,

    /// Also print perfect play to the end of the game, if all of it is proven
    #[arg(long)]
    line: bool,

    /// Prove the exact value, and the line, where they are not known: here, or by the
    /// coordinator's workers
    #[arg(long)]
    solve: bool,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

impl Args {
    /// What `--solve` proves.
    fn question(&self) -> Question {
        Question { goal: Goal::EXACT, all_moves: false, line: self.line }
    }

    fn coordinator(&self) -> Result<Option<Address>> {
        match env::var("OUTFLANK_COORDINATOR") {
            Ok(text) if self.db.is_none() && self.coordinator.is_none() => {
                let fault = |fault| UsageError(format!("OUTFLANK_COORDINATOR: {fault}"));
                Ok(Some(text.parse().map_err(fault)?))
            }
            _ => Ok(self.coordinator.clone()),
        }
    }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let report = Report::new(&args.input, args.output);
    if let Some(address) = args.coordinator()? {
        return runtime::run(async { remote(args, &Client::new(&address), report).await });
    }
    let path = args.db.clone().or_else(|| env::var_os(database::PATH_VARIABLE).map(PathBuf::from));
    local(args, &path.unwrap_or_else(|| database::DEFAULT_PATH.into()), report)
}

fn local(args: &Args, path: &Path, mut report: Report) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let control = interrupt.control();
    let new_solver = || resources::solver(&args.solver.options(NonZeroUsize::MIN)?);
    let mut solver = args.solve.then(new_solver).transpose()?;
    let store = match args.solve.then(|| Store::open(path)) {
        Some(Err(StoreError::Locked(_))) => {
            progress::note(
                "warning: another process is writing the database, so results are not saved",
            );
            Store::open_to_read(path)?
        }
        Some(opened) => opened?,
        None => Store::open_to_read(path)?,
    };
    let mut archive = Archive::new(&store);
    let spinner = args.solve.then(|| solve::spinner(control.clone()));
    for entry in args.input.entries() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(bad) => {
                report.bad(&bad)?;
                continue;
            }
        };
        let (started, mut nodes) = (Instant::now(), 0);
        if let Some(solver) = &mut solver {
            let prove = |position: &Position, goal| archive.solve(solver, position, goal, control);
            nodes = interrupt.defer(|| analyse(&entry.position, args.question(), prove))?.nodes;
            if control.is_cancelled() {
                return Ok(Status::Interrupted);
            }
        }
        let seconds = if nodes > 0 { started.elapsed().as_secs_f64() } else { 0.0 };
        let answer = archive.ledger().answer(&Problem::lookup(entry.position, args.line))?;
        report.result(&entry, &Analysis { nodes, ..answer }, seconds)?;
    }
    drop(spinner);
    report.finish()
}

async fn remote(args: &Args, client: &Client, mut report: Report) -> Result<Status> {
    // Entries go in batches of those that are at hand, so one typed alone is answered at once.
    let (sender, entries) = mpsc::sync_channel(MAX_QUERY);
    let mut input = args.input.entries();
    std::thread::spawn(move || input.try_for_each(|entry| sender.send(entry).ok()));
    while let Ok(first) = entries.recv() {
        let batch: Vec<_> = [first].into_iter().chain(entries.try_iter()).take(MAX_QUERY).collect();
        let good: Vec<_> = batch.iter().flatten().collect();
        let mut answers = ask(args, client, &good).await?.into_iter();
        for entry in &batch {
            match entry {
                Err(bad) => report.bad(bad)?,
                Ok(entry) => {
                    let (answer, Effort { nodes, time }) =
                        answers.next().expect("each is answered");
                    report.result(entry, &Analysis { nodes, ..answer }, time.as_secs_f64())?;
                }
            }
        }
    }
    report.finish()
}

/// The answer for each of `entries`, with the search that `--solve` spent on it.
async fn ask(args: &Args, client: &Client, entries: &[&Entry]) -> Result<Vec<(Analysis, Effort)>> {
    let positions: Vec<_> = entries.iter().map(|entry| entry.position).collect();
    let mut answers = client.query(&positions, args.line).await?;
    let mut efforts = vec![Effort::default(); entries.len()];
    let question = args.question();
    let open = (0..).zip(&positions).zip(&answers);
    let open = open.filter(|(_, answer)| args.solve && !answer.answers(question));
    let problems = open.map(|((index, &position), _)| (index, Problem { position, question }));
    if let Some(job) = follow::submission(problems.collect()) {
        follow::follow(client, client.submit(&job).await?, |result| {
            if let Some(effort) = efforts.get_mut(result.id as usize) {
                *effort = result.effort.unwrap_or_default();
            }
            Ok(())
        })
        .await?;
        answers = client.query(&positions, args.line).await?;
    }
    Ok(answers.into_iter().zip(efforts).collect())
}
