//! `outflank solve`

use std::{num::NonZeroUsize, time::Instant};

use anyhow::Result;

use crate::{
    analysis::analyse,
    batch::{Answered, Batch, Task},
    cli::{
        flags::{
            budget::LimitArgs,
            goal::GoalArgs,
            input::InputArgs,
            resources::{self, SolverArgs},
        },
        process::{progress, signals::Interrupt, status::Status},
        render::{
            output::{self, RecordArgs},
            report::Report,
        },
    },
    formats::{BadEntry, Entry},
    game::Position,
    search::{Control, Solver},
};

/// Solve positions in this process
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank solve \"--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X\" --line
  outflank solve problems.obf --check --json
  outflank solve games.pgn --empties 20 --wld --all-moves
  outflank solve *.wtb --empties 10-14 --skip-short --unique --all-moves --out labels.parquet
  outflank solve games.pgn --empties 30 --entry-nodes 1e9 --time 10m")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Also prove a line of perfect play to the end of the game, and so the exact value
    #[arg(long)]
    line: bool,

    #[cfg(feature = "cluster")]
    #[command(flatten)]
    database: crate::cli::flags::database::SolveDatabaseArgs,

    #[command(flatten)]
    output: RecordArgs,

    #[command(flatten)]
    goal: GoalArgs,

    #[command(flatten)]
    budget: LimitArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let mut batch = Batch::new(&args.budget.budget(), interrupt.control());
    batch.is_interactive = args.input.each_line;
    let mut report = Report::open(&args.input, &args.output)?.in_bursts(&args.input);
    let mut solver = resources::solver(&args.solver.options(NonZeroUsize::MIN)?)?;
    #[cfg(feature = "cluster")]
    let store = args.database.open()?;
    #[cfg(feature = "cluster")]
    let mut archive = store.as_ref().map(crate::store::archive::Archive::new);
    #[cfg(feature = "cluster")]
    {
        batch.is_serial = archive.is_some();
    }
    let (spinner, started) = (spinner(batch.control.clone()), Instant::now());
    let question = |entry: &Entry| args.goal.question(entry, args.line);
    let entries = args.input.entries().map(|entry| {
        let task = entry.as_ref().ok().map(|entry| {
            if !spinner.is_hidden() {
                let (id, empties) = (entry.id, entry.position.empties());
                spinner.set_message(format!("position {id}, {empties} empties:"));
            }
            (entry.position, question(entry))
        });
        (entry, task)
    });
    let together = |solver: &mut Solver, (position, question): Task, control: &Control| {
        #[cfg(feature = "cluster")]
        if let Some(archive) = &mut archive {
            let analysis =
                interrupt.defer(|| archive.analyse(solver, &position, question, control))?;
            let total_nodes = Some(archive.transaction().total_nodes(&position)?);
            return Ok(crate::analysis::Analysis { total_nodes, ..analysis });
        }
        let prove = |position: &Position, goal| anyhow::Ok(solver.solve(position, goal, control));
        interrupt.defer(|| analyse(&position, question, prove))
    };
    let is_cancelled = || interrupt.control().is_cancelled();
    let print = |entry: Result<Entry, BadEntry>, answered: Option<Answered>| {
        let entry = match entry {
            Ok(entry) => entry,
            Err(bad) => return report.bad(&bad),
        };
        let Answered { analysis, seconds, is_stopped } = answered.expect("an entry has a task");
        if analysis.answers(question(&entry)) || (is_stopped && !is_cancelled()) {
            return report.result(&entry, question(&entry), &analysis, seconds);
        }
        anyhow::ensure!(is_cancelled(), "{}: the search gave no answer", entry.origin);
        let (bounds, nodes) = (analysis.bounds, output::count(analysis.nodes));
        progress::note(format!("stopped: {}: {bounds} after {nodes} nodes", entry.origin));
        Ok(())
    };
    batch.run(&mut solver, entries, together, print)?;
    if is_cancelled() {
        return Ok(Status::Interrupted);
    }
    drop(spinner);
    report.limit_time(started.elapsed().as_secs_f64());
    report.finish_within_budget()
}

/// A progress line with the nodes that `control` has counted, and their speed.
pub(super) fn spinner(control: Control) -> indicatif::ProgressBar {
    progress::spinner(move |seconds| {
        let nodes = control.nodes();
        format!("{} nodes, {}/s", output::count(nodes), output::rate(nodes, seconds))
    })
}
