//! Perfect play to the end of the game. Each move is proven, not read from a table's leftovers.

use super::{Contradiction, Prover};
use crate::game::{Goal, Move, Position, Score};

/// The line from `root`, whose exact `value` the move `first` is known to reach. `None` if
/// `prove` leaves a step open.
pub(super) fn follow<E: From<Contradiction>>(
    root: &Position,
    mut value: Score,
    mut first: Option<Move>,
    prove: &mut impl Prover<E>,
) -> Result<Option<Vec<Move>>, E> {
    let (mut position, mut line) = (*root, Vec::new());
    while !position.is_over() {
        let turn = match first.take() {
            None => keeping(&position, value, prove)?,
            known => known,
        };
        let Some(turn) = turn else { return Ok(None) };
        position = position.play(turn).map_err(|_| Contradiction(position))?;
        value = -value;
        line.push(turn);
    }
    match position.final_score() == Some(value) {
        true => Ok(Some(line)),
        false => Err(Contradiction(*root).into()),
    }
}

/// A move that keeps `value`, the exact value of `position`. No move can do better, so it is
/// enough to prove that one does as well.
fn keeping<E: From<Contradiction>>(
    position: &Position,
    value: Score,
    prove: &mut impl Prover<E>,
) -> Result<Option<Move>, E> {
    let children: Vec<_> = position.children().collect();
    if value == -Score::highest(position.size()) {
        return Ok(Some(children[0].0));
    }
    let goal = Goal::at_least(value.discs());
    let solution = prove(position, goal)?;
    if !(solution.bounds.lower()..=solution.bounds.upper()).contains(&value) {
        return Err(Contradiction(*position).into());
    }
    if solution.bounds.lower() == value && solution.best.is_some() {
        return Ok(solution.best);
    }
    // A forced move needs no proof. It was asked for so that a database has no gap in the line.
    if let [(only, _)] = children[..] {
        return Ok(Some(only));
    }
    // A database may know the moves' bounds without having stored a move.
    let mut all_fall_short = true;
    for (turn, child) in children {
        let bounds = -prove(&child, -goal)?.bounds;
        if bounds.lower() >= value {
            return Ok(Some(turn));
        }
        all_fall_short &= bounds.upper() < value;
    }
    if all_fall_short { Err(Contradiction(*position).into()) } else { Ok(None) }
}
