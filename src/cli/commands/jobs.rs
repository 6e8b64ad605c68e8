//! `outflank jobs`

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::{
    analysis::Record,
    api::open,
    cli::{
        flags::coordinator::{CoordinatorArgs, StoredArgs},
        process::{
            progress, runtime,
            status::{Status, UsageError},
        },
        render::{
            follow, job_table,
            output::{self, RecordArgs},
            report::Report,
        },
    },
    formats::Provenance,
    rpc::{Client, JobResult},
    schedule::JobStatus,
    server::{JobJson, MomentJson, ServiceError},
    store::{Job, JobId, JobState, Moment},
};

/// List, read, pause, resume or cancel a coordinator's jobs, or lend their claims
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
#[command(after_help = "\
Examples:
  outflank jobs list --coordinator 127.0.0.1:7464
  outflank jobs results 3 --wait --json
  outflank jobs history 1 --db 8x8.db")]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    loans: Option<super::loans::Command>,

    #[arg(default_value = "list")]
    action: Action,

    /// The job's number; optional for `list`
    job: Option<JobId>,

    #[command(flatten)]
    remote: CoordinatorArgs,

    #[command(flatten)]
    stored: StoredArgs,

    /// With `results`: wait for each position to be answered
    #[arg(long, conflicts_with = "db")]
    wait: bool,

    #[command(flatten)]
    output: RecordArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Action {
    /// Show every job, or one
    List,
    /// Print a job's result records, with the bounds so far where it is unfinished
    Results,
    /// Show how the forecast of a job's cost has changed
    History,
    /// Stop working on a job until it is resumed
    Pause,
    /// Go on with a paused job
    Resume,
    /// Stop a job for good; what it has proved stays in the database
    Cancel,
}

impl Args {
    fn job(&self) -> Result<JobId, UsageError> {
        self.job.ok_or(UsageError("give the job's number; see `jobs list`".to_owned()))
    }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    if let Some(command) = &args.loans {
        return command.run();
    }
    if args.wait && args.action != Action::Results {
        bail!(UsageError("--wait goes only with `jobs results`".to_owned()));
    }
    let is_json =
        args.action != Action::Results && args.output.without_records("`jobs results`")?.json;
    if let Some(path) = args.stored.path() {
        return read(args, path, is_json);
    }
    runtime::run(async {
        let client = args.remote.client()?;
        let jobs = match args.action {
            Action::Results => return results(&client, args.job()?, args).await,
            Action::History => {
                return print_history(args.job()?, &client.history(args.job()?).await?, is_json);
            }
            Action::List => list(&client, args.job).await?,
            Action::Pause => vec![client.set_state(args.job()?, JobState::Paused).await?],
            Action::Resume => vec![client.set_state(args.job()?, JobState::Running).await?],
            Action::Cancel => vec![client.set_state(args.job()?, JobState::Cancelled).await?],
        };
        print_jobs(&jobs, is_json)
    })
}

/// Answers from the database at `path`, with no coordinator.
fn read(args: &Args, path: &Path, is_json: bool) -> Result<Status> {
    if !matches!(args.action, Action::List | Action::Results | Action::History) {
        bail!(UsageError("--db goes only with `jobs list`, `results` and `history`".to_owned()));
    }
    let store = open::to_read(path)?;
    let txn = store.transaction();
    if args.action == Action::List && args.job.is_none() {
        let jobs = (1..=txn.last_job()?).filter_map(|id| JobStatus::stored(&txn, id).transpose());
        return print_jobs(&jobs.collect::<Result<Vec<_>, _>>()?, is_json);
    }
    let id = args.job()?;
    let status =
        JobStatus::stored(&txn, id)?.ok_or(UsageError(ServiceError::NoJob(id).to_string()))?;
    match args.action {
        Action::History => print_history(id, &txn.history(id)?.unwrap_or_default(), is_json),
        Action::Results => {
            let (mut report, mut open) = (Report::without_input(&args.output)?, 0);
            for index in 0..status.job.entries {
                let result = JobResult::read(&txn, id, index)?;
                open += usize::from(!result.is_settled);
                print_result(&mut report, &result)?;
            }
            finish_results(report, id, &status.job, open)
        }
        _ => print_jobs(&[status], is_json),
    }
}

fn print_jobs(jobs: &[JobStatus], is_json: bool) -> Result<Status> {
    match is_json {
        true => jobs.iter().try_for_each(|job| output::json(&JobJson::from(job)))?,
        false => output::line(job_table::table(jobs))?,
    }
    Ok(Status::Done)
}

fn print_history(job: JobId, moments: &[Moment], is_json: bool) -> Result<Status> {
    match is_json {
        true => moments.iter().try_for_each(|&it| output::json(&MomentJson::new(job, it)))?,
        false => output::line(job_table::history(job, moments))?,
    }
    Ok(Status::Done)
}

async fn list(client: &Client, only: Option<JobId>) -> Result<Vec<JobStatus>> {
    if let Some(job) = only {
        return Ok(vec![client.results(job, u64::MAX, false).await?.0]);
    }
    let mut jobs: Vec<JobStatus> = Vec::new();
    loop {
        let page = client.jobs(jobs.last().map_or(0, |job| job.id)).await?;
        if page.is_empty() {
            return Ok(jobs);
        }
        jobs.extend(page);
    }
}

async fn results(client: &Client, job: JobId, args: &Args) -> Result<Status> {
    let mut report = Report::without_input(&args.output)?;
    if args.wait {
        follow::follow(client, job, |result| print_result(&mut report, &result)).await?;
        return report.finish_within_budget();
    }
    let (mut start, mut open) = (0, 0);
    loop {
        let (status, page) = client.results(job, start, false).await?;
        if page.is_empty() {
            return finish_results(report, job, &status.job, open);
        }
        start += page.len() as u64;
        open += page.iter().filter(|result| !result.is_settled).count();
        page.iter().try_for_each(|result| print_result(&mut report, result))?;
    }
}

fn print_result(report: &mut Report, result: &JobResult) -> Result<()> {
    let provenance = Provenance::from_annotation(&result.annotation);
    report.record(Record { provenance: Some(&provenance), ..result.record() })
}

/// Ends the `report` of all the results of a job, of which some may be `open`.
fn finish_results(report: Report, id: JobId, job: &Job, open: usize) -> Result<Status> {
    let (state, entries) = (job.state(), job.entries);
    ensure!(state != JobState::Failed, "job {id} failed: {}", job.failure);
    if job.is_out_of_budget {
        return report.finish_within_budget();
    }
    if open > 0 {
        progress::note(format_args!("job {id} is {state}: {open} of {entries} are not answered"));
    }
    report.finish()
}
