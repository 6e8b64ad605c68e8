//! What the positions of one game say about each other.

use super::{Analysis, Contradiction, moves};
use crate::{
    game::{Bounds, Move, Position},
    search::Solution,
};

/// The move that leads from `before` to `after`, if one does.
pub(crate) fn move_between(before: &Position, after: &Position) -> Option<Move> {
    before.children().find(|(_, child)| child == after).map(|(turn, _)| turn)
}

/// Tightens the analysis of each position of `game` by all the others. Each lists every move.
pub(crate) fn tighten(game: &[Position], analyses: &mut [Analysis]) -> Result<(), Contradiction> {
    let steps = 0..game.len().saturating_sub(1);
    for index in steps.clone().rev().chain(steps) {
        let turn = move_between(&game[index], &game[index + 1]).expect("a game is legal");
        let [before, after] = &mut analyses[index..index + 2] else { unreachable!() };
        join(before, turn, after).ok_or(Contradiction(game[index]))?;
    }
    Ok(())
}

/// Makes the bounds of `turn` and of the position after it agree. `None` if they cannot.
pub(super) fn join(before: &mut Analysis, turn: Move, after: &mut Analysis) -> Option<()> {
    let (_, of_move) = before.moves.iter_mut().flatten().find(|(other, _)| *other == turn)?;
    let joint = of_move.intersect(-after.bounds)?;
    before.is_imported |= after.is_imported && joint != *of_move;
    *of_move = joint;
    before.reconcile()?;
    let bounds = -before.of_move(turn)?;
    if bounds.lower() > after.bounds.lower() {
        after.best = None;
    }
    after.is_imported |= before.is_imported && bounds != after.bounds;
    after.bounds = bounds;
    after.reconcile()
}

impl Analysis {
    /// The bounds of `turn`, if the moves are listed.
    pub fn of_move(&self, turn: Move) -> Option<Bounds> {
        self.moves.iter().flatten().find(|(other, _)| *other == turn).map(|(_, bounds)| *bounds)
    }

    /// Adds what `solution` proves of `position`, which this is about.
    pub fn narrow(&mut self, position: &Position, solution: Solution) -> Result<(), Contradiction> {
        moves::narrow(self, solution)
            .and_then(|()| self.reconcile())
            .ok_or(Contradiction(*position))
    }

    /// Tightens the position's bounds and its moves' by each other. `None` if they contradict.
    fn reconcile(&mut self) -> Option<()> {
        let moves = self.moves.as_deref_mut().unwrap_or_default();
        let Some(derived) = Bounds::of_moves(moves.iter().map(|&(_, bounds)| bounds)) else {
            return Some(());
        };
        let &(strongest, sure) = moves.iter().max_by_key(|(_, bounds)| bounds.lower())?;
        if sure.lower() > self.bounds.lower() {
            self.best = Some(strongest);
        }
        self.bounds = self.bounds.intersect(derived)?;
        let (lower, upper) = (self.bounds.lower(), self.bounds.upper());

        // Some move reaches the lower bound, so if only one can, it does.
        let mut able = moves.iter().filter(|(_, bounds)| bounds.upper() >= lower);
        if let (Some(&(only, _)), None) = (able.next(), able.next()) {
            self.best = Some(only);
        } else if self.best.is_none() && sure.lower() == upper {
            self.best = Some(strongest);
        }
        for (turn, bounds) in moves.iter_mut() {
            let least = if self.best == Some(*turn) { lower } else { bounds.lower() };
            *bounds = bounds.intersect(Bounds::new(least, upper)?)?;
        }
        moves::sort(moves);
        Some(())
    }
}
