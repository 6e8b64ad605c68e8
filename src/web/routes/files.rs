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
    analysis::move_between,
    formats::{self, BadEntry, Game, Source},
    game::{Color, Size},
    web::{error::ApiError, input},
};

/// The longest file, in bytes.
pub(super) const LONGEST: usize = 16 << 20;

const MOST_GAMES: usize = 20_000;

/// The games that are read on each board to find the one that they were played on.
const SAMPLE: usize = 8;

#[derive(Deserialize)]
pub(super) struct FileQuery {
    /// The board for a move list that fits more than one.
    size: Option<u8>,
}

pub(super) async fn games(
    State(app): Shared,
    query: Asked<FileQuery>,
    body: Result<Bytes, BytesRejection>,
) -> Reply {
    let (preferred, bytes) = (input::size(query?.size)?, Arc::<[u8]>::from(&body?[..]));
    let turn = Arc::clone(&app.file_reader).lock_owned().await;
    let list = move || {
        let _turn = turn;
        let has_lines = bytes.trim_ascii().contains(&b'\n');
        let mut games = read(&bytes, board_of(&bytes, preferred));
        let listed = games.by_ref().take(MOST_GAMES).map(|game| match game {
            Ok(game) => describe(&game),
            Err(bad) => match bad.line().filter(|_| has_lines) {
                Some(line) => json!({ "error": format!("line {line}: {}", bad.cause()) }),
                None => json!({ "error": bad.cause() }),
            },
        });
        let listed = Value::from_iter(listed);
        json!({ "games": listed, "more": games.next().is_some() })
    };
    tokio::task::spawn_blocking(list).await.map(Json).map_err(ApiError::from)
}

fn read(bytes: &Arc<[u8]>, size: Size) -> impl Iterator<Item = Result<Game, BadEntry>> + use<> {
    let source = Source::Bytes { name: "a visitor's file".into(), bytes: Arc::clone(bytes) };
    formats::games(vec![source], size.into())
}

/// A move list does not name its board. This is the one on which most of the first games are
/// legal, or else on which they at least begin, so that a fault is reported where it lies.
fn board_of(bytes: &Arc<[u8]>, preferred: Size) -> Size {
    let fit = |size: &Size| {
        let sample = Vec::from_iter(read(bytes, *size).take(SAMPLE));
        let faults = Vec::from_iter(sample.iter().filter_map(|game| game.as_ref().err()));
        let non_starters = faults.iter().filter(|bad| bad.cause().starts_with("move 1,")).count();
        (Reverse(sample.len() - faults.len()), non_starters)
    };
    [preferred, Size::Eight, Size::Six, Size::Four].into_iter().min_by_key(fit).unwrap_or(preferred)
}

fn describe(game: &Game) -> Value {
    let (positions, last) = (game.positions(), game.last());
    let moves = positions.windows(2).filter_map(|pair| move_between(&pair[0], &pair[1]));
    let for_black = if last.side() == Color::Black { 1 } else { -1 };
    json!({
        "start": positions[0].to_string(),
        "moves": String::from_iter(moves.map(|turn| turn.name(last.size()))),
        "score": last.final_score().map(|score| for_black * score.discs()),
        "black": game.provenance.black,
        "white": game.provenance.white,
        "event": game.provenance.event,
        "date": game.provenance.date,
    })
}
