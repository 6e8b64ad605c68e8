//! A survey as JSON, which the command line and the HTTP API share.

use serde::Serialize;

use super::{Games, MoveAdvice, Record, Survey, advice::OpinionJson};
use crate::game::{Position, Size};

/// What is not proven of a position or a move.
#[derive(Serialize)]
struct Likely<'a> {
    estimate: Option<OpinionJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    book: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    games: Option<Games>,
}

#[derive(Serialize)]
struct MoveJson<'a> {
    r#move: String,
    lower: i32,
    upper: i32,
    #[serde(flatten)]
    likely: Likely<'a>,
}

#[derive(Serialize)]
struct Fields<'a> {
    #[serde(flatten)]
    likely: Likely<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<MoveJson<'a>>>,
}

fn move_json(advice: &MoveAdvice, size: Size) -> MoveJson<'_> {
    let (estimate, book) = (advice.estimate.map(|it| it.json(size)), advice.book.as_deref());
    MoveJson {
        r#move: advice.turn.name(size),
        lower: advice.bounds.lower().discs(),
        upper: advice.bounds.upper().discs(),
        likely: Likely { estimate, book, games: advice.games },
    }
}

impl Survey {
    /// The fields that it adds to the result record of its proven part.
    pub fn fields(&self, size: Size) -> impl Serialize {
        let mut estimate = self.advice.estimate.map(|estimate| estimate.json(size));
        if let Some((estimate, line)) = estimate.as_mut().zip(self.line.as_ref()) {
            estimate.line = Some(line.iter().map(|turn| turn.name(size)).collect());
        }
        Fields {
            likely: Likely { estimate, book: self.book.as_deref(), games: self.games },
            moves: self
                .lists_moves
                .then(|| self.moves.iter().map(|it| move_json(it, size)).collect()),
        }
    }

    /// The whole result record of entry `id`.
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub fn record(&self, id: u64, position: Position, seconds: f64) -> impl Serialize {
        let record = Record { seconds, ..Record::new(id, position, &self.advice.proven) };
        record.with(self.fields(position.size()))
    }
}
