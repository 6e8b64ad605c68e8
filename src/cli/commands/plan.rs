//! `outflank plan`

use std::{
    cell::Cell,
    num::NonZeroUsize,
    path::PathBuf,
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    api::open,
    cli::{
        flags::{
            advisor::parse_time,
            goal::GoalArgs,
            input::InputArgs,
            resources::{self, SolverArgs},
        },
        process::{
            progress,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::{
            output::{self, OutputArgs},
            plan_report::{self, Price, Row},
            report::Report,
            rough,
        },
    },
    forecast::{Forecast, Limits, PASSES, Pilot, Sampler},
    formats::Entry,
    game::{Bounds, Goal, Position},
    search::{Solver, TYPICAL_SPEED},
    store::{Job, JobId, Problem, Store, pilot::PilotRun},
};

/// The time between two lines of progress where there is no terminal to draw on.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Estimate what proving positions would cost, by sampling their proofs
///
/// It follows the solver's own choices, and solves a sample of the leaves. That takes about a
/// thirtieth of the proof's time, and at most some seconds for each entry unless --time gives more.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank plan f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5e3b4c8g6
  outflank plan claims.csv --db proofs.db --time 10m
  outflank plan start --wld --time 240s --cores 1000
  outflank plan start --wld --pilot --time 2h --db 8x8.db")]
#[command(mut_arg("threads", |arg| arg.help("Threads that share the sample [default: all cores]")))]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Finish within this time, such as 90s or 2h, and use it to sample large proofs better
    #[arg(long, value_name = "DURATION", value_parser = parse_time)]
    time: Option<Duration>,

    /// Give one estimate for all entries together, with shared work counted once
    #[arg(long)]
    total: bool,

    /// Also give the time on this many cores
    #[arg(long, value_name = "N")]
    cores: Option<NonZeroUsize>,

    /// Leave out what this database has proved, follow its books, and give the forecast of a job
    /// there that asks the same
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    db: Option<PathBuf>,

    /// Really prove the largest sampled claims that fit in --time, and keep them in --db; the same
    /// command goes on with a pilot that was cut off
    #[arg(long, requires_all = ["time", "db"])]
    pilot: bool,

    /// The claims to follow at each ply [default: more for a dearer proof]; with --db,
    /// it samples afresh where a job has a forecast
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(PASSES as i64..=100_000))]
    sample: Option<u32>,

    /// Chooses the sample; without --time, the same seed and threads give the same counts
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    goal: GoalArgs,

    #[command(flatten)]
    solver: SolverArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    if args.input.check {
        bail!(UsageError("--check does not go with `plan`, which gives no answers".to_owned()));
    }
    Interrupt::install()?;
    let deadline = args.time.and_then(|time| Instant::now().checked_add(time));
    let options = match args.pilot {
        true => args.solver.pilot_options()?,
        false => args.solver.options(NonZeroUsize::MIN)?,
    };
    let open = if args.pilot { Store::open } else { open::to_read };
    let mut forecaster = Forecaster {
        args,
        sampler: Sampler::new(&options).map_err(resources::solver_error)?,
        store: args.db.as_deref().map(open).transpose()?.map(Rc::new),
        prover: args.pilot.then(|| resources::solver(&options)).transpose()?,
        pilots: Vec::new(),
        jobs: Vec::new(),
        logged: Cell::new(Instant::now()),
    };
    if let Some(store) = forecaster.store.clone() {
        if !args.pilot && args.sample.is_none() {
            forecaster.jobs = store.transaction().forecast_jobs()?;
        }
        forecaster.sampler.book = Box::new(move |position| {
            let score = store.transaction().book_score(position);
            let score =
                score.inspect_err(|error| tracing::warn!(%error, "planning without a book"));
            score.ok()?.map(|score| (score.discs, score.error))
        });
    }
    let mut report = Report::new(&args.input, args.output);
    if args.total {
        let mut entries = Vec::new();
        for entry in args.input.entries() {
            match entry {
                Ok(entry) => entries.push(entry),
                Err(bad) => report.bad(&bad)?,
            }
        }
        let price = forecaster.price("all entries", &entries, deadline)?;
        plan_report::total(entries.len(), price, args.output)?;
        forecaster.end_pilots()?;
        return report.finish();
    }

    // Sharing out the time needs the number of entries. Otherwise each is answered as it is read.
    let mut entries = args.input.entries();
    let counted = if deadline.is_some() { Vec::from_iter(entries.by_ref()) } else { Vec::new() };
    let mut left = counted.iter().flatten().count() as f64;
    let mut rows = Vec::new();
    for entry in counted.into_iter().chain(entries) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(bad) => {
                report.bad(&bad)?;
                continue;
            }
        };
        let now = Instant::now();
        let share = deadline.map(|end| now + end.saturating_duration_since(now).div_f64(left));
        left -= 1.0;
        let name = format!("position {}", entry.id);
        let row = Row::new(&entry, forecaster.price(&name, std::slice::from_ref(&entry), share)?);
        match args.output.json {
            true => output::json(&row.record())?,
            false => rows.push(row),
        }
    }
    plan_report::table(rows)?;
    forecaster.end_pilots()?;
    report.finish()
}

