//! `outflank bench`

use std::num::NonZeroUsize;

use anyhow::Result;

use crate::{
    bench::{Bench, Comparison, Peer, Timing},
    cli::{
        flags::{
            goal::TargetArgs,
            input::InputArgs,
            peer::PeerArgs,
            resources::{self, SolverArgs},
        },
        process::{progress, signals::Interrupt, status::Status},
        render::{bench_table::Printer, output::OutputArgs, report::Report},
    },
    formats::Entry,
    game::Size,
    search::Solution,
};

/// Time the solver, alone or beside Edax
///
/// Each position starts with an empty table. With --peer, the two programs take turns on the same
/// positions, threads and table size, and the exit status is 1 if they disagree. The ratio is
/// Outflank's time over the peer's.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank bench problems.obf --threads 1 --check
  outflank bench problems.obf --peer edax/bin/lEdax-x86-64-v3 --hash 432MiB")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    peer: PeerArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    goal: TargetArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let mut options = args.solver.options(NonZeroUsize::MIN)?;
    let peer = args.peer.peer(&options)?;
    options.hash_bytes = peer.as_ref().map_or(options.hash_bytes, Peer::hash_bytes);
    let solver = resources::solver(&options)?;
    options.kernel = solver.kernel();
    let printer = Printer::start(options, peer.is_some(), args.output)?;
    let mut bench = Bench::new(solver, peer, interrupt.control().clone());
    let mut report = Report::new(&args.input, args.output);
    let spinner = progress::spinner(|_| String::new());
    // The end of the input and a bad entry both end a turn, which keeps the output in order.
    for entry in args.input.entries().map(Some).chain([None]) {
        let is_for_peer =
            |entry: &Entry| !args.peer.is_given() || entry.position.size() == Size::Eight;
        let complete = interrupt.defer(|| match &entry {
            Some(Ok(entry)) if is_for_peer(entry) => {
                spinner.set_message(format!("position {}", entry.id));
                bench.add(entry.clone(), entry.position, args.goal.goal(entry))
            }
            _ => bench.flush(),
        })?;
        complete.iter().try_for_each(|both| show(both, &printer, &mut report))?;
        match entry {
            _ if interrupt.control().is_cancelled() => return Ok(Status::Interrupted),
            Some(Err(bad)) => report.bad(&bad)?,
            Some(Ok(entry)) if !is_for_peer(&entry) => {
                let cause = format!("{}: Edax solves only 8x8 boards", entry.origin);
                report.error(entry.id, cause, Status::BadInput)?;
            }
            _ => {}
        }
    }
    drop(spinner);
    printer.totals(bench.totals())?;
    let status = report.finish()?;
    Ok(if bench.totals().disagreements > 0 { Status::Failed } else { status })
}

fn show(both: &Comparison<Entry>, printer: &Printer, report: &mut Report) -> Result<()> {
    let Timing { bounds, best, cost } = both.ours;
    printer.comparison(both)?;
    report.check(&both.tag, &Solution::proven(bounds, best, cost.nodes).into());
    if let Some(peer) = both.peer.filter(|_| !both.agrees()) {
        let (origin, position, theirs) = (&both.tag.origin, both.position, peer.bounds);
        progress::note(format!(
            "mismatch: {origin}: {position} is {bounds}, but the peer says {theirs}"
        ));
    }
    Ok(())
}
