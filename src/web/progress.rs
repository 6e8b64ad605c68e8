//! The reply to a search: one JSON object, or on request a line for each step and then that object.
//! Either way the search is cancelled when its caller goes away.

use std::convert::Infallible;

use axum::{
    Json,
    body::Body,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tokio_util::sync::CancellationToken;

use super::{error::ApiError, lane::Search};

/// The steps that may wait for a slow caller. Further ones are dropped.
const BACKLOG: usize = 64;

/// The headers of a reply that is a JSON object a line. The second keeps nginx from holding them back.
pub(super) const LINES: [(&str, &str); 2] =
    [("content-type", "application/x-ndjson"), ("x-accel-buffering", "no")];

/// Where a search says how it stands.
pub(super) struct Progress(Option<mpsc::Sender<Value>>);

impl Progress {
    /// It never waits.
    pub fn report(&self, step: Value) {
        if let Some(lines) = &self.0 {
            let _ = lines.try_send(json!({ "progress": step }));
        }
    }
}

/// Runs `work` to its end in a task of its own, so that it can always save and clean up. `stop` is
/// cancelled if the caller goes away first.
pub(super) async fn respond<F: Future<Output = Result<Value, ApiError>> + Send + 'static>(
    is_streamed: bool,
    stop: CancellationToken,
    work: impl FnOnce(Progress) -> F,
) -> Result<Response, ApiError> {
    let caller = stop.drop_guard();
    if !is_streamed {
        return Ok(Json(tokio::spawn(work(Progress(None))).await??).into_response());
    }
    let (lines, body) = mpsc::channel(BACKLOG);
    let task = tokio::spawn(work(Progress(Some(lines.clone()))));
    tokio::spawn(async move {
        let _caller = caller;
        tokio::select! {
            ended = task => {
                let reply = ended.map_err(ApiError::from).and_then(|reply| reply);
                let _ = lines.send(reply.unwrap_or_else(|error| error.json())).await;
            }
            () = lines.closed() => {}
        }
    });
    let body = ReceiverStream::new(body).map(|line| Ok::<_, Infallible>(format!("{line}\n")));
    Ok((LINES, Body::from_stream(body)).into_response())
}

/// As [`respond`], for `work` that blocks.
pub(super) async fn respond_blocking(
    is_streamed: bool,
    mut search: Search,
    work: impl FnOnce(&mut Search, &Progress) -> Result<Value, ApiError> + Send + 'static,
) -> Result<Response, ApiError> {
    respond(is_streamed, search.stop.clone(), |progress| async move {
        tokio::task::spawn_blocking(move || work(&mut search, &progress)).await?
    })
    .await
}
