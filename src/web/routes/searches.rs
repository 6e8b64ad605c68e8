//! The routes that search. One that is asked by GET stores nothing, and takes turns with the other
//! estimates. One that is asked by POST saves what it proves.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Json,
    extract::{State, rejection::JsonRejection},
};
use serde::Deserialize;
use serde_json::{Value, json, to_value};

use super::{Asked, Shared, Streamed};
use crate::{
    analysis::{Effort, Level, Limits, Puzzle, PuzzleRules, Record, Strength, Survey},
    formats::Empties,
    game::{Bounds, Position},
    web::{
        error::ApiError,
        input::Input,
        lane::{Search, Sharing},
        progress::{Progress, respond, respond_blocking},
        solving,
    },
};

/// A review solves positions of up to this many empties, and shares its time among the others.
const REVIEW_EXACT: u32 = 20;

/// A review plans for this long at most, as `outflank review` does by default. If it may take that
/// long, it also proves as much of the turning point as the command does.
const REVIEW_TIME: Duration = Duration::from_secs(10);
const REVIEW_DECIDED: u32 = 24;

/// How long full strength thinks about a move that needs no proof.
const MOVE_TIME: Duration = Duration::from_secs(1);

type Posted = Result<Json<Input>, JsonRejection>;

pub(super) async fn solve(State(app): Shared, input: Posted) -> Streamed {
    let Json(input) = input?;
    let (position, all_moves) = (input.position()?, input.all_moves.unwrap_or(true));
    let (time, search) = (input.time(app.budget.time)?, app.proofs.admit()?);
    let stop = search.stop.clone();
    let work =
        |progress| solving::solve(Arc::clone(&app), search, position, all_moves, time, progress);
    respond(input.progress, stop, work).await
}

