//! The games in a file or a text that a request carries.

use std::{cmp::Reverse, sync::Arc};

use axum::{
    Json,
    body::Bytes,
    extract::{State, rejection::BytesRejection},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Asked, Reply, Shared};
use crate::{
    formats::{self, BadEntry, Game, Source},
    game::{Color, Move, Size},
    web::{
        error::ApiError,
        input::{self, cause},
    },
};

/// The most bytes in a request's files.
pub(super) const LONGEST: usize = 16 << 20;

const MOST_GAMES: usize = 20_000;
const MOST_FILES: usize = 256;

/// The games that are read on each board to find the one that they were played on.
const SAMPLE: usize = 8;

#[derive(Deserialize)]
pub(super) struct FileQuery {
    /// The board for a move list that fits more than one.
    size: Option<u8>,
    /// The length of each file, if the body is several, one after another.
    lengths: Option<String>,
}

/// The files that `body` is made of, given their `lengths` with commas between.
fn split(body: &[u8], lengths: Option<&str>) -> Option<Vec<Arc<[u8]>>> {
    let Some(lengths) = lengths else { return Some(vec![body.into()]) };
    let mut rest = body;
    let files =
        lengths.split(',').map(|length| rest.split_off(..length.parse().ok()?).map(Arc::from));
    files.collect::<Option<Vec<_>>>().filter(|files| rest.is_empty() && files.len() <= MOST_FILES)
}

pub(super) async fn games(
    State(app): Shared,
    query: Asked<FileQuery>,
    body: Result<Bytes, BytesRejection>,
) -> Reply {
    let (FileQuery { size, lengths }, body) = (query?.0, body?);
    let misfit = format!("`lengths` must be up to {MOST_FILES} numbers that add up to the body's");
    let files = split(&body, lengths.as_deref()).ok_or(ApiError::bad_request(misfit))?;
    let (preferred, turn) = (input::size(size)?, Arc::clone(&app.file_reader).lock_owned().await);
    let list = move || {
        let _turn = turn;
        let is_names = |file: &Arc<[u8]>| formats::width_of_names(file).is_some();
        let names = Vec::from_iter((0..files.len()).filter(|&index| is_names(&files[index])));
        let beside = Vec::from_iter(names.iter().map(|&index| Arc::clone(&files[index])));
        let mut games = files.iter().filter(|file| !is_names(file)).flat_map(|bytes| {
            let has_lines = bytes.trim_ascii().contains(&b'\n');
            read(bytes, &beside, board_of(bytes, preferred)).map(move |game| (game, has_lines))
        });
        let listed = games.by_ref().take(MOST_GAMES).map(|(game, has_lines)| match game {
            Ok(game) => describe(&game),
            Err(bad) => match bad.line().filter(|_| has_lines) {
                Some(line) => json!({ "error": format!("line {line}: {}", cause(&bad)) }),
                None => json!({ "error": cause(&bad) }),
            },
        });
        let listed = Value::from_iter(listed);
        json!({ "games": listed, "more": games.next().is_some(), "names": names })
    };
    tokio::task::spawn_blocking(list).await.map(Json).map_err(ApiError::from)
}

fn read(
    bytes: &Arc<[u8]>,
    beside: &[Arc<[u8]>],
    size: Size,
) -> impl Iterator<Item = Result<Game, BadEntry>> + use<> {
    let (name, bytes, beside) = ("a visitor's file".into(), Arc::clone(bytes), beside.to_vec());
    formats::games(vec![Source::Bytes { name, bytes, beside }], size.into())
}

/// A move list does not name its board. This is the one on which most of the first games are
/// legal, or else on which they at least begin, so that a fault is reported where it lies.
fn board_of(bytes: &Arc<[u8]>, preferred: Size) -> Size {
    let fit = |size: &Size| {
        let sample = Vec::from_iter(read(bytes, &[], *size).take(SAMPLE));
        let faults = Vec::from_iter(sample.iter().filter_map(|game| game.as_ref().err()));
        let non_starters = faults.iter().filter(|bad| bad.cause().starts_with("move 1,")).count();
        (Reverse(sample.len() - faults.len()), non_starters)
    };
    [preferred, Size::Eight, Size::Six, Size::Four].into_iter().min_by_key(fit).unwrap_or(preferred)
}

fn describe(game: &Game) -> Value {
    let (start, last) = (game.positions()[0], game.last());
    let name = |turn: Move| turn.name(last.size());
    let variations =
        game.variations.lines.iter().map(|it| String::from_iter(it.iter().copied().map(name)));
    let for_black = if last.side() == Color::Black { 1 } else { -1 };
    json!({
        "start": start.to_string(),
        "moves": String::from_iter(game.moves().map(name)),
        "variations": Vec::from_iter(variations),
        "variation_error": game.variations.fault,
        "result": game.result,
        "dealt": game.dealt(),
        "score": last.final_score().map(|score| for_black * score.discs()),
        "black": game.provenance.black,
        "white": game.provenance.white,
        "event": game.provenance.event,
        "date": game.provenance.date,
    })
}
