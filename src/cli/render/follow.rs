//! Waiting for a job's results, with its progress shown meanwhile.

use std::{
    io::IsTerminal,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;

use super::{output, rough};
use crate::{
    cli::process::progress,
    rpc::{Client, JobResult},
    schedule::JobStatus,
    store::{JobId, JobState},
};

/// How often progress is logged when there is no terminal to draw it on.
const LOG_EVERY: Duration = Duration::from_secs(10);

/// Hands each result of `job` to `take` once it is answered or its budget is spent, and shows
/// progress meanwhile. It outlasts restarts of the coordinator, and fails if the job is cancelled.
pub async fn follow(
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

    fn show(&mut self, status: &JobStatus) {
        let JobStatus { job, bounds, estimate, activity, .. } = status;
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
        parts.extend(
            (job.left().nodes > 0.0).then(|| format!("{} to go", rough::nodes(job.left()))),
        );
        parts.extend(activity.waiting.map(|waiting| format!("waiting: {}", waiting.reason())));
        let text = parts.join(", ");
        if !std::io::stderr().is_terminal() && self.logged.elapsed() >= LOG_EVERY {
            self.logged = Instant::now();
            tracing::info!("{text}");
        }
        self.spinner.set_message(text);
    }
}
