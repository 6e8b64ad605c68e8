//! The lines in which NBoard is told what moves are worth.

use crate::{
    analysis::{Advice, Analysis, MoveAdvice, Opinion, Survey},
    game::{Move, Position},
};

pub(super) fn name(turn: Move, on: &Position) -> String {
    if turn == Move::Pass { "PA".to_owned() } else { turn.name(on.size()).to_uppercase() }
}

/// The hint for a line of `moves` that is worth `score`, which is proven if there is no `estimate`.
fn line(
    position: &Position,
    moves: &str,
    (score, estimate): (i32, Option<Opinion>),
    is_looked_up: bool,
) -> String {
    let depth = match estimate {
        None => "100%".to_owned(),
        Some(it) if it.depth >= position.empties() && !it.is_from_book => {
            format!("{}%", it.percent())
        }
        Some(it) => it.depth.to_string(),
    };
    let kind = if estimate.map_or(is_looked_up, |it| it.is_from_book) { "book" } else { "search" };
    format!("{kind} {moves} {score} 0 {depth}")
}

/// The hint for the best move of `position`, unless the game is over.
pub(super) fn of_position(position: &Position, advice: &Advice) -> Option<String> {
    let (best, worth) = (name(advice.best()?, position), (advice.score(), advice.estimate));
    Some(line(position, &best, worth, advice.proven.nodes == 0))
}

/// The hints for the best `count` moves of `position`, of which the database had proven `known`.
pub(super) fn of_moves(
    position: &Position,
    survey: &Survey,
    known: &Analysis,
    count: usize,
) -> Vec<String> {
    let hint = |it: &MoveAdvice| {
        let moves = [it.turn].into_iter().chain(it.reply).map(|turn| name(turn, position));
        let goes_on = position.play(it.turn).is_ok_and(|child| !child.is_over());
        let is_looked_up = goes_on && known.of_move(it.turn) == Some(it.bounds);
        line(position, &String::from_iter(moves), (it.score(), it.estimate), is_looked_up)
    };
    survey.moves.iter().take(count).map(hint).collect()
}
