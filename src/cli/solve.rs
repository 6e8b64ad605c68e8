//! `outflank solve`

use std::{num::NonZeroUsize, time::Instant};

use anyhow::Result;

use super::{
    budget::LimitArgs,
    goal::GoalArgs,
    input::InputArgs,
    output::{self, OutputArgs},
    progress,
    report::Report,
    resources::{self, SolverArgs},
    signals::Interrupt,
    status::Status,
};
use crate::{analysis::analyse, game::Position, search::Control};

/// Solve positions in this process
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank solve \"--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X\" --line
  outflank solve problems.obf --check --json
  outflank solve games.pgn --empties 20 --wld --all-moves
  outflank solve games.pgn --empties 30 --entry-nodes 1e9 --time 10m")]
pub(super) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Also prove a line of perfect play to the end of the game, and so the exact value
    #[arg(long)]
    line: bool,

    #[cfg(feature = "cluster")]
    #[command(flatten)]
    database: super::cluster::SolveDatabaseArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    goal: GoalArgs,

    #[command(flatten)]
    budget: LimitArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let run = args.budget.for_run(interrupt.control());
    let mut solver = resources::solver(&args.solver.options(NonZeroUsize::MIN)?)?;
    #[cfg(feature = "cluster")]
    let store = args.database.open()?;
    #[cfg(feature = "cluster")]
    let mut archive = store.as_ref().map(crate::worker::Archive::new);
    let mut report = Report::new(&args.input, args.output);
    let spinner = spinner(run.clone());
    for entry in args.input.entries() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(bad) => {
                report.bad(&bad)?;
                continue;
            }
        };
        spinner.set_message(format!(
            "position {}, {} empties:",
            entry.id,
            entry.position.empties()
        ));
        let question = args.goal.question(&entry, args.line);
        let (control, started) = (&args.budget.for_entry(&run), Instant::now());
        let prove = |position: &Position, goal| {
            #[cfg(feature = "cluster")]
            if let Some(archive) = &mut archive {
                return Ok(archive.solve(&mut solver, position, goal, control)?);
            }
            anyhow::Ok(solver.solve(position, goal, control))
        };
        let analysis = interrupt.defer(|| analyse(&entry.position, question, prove))?;
        #[cfg(feature = "cluster")]
        let analysis = crate::analysis::Analysis {
            is_imported: archive.as_mut().is_some_and(|archive| archive.take_import_mark()),
            ..analysis
        };
        if analysis.answers(question) || (control.is_stopped() && !control.is_cancelled()) {
            report.result(&entry, question, &analysis, started.elapsed().as_secs_f64())?;
        } else {
            anyhow::ensure!(control.is_cancelled(), "{}: the search gave no answer", entry.origin);
            let (bounds, nodes) = (analysis.bounds, output::count(analysis.nodes));
            progress::note(format!("stopped: {}: {bounds} after {nodes} nodes", entry.origin));
        }
        if control.is_cancelled() {
            return Ok(Status::Interrupted);
        }
    }
    drop(spinner);
    report.finish_within_budget()
}

/// A progress line with the nodes that `control` has counted, and their speed.
pub(super) fn spinner(control: Control) -> indicatif::ProgressBar {
    progress::spinner(move |seconds| {
        let nodes = control.nodes();
        format!("{} nodes, {}/s", output::count(nodes), output::rate(nodes, seconds))
    })
}
