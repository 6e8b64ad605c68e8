//! Making a job of a command's input, and printing its results as they come.

use std::{
    collections::VecDeque,
    io::IsTerminal,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use indicatif::ProgressBar;

use crate::{
    cli::{goal::GoalArgs, input::InputArgs, output, progress, report::Report, status::UsageError},
    formats::{BadEntry, Entry},
    rpc::{self, Client, JobResult, MAX_QUESTIONS},
    schedule::JobStatus,
    store::{JobId, JobState, Problem, Submission},
};

/// How often progress is logged when there is no terminal to draw it on.
const LOG_EVERY: Duration = Duration::from_secs(10);

/// A command's entries, good and bad, that have not been reported yet.
pub(super) struct Batch(VecDeque<Result<Entry, BadEntry>>);

impl Batch {
    /// Reads all of `input`, and makes a job of its good entries unless there are none.
    pub fn read(
        input: &InputArgs,
        goal: &GoalArgs,
        line: bool,
    ) -> Result<(Self, Option<Submission>)> {
        let entries: VecDeque<_> = input.entries().take(MAX_QUESTIONS + 1).collect();
        if entries.len() > MAX_QUESTIONS {
            let limit = output::count(MAX_QUESTIONS as u64);
            bail!(UsageError(format!("a job holds at most {limit} entries; split the input")));
        }
        let problem = |entry: &Entry| {
            (entry.id, Problem { position: entry.position, question: goal.question(entry, line) })
        };
        let job = submission(entries.iter().flatten().map(problem).collect());
        Ok((Self(entries), job))
    }

    /// Waits for `job`, reporting each entry in its turn.
    pub async fn follow(&mut self, client: &Client, job: JobId, report: &mut Report) -> Result<()> {
        self.report_bad(report)?;
        follow(client, job, |result| {
            let entry = self.0.pop_front().and_then(Result::ok);
            let entry =
                entry.filter(|entry| (entry.id, entry.position) == (result.id, result.position));
            let Some(entry) = entry else { bail!("job {job} is not the one that was submitted") };
            report.result(&entry, &result.analysis, seconds(&result))?;
            self.report_bad(report)
        })
        .await
    }

    /// Reports every bad entry, for a command that will see no results.
    pub fn finish(self, report: &mut Report) -> Result<()> {
        self.0.iter().filter_map(|entry| entry.as_ref().err()).try_for_each(|bad| report.bad(bad))
    }

    fn report_bad(&mut self, report: &mut Report) -> Result<()> {
        while let Some(Err(bad)) = self.0.front() {
            report.bad(bad)?;
            self.0.pop_front();
        }
        Ok(())
    }
}

/// A job of `problems`, unless there are none, that is safe to submit twice.
pub(super) fn submission(problems: Vec<(u64, Problem)>) -> Option<Submission> {
    let request = format!("{:016x}{:016x}", rpc::unique_number(), rpc::unique_number());
    (!problems.is_empty()).then_some(Submission { request, priority: 0, problems })
}

pub(super) fn seconds(result: &JobResult) -> f64 {
    result.effort.unwrap_or_default().time.as_secs_f64()
}

/// Hands each result of `job` to `take` once it is answered, and shows progress meanwhile.
/// It outlasts restarts of the coordinator, and fails if the job ends with entries open.
pub(super) async fn follow(
    client: &Client,
    job: JobId,
    mut take: impl FnMut(JobResult) -> Result<()>,
) -> Result<()> {
    let (mut start, mut meter) = (0, Meter::new());
    let (mut status, mut results) = client.results(job, start, true).await?;
    loop {
        meter.show(&status);
        let is_drained = results.is_empty();
        start += results.len() as u64;
        results.into_iter().try_for_each(&mut take)?;
        if start >= status.job.entries {
            return Ok(());
        }
        if is_drained {
            let state = status.job.state();
            ensure!(state != JobState::Failed, "job {job} failed: {}", status.job.failure);
            ensure!(!state.is_final(), "job {job} was {state}");
        }
        (status, results) = client.patient().results(job, start, true).await?;
    }
}

/// Progress, as a line on a terminal and in the log elsewhere.
struct Meter {
    spinner: ProgressBar,
    /// When the job was first seen, and its nodes then.
    first: Option<(Instant, u64)>,
    logged: Instant,
}

impl Meter {
    fn new() -> Self {
        Self { spinner: progress::spinner(|_| String::new()), first: None, logged: Instant::now() }
    }

    fn show(&mut self, JobStatus { job, bounds, estimate, nodes_left, .. }: &JobStatus) {
        let (since, before) = *self.first.get_or_insert((Instant::now(), job.nodes));
        let rate = output::rate(job.nodes.saturating_sub(before), since.elapsed().as_secs_f64());
        let mut parts = Vec::new();
        parts.extend((job.state() == JobState::Paused).then(|| "paused".to_owned()));
        parts
            .extend((job.entries > 1).then(|| format!("{} of {} done", job.answered, job.entries)));
        parts.extend(bounds.map(|bounds| format!("bounds {bounds}")));
        parts.extend(estimate.map(|discs| format!("likely {discs:+}")));
        parts.push(format!(
            "{} units, {} proved",
            output::count(job.units),
            output::count(job.proved)
        ));
        parts.push(format!("{} nodes, {rate}/s", output::count(job.nodes)));
        parts.extend((*nodes_left > 0.0).then(|| format!("roughly {nodes_left:.0e} to go")));
        let text = parts.join(", ");
        if !std::io::stderr().is_terminal() && self.logged.elapsed() >= LOG_EVERY {
            self.logged = Instant::now();
            tracing::info!("{text}");
        }
        self.spinner.set_message(text);
    }
}
