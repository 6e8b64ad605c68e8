//! Bounds that someone vouches for, checked as far as the rules allow.

use crate::{
    game::{Bounds, Move, Position},
    search::{Solution, Solver},
};

/// What the rules alone say of `position`.
pub(crate) fn by_rules(position: &Position) -> Bounds {
    position.final_score().map_or(Bounds::unknown(position.size()), Bounds::exact)
}

/// Bounds on a position, with a legal move that reaches the lower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Proof {
    position: Position,
    bounds: Bounds,
    best: Option<Move>,
}

impl Proof {
    /// Checks all that can be checked without a search, or says what is wrong.
    pub fn new(
        position: Position,
        bounds: Bounds,
        best: Option<Move>,
    ) -> Result<Self, &'static str> {
        let proof = Self::imported(position, bounds, best)?;
        match best.is_none() && bounds.lower() > by_rules(&position).lower() {
            true => Err("a lower bound needs the move that reaches it"),
            false => Ok(proof),
        }
    }

    /// As [`new`](Self::new), for bounds from a file, which may come without their move.
    pub fn imported(
        position: Position,
        bounds: Bounds,
        best: Option<Move>,
    ) -> Result<Self, &'static str> {
        if Bounds::unknown(position.size()).intersect(bounds) != Some(bounds) {
            Err("a bound is beyond the size of the board")
        } else if by_rules(&position).intersect(bounds).is_none() {
            Err("the bounds exclude the score of a finished game")
        } else if best.is_some_and(|turn| position.play(turn).is_err()) {
            Err("the move is illegal")
        } else {
            Ok(Self { position, bounds, best })
        }
    }

    /// What a search of `position` proved, unless the rules alone say as much.
    pub fn of_search(position: Position, solution: Solution) -> Option<Self> {
        let by_rules = by_rules(&position);
        let lower = solution.best.map_or(by_rules.lower(), |_| solution.bounds.lower());
        let bounds = Bounds::new(lower, solution.bounds.upper())?;
        (bounds != by_rules).then_some(Self { position, bounds, best: solution.best })
    }

    /// What follows for `position` from the bounds of all its moves, seen from its side.
    pub fn of_moves(position: Position, moves: &[(Move, Bounds)]) -> Option<Self> {
        let bounds = Bounds::of_moves(moves.iter().map(|&(_, bounds)| bounds))?;
        let &(best, _) = moves.iter().find(|(_, own)| own.lower() == bounds.lower())?;
        let best = (bounds.lower() > Bounds::unknown(position.size()).lower()).then_some(best);
        Some(Self { position, bounds, best })
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub fn best(&self) -> Option<Move> {
        self.best
    }
}

/// The proven bounds that a stopped search of `position` has left in the table, two plies deep.
pub(crate) fn salvage(solver: &Solver, position: &Position) -> impl Iterator<Item = Proof> {
    let children = || position.children().map(|(_, child)| child);
    let grandchildren = children().flat_map(|child| child.children()).map(|(_, next)| next);
    children().chain(grandchildren).filter_map(|next| Proof::of_search(next, solver.known(&next)))
}
