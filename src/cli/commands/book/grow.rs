//! `outflank book grow`

use std::{
    num::NonZeroUsize,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};

use super::parse_name;
use crate::{
    book::{self, GrowError, Grown, Growth, Method},
    cli::{
        flags::{
            advisor::parse_time,
            budget::parse_count,
            database::DatabaseArgs,
            input::InputArgs,
            resources::{self, SolverArgs},
        },
        process::{
            progress,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::{
            output::{self, OutputArgs, count},
            report::Report,
        },
    },
    store::Store,
    system::terminal::printable,
};

/// Learn a book by search, from one or more positions
///
/// It saves every few seconds, and running it again goes on from there.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank book grow start --db proofs.db --time 10m
  outflank book grow f5d6c3d3c4 --db proofs.db --time 8h --depth 20 --name tiger")]
#[command(mut_arg("threads", |arg| arg.help("Positions searched at once [default: all cores]")))]
#[command(group = clap::ArgGroup::new("end").required(true).multiple(true))]
pub(super) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// How long to grow it, such as 10m or 8h
    #[arg(long, value_name = "DURATION", value_parser = parse_time, group = "end")]
    time: Option<Duration>,

    /// Stop after adding the moves of N positions
    #[arg(long, value_name = "N", value_parser = parse_count, group = "end")]
    expansions: Option<u64>,

    /// How the next position is chosen: by Monte Carlo tree search, or by drop-out expansion
    #[arg(long, ignore_case = true, default_value = "dropout")]
    method: MethodName,

    /// The plies that each promising move is searched to
    #[arg(long, value_name = "N", default_value_t = 14)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=60))]
    depth: u32,

    /// The book to extend or begin
    #[arg(long, default_value = "grown", value_parser = parse_name)]
    name: String,

    #[command(flatten)]
    database: DatabaseArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    Mcts,
    Dropout,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    if args.input.check {
        bail!(UsageError("--check does not go with `book grow`, which proves nothing".to_owned()));
    }
    let (interrupt, started) = (Interrupt::install()?, Instant::now());
    let (mut report, mut roots) = (Report::new(&args.input, args.output), Vec::new());
    for entry in args.input.entries() {
        match entry {
            Ok(entry) => roots.push(entry.position),
            Err(bad) => report.bad(&bad)?,
        }
    }
    if roots.is_empty() {
        return report.finish();
    }
    let method = match args.method {
        MethodName::Mcts => Method::Mcts,
        MethodName::Dropout => Method::Dropout,
    };
    let (name, expansions) = (&*args.name, args.expansions.unwrap_or(u64::MAX));
    let growth = Growth { name, roots: &roots, method, depth: args.depth, expansions };
    let (options, store) =
        (args.solver.options(NonZeroUsize::MIN)?, Store::open(&args.database.db)?);
    let deadline = args.time.and_then(|time| started.checked_add(time));
    let (control, spinner) =
        (interrupt.control().part(u64::MAX, deadline), progress::spinner(|_| String::new()));
    let show =
        |so_far: Grown| spinner.set_message(format!("{} positions", count(so_far.positions)));
    let grown = interrupt.defer(|| book::grow(&store, growth, &options, &control, show));
    drop(spinner);
    let Grown { positions, added, expansions, is_complete } =
        grown.map_err(|error| match error {
            GrowError::Imported(_) => UsageError(error.to_string()).into(),
            GrowError::Solver(error) => resources::solver_error(error),
            GrowError::Store(error) => error.into(),
        })?;

    if args.output.json {
        output::json(&serde_json::json!({
            "name": name, "positions": positions, "added": added, "expansions": expansions,
            "complete": is_complete, "nodes": control.nodes(), "seconds": started.elapsed().as_secs_f64(),
        }))?;
    } else {
        let end = if is_complete { "; every line has reached a solved position" } else { "" };
        let (name, added, positions) = (printable(name), count(added), count(positions));
        output::line(format_args!("{name}: added {added} positions, and has {positions}{end}"))?;
    }
    let status = report.finish()?;
    Ok(if control.is_cancelled() { Status::Interrupted } else { status })
}
