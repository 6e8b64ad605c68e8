//! Workers, jobs and metrics.

use axum::{
    Json,
    extract::{Path, State, rejection::PathRejection},
    http::header,
    response::IntoResponse,
};
use prometheus_client::{encoding::text::encode, registry::Registry};
use serde::Deserialize;
use serde_json::{Value, json, to_value};

use super::{Asked, Reply, Shared};
use crate::{
    analysis::Record,
    schedule::JobStatus,
    server::{Api, JobJson, MomentJson, ServiceError, status_json},
    store::{JobId, Problem, StoreError, Transaction},
    web::error::ApiError,
};

/// The jobs in a page, unless it is asked for by `after`.
const PAGE: u64 = 20;

/// The most jobs that `also` may name.
const MOST_NAMED: usize = 32;

pub(super) async fn status(State(app): Shared) -> Reply {
    Ok(Json(match app.backend.coordinator() {
        Some(api) => status_json(&api.status().await?),
        None => json!({
            "workers": [],
            "jobs": [],
            "units": { "ready": 0, "leased": 0 },
            "nodes_per_second": 0,
            "seconds_left": null,
        }),
    }))
}

#[derive(Deserialize)]
pub(super) struct EndQuery {
    /// Set by a page that has heard of the end, and has read all that it wants.
    #[serde(default)]
    seen: bool,
}

/// Waits a while for the end of the server's proof.
pub(super) async fn end(State(app): Shared, query: Asked<EndQuery>) -> Reply {
    let has_ended = match (&app.ending, query?.seen) {
        (None, _) => false,
        (Some(ending), false) => ending.wait().await,
        (Some(ending), true) => {
            ending.leave();
            true
        }
    };
    Ok(Json(json!({ "ended": has_ended })))
}

#[derive(Deserialize)]
pub(super) struct JobsQuery {
    after: Option<JobId>,
    before: Option<JobId>,
    /// More jobs to list, with commas between their numbers.
    #[serde(default)]
    also: String,
    /// Whether each job comes with the record of the entry that it is at.
    #[serde(default)]
    entries: bool,
}

pub(super) async fn jobs(State(app): Shared, query: Asked<JobsQuery>) -> Reply {
    let JobsQuery { after, before, also, entries } = query?.0;
    let also: Option<Vec<JobId>> = also.split_terminator(',').map(|id| id.parse().ok()).collect();
    let also = also.filter(|ids| ids.len() <= MOST_NAMED).ok_or_else(|| {
        ApiError::bad_request(format!("`also` takes up to {MOST_NAMED} numbers, joined by commas"))
    })?;
    let Some(api) = app.backend.coordinator() else { return Ok(Json(json!([]))) };
    let after = match (after, before) {
        (Some(after), _) => after,
        (None, Some(before)) => before.saturating_sub(PAGE + 1),
        (None, None) => api.look_up(|txn| txn.last_job()).await?.saturating_sub(PAGE),
    };
    let mut jobs = api.jobs(after).await?;
    jobs.retain(|job| before.is_none_or(|before| job.id < before));
    for id in also {
        if jobs.iter().all(|job| job.id != id) {
            match api.job(id).await {
                Err(ServiceError::NoJob(_)) => {}
                job => jobs.push(job?),
            }
        }
    }
    let mut listed = to_value(Vec::from_iter(jobs.iter().map(JobJson::from)))?;
    for (index, _) in jobs.iter().enumerate().filter(|(_, job)| app.visitors.has(job.id)) {
        listed[index]["visitor"] = true.into();
    }
    if entries {
        let read = api.look_up(move |txn| jobs.iter().map(|job| current_entry(txn, job)).collect());
        let records: Vec<_> = read.await?;
        for (index, record) in records.into_iter().enumerate() {
            listed[index]["entry"] = record;
        }
    }
    Ok(Json(listed))
}

/// What is proven now of a job's first open entry, or of its first once none is open.
fn current_entry(txn: &Transaction, status: &JobStatus) -> Result<Value, StoreError> {
    let Some(index) = status.job.first_open.checked_rem(status.job.entries) else {
        return Ok(Value::Null);
    };
    let entry = txn.entry(status.id, index)?;
    let Problem { position, question } = entry.problem;
    match txn.answer(&entry.problem) {
        Ok(known) => {
            let is_settled = known.answers(question);
            Ok(json!(Record { is_settled, ..Record::new(entry.id, position, &known) }))
        }
        Err(error) if error.is_contradiction() => Ok(json!({ "error": error.to_string() })),
        Err(error) => Err(error),
    }
}

#[derive(Deserialize)]
pub(super) struct JobQuery {
    #[serde(default)]
    start: u64,
    limit: Option<usize>,
}

pub(super) async fn job(
    State(app): Shared,
    id: Result<Path<JobId>, PathRejection>,
    query: Asked<JobQuery>,
) -> Reply {
    let (Path(id), JobQuery { start, limit }) = (id?, query?.0);
    let api = app.backend.coordinator().ok_or(ServiceError::NoJob(id))?;
    let (status, results) = api.results(id, start, false).await?;
    let results = results.iter().take(limit.unwrap_or(usize::MAX));
    let records = results.map(|result| to_value(result.record()));
    let mut reply = to_value(JobJson::from(&status))?;
    reply["results"] = records.collect::<Result<_, _>>()?;
    Ok(Json(reply))
}

pub(super) async fn history(State(app): Shared, id: Result<Path<JobId>, PathRejection>) -> Reply {
    let Path(id) = id?;
    let moments = app.backend.coordinator().ok_or(ServiceError::NoJob(id))?.history(id).await?;
    Ok(Json(to_value(Vec::from_iter(moments.into_iter().map(|it| MomentJson::new(id, it))))?))
}

pub(super) async fn metrics(State(app): Shared) -> Result<impl IntoResponse, ApiError> {
    let mut text = String::new();
    match app.backend.coordinator() {
        Some(api) => text = api.metrics().await?,
        None => {
            let mut registry = Registry::with_prefix("outflank");
            registry.register("http_requests", "HTTP requests received", app.requests.clone());
            encode(&mut text, &registry).map_err(ApiError::internal)?;
        }
    }
    Ok(([(header::CONTENT_TYPE, Api::METRICS_TYPE)], text))
}
