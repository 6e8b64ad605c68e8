//! `outflank simulate`

use std::{collections::BTreeMap, num::NonZeroUsize, time::Duration};

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::{
    cli::{
        flags::{goal::TargetArgs, input::InputArgs, resources},
        process::{
            progress,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::output::{self, OutputArgs, count},
    },
    formats::Entry,
    game::Size,
    schedule::UnitSizes,
    search::SolverOptions,
    simulation::{self, RunTotals, Scale, Survey},
};

/// Run the real coordinator on a simulated cluster; nothing that it prints is a proof
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank simulate scale game.pgn --empties 36 --workers 1,64,1024
  outflank simulate faults --seeds 1000")]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Time clusters of several sizes on one root, in a game with made-up values
    Scale {
        #[command(flatten)]
        input: InputArgs,
        /// The sizes of cluster, in workers of one core; speeds are relative to the first
        #[arg(long, value_name = "N,…", default_value = "1,1024", value_delimiter = ',', value_parser = clap::value_parser!(u16).range(1..=10_000))]
        workers: Vec<u16>,
        /// As `coordinator --unit-time`; fewer units are quicker to simulate
        #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = super::coordinator::parse_unit_time)]
        unit_time: Duration,
        /// Multiplies --unit-time
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
        coarsen: u16,
        /// Chooses the made-up values, costs and errors
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        goal: TargetArgs,
    },
    /// Check answers and acknowledged results on clusters that lose messages, crash and lie
    Faults {
        /// The number of runs
        #[arg(long, value_name = "N", default_value_t = 1000)]
        seeds: u32,
        /// The seed of the first run
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u32,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Fit the simulator's model to real searches in the proofs of INPUT, and print it as JSON
    Fit {
        #[command(flatten)]
        input: InputArgs,
        /// The claims to time; half as many positions have all their moves solved
        #[arg(long, value_name = "N", default_value_t = 300)]
        sample: u32,
        /// The empties of the hardest close claim; each one more doubles the time
        #[arg(long, value_name = "N", default_value_t = 24, value_parser = clap::value_parser!(u32).range(12..=40))]
        hardest: u32,
        /// Chooses the samples
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
}

pub(super) fn run(args: &Args) -> Result<Status> {
    Interrupt::install()?;
    match args.command {
        Command::Scale { ref input, ref workers, unit_time, coarsen, seed, output, goal } => {
            let [root] = &roots(input)?[..] else {
                bail!(UsageError("give exactly one position".to_owned()));
            };
            let mut game = Scale::new(root.position, goal.goal(root), seed);
            game.unit_time = Some(unit_time * coarsen.into());
            scale(&game, workers, UnitSizes::default(), output)
        }
        Command::Faults { seeds, seed, output } => faults(seed.into(), seeds.into(), output),
        Command::Fit { ref input, sample, hardest, seed } => fit(input, sample, hardest, seed),
    }
}

fn roots(input: &InputArgs) -> Result<Vec<Entry>, UsageError> {
    let root = |entry: Result<Entry, _>| match entry {
        Ok(entry) if entry.position.size() == Size::Eight => Ok(entry),
        Ok(entry) => Err(UsageError(format!("{}: the model is of 8x8 only", entry.origin))),
        Err(bad) => Err(UsageError(format!("{bad}"))),
    };
    input.entries().map(root).collect()
}

fn scale(game: &Scale, clusters: &[u16], sizes: UnitSizes, format: OutputArgs) -> Result<Status> {
    let spinner = progress::spinner(|_| String::new());
    let hours = |time: Duration| time.as_secs_f64() / 3600.0;
    let mut first = None;
    if !format.json {
        output::line("Simulated:\nworkers      hours  speed-up  core-hours       units")?;
    }
    for &workers in clusters {
        spinner.set_message(format!("simulating {workers} workers"));
        let RunTotals { elapsed, busy, units, .. } = game.run(workers.into(), sizes)?;
        let speed_up = first.get_or_insert(elapsed).div_duration_f64(elapsed);
        let (hours, core_hours, (planted, flaws)) =
            (hours(elapsed), hours(busy), game.planted_and_flaws());
        match format.json {
            true => output::json(&json!({
                "simulated": true, "workers": workers, "hours": hours, "speed_up": speed_up,
                "core_hours": core_hours, "units": units, "planted": planted, "flaws": flaws,
            })),
            false => output::line(format!(
                "{workers:>7} {hours:>10.3} {speed_up:>9.1} {core_hours:>11.1} {:>11}",
                count(units)
            )),
        }?;
    }
    Ok(Status::Done)
}

fn faults(first: u64, seeds: u64, format: OutputArgs) -> Result<Status> {
    let spinner = progress::spinner(|_| String::new());
    let (mut sums, mut failed) = (BTreeMap::<String, u64>::new(), 0);
    for seed in first..first + seeds {
        spinner.set_message(format!("seed {seed}"));
        let totals = simulation::with_faults(seed).unwrap_or_else(|violation| {
            progress::note(format_args!("error: --seed {seed}: {violation}"));
            failed += 1;
            RunTotals::default()
        });
        for (name, more) in serde_json::from_value::<BTreeMap<_, u64>>(json!(totals))? {
            *sums.entry(name).or_default() += more;
        }
    }
    let rows = [("seeds".to_owned(), seeds), ("failed".to_owned(), failed)].into_iter().chain(sums);
    let printed = if format.json {
        let fields = rows.map(|(name, sum)| (name, json!(sum)));
        output::json(&serde_json::Map::from_iter(
            fields.chain([("simulated".to_owned(), json!(true))]),
        ))
    } else {
        let rows =
            rows.map(|(name, sum)| format!("\n{:<24}{:>12}", name.replace('_', " "), count(sum)));
        output::line(format!("Simulated:{}", String::from_iter(rows)))
    };
    if failed > 0 { Ok(Status::Failed) } else { printed.map(|()| Status::Done) }
}

fn fit(input: &InputArgs, sample: u32, hardest: u32, seed: u64) -> Result<Status> {
    let roots = roots(input)?.iter().map(|root| root.position).collect();
    // One thread and one size of table make node counts repeatable.
    let options = SolverOptions {
        threads: NonZeroUsize::MIN,
        hash_bytes: 64 << 20,
        ..SolverOptions::default()
    };
    let mut survey = Survey::new(resources::solver(&options)?, roots, hardest, seed);
    let spinner = progress::spinner(|_| String::new());
    for done in 0..sample {
        spinner.set_message(format!("{done} of {sample} claims"));
        survey.add_claim();
        if done % 2 == 0 {
            survey.add_family();
        }
    }
    let fitted =
        simulation::fit(&survey).context("the sample is too small or too uniform to fit")?;
    output::line(serde_json::to_string_pretty(&fitted)?)?;
    Ok(Status::Done)
}
