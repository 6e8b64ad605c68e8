//! Jobs and status as JSON, the same on the command line and over HTTP.

use serde::Serialize;
use serde_json::json;

use crate::{
    schedule::{JobStatus, Status, WorkerStatus},
    store::JobId,
};

#[derive(Serialize)]
pub(crate) struct JobJson<'a> {
    job: JobId,
    state: String,
    priority: i32,
    positions: u64,
    answered: u64,
    units: u64,
    proved: u64,
    nodes: u64,
    nodes_left: f64,
    lower: Option<i32>,
    upper: Option<i32>,
    likely: Option<i32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    out_of_budget: bool,
    #[serde(skip_serializing_if = "str::is_empty")]
    error: &'a str,
}

impl<'a> From<&'a JobStatus> for JobJson<'a> {
    fn from(JobStatus { id, job, bounds, estimate, nodes_left }: &'a JobStatus) -> Self {
        Self {
            job: *id,
            state: job.state().to_string(),
            priority: job.priority,
            positions: job.entries,
            answered: job.answered,
            units: job.units,
            proved: job.proved,
            nodes: job.nodes,
            nodes_left: nodes_left.round(),
            lower: bounds.map(|bounds| bounds.lower().discs()),
            upper: bounds.map(|bounds| bounds.upper().discs()),
            likely: *estimate,
            out_of_budget: job.is_out_of_budget,
            error: &job.failure,
        }
    }
}

pub(crate) fn status_json(status: &Status) -> serde_json::Value {
    let worker = |status: &WorkerStatus| {
        json!({
            "name": status.worker.name,
            "build": status.worker.build,
            "threads": status.worker.threads,
            "leased": status.held,
            "units": status.units,
            "nodes": status.nodes,
            "nodes_per_second": status.nodes_per_second,
        })
    };
    let leased: u64 = status.workers.iter().map(|worker| worker.held).sum();
    json!({
        "workers": Vec::from_iter(status.workers.iter().map(worker)),
        "jobs": Vec::from_iter(status.jobs.iter().map(JobJson::from)),
        "units": { "ready": status.ready_units, "leased": leased },
        "audits": status.audits,
        "disputes": status.disputes,
        "set_aside": Vec::from_iter(status.set_aside.iter().map(ToString::to_string)),
        "nodes_per_second": status.nodes_per_second(),
        "seconds_left": status.seconds_left().map(f64::ceil),
    })
}
