//! `outflank jobs`

use anyhow::{Result, bail, ensure};

use crate::{
    analysis::Record,
    cli::{
        flags::coordinator::CoordinatorArgs,
        process::{
            progress, runtime,
            status::{Status, UsageError},
        },
        render::{
            follow,
            output::{self, RecordArgs},
            report::Report,
        },
    },
    formats::Provenance,
    rpc::{Client, JobResult},
    schedule::JobStatus,
    server::{JobJson, describe_goal},
    store::{JobId, JobState},
};

/// List, read, pause, resume or cancel a coordinator's jobs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank jobs list --coordinator 127.0.0.1:7464
  outflank jobs results 3 --wait --json")]
pub(in crate::cli) struct Args {
    action: Action,

    /// The job's number; optional for `list`
    job: Option<JobId>,

    #[command(flatten)]
    remote: CoordinatorArgs,

    /// With `results`: wait for each position to be answered
    #[arg(long)]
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
    /// Stop working on a job until it is resumed
    Pause,
    /// Go on with a paused job
    Resume,
    /// Stop a job for good; what it has proved stays in the database
    Cancel,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    if args.wait && args.action != Action::Results {
        bail!(UsageError("--wait goes only with `jobs results`".to_owned()));
    }
    let is_json =
        args.action != Action::Results && args.output.without_records("`jobs results`")?.json;
    runtime::run(async {
        let client = args.remote.client()?;
        let job =
            || args.job.ok_or(UsageError("give the job's number; see `jobs list`".to_owned()));
        let jobs = match args.action {
            Action::Results => return results(&client, job()?, args).await,
            Action::List => list(&client, args.job).await?,
            Action::Pause => vec![client.set_state(job()?, JobState::Paused).await?],
            Action::Resume => vec![client.set_state(job()?, JobState::Running).await?],
            Action::Cancel => vec![client.set_state(job()?, JobState::Cancelled).await?],
        };
        if is_json {
            jobs.iter().try_for_each(|job| output::json(&JobJson::from(job)))?;
        } else {
            output::line(table(&jobs))?;
        }
        Ok(Status::Done)
    })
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
    let mut print = |result: JobResult| {
        let provenance = Provenance::from_annotation(&result.annotation);
        report.record(Record { provenance: Some(&provenance), ..result.record() })
    };
    if args.wait {
        follow::follow(client, job, print).await?;
        return report.finish_within_budget();
    }
    let (mut start, mut open) = (0, 0);
    loop {
        let (JobStatus { job: record, .. }, page) = client.results(job, start, false).await?;
        if page.is_empty() {
            let state = record.state();
            ensure!(state != JobState::Failed, "job {job} failed: {}", record.failure);
            if record.is_out_of_budget {
                return report.finish_within_budget();
            }
            if open > 0 {
                progress::note(format_args!(
                    "job {job} is {state}: {open} of {start} are not answered"
                ));
            }
            return report.finish();
        }
        start += page.len() as u64;
        open += page.iter().filter(|result| !result.is_settled).count();
        page.into_iter().try_for_each(&mut print)?;
    }
}

/// Jobs for people.
pub(super) fn table(jobs: &[JobStatus]) -> String {
    let row = |[id, state, priority, answered, bounds, units, nodes]: [&str; 7]| {
        format!(
            "{id:>6} {state:<9} {priority:>8} {answered:>15} {bounds:>8} {units:>11} {nodes:>21}"
        )
    };
    let mut lines = vec![row(["job", "state", "priority", "answered", "bounds", "units", "nodes"])];
    for status @ JobStatus { id, job, bounds, .. } in jobs {
        lines.push(row([
            &id.to_string(),
            &job.state().to_string(),
            &job.priority.to_string(),
            &format!("{}/{}", job.answered, job.entries),
            &bounds.map_or("-".to_owned(), |bounds| bounds.to_string()),
            &output::count(job.units),
            &output::count(job.nodes),
        ]));
        lines.extend(details(status).iter().map(|text| format!("{:>6} {text}", "")));
        lines.extend((!job.failure.is_empty()).then(|| format!("{:>6} {}", "", job.failure)));
        lines.extend(job.is_out_of_budget.then(|| format!("{:>6} its budget ran out", "")));
    }
    if jobs.is_empty() { "no jobs".to_owned() } else { lines.join("\n") }
}

/// What an unfinished job is asking, and how it is doing.
fn details(status: &JobStatus) -> Vec<String> {
    let (mut lines, activity) = (Vec::new(), status.activity);
    if let Some((id, problem)) = activity.question.filter(|_| !status.job.state().is_final()) {
        let (position, goal) = (problem.position, describe_goal(problem.question.goal));
        lines.push(format!("entry {id}, for {:?}: {goal}: {position}", position.side()));
    }
    lines.extend(activity.waiting.map(|waiting| format!("waiting: {}", waiting.reason())));
    if activity.workers > 0 {
        let (percent, left) =
            ((status.progress() * 100.0).floor(), time_left(status.seconds_left()));
        lines.push(format!(
            "about {percent}% done; workers: {}; time left: {left}",
            activity.workers
        ));
    }
    lines
}

/// A predicted time for people.
pub(super) fn time_left(seconds: Option<f64>) -> String {
    seconds.map_or("-".to_owned(), |seconds| {
        std::time::Duration::try_from_secs_f64(seconds.ceil())
            .map_or("ages".to_owned(), |left| format!("roughly {}", indicatif::HumanDuration(left)))
    })
}
