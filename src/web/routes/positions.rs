//! Many lookups in one request: a file of positions in, and a record a line out.

use std::{convert::Infallible, sync::Arc};

use axum::{
    body::{Body, Bytes},
    extract::{State, rejection::BytesRejection},
    http::StatusCode,
    response::IntoResponse,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::{runtime::Handle, sync::mpsc};
use tokio_stream::{StreamExt, wrappers::ReceiverStream};

use super::{Asked, Shared, Streamed};
use crate::{
    analysis::{Question, Record},
    formats::{self, BadEntry, Entry, Source},
    game::Goal,
    rpc::MAX_QUERY,
    web::{Backend, error::ApiError, input, progress::LINES},
};

/// More than a body holds as boards, unless it is compressed.
const MOST_ENTRIES: usize = 1_000_000;

#[derive(Deserialize)]
pub(super) struct ListQuery {
    size: Option<u8>,
    #[serde(default)]
    line: bool,
}

pub(super) async fn positions(
    State(app): Shared,
    query: Asked<ListQuery>,
    body: Result<Bytes, BytesRejection>,
) -> Streamed {
    let (ListQuery { size, line }, body) = (query?.0, body?);
    let size = input::size(size)?;
    let busy =
        |_| ApiError::new(StatusCode::TOO_MANY_REQUESTS, "too many lists are being answered");
    let place = Arc::clone(&app.lists).try_acquire_owned().map_err(busy)?;
    let source =
        Source::Bytes { name: "request".into(), bytes: body[..].into(), beside: Vec::new() };
    let (sender, parts) = mpsc::channel(1);
    tokio::task::spawn_blocking(move || {
        let (_place, mut all) = (place, formats::entries(vec![source], size.into()));
        let mut entries = all.by_ref().take(MOST_ENTRIES).peekable();
        let failure = loop {
            if entries.peek().is_none() {
                let excess = format!("a request has at most {MOST_ENTRIES} positions");
                break all.next().map(|_| ApiError::bad_request(excess));
            }
            let batch = Vec::from_iter(entries.by_ref().take(MAX_QUERY));
            match answer(&app.backend, &batch, line).map(|lines| sender.blocking_send(lines)) {
                Ok(Ok(())) => {}
                Ok(Err(_gone)) => return,
                Err(error) => break Some(error),
            }
        };
        if let Some(error) = failure {
            let _ = sender.blocking_send(format!("{}\n", error.json()).into());
        }
    });
    let body = Body::from_stream(ReceiverStream::new(parts).map(Ok::<Vec<u8>, Infallible>));
    Ok((LINES, body).into_response())
}

/// A line for each of `batch`. It blocks.
fn answer(
    backend: &Backend,
    batch: &[Result<Entry, BadEntry>],
    line: bool,
) -> Result<Vec<u8>, ApiError> {
    let positions = Vec::from_iter(batch.iter().flatten().map(|entry| entry.position));
    let answers = backend.look_up(move |txn| Ok(txn.look_up_each(&positions, line)));
    let (mut answers, mut lines) = (Handle::current().block_on(answers)?.into_iter(), Vec::new());
    for entry in batch {
        let entry = match entry {
            Ok(entry) => entry,
            Err(bad) => {
                push(&mut lines, &json!({ "id": bad.id, "error": input::cause(bad) }))?;
                continue;
            }
        };
        match answers.next().expect("each is answered") {
            Ok(answer) => {
                let goal = entry.goal.unwrap_or(Goal::EXACT);
                let is_settled = answer.answers(Question { goal, all_moves: false, line });
                push(&mut lines, &Record { is_settled, ..Record::of_entry(entry, &answer) })?;
            }
            Err(error) if error.is_contradiction() => {
                if let Some((api, position)) = backend.coordinator().zip(error.disputed_position())
                {
                    // If the queue is full, the next lookup reports it.
                    drop(api.investigate(position));
                }
                push(&mut lines, &json!({ "id": entry.id, "error": error.to_string() }))?;
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(lines)
}

fn push(lines: &mut Vec<u8>, value: &impl Serialize) -> serde_json::Result<()> {
    serde_json::to_writer(&mut *lines, value).map(|()| lines.push(b'\n'))
}
