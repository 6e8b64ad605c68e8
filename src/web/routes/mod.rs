//! The routes.

mod books;
mod cluster;
mod files;
mod lookups;
mod positions;
mod searches;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Query, Request, State, rejection::QueryRejection},
    http::StatusCode,
    middleware::from_fn_with_state,
    response::Response,
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{App, assets, error::ApiError, guard};
use crate::{
    game::{Bounds, Position, Size},
    rpc::Right,
};

const LONGEST_BODY: usize = 64 << 10;

type Shared = State<Arc<App>>;
type Reply = Result<Json<Value>, ApiError>;
type Streamed = Result<Response, ApiError>;
type Asked<T> = Result<Query<T>, QueryRejection>;

pub(super) fn router(app: Arc<App>) -> Router {
    let reading = Router::new()
        .route("/api/info", get(info))
        .route("/api/position", get(lookups::position))
        .route(
            "/api/positions",
            post(positions::positions).layer(DefaultBodyLimit::max(files::LONGEST)),
        )
        .route("/api/game", get(lookups::game))
        .route("/api/books", get(books::list))
        .route("/api/book", get(books::show))
        .route("/api/book/games", get(books::games))
        .route("/api/book/mistakes", get(books::mistakes))
        .route("/api/cost", get(lookups::cost))
        .route("/api/tree", get(lookups::tree))
        .route("/api/games", post(files::games).layer(DefaultBodyLimit::max(files::LONGEST)))
        .route("/api/analyze", get(searches::analyze))
        .route("/api/move", get(searches::quick_move))
        .route("/api/puzzles", get(searches::puzzles))
        .route("/api/end", get(cluster::end))
        .route("/api/status", get(cluster::status))
        .route("/api/jobs", get(cluster::jobs))
        .route("/api/jobs/{id}", get(cluster::job))
        .route("/api/jobs/{id}/history", get(cluster::history))
        .route("/metrics", get(cluster::metrics))
        .route_layer(from_fn_with_state(Arc::clone(&app), guard::readers));
    let writing = Router::new()
        .route("/api/solve", post(searches::solve))
        .route("/api/review", post(searches::review))
        .route("/api/move", post(searches::proven_move))
        .route_layer(from_fn_with_state(Arc::clone(&app), guard::submitters));
    assets::router()
        .route("/healthz", get(async || "ok\n"))
        .merge(reading)
        .merge(writing)
        .fallback(async || ApiError::new(StatusCode::NOT_FOUND, "there is no such route"))
        .method_not_allowed_fallback(async || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method")
        })
        .layer(DefaultBodyLimit::max(LONGEST_BODY))
        .layer(from_fn_with_state(Arc::clone(&app), guard::everyone))
        .with_state(app)
}

async fn info(State(app): Shared, request: Request) -> Reply {
    let may_submit = app.require(&request, Right::Submit).is_ok();
    let size = app.backend.look_up(|txn| {
        for size in [Size::Eight, Size::Six, Size::Four] {
            let known = txn.solution(&Position::start(size));
            if known.is_ok_and(|known| known.bounds != Bounds::unknown(size)) {
                return Ok(size);
            }
        }
        Ok(Size::Eight)
    });
    let budget = app.budget;
    Ok(Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "cluster": app.backend.coordinator().is_some(),
        "proving": app.ending.is_some(),
        "size": size.await?.width(),
        "may_solve": budget.queue > 0 && may_submit,
        "solve_seconds": budget.time.as_secs_f64(),
        "solve_queue": budget.queue,
        "file_bytes": files::LONGEST,
    })))
}
