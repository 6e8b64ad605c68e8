//! What a certificate asserts, and the order in which it does.

use std::{cmp::Reverse, fmt};

use super::rules::Grid;
use crate::{
    game::{Bounds, Color, Goal, Position, Score},
    system::spool::Spooled,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relation {
    AtMost,
    AtLeast,
}

/// A bound on the value of a canonical board.
///
/// Claims are ordered as records are. A move leads to fewer empties, and a pass from a side that
/// cannot place a disc to one that can, so a claim rests only on later ones: no proof is circular.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    empties: Reverse<u8>,
    can_place: bool,
    pub grid: Grid,
    pub relation: Relation,
    pub discs: i32,
}

impl Claim {
    /// The claim about `grid` as it stands. Unless that is canonical, it is equal to none needed.
    pub fn new(grid: Grid, relation: Relation, discs: i32) -> Self {
        let (empties, can_place) = (Reverse(grid.empties() as u8), grid.can_place());
        Self { empties, can_place, grid, relation, discs }
    }

    /// The two claims that make up `bounds` on `grid`.
    pub fn both(grid: &Grid, bounds: Bounds) -> [Self; 2] {
        [(Relation::AtMost, bounds.upper()), (Relation::AtLeast, bounds.lower())]
            .map(|(relation, score)| Self::new(grid.canonical(), relation, score.discs()))
    }

    /// What the claim asks of `next`, the board after a move.
    pub fn after(&self, next: &Grid) -> Self {
        let relation = match self.relation {
            Relation::AtMost => Relation::AtLeast,
            Relation::AtLeast => Relation::AtMost,
        };
        Self::new(next.canonical(), relation, -self.discs)
    }

    /// Whether both are the same kind of bound on the same board.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.grid, self.relation) == (other.grid, other.relation)
    }

    /// Whether neither can rest on the other, because they are equally far from the end.
    #[cfg(feature = "cluster")]
    pub fn is_level_with(&self, other: &Self) -> bool {
        (self.empties, self.can_place) == (other.empties, other.can_place)
    }

    /// Whether it is true if the value is `discs`.
    pub fn allows(&self, discs: i32) -> bool {
        match self.relation {
            Relation::AtMost => discs <= self.discs,
            Relation::AtLeast => discs >= self.discs,
        }
    }

    pub fn follows_from(&self, bounds: Bounds) -> bool {
        self.allows(bounds.lower().discs()) && self.allows(bounds.upper().discs())
    }

    /// Whether it is true, if the rules alone tell: every score meets it, or the game is over.
    pub fn by_rules(&self) -> Option<bool> {
        if self.allows(self.grid.squares()) && self.allows(-self.grid.squares()) {
            return Some(true);
        }
        self.grid.final_score().map(|score| self.allows(score))
    }

    /// The board, for a solver or a database.
    pub fn position(&self) -> Position {
        position(&self.grid, Color::Black)
    }

    /// The question that decides it.
    pub fn goal(&self) -> Goal {
        match self.relation {
            Relation::AtMost => Goal::at_most(self.discs),
            Relation::AtLeast => Goal::at_least(self.discs),
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let relation = if self.relation == Relation::AtMost { "<=" } else { ">=" };
        write!(f, "{} {relation} {}", self.grid, self.discs)
    }
}

/// That the value of a position is at least or at most a score, in the terms of a solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Leaf {
    pub position: Position,
    /// One of them says nothing.
    pub bounds: Bounds,
    /// The question that decides it.
    pub goal: Goal,
}

impl Leaf {
    /// `alpha` and `beta` are the question, and `lower` and `upper` the answer that is claimed.
    pub const CSV_HEADER: &str = "position,alpha,beta,lower,upper";

    pub fn csv_row(&self) -> String {
        let (alpha, beta) = (self.goal.alpha(), self.goal.beta());
        let (lower, upper) = (self.bounds.lower().discs(), self.bounds.upper().discs());
        format!("{},{alpha},{beta},{lower},{upper}", self.position)
    }

    /// Whether it is true if a solver is right that the value is within `found`.
    pub fn follows_from(&self, found: Bounds) -> bool {
        self.bounds.intersect(found) == Some(found)
    }

    /// Whether it says "at least".
    pub fn is_lower(&self) -> bool {
        self.bounds.lower().discs() == self.goal.beta()
    }
}

impl From<Claim> for Leaf {
    fn from(claim: Claim) -> Self {
        let position = claim.position();
        let (all, score) = (Bounds::unknown(position.size()), Score::new(claim.discs));
        let bounds = score.and_then(|score| match claim.relation {
            Relation::AtMost => Bounds::new(all.lower().min(score), score),
            Relation::AtLeast => Bounds::new(score, all.upper().max(score)),
        });
        Self { position, bounds: bounds.expect("it was read as a score"), goal: claim.goal() }
    }
}

/// `grid` as a position in which `X` stands for `side`.
pub(super) fn position(grid: &Grid, side: Color) -> Position {
    let color = |&cell| (cell != b'-').then(|| if cell == b'X' { side } else { side.other() });
    let cells: Vec<_> = grid.cells().iter().map(color).collect();
    Position::from_cells(&cells, side).expect("a grid has the cells of a board")
}

/// A claim with the line of the certificate that makes it or needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cited {
    pub claim: Claim,
    pub line: u64,
}

impl Spooled for Cited {
    fn put(&self, page: &mut Vec<u8>) {
        let Claim { empties, can_place, grid, relation, discs } = self.claim;
        let is_lower = relation == Relation::AtLeast;
        page.extend([
            grid.squares() as u8,
            empties.0,
            can_place.into(),
            is_lower.into(),
            discs as u8,
        ]);
        page.extend(grid.cells());
        page.extend(self.line.to_le_bytes());
    }

    fn take(page: &mut &[u8]) -> Option<Self> {
        let [squares, empties, can_place, is_lower, discs] = Spooled::take(page)?;
        let claim = Claim {
            empties: Reverse(empties),
            can_place: can_place == 1,
            grid: Grid::new(page.split_off(..squares.into())?)?,
            relation: if is_lower == 1 { Relation::AtLeast } else { Relation::AtMost },
            discs: (discs as i8).into(),
        };
        Some(Self { claim, line: u64::from_le_bytes(Spooled::take(page)?) })
    }
}

/// What a certificate sets out to prove, in the user's orientation and colours.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    pub position: Position,
    pub bounds: Bounds,
    /// Bounds on moves by name, for the side that makes them.
    pub moves: Vec<(String, Bounds)>,
}

/// The size of a certificate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub records: u64,
    /// The records that rest on a source's word.
    pub leaves: u64,
    /// The leaves whose source is an import rather than a search.
    pub imported: u64,
}
