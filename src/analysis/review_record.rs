//! A review as JSON, which the command line and the HTTP API share.

use std::cmp::Ordering;

use serde::Serialize;

use super::{
    Advice, Review, Step,
    advice::{OpinionJson, to_a_tenth},
    record::to_the_microsecond,
};
use crate::game::{Color, Position};

#[derive(Serialize)]
struct Game<S, M> {
    id: u64,
    #[serde(flatten)]
    start: S,
    moves: Vec<M>,
    end: S,
    result: Option<i32>,
    turning_point: Option<TurningPoint>,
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
struct TurningPoint {
    index: usize,
    number: i32,
    side: char,
    r#move: String,
    from: &'static str,
    to: &'static str,
    proven: bool,
}

#[derive(Serialize)]
struct Losses {
    loss: i32,
    estimated_loss: i32,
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

fn turning_point(step: Step) -> TurningPoint {
    let [from, to] = step.results().map(result_name);
    TurningPoint {
        index: step.index,
        number: step.number(),
        side: step.position.side().symbol(),
        r#move: step.played.name(step.position.size()),
        from,
        to,
        proven: step.has_proven_results(),
    }
}

impl Review {
    /// The record of game `id`, whose review took `seconds`.
    pub fn json(&self, id: u64, seconds: f64) -> impl Serialize + use<> {
        let at = |index: usize| standing(&self.positions[index].0, &self.positions[index].1);
        let [black, white] = [Color::Black, Color::White].map(|side| {
            let (loss, estimated_loss) = self.lost_by(side);
            Losses { loss, estimated_loss }
        });
        Game {
            id,
            start: at(0),
            moves: self.steps().map(played).collect(),
            end: at(self.positions.len() - 1),
            result: self.result(),
            turning_point: self.turning_point().map(turning_point),
            mistakes: self.largest_mistakes().iter().map(|step| step.index).collect(),
            black,
            white,
            nodes: self.nodes(),
            seconds: to_the_microsecond(seconds),
        }
    }
}
