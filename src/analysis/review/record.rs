//! A review as JSON, which the command line and the HTTP API share.

use std::cmp::Ordering;

use serde::Serialize;

use super::{Review, Step, TurningPoint};
use crate::{
    analysis::{
        Advice,
        advice::{OpinionJson, to_a_tenth},
        record::to_the_microsecond,
    },
    game::{Color, Position},
};

#[derive(Serialize)]
struct Game<S, M> {
    id: u64,
    #[serde(flatten)]
    start: S,
    moves: Vec<M>,
    end: S,
    result: Option<i32>,
    turning_point: Option<TurningPoint>,
    rivals: String,
    mistakes: Vec<usize>,
    black: Losses,
    white: Losses,
    nodes: u64,
    seconds: f64,
}

#[derive(Serialize)]
struct Standing<E> {
    position: String,
    empties: u32,
    lower: i32,
    upper: i32,
    value: Option<i32>,
    estimate: Option<E>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    imported: bool,
}

#[derive(Serialize)]
struct Played<S> {
    number: i32,
    side: char,
    r#move: String,
    best: Option<String>,
    loss: Option<i32>,
    estimated_loss: Option<i32>,
    loss_error: Option<f64>,
    mistake: bool,
    better: Option<String>,
    played: Worth,
    #[serde(flatten)]
    before: S,
}

#[derive(Serialize)]
struct Worth {
    lower: i32,
    upper: i32,
    estimate: Option<OpinionJson>,
}

#[derive(Serialize)]
struct Row<M> {
    id: u64,
    #[serde(flatten)]
    played: M,
    turning_point: Option<&'static str>,
}

#[derive(Serialize)]
struct Losses {
    loss: i32,
    estimated_loss: i32,
    proven: bool,
}

/// `win`, `draw` or `loss`, for a score that compares so with zero.
pub(crate) fn result_name(result: Ordering) -> &'static str {
    match result {
        Ordering::Greater => "win",
        Ordering::Equal => "draw",
        Ordering::Less => "loss",
    }
}

fn standing(position: &Position, advice: &Advice) -> impl Serialize + use<> {
    let bounds = advice.proven.bounds;
    Standing {
        position: position.to_string(),
        empties: position.empties(),
        lower: bounds.lower().discs(),
        upper: bounds.upper().discs(),
        value: bounds.value().map(|value| value.discs()),
        estimate: advice.estimate.map(|estimate| estimate.json(position.size())),
        imported: advice.proven.is_imported,
    }
}

fn played(step: Step) -> impl Serialize + use<> {
    let (size, loss) = (step.position.size(), step.loss());
    Played {
        number: step.number(),
        side: step.position.side().symbol(),
        r#move: step.played.name(size),
        best: step.proven_best().map(|best| best.name(size)),
        loss: loss.proven(),
        estimated_loss: loss.estimated(),
        loss_error: step.loss_error().map(to_a_tenth),
        mistake: step.is_mistake(),
        better: step.better().map(|better| better.name(size)),
        played: Worth {
            lower: step.bounds.lower().discs(),
            upper: step.bounds.upper().discs(),
            estimate: step.estimate.map(|estimate| estimate.json(size)),
        },
        before: standing(&step.position, step.advice),
    }
}

impl Review {
    /// A table's row for each move of game `id`, with the position in which it was played.
    pub fn rows(&self, id: u64) -> impl Iterator<Item = (Position, impl Serialize + use<>)> {
        self.steps().map(move |step| {
            let turn = self.turning_point.filter(|turn| turn.index == step.index);
            let turning_point = turn.map(|turn| if turn.is_proven { "proven" } else { "likely" });
            (step.position, Row { id, played: played(step), turning_point })
        })
    }

    /// The record of game `id`, whose review took `seconds`.
    pub fn json(&self, id: u64, seconds: f64) -> impl Serialize + use<> {
        let at = |index: usize| standing(&self.positions[index].0, &self.positions[index].1);
        let [black, white] = [Color::Black, Color::White].map(|side| {
            let (loss, estimated) = self.lost_by(side);
            Losses { loss, estimated_loss: estimated.unwrap_or(0), proven: estimated.is_none() }
        });
        Game {
            id,
            start: at(0),
            moves: self.steps().map(played).collect(),
            end: at(self.positions.len() - 1),
            result: self.result(),
            turning_point: self.turning_point,
            rivals: self.rivals.spell(self.positions[0].0.size()),
            mistakes: self.largest_mistakes().iter().map(|step| step.index).collect(),
            black,
            white,
            nodes: self.nodes(),
            seconds: to_the_microsecond(seconds),
        }
    }
}
