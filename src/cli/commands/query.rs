//! `outflank query`

use std::{num::NonZeroUsize, path::Path, time::Instant};

use anyhow::Result;

use super::solve;
use crate::{
    analysis::{Analysis, Question},
    api::query::{self, Query},
    cli::{
        flags::{
            advisor::Access,
            database::{Location, LocationArgs},
            goal::TargetArgs,
            input::InputArgs,
            resources::{self, SolverArgs},
        },
        process::{batches::batches, progress, signals::Interrupt, status::Status},
        render::{follow, output::RecordArgs, report::Report},
    },
    formats::Entry,
    game::{Goal, Position},
    rpc::{Client, MAX_QUERY},
    store::{Effort, Problem, archive::Archive},
};

/// Print what is proven about positions and each of their moves
///
/// It is safe beside a running coordinator. With neither --db nor --coordinator, it takes
/// OUTFLANK_COORDINATOR, or else OUTFLANK_DB, or else outflank.db.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank query f5d6c3 --db proofs.db
  outflank query c2b4c5 --size 6 --db 6x6.db --solve
  outflank query games.pgn --empties 20 --coordinator 127.0.0.1:7464 --solve")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    location: LocationArgs,

    /// Also print perfect play to the end of the game, if all of it is proven
    #[arg(long)]
    line: bool,

    /// Prove the goal, and the line, where they are not known: here, or by the coordinator's
    /// workers
    ///
    /// With no goal given, and more than 24 empties left in a game that has passed through a proof,
    /// it stops at a move that keeps what the proof promised.
    #[arg(long)]
    solve: bool,

    /// With --solve, go on to the exact value even where a proof has promised a bound
    #[arg(long, requires = "solve", conflicts_with = "goal")]
    exact: bool,

    #[command(flatten)]
    output: RecordArgs,

    #[command(flatten)]
    goal: TargetArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

/// The entries of `--solve` that a coordinator gets as one job. None is printed before all are proved.
const MOST_SOLVED: usize = 256;

/// An entry, and the earlier positions of its game.
type Played = (Entry, Vec<Position>);

impl Args {
    /// What `--solve` proves, unless it can keep a promise instead.
    fn question(&self, entry: &Entry) -> Question {
        Question { goal: self.goal.goal(entry), all_moves: false, line: self.line }
    }

    /// Prints `answer`, and says so if it lacks the line that was asked for.
    fn show(
        &self,
        report: &mut Report,
        entry: &Entry,
        answer: &Analysis,
        seconds: f64,
    ) -> Result<()> {
        report.result(entry, self.question(entry), answer, seconds)?;
        if self.line && answer.line.is_none() {
            let how = "prove it with `query --line --solve` or `prove --line`";
            progress::note(format_args!("note: {}: the line is not proven; {how}", entry.origin));
        }
        Ok(())
    }

    /// What `--solve` works on. Only a plain question may stop at a promise.
    fn query<'a>(&self, (entry, earlier): &'a Played) -> Query<'a> {
        let is_plain = !self.exact && !self.line && self.goal.goal(entry) == Goal::EXACT;
        let problem = Problem { position: entry.position, question: self.question(entry) };
        Query { problem, earlier: if is_plain && entry.goal.is_none() { earlier } else { &[] } }
    }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let report = Report::open(&args.input, &args.output)?.in_bursts(&args.input);
    let interrupt = Interrupt::install()?;
    match args.location.choose()? {
        Location::Files(path) if args.solve => solve_here(args, &path, &interrupt, report),
        Location::Files(path) => look_up(args, &path, report),
        Location::Coordinator(at) => at.ask(async |client| remote(args, &client, report).await),
    }
}

fn look_up(args: &Args, path: &Path, mut report: Report) -> Result<Status> {
    let store = Access::Read.open(path)?;
    let txn = store.transaction();
    for batch in batches(args.input.entries(), MAX_QUERY) {
        let positions = Vec::from_iter(batch.iter().flatten().map(|entry| entry.position));
        let mut answers = txn.look_up_each(&positions, args.line).into_iter();
        for entry in &batch {
            match entry {
                Err(bad) => report.bad(bad)?,
                Ok(entry) => {
                    args.show(&mut report, entry, &answers.next().expect("each is answered")?, 0.0)?
                }
            }
        }
    }
    report.finish()
}

fn solve_here(
    args: &Args,
    path: &Path,
    interrupt: &Interrupt,
    mut report: Report,
) -> Result<Status> {
    let control = interrupt.control();
    let mut solver = resources::solver(&args.solver.options(NonZeroUsize::MIN)?)?;
    let store = Access::Write.open(path)?;
    let mut archive = Archive::new(&store);
    let spinner = solve::spinner(control.clone());
    for played in args.input.entries_with_history() {
        let Some(played) = &report.good(played)? else { continue };
        let entry = &played.0;
        let started = Instant::now();
        let nodes =
            interrupt.defer(|| args.query(played).solve(&mut archive, &mut solver, control))?;
        if control.is_cancelled() {
            return Ok(Status::Interrupted);
        }
        let seconds = if nodes > 0 { started.elapsed().as_secs_f64() } else { 0.0 };
        let answer =
            archive.transaction().answer_with_cost(&Problem::lookup(entry.position, args.line))?;
        args.show(&mut report, entry, &Analysis { nodes, ..answer }, seconds)?;
    }
    drop(spinner);
    report.finish()
}

async fn remote(args: &Args, client: &Client, mut report: Report) -> Result<Status> {
    let most = if args.solve { MOST_SOLVED } else { MAX_QUERY };
    for batch in batches(args.input.entries_with_history(), most) {
        let good: Vec<_> = batch.iter().flatten().collect();
        let mut answers = ask(args, client, &good).await?.into_iter();
        for entry in &batch {
            match entry {
                Err(bad) => report.bad(bad)?,
                Ok((entry, _)) => {
                    let (answer, Effort { nodes, time }) =
                        answers.next().expect("each is answered");
                    let answer = &Analysis { nodes, ..answer };
                    args.show(&mut report, entry, answer, time.as_secs_f64())?;
                }
            }
        }
    }
    report.finish()
}

/// The answer for each of `entries`, with the search that `--solve` spent on it.
async fn ask(args: &Args, client: &Client, entries: &[&Played]) -> Result<Vec<(Analysis, Effort)>> {
    if !args.solve {
        let positions = Vec::from_iter(entries.iter().map(|(entry, _)| entry.position));
        let answers = client.query(&positions, args.line).await?;
        return Ok(answers.into_iter().map(|answer| (answer, Effort::default())).collect());
    }
    let queries = Vec::from_iter(entries.iter().map(|played| args.query(played)));
    let wait = async |job| {
        let mut results = Vec::new();
        let keep = |result| {
            results.push(result);
            Ok(())
        };
        follow::follow(client, job, keep).await.map(|()| results)
    };
    query::solve_remotely(client, &queries, wait).await
}
