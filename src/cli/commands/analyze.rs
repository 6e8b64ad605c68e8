//! `outflank analyze`

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use crate::{
    analysis::{Advice, Extras, Limits, Survey},
    cli::{
        flags::{
            advisor::{Access, AdvisorArgs, parse_time},
            input::InputArgs,
        },
        process::{progress, signals::Interrupt, status::Status},
        render::{output::RecordArgs, record::Record, report::Report, survey_table},
    },
    formats::Entry,
};

const DEFAULT_TIME: Duration = Duration::from_secs(5);

/// Estimate positions within a time limit, and solve those that it allows
///
/// An estimate is shown apart from the proven bounds. With --db, its books are used and what is
/// proved is saved. An estimate never is.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank analyze f5d6c3d3c4 --time 2s --all-moves --line
  outflank analyze games.pgn --empties 30 --time 10s --db proofs.db --json")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The longest search of each position [default: 5s, or no limit with --depth]
    #[arg(long, value_name = "DURATION", value_parser = parse_time)]
    time: Option<Duration>,

    /// Search N plies and no deeper, so that only positions of up to N empties are solved
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=64))]
    depth: Option<u32>,

    /// Estimate or prove every legal move
    #[arg(long)]
    all_moves: bool,

    /// Give the line of play: proven if the value is, and otherwise the likely one
    #[arg(long)]
    line: bool,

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
    let time = args.time.unwrap_or(if args.depth.is_some() { Duration::MAX } else { DEFAULT_TIME });
    let depth = args.depth.unwrap_or(u32::MAX);
    let extras = Extras { all_moves: args.all_moves, line: args.line };
    args.advisor.with(Access::Write, |mut advisor| {
        // Start-up counts against the first position, so that the command keeps to its time.
        let mut start_up = launched.elapsed().min(time / 2);
        let spinner = progress::spinner(|_| String::new());
        for entry in args.input.entries() {
            let Some(entry) = report.good(entry)? else { continue };
            let show = |so_far: &Advice| {
                let words = |it| survey_table::describe(it, None, entry.position.size());
                let estimate = so_far.estimate.map(words).unwrap_or_default();
                spinner.set_message(format!("position {}: {estimate}", entry.id));
            };
            let time = time - std::mem::take(&mut start_up);
            let limits = Limits { depth, exact: depth, ..Limits::new(time, &is_stopped) };
            let started = Instant::now();
            let survey =
                interrupt.defer(|| advisor.analyze(&entry.position, extras, limits, show))?;
            print_with(&mut report, &entry, &survey, started, (&(), String::new()))?;
            if is_stopped() {
                return Ok(Status::Interrupted);
            }
        }
        drop(spinner);
        report.finish()
    })
}

/// Prints the `survey` of `entry`, on which work began when it `started`, and checks it if asked to.
/// A command may add further `fields`, which people see as the text `below`.
pub(super) fn print_with(
    report: &mut Report,
    entry: &Entry,
    survey: &Survey,
    started: Instant,
    (fields, below): (&impl Serialize, String),
) -> Result<()> {
    #[derive(Serialize)]
    struct Both<A, B> {
        #[serde(flatten)]
        survey: A,
        #[serde(flatten)]
        fields: B,
    }
    let (proven, seconds) = (&survey.advice.proven, started.elapsed().as_secs_f64());
    let record = Record { seconds, window: None, ..Record::of_entry(entry, proven) };
    let (is_page, first) = (report.is_page(), report.text(&record));
    report.extended(
        record,
        &Both { survey: survey.fields(entry.position.size()), fields },
        || {
            let more =
                survey_table::lines(survey, &entry.position).into_iter().map(|(label, text)| {
                    match is_page {
                        true => format!("\n{label:<9} {text}"),
                        false => {
                            format!("\n{:>14} {text}", label.trim_end_matches(':').to_lowercase())
                        }
                    }
                });
            first + &String::from_iter(more) + &below
        },
    )?;
    report.check(entry, proven);
    Ok(())
}
