//! The routes.

use std::{sync::Arc, time::Instant};

use axum::{
    Json, Router,
    extract::{
        DefaultBodyLimit, Path, Query, State,
        rejection::{JsonRejection, PathRejection, QueryRejection},
    },
    http::{HeaderMap, StatusCode, header},
    middleware::from_fn_with_state,
    response::IntoResponse,
    routing::{get, post},
};
use prometheus_client::{encoding::text::encode, registry::Registry};
use serde::Deserialize;
use serde_json::{Value, json, to_value};

use super::{App, assets, backend::Backend, error::ApiError, guard, input::Input};
use crate::{
    analysis::{Analysis, Record, move_between, tighten},
    game::{Bounds, Position, Size},
    rpc::Right,
    server::{Api, JobJson, ServiceError, status_json},
    store::{JobId, Problem},
};

const LONGEST_BODY: usize = 64 << 10;

/// The finished jobs that a page is told of.
const RECENT_JOBS: u64 = 20;

type Shared = State<Arc<App>>;
type Reply = Result<Json<Value>, ApiError>;
type Asked<T> = Result<Query<T>, QueryRejection>;
type Posted = Result<Json<Input>, JsonRejection>;

pub(super) fn router(app: Arc<App>) -> Router {
    let reading = Router::new()
        .route("/api/info", get(info))
        .route("/api/position", get(position))
        .route("/api/game", get(game))
        .route("/api/status", get(status))
        .route("/api/jobs", get(jobs))
        .route("/api/jobs/{id}", get(job))
        .route("/metrics", get(metrics))
        .route_layer(from_fn_with_state(Arc::clone(&app), guard::readers));
    let searching = Router::new()
        .route("/api/solve", post(solve))
        .route("/api/review", post(review))
        .route_layer(from_fn_with_state(Arc::clone(&app), guard::submitters));
    assets::router()
        .route("/healthz", get(async || "ok\n"))
        .merge(reading)
        .merge(searching)
        .fallback(async || ApiError::new(StatusCode::NOT_FOUND, "there is no such route"))
        .method_not_allowed_fallback(async || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method")
        })
        .layer(DefaultBodyLimit::max(LONGEST_BODY))
        .layer(from_fn_with_state(Arc::clone(&app), guard::everyone))
        .with_state(app)
}

fn record(id: u64, position: Position, analysis: &Analysis) -> Record<'_> {
    Record::new(id, position, analysis)
}

async fn info(State(app): Shared, headers: HeaderMap) -> Reply {
    let size = app.backend.look_up(|txn| {
        for size in [Size::Eight, Size::Six, Size::Four] {
            let known = txn.solution(&Position::start(size));
            if known.is_ok_and(|known| known.bounds != Bounds::unknown(size)) {
                return Ok(size);
            }
        }
        Ok(Size::Eight)
    });
    let budget = app.solving.budget;
    Ok(Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "cluster": matches!(app.backend, Backend::Cluster(_)),
        "size": size.await?.width(),
        "may_solve": budget.queue > 0 && app.require(&headers, Right::Submit).is_ok(),
        "solve_seconds": budget.time.as_secs_f64(),
        "solve_queue": budget.queue,
    })))
}

async fn position(State(app): Shared, input: Asked<Input>) -> Reply {
    let Query(input) = input?;
    let position = input.position()?;
    Ok(Json(to_value(record(1, position, &app.backend.answer(position, input.line).await?))?))
}

async fn game(State(app): Shared, input: Asked<Input>) -> Reply {
    let game = input?.game()?;
    let problems: Vec<_> = game.iter().map(|&position| Problem::lookup(position, false)).collect();
    let known = app.backend.look_up(move |txn| problems.iter().map(|p| txn.answer(p)).collect());
    let mut known: Vec<_> = known.await?;
    tighten(&game, &mut known)?;
    let size = game[0].size();
    let moves = game.windows(2).filter_map(|pair| move_between(&pair[0], &pair[1]));
    let records =
        (1..).zip(game.iter().zip(&known)).map(|(id, (&at, known))| record(id, at, known));
    Ok(Json(json!({
        "size": size.width(),
        "start": if game[0] == Position::start(size) { "start".into() } else { game[0].to_string() },
        "moves": Vec::from_iter(moves.map(|turn| turn.name(size))),
        "positions": Vec::from_iter(records),
    })))
}

async fn solve(State(app): Shared, input: Posted) -> Reply {
    let position = input?.position()?;
    let outcome = app.solving.solve(&app.backend, position).await?;
    let analysis = Analysis { nodes: outcome.found, ..app.backend.answer(position, true).await? };
    let mut reply =
        to_value(Record { seconds: outcome.seconds, ..record(1, position, &analysis) })?;
    reply["saved"] = outcome.is_saved.into();
    Ok(Json(reply))
}

async fn review(State(app): Shared, input: Posted) -> Reply {
    let outcome = app.solving.review(&app.backend, input?.game()?).await?;
    let mut reply = to_value(outcome.found.json(1, outcome.seconds))?;
    reply["saved"] = outcome.is_saved.into();
    Ok(Json(reply))
}

async fn status(State(app): Shared) -> Reply {
    Ok(Json(match &app.backend {
        Backend::Cluster(api) => status_json(&api.status().await?),
        Backend::Database(_) => json!({
            "workers": [],
            "jobs": [],
            "units": { "ready": 0, "leased": 0 },
            "nodes_per_second": 0,
            "seconds_left": null,
        }),
    }))
}

#[derive(Deserialize)]
struct JobsQuery {
    after: Option<JobId>,
    /// Set by a page that will ask again, and wants to see the end.
    #[serde(default)]
    watch: bool,
}

async fn jobs(State(app): Shared, query: Asked<JobsQuery>) -> Reply {
    let Query(JobsQuery { after, watch }) = query?;
    let Backend::Cluster(api) = &app.backend else { return Ok(Json(json!([]))) };
    if watch {
        app.watched.send_replace(Some(Instant::now()));
    }
    let after = match after {
        Some(after) => after,
        None => api.look_up(|txn| txn.last_job()).await?.saturating_sub(RECENT_JOBS),
    };
    Ok(Json(to_value(Vec::from_iter(api.jobs(after).await?.iter().map(JobJson::from)))?))
}

#[derive(Deserialize)]
struct JobQuery {
    #[serde(default)]
    start: u64,
    limit: Option<usize>,
}

async fn job(
    State(app): Shared,
    id: Result<Path<JobId>, PathRejection>,
    query: Asked<JobQuery>,
) -> Reply {
    let (Path(id), Query(JobQuery { start, limit })) = (id?, query?);
    let Backend::Cluster(api) = &app.backend else { return Err(ServiceError::NoJob(id).into()) };
    let (status, results) = api.results(id, start, false).await?;
    let results = results.iter().take(limit.unwrap_or(usize::MAX));
    let records = results.map(|result| to_value(result.record()));
    let mut reply = to_value(JobJson::from(&status))?;
    reply["results"] = records.collect::<Result<_, _>>()?;
    Ok(Json(reply))
}

async fn metrics(State(app): Shared) -> Result<impl IntoResponse, ApiError> {
    let mut text = String::new();
    match &app.backend {
        Backend::Cluster(api) => text = api.metrics().await?,
        Backend::Database(_) => {
            let mut registry = Registry::with_prefix("outflank");
            registry.register("http_requests", "HTTP requests received", app.requests.clone());
            encode(&mut text, &registry).map_err(ApiError::internal)?;
        }
    }
    Ok(([(header::CONTENT_TYPE, Api::METRICS_TYPE)], text))
}