pub(super) async fn review(State(app): Shared, input: Posted) -> Streamed {
    let Json(input) = input?;
    let (game, time) = (input.game()?, input.time(app.budget.time)?.min(REVIEW_TIME));
    let decided = if time == REVIEW_TIME { REVIEW_DECIDED } else { REVIEW_EXACT };
    let (effort, limit) = (Effort { exact: REVIEW_EXACT, decided, time }, app.budget.time);
    respond_blocking(input.progress, app.proofs.admit()?, move |search, progress| {
        // Only the server's limit cuts it short, so that a busy machine finds the same losing move.
        let turn = search.turn(limit, Sharing::Keep, |mut advisor, limits| {
            let (started, mut begun) = (Instant::now(), 0);
            let is_over = || started.elapsed() > limits.time || (limits.is_stopped)();
            progress.report(json!({ "done": 0, "total": game.len() }));
            let leads = advisor.find_leads(&game, effort, Limits::new(limit, &is_over))?;
            let early = game.iter().filter(|position| position.empties() > REVIEW_EXACT).count();
            // Doubtful moves take up to half as much again.
            let share =
                time.saturating_sub(started.elapsed()).max(time / 4) / 2 / (early as u32).max(1);
            advisor.review_moves(&game, leads, REVIEW_EXACT, Limits::new(share, &is_over), |_| {
                begun += 1;
                progress.report(json!({ "done": begun, "total": game.len() }));
            })
        })?;
        let mut reply = to_value(turn.found.json(1, turn.time.as_secs_f64()))?;
        reply["saved"] = turn.is_saved.into();
        Ok(reply)
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct PuzzleQuery {
    empties: Option<String>,
    /// `X` or `O`, if only that side's moves are wanted.
    side: Option<char>,
}

pub(super) async fn puzzles(
    State(app): Shared,
    input: Asked<Input>,
    query: Asked<PuzzleQuery>,
) -> Streamed {
    let (input, PuzzleQuery { empties, side }) = (input?.0, query?.0);
    let (game, mut left) = (input.game()?, input.time(app.budget.time)?);
    let empties = empties.as_deref().unwrap_or(PuzzleRules::EMPTIES).parse::<Empties>();
    let empties = empties.map_err(|why| ApiError::bad_request(format!("`empties`: {why}")))?;
    if side.is_some_and(|side| !matches!(side, 'X' | 'O')) {
        return Err(ApiError::bad_request("`side` is X or O"));
    }
    respond_blocking(input.progress, app.estimates.admit()?, move |search, _| {
        let is_wanted = |at: &Position| {
            empties.numbers().contains(&at.empties())
                && side.is_none_or(|it| it == at.side().symbol())
        };
        let rules = PuzzleRules { is_wanted: &is_wanted, solutions: PuzzleRules::SOLUTIONS };
        // Each turn starts again, and the table brings it back to where the last one ended.
        let found = loop {
            let turn = search.turn(left, Sharing::Yield, |mut advisor, limits| {
                limits.enforce(|control| advisor.puzzles(&game, &rules, control))
            })?;
            left = left.saturating_sub(turn.time);
            if turn.found.is_some() || !turn.has_yielded {
                break turn.found;
            }
        };
        let record = |it: &Puzzle| json!(it.json(Record::new(1, it.position, &it.analysis)));
        let records = Vec::from_iter(found.iter().flatten().map(record));
        Ok(json!({ "puzzles": records, "complete": found.is_some() }))
    })
    .await
}

pub(super) async fn analyze(State(app): Shared, input: Asked<Input>) -> Streamed {
    let input = input?.0;
    let (position, time) = (input.position()?, input.time(app.budget.time)?);
    let depth = input.depth.unwrap_or(u32::MAX).max(1);
    let work = move |search: &mut _, progress: &_| survey(search, position, depth, time, progress);
    respond_blocking(input.progress, app.estimates.admit()?, work).await
}

/// Deepens every move of `position`, in as many turns as it takes. Each turn starts again from the
/// first depth, and the table brings it back to where the last one ended.
fn survey(
    search: &mut Search,
    position: Position,
    depth: u32,
    time: Duration,
    progress: &Progress,
) -> Result<Value, ApiError> {
    let (started, mut nodes) = (Instant::now(), 0);
    let (mut farthest, mut reply) = (f64::MIN, Value::Null);
    // Tells whether `survey` goes as far as any before it, and then makes it the reply.
    let mut keep = |survey: &Survey, reply: &mut Value| {
        let is_farthest = reach(survey) >= farthest;
        if is_farthest {
            (farthest, *reply) = (reach(survey), json!(survey.record(1, position, 0.0)));
        }
        is_farthest
    };
    loop {
        let left = time.saturating_sub(started.elapsed());
        let turn = search.turn(left, Sharing::Yield, |mut advisor, limits| {
            advisor.survey(&position, Limits { depth, ..limits }, |survey| {
                if keep(survey, &mut reply) {
                    progress.report(reply.clone());
                }
            })
        })?;
        keep(&turn.found, &mut reply);
        nodes += turn.found.advice.proven.nodes;
        if !turn.has_yielded || search.is_crowded() {
            reply["nodes"] = nodes.into();
            reply["seconds"] = (started.elapsed().as_millis() as f64 / 1000.0).into();
            return Ok(reply);
        }
    }
}

/// How far the search behind `survey` has come. A proof is beyond any depth.
fn reach(survey: &Survey) -> f64 {
    let estimates = survey.moves.iter().map(|advice| advice.estimate);
    estimates.map(|it| it.map_or(100.0, |it| f64::from(it.depth) + it.confidence)).sum()
}

pub(super) async fn quick_move(State(app): Shared, input: Asked<Input>) -> Streamed {
    let input = input?.0;
    let time = input.time(app.budget.time)?.min(MOVE_TIME);
    play(&input, app.estimates.admit()?, time, Sharing::Yield).await
}

pub(super) async fn proven_move(State(app): Shared, input: Posted) -> Streamed {
    let Json(input) = input?;
    play(&input, app.proofs.admit()?, input.time(app.budget.time)?, Sharing::Keep).await
}

/// A move at the level that `input` asks for, with what is proven of that move.
async fn play(input: &Input, search: Search, time: Duration, sharing: Sharing) -> Streamed {
    let (game, size) = (input.game()?, input.position()?.size());
    let level = input.level.map_or(Some(Level::FULL), Level::new);
    let level = level.ok_or_else(|| ApiError::bad_request("`level` is from 1 to 10"))?;
    let strength = Strength { level, seed: input.seed };
    respond_blocking(input.progress, search, move |search, _| {
        let turn = search.turn(time, sharing, |mut advisor, limits| {
            advisor.play(&game, strength, limits, time)
        })?;
        let best = turn.found.best().ok_or_else(|| ApiError::bad_request("the game is over"))?;
        let proven = &turn.found.proven;
        let bounds = match proven.best == Some(best) {
            true => proven.bounds,
            false => proven.of_move(best).unwrap_or(Bounds::unknown(size)),
        };
        let (lower, upper) = (bounds.lower().discs(), bounds.upper().discs());
        Ok(json!({ "move": best.name(size), "lower": lower, "upper": upper }))
    })
    .await
}
