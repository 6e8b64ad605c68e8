//! The bounds of every legal move.

use std::cmp::Reverse;

use super::{Analysis, Prover};
use crate::{
    game::{Bounds, Goal, Move, Position},
    search::Solution,
};

/// Applies `goal` to each move. The position's own bounds follow from theirs.
pub(super) fn prove_each<E>(
    position: &Position,
    goal: Goal,
    prove: &mut impl Prover<E>,
) -> Result<Analysis, E> {
    let mut moves = Vec::new();
    for (turn, child) in position.children() {
        moves.push((turn, -prove(&child, -goal)?.bounds));
    }
    sort(&mut moves);
    let unknown = Bounds::unknown(position.size());
    let (bounds, best) = match moves.first().zip(Bounds::of_moves(moves.iter().map(|turn| turn.1)))
    {
        None => (position.final_score().map_or(unknown, Bounds::exact), None),
        Some((&(turn, _), bounds)) => {
            let says_something = bounds.lower() > unknown.lower() || bounds.value().is_some();
            (bounds, says_something.then_some(turn))
        }
    };
    Ok(Analysis { moves: Some(moves), ..crate::search::Solution::proven(bounds, best, 0).into() })
}

/// Adds what `solution` proves of the position and of its move. `None` if they contradict.
pub(super) fn narrow(analysis: &mut Analysis, solution: Solution) -> Option<()> {
    if (solution.bounds.lower(), solution.best.is_some())
        > (analysis.bounds.lower(), analysis.best.is_some())
    {
        analysis.best = solution.best;
    }
    analysis.bounds = analysis.bounds.intersect(solution.bounds)?;
    let moves = analysis.moves.as_deref_mut().unwrap_or_default();
    if let Some((_, bounds)) = moves.iter_mut().find(|(turn, _)| Some(*turn) == solution.best) {
        *bounds = bounds.intersect(solution.bounds)?;
    }
    sort(moves);
    Some(())
}

pub(super) fn sort(moves: &mut [(Move, Bounds)]) {
    moves.sort_by_key(|(_, bounds)| Reverse((bounds.lower(), bounds.upper())));
}
