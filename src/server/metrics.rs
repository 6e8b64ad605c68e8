//! The numbers that Prometheus scrapes. `docs/cluster.md` lists them.

use std::time::Duration;

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use crate::{coordinator::Counts, schedule::Status, store::JobState};

/// Another worker is worth starting for this much search: about a minute of one core.
const NODES_PER_WORKER: f64 = 3e9;
/// An audit may need this many workers: the one that gave the result, and two others.
const AUDITORS: f64 = 3.0;

/// What has happened since the coordinator started.
#[derive(Default)]
pub(super) struct Metrics {
    results: Counter,
    workers_lost: Counter,
    revocations: Counter,
    disputes: Counter,
    pub calls_denied: Counter,
    pub calls_invalid: Counter,
    commit_seconds: Seconds,
}

/// A histogram of times from a millisecond to a quarter of a minute.
struct Seconds(Histogram);

impl Default for Seconds {
    fn default() -> Self {
        Self(Histogram::new(exponential_buckets(0.001, 4.0, 8)))
    }
}

impl Metrics {
    /// Adds a round, whose writes took the time `commit`.
    pub fn count(&self, counts: Counts, commit: Duration) {
        if counts.reports > 0 {
            self.commit_seconds.0.observe(commit.as_secs_f64());
        }
        self.results.inc_by(counts.reports);
        self.workers_lost.inc_by(counts.workers_lost);
        self.revocations.inc_by(counts.revocations);
        self.disputes.inc_by(counts.disputes);
    }

    /// These and the gauges of `status`, in the OpenMetrics format.
    pub fn text(&self, status: &Status) -> String {
        let mut registry = Registry::with_prefix("outflank");
        for (name, help, value) in gauges(status) {
            registry.register(name, help, ConstGauge::new(value));
        }
        for (name, help, counter) in [
            ("results", "Reports of units that were synced to disk", &self.results),
            (
                "workers_lost",
                "Workers that were silent for longer than the lease",
                &self.workers_lost,
            ),
            ("revocations", "Revocations, after an audit or by an operator", &self.revocations),
            ("disputes", "Contradictions that have come to light", &self.disputes),
            ("calls_denied", "gRPC calls refused for their token", &self.calls_denied),
            ("calls_invalid", "Workers' calls refused for their contents", &self.calls_invalid),
        ] {
            registry.register(name, help, counter.clone());
        }
        let help = "The time taken to write and sync a batch of results";
        registry.register("commit_seconds", help, self.commit_seconds.0.clone());
        let mut text = String::new();
        encode(&mut text, &registry).expect("a string takes any text");
        text
    }
}

fn gauges(status: &Status) -> [(&'static str, &'static str, f64); 13] {
    let Status { workers, jobs, ready_units, .. } = status;
    let nodes_left = status.left().nodes;
    let jobs_in = |state| jobs.iter().map(|job| &job.job).filter(move |job| job.state() == state);
    let open = jobs_in(JobState::Running).map(|job| job.entries.saturating_sub(job.answered));
    let threads = workers.iter().map(|status| u64::from(status.worker.threads));
    let busy = workers.iter().filter(|worker| worker.held > 0).count() as f64;
    let leased = workers.iter().map(|worker| worker.held).sum::<u64>() as f64;
    let set_aside = status.set_aside.len() as f64;
    let running = jobs_in(JobState::Running).count() as f64;
    let wanted = (busy + *ready_units as f64).min((nodes_left / NODES_PER_WORKER).ceil());
    let wanted = wanted.max(running.min(1.0)).max(if status.audits > 0 { AUDITORS } else { 0.0 });
    [
        ("workers", "Workers that are connected", workers.len() as f64),
        ("workers_wanted", "Workers that the queued work would keep busy", wanted),
        ("threads", "The threads of all workers", threads.sum::<u64>() as f64),
        ("units_ready", "Claims that wait for a worker", *ready_units as f64),
        ("units_leased", "Units that workers hold", leased),
        ("units_set_aside", "Units with which workers keep being lost", set_aside),
        ("audits_open", "Results that wait for another worker's word", status.audits as f64),
        ("disputes_open", "Positions whose bounds contradict each other", status.disputes as f64),
        ("jobs_running", "Jobs that are running", running),
        ("jobs_paused", "Jobs that are paused", jobs_in(JobState::Paused).count() as f64),
        ("positions_open", "Unanswered positions of running jobs", open.sum::<u64>() as f64),
        ("nodes_left", "A rough prediction of the search that running jobs need", nodes_left),
        ("nodes_per_second", "The speed of all workers together", status.nodes_per_second() as f64),
    ]
}
