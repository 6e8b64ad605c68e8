//! `outflank analyze`

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{
    advisor::{Access, AdvisorArgs, parse_time},
    input::InputArgs,
    output::RecordArgs,
    progress,
    record::describe,
    report::Report,
    signals::Interrupt,
    status::Status,
};
use crate::analysis::{Advice, Limits};

/// Estimate positions within a time limit, and solve those that it allows
///
/// An estimate is shown apart from the proven bounds. With --db, what is proved is saved, and an
/// estimate never is.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank analyze f5d6c3d3c4 --time 2s
  outflank analyze games.pgn --empties 30 --time 10s --db proofs.db --json")]
pub(super) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The longest search of each position
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = parse_time)]
    time: Duration,

    #[command(flatten)]
    output: RecordArgs,

    #[command(flatten)]
    advisor: AdvisorArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let launched = Instant::now();
    let interrupt = Interrupt::install()?;
    let control = interrupt.control();
    let is_stopped = || control.is_cancelled();
    let mut report = Report::open(&args.input, &args.output)?;
    args.advisor.with(Access::Write, |mut advisor| {
        // Start-up counts against the first position, so that the command keeps to its time.
        let mut start_up = launched.elapsed().min(args.time / 2);
        let spinner = progress::spinner(|_| String::new());
        for entry in args.input.entries() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(bad) => {
                    report.bad(&bad)?;
                    continue;
                }
            };
            let show = |so_far: &[Advice]| {
                let estimate = so_far[0].estimate.map(|e| describe(e, &entry.position));
                spinner.set_message(format!(
                    "position {}: {}",
                    entry.id,
                    estimate.unwrap_or_default()
                ));
            };
            let time = args.time - std::mem::take(&mut start_up);
            let (started, limits) = (Instant::now(), Limits::new(time, &is_stopped));
            let advice =
                interrupt.defer(|| advisor.advise_each(&[entry.position], limits, show))?;
            report.advice(&entry, &advice[0], started.elapsed().as_secs_f64())?;
            if is_stopped() {
                return Ok(Status::Interrupted);
            }
        }
        drop(spinner);
        report.finish()
    })
}
