//! `outflank plan`

use std::{num::NonZeroUsize, time::Duration};

use anyhow::{Result, bail};
use indicatif::HumanDuration;
use serde::Serialize;

use crate::{
    cli::{
        goal::GoalArgs,
        input::InputArgs,
        output::{self, OutputArgs},
        progress,
        report::Report,
        resources::{self, SolverArgs},
        signals::Interrupt,
        status::{Status, UsageError},
    },
    formats::Entry,
    schedule::{self, Forecast, PASSES},
    store::Claim,
    worker,
};

const SECONDS_PER_YEAR: f64 = 365.25 * 24.0 * 3600.0;

/// Estimate what proving a position would cost, by sampling the proof
///
/// It follows the plan that the scheduler would, and searches some of its leaves. A proof of up to
/// 30 empties takes seconds to estimate, and the start of 8x8 takes minutes.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank plan f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5e3b4c8g6
  outflank plan start --wld --sample 128 --json")]
#[command(mut_arg("threads", |arg| arg.help("Threads for the sampled searches [default: 1]")))]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The claims to follow at each ply; more take longer and narrow the interval
    #[arg(long, value_name = "N", default_value_t = 32)]
    #[arg(value_parser = clap::value_parser!(u32).range(PASSES as i64..=100_000))]
    sample: u32,

    /// Chooses the sample; with one thread, the same seed gives the same counts
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    goal: GoalArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

#[derive(Serialize)]
struct Record {
    id: u64,
    position: String,
    units: serde_json::Number,
    nodes: serde_json::Number,
    nodes_low: serde_json::Number,
    nodes_high: serde_json::Number,
    core_seconds: f64,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    if args.input.check {
        bail!(UsageError("--check does not go with `plan`, which proves nothing".to_owned()));
    }
    Interrupt::install()?;
    // The sampled searches are small: more threads would wait for each other, and count as core time.
    let threads = args.solver.threads.or(Some(NonZeroUsize::MIN));
    let options = SolverArgs { threads, ..args.solver }.options(NonZeroUsize::MIN)?;
    let mut solver = resources::solver(&options)?;
    let mut report = Report::new(&args.input, args.output);
    for entry in args.input.entries() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(bad) => {
                report.bad(&bad)?;
                continue;
            }
        };
        let spinner = progress::spinner(|_| String::new());
        let search = |unit: schedule::Unit| {
            let empties = unit.claim.position.empties();
            spinner.set_message(format!("position {}: sampling at {empties} empties", entry.id));
            worker::search(&mut solver, unit)
        };
        let forecast = schedule::forecast(
            &claims(&entry, &args.goal),
            args.sample as usize,
            args.seed,
            search,
        );
        drop(spinner);
        solver.clear();
        let core_seconds = forecast.cost.seconds * options.threads.get() as f64;
        match args.output.json {
            true => output::json(&record(&entry, forecast, core_seconds))?,
            false => output::line(text(&entry, forecast, core_seconds))?,
        }
    }
    report.finish()
}

fn claims(entry: &Entry, args: &GoalArgs) -> Vec<Claim> {
    let (position, goal) = (entry.position, args.goal(entry));
    match args.all_moves {
        true => position.children().map(|(_, position)| Claim { position, goal: -goal }).collect(),
        false => vec![Claim { position, goal }],
    }
}

fn record(entry: &Entry, forecast: Forecast, core_seconds: f64) -> Record {
    // An integer wherever JSON's readers can be expected to take one.
    let count = |count: f64| match serde_json::Number::from_f64(count) {
        Some(large) if count >= i64::MAX as f64 => large,
        _ => (count.ceil() as u64).into(),
    };
    Record {
        id: entry.id,
        position: entry.position.to_string(),
        units: count(forecast.cost.units),
        nodes: count(forecast.cost.nodes),
        nodes_low: count(forecast.nodes_low),
        nodes_high: count(forecast.nodes_high),
        core_seconds,
    }
}

fn text(entry: &Entry, Forecast { cost, nodes_low, nodes_high }: Forecast, seconds: f64) -> String {
    let count = |count: f64| match count < 1e6 {
        true => output::count(count.ceil() as u64),
        false => format!("{count:.1e}"),
    };
    let time = match seconds {
        ..90.0 => format!("{seconds:.1} seconds"),
        _ if seconds > 2.0 * SECONDS_PER_YEAR => {
            format!("{} years", count(seconds / SECONDS_PER_YEAR))
        }
        _ => HumanDuration(Duration::from_secs_f64(seconds)).to_string(),
    };
    let [units, nodes, low, high] = [cost.units, cost.nodes, nodes_low, nodes_high].map(count);
    format!(
        "{}, {} empties: about {nodes} nodes ({low} to {high}), {units} units, {time} of one core",
        entry.origin,
        entry.position.empties()
    )
}
