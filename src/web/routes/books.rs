//! Opening books: which there are, their games, and the mistakes that those games repeat.

use std::time::{Duration, Instant};

use axum::{Json, extract::State, http::StatusCode};
use serde::Deserialize;
use serde_json::{Value, json, to_value};

use super::{Asked, Reply, Shared, Streamed};
use crate::{
    analysis::{Advisor, BadHabit, Limits, Survey},
    book::{self, Visit},
    store::{BookInfo, Problem},
    system::terminal::printable,
    web::{App, error::ApiError, input::Input, lane::Sharing, progress::respond_blocking},
};

/// The games in a reply.
const PAGE: usize = 50;

/// The most that the search of one habit takes, unless its verdict is in doubt.
const HABIT_TIME: Duration = Duration::from_millis(150);

#[derive(Deserialize)]
pub(super) struct BookQuery {
    name: Option<String>,
    /// The games to pass over.
    #[serde(default)]
    start: usize,
}

impl BookQuery {
    /// The book that it names, if it names one.
    async fn only(&self, app: &App) -> Result<Option<BookInfo>, ApiError> {
        let Some(name) = &self.name else { return Ok(None) };
        let books = app.backend.look_up(|txn| txn.books()).await?;
        let missing = format!("no book is called “{}”", printable(name));
        let book = books.into_iter().find(|book| book.name == *name);
        book.map(Some).ok_or(ApiError::new(StatusCode::NOT_FOUND, missing))
    }
}

pub(super) async fn list(State(app): Shared) -> Reply {
    let books = app.backend.look_up(|txn| txn.books()).await?;
    let json = |it: &BookInfo| json!({ "name": it.name, "games": it.games });
    Ok(Json(books.iter().map(json).collect()))
}

pub(super) async fn show(
    State(app): Shared,
    input: Asked<Input>,
    query: Asked<BookQuery>,
) -> Reply {
    let (position, only) = (input?.position()?, query?.only(&app).await?);
    let survey = app.backend.look_up(move |txn| {
        let opening = book::opening(txn, &position, only.as_ref())?;
        let proven = txn.answer(&Problem::lookup(position, false))?;
        Ok(Survey::without_search(&position, proven, &opening)?)
    });
    Ok(Json(to_value(survey.await?.record(1, position, 0.0))?))
}

pub(super) async fn games(
    State(app): Shared,
    input: Asked<Input>,
    query: Asked<BookQuery>,
) -> Reply {
    let (position, query) = (input?.position()?, query?.0);
    let only = query.only(&app).await?;
    let _turn = app.file_reader.lock().await;
    let listed = app.backend.look_up(move |txn| {
        let visits = Visit::all(txn.games(only.as_ref())?, &position)?;
        let page = visits.iter().skip(query.start).take(PAGE).map(|it| it.listed(&position));
        Ok(json!({ "total": visits.len(), "games": page.collect::<Result<Vec<_>, _>>()? }))
    });
    listed.await.map(Json)
}

pub(super) async fn mistakes(
    State(app): Shared,
    input: Asked<Input>,
    query: Asked<BookQuery>,
) -> Streamed {
    let (input, only) = (input?.0, query?.only(&app).await?);
    let (position, time) = (input.position()?, input.time(app.budget.time)?);
    let (search, turn) = (app.estimates.admit()?, app.file_reader.lock().await);
    let habits = app.backend.look_up(move |txn| book::habits(txn.games(only.as_ref())?, &position));
    let (player, habits) = habits.await?;
    drop(turn);
    respond_blocking(input.progress, search, move |search, progress| -> Result<Value, _> {
        let (started, mut mistakes) = (Instant::now(), Vec::new());
        for (done, habit) in habits.iter().enumerate() {
            progress.report(json!({ "done": done, "total": habits.len() }));
            let share = time.saturating_sub(started.elapsed()) / (habits.len() - done + 1) as u32;
            let judge = |mut advisor: Advisor, limits: Limits| advisor.judge(habit, limits);
            mistakes.extend(search.turn(share.min(HABIT_TIME), Sharing::Keep, judge)?.found);
        }
        BadHabit::sort(&mut mistakes);
        Ok(json!({ "player": player, "judged": habits.len(), "mistakes": mistakes }))
    })
    .await
}