struct Forecaster<'a> {
    args: &'a Args,
    sampler: Sampler,
    store: Option<Rc<Store>>,
    /// The solver of a pilot's leaves.
    prover: Option<Solver>,
    /// The ids of the pilots so far. Their notes are kept until every price has been printed.
    pilots: Vec<u64>,
    /// The jobs whose forecasts stand in for a sample.
    jobs: Vec<(JobId, Job)>,
    logged: Cell<Instant>,
}

impl Forecaster<'_> {
    /// The price of `entries` together. Progress is shown under their `name`.
    fn price(&mut self, name: &str, entries: &[Entry], deadline: Option<Instant>) -> Result<Price> {
        let cores = self.args.cores;
        let Some((id, job)) = self.open_job(entries)? else {
            return Ok(Price { forecast: self.sample(name, entries, deadline)?, job: None, cores });
        };
        let (cost, speed) = (job.left(), job.core_speed().unwrap_or(TYPICAL_SPEED));
        Ok(Price {
            forecast: Forecast { cost, core_seconds: cost.nodes / speed },
            job: Some(*id),
            cores,
        })
    }

    /// The job that asks just `entries`, unless other work has answered them all since it ran.
    fn open_job(&self, entries: &[Entry]) -> Result<Option<&(JobId, Job)>> {
        let Some(txn) = self.store.as_ref().map(|store| store.transaction()) else {
            return Ok(None);
        };
        let problem = |entry: &Entry| Problem {
            position: entry.position,
            question: self.args.goal.question(entry, false),
        };
        let problems = Vec::from_iter(entries.iter().map(problem));
        if let Some(job) = txn.job_asking(&self.jobs, &problems)? {
            for problem in &problems {
                if !txn.answer(problem)?.answers(problem.question) {
                    return Ok(Some(job));
                }
            }
        }
        Ok(None)
    }

    fn sample(
        &mut self,
        name: &str,
        entries: &[Entry],
        deadline: Option<Instant>,
    ) -> Result<Forecast> {
        let Self { args, sampler, store, prover, pilots, logged, .. } = self;
        let claims = Vec::from_iter(entries.iter().flat_map(|entry| claims(entry, &args.goal)));
        let limits = Limits { width: args.sample.map(|n| n as usize), seed: args.seed, deadline };
        let store = store.as_deref();
        let mut known = |position: &Position| match store {
            Some(store) => Ok(store.transaction().solution(position)?.bounds),
            None => Ok(Bounds::unknown(position.size())),
        };
        let spinner = progress::spinner(|_| String::new());
        let show = |empties: u32, nodes: f64| {
            let message = format!("{name}: sampling at {empties} empties; about {nodes:.1e} nodes");
            tracing::debug!(empties, nodes, "sampling");
            if spinner.is_hidden() && logged.get().elapsed() >= LOG_INTERVAL {
                tracing::info!("{message}");
                logged.set(Instant::now());
            }
            spinner.set_message(message);
        };
        let mut pilot = None;
        if let Some((solver, store)) = prover.as_mut().zip(store) {
            let id = pilot_id(&claims, args);
            let earlier = pilot.insert(PilotRun::new(store, solver, id)?).earlier();
            if !earlier.is_zero() {
                tracing::info!(
                    "{name}: resuming its pilot after {}",
                    rough::time(earlier.as_secs_f64())
                );
            }
            pilots.push(id);
        }
        let pilot = pilot.as_mut().map(|pilot| pilot as &mut dyn Pilot<_>);
        Ok(sampler.forecast(&claims, limits, &mut known, pilot, &show)?)
    }

    fn end_pilots(&self) -> Result<()> {
        let Some(store) = &self.store else { return Ok(()) };
        Ok(self.pilots.iter().try_for_each(|&id| store.end_pilot(id))?)
    }
}

/// Runs that agree in all of this are one pilot.
fn pilot_id(claims: &[(Position, Goal)], args: &Args) -> u64 {
    let claims = claims.iter().map(|(at, goal)| (at.to_string(), goal.alpha(), goal.beta()));
    let asked = serde_json::json!([Vec::from_iter(claims), args.time, args.sample, args.seed]);
    xxh3_64(asked.to_string().as_bytes())
}

fn claims(entry: &Entry, args: &GoalArgs) -> Vec<(Position, Goal)> {
    let (position, goal) = (entry.position, args.goal(entry));
    match args.all_moves {
        true => position.children().map(|(_, child)| (child, -goal)).collect(),
        false => vec![(position, goal)],
    }
}
