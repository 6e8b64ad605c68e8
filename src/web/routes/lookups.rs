//! What can be said of a position or a game without a search.

use axum::{Json, extract::State};
use serde::Deserialize;
use serde_json::{json, to_value};

use super::{Asked, Reply, Shared};
use crate::{
    analysis::{Question, Record, Rivals, TurningPoint, move_between, tighten},
    game::{Goal, Position},
    store::Problem,
    tree::{self, Activity},
    web::{cost, error::ApiError, input::Input},
};

pub(super) async fn position(State(app): Shared, input: Asked<Input>) -> Reply {
    let input = input?;
    let position = input.position()?;
    let problem = Problem::lookup(position, input.line);
    let known = app.backend.look_up(move |txn| txn.answer_with_cost(&problem)).await?;
    Ok(Json(to_value(Record::new(1, position, &known))?))
}

#[derive(Deserialize)]
pub(super) struct GameQuery {
    /// As a review gave them, of the game or of its last moves.
    rivals: Option<String>,
}

pub(super) async fn game(
    State(app): Shared,
    input: Asked<Input>,
    query: Asked<GameQuery>,
) -> Reply {
    let game = input?.game()?;
    let misfit = || ApiError::bad_request("`rivals` is not from a review of this game");
    let text = query?.0.rivals;
    let from = text.as_ref().map_or(0, |text| game.len().saturating_sub(text.split('_').count()));
    let rivals = text.map(|it| Rivals::read(&it, &game[from..]).ok_or_else(misfit)).transpose()?;
    let problems: Vec<_> = game.iter().map(|&position| Problem::lookup(position, false)).collect();
    let known = app.backend.look_up(move |txn| problems.iter().map(|p| txn.answer(p)).collect());
    let known: Vec<_> = known.await?;
    let mut tightened = known[from..].to_vec();
    let turning_point = match rivals {
        Some(rivals) => {
            tighten(&game[from..], &mut tightened)?;
            TurningPoint::of(&game[from..], &tightened, &rivals)
        }
        None => None,
    };
    let size = game[0].size();
    let moves = game.windows(2).filter_map(|pair| move_between(&pair[0], &pair[1]));
    let records =
        (1..).zip(game.iter().zip(&known)).map(|(id, (&at, known))| Record::new(id, at, known));
    Ok(Json(json!({
        "size": size.width(),
        "start": if game[0] == Position::start(size) { "start".into() } else { game[0].to_string() },
        "moves": Vec::from_iter(moves.map(|turn| turn.name(size))),
        "turning_point": turning_point,
        "positions": Vec::from_iter(records),
    })))
}

pub(super) async fn cost(State(app): Shared, input: Asked<Input>) -> Reply {
    let position = input?.position()?;
    let known = app.backend.answer(position, false).await?;
    let nodes = tokio::task::spawn_blocking(move || cost::to_solve(&position, &known)).await?;
    let workers = match app.backend.coordinator() {
        Some(api) => api.status().await?.workers,
        None => Vec::new(),
    };
    let speed = app.speed.with(workers.iter().map(|it| f64::from(it.worker.threads)).sum());
    let [value, all_moves] = nodes.map(|it| json!({ "nodes": it.round(), "seconds": it / speed }));
    Ok(Json(json!({ "value": value, "all_moves": all_moves })))
}

#[derive(Deserialize)]
pub(super) struct TreeQuery {
    depth: Option<u32>,
    alpha: Option<i32>,
    beta: Option<i32>,
    #[serde(default)]
    all_moves: bool,
}

pub(super) async fn tree(
    State(app): Shared,
    input: Asked<Input>,
    query: Asked<TreeQuery>,
) -> Reply {
    let (position, TreeQuery { depth, alpha, beta, all_moves }) = (input?.position()?, query?.0);
    let depth = depth.unwrap_or(tree::DEFAULT_DEPTH);
    if !(1..=tree::MAX_DEPTH).contains(&depth) {
        return Err(ApiError::bad_request(format!("`depth` is from 1 to {}", tree::MAX_DEPTH)));
    }
    let goal =
        Goal::window(alpha.unwrap_or(Goal::EXACT.alpha()), beta.unwrap_or(Goal::EXACT.beta()))
            .ok_or_else(|| ApiError::bad_request("`alpha` must be below `beta`"))?;
    let problem = Problem { position, question: Question { goal, all_moves, line: false } };
    let tree = match app.backend.coordinator() {
        Some(api) => api.tree(problem, depth).await?,
        None => {
            let idle = Activity::default();
            app.backend.look_up(move |txn| tree::read(txn, &problem, depth, &idle)).await?
        }
    };
    Ok(Json(to_value(tree)?))
}
