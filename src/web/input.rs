//! The position or game that a request names, and how it is to be searched.

use std::time::Duration;

use serde::Deserialize;

use super::error::ApiError;
use crate::{
    formats::{self, BadEntry, Source},
    game::{Move, Position, Size},
    system::terminal::printable,
};

/// The fields of a query string or a JSON body.
#[derive(Deserialize)]
pub(super) struct Input {
    /// `start`, a board, a move list or a game record.
    q: String,
    /// The width of the board for `start` and move lists.
    size: Option<u8>,
    /// Moves to play after that, joined, with every pass written as `pass`.
    #[serde(default)]
    moves: String,
    /// Whether to give perfect play to the end, if it is proven.
    #[serde(default)]
    pub line: bool,
    /// Whether a search sends a line for each step before its result.
    #[serde(default)]
    pub progress: bool,
    /// The longest search, if that is to be less than the server's limit.
    seconds: Option<f64>,
    /// The most plies for an estimate.
    pub depth: Option<u32>,
    /// Whether Solve goes on to every move after the value and a perfect line. It does by default.
    pub all_moves: Option<bool>,
    pub level: Option<u8>,
    #[serde(default)]
    pub seed: u64,
}

/// The board that a request's `size` names.
pub(super) fn size(width: Option<u8>) -> Result<Size, ApiError> {
    Size::from_width(width.unwrap_or(8))
        .ok_or_else(|| ApiError::bad_request("the board sizes are 4, 6 and 8"))
}

/// What is wrong with `bad`, without its advice to give a flag, which no request can.
pub(super) fn cause(bad: &BadEntry) -> String {
    let cause = bad.cause();
    match cause.split_once("give --") {
        Some((rest, _)) => rest.trim_end_matches(" or ").trim_end_matches([',', ';', ' ']).into(),
        None => cause,
    }
}

impl Input {
    /// The start, and the position after each move.
    pub fn game(&self) -> Result<Vec<Position>, ApiError> {
        let size = size(self.size)?;
        let mut games = formats::games(vec![Source::Text(self.q.trim().to_owned())], size.into());
        let first = games.next().ok_or_else(|| ApiError::bad_request("`q` is empty"))?;
        let mut game = first.map_err(ApiError::bad_request)?.positions().to_vec();
        if let Some(second) = games.next() {
            second.map_err(ApiError::bad_request)?;
            return Err(ApiError::bad_request("this is more than one position or game; give one"));
        }
        let mut rest = self.moves.as_str();
        while !rest.is_empty() {
            let length = if rest.starts_with("pass") { 4 } else { 2 };
            let (name, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
            let refuse = |why: &str| ApiError::bad_request(format!("`{}` {why}", printable(name)));
            let position = game[game.len() - 1];
            let turn =
                Move::from_name(name, position.size()).ok_or_else(|| refuse("is no move"))?;
            game.push(position.play(turn).map_err(|why| refuse(&format!("is illegal: {why}")))?);
            rest = after;
        }
        Ok(game)
    }

    /// How long to search, on a server that allows `limit`.
    pub fn time(&self, limit: Duration) -> Result<Duration, ApiError> {
        match self.seconds {
            None => Ok(limit),
            Some(seconds) if seconds > 0.0 => {
                Ok(Duration::try_from_secs_f64(seconds).map_or(limit, |time| time.min(limit)))
            }
            Some(_) => Err(ApiError::bad_request("`seconds` must be above 0")),
        }
    }

    /// Where the game ends.
    pub fn position(&self) -> Result<Position, ApiError> {
        Ok(self.game()?.pop().expect("a game has a start"))
    }
}
