//! What a database proves, in a certificate's terms: the roots, and the reason for each claim.

use super::{
    MOST_ROOT_LINES, Root, WriteError,
    claim::{Claim, Relation},
    rules::Grid,
};
use crate::{
    analysis::Analysis,
    game::{Move, Position},
    store::{self, Problem, SourceId, Transaction},
};

/// The roots that a certificate sets out to prove.
#[derive(Default)]
pub(crate) struct Statement {
    pub roots: Vec<Root>,
    lines: usize,
}

/// Why a claim holds.
pub(super) enum Grounds {
    /// It follows from these claims about its moves: from one if it is a lower bound.
    Moves(Option<Move>, Vec<Claim>),
    Leaf(SourceId),
}

impl Statement {
    /// Adds the weakest bounds that answer `problem`, and returns all that the database says to it.
    /// If that is no answer, it adds nothing and fails.
    pub fn add(&mut self, txn: &Transaction, problem: &Problem) -> Result<Analysis, WriteError> {
        let (position, goal, answer) =
            (problem.position, problem.question.goal, txn.answer(problem)?);
        let weaken = |what: String, bounds| {
            let weakest = store::Claim { position, goal }.weakest_answer(bounds);
            weakest.ok_or(WriteError::Unproven(what, bounds))
        };
        let bounds = weaken("the position".to_owned(), answer.bounds)?;
        let mut root = Root { position, bounds, moves: Vec::new() };
        for &(turn, bounds) in answer.moves.iter().flatten() {
            let name = turn.name(position.size());
            let bounds = weaken(format!("the move {name}"), bounds)?;
            root.moves.push((name, bounds));
        }
        self.lines += 1 + root.moves.len();
        if self.lines > MOST_ROOT_LINES {
            return Err(WriteError::TooManyRoots);
        }
        self.roots.push(root);
        Ok(answer)
    }

    /// Reduces `claim` to its moves if their stored bounds allow. That is preferred to a leaf, which
    /// is harder to check.
    pub(super) fn grounds(&self, txn: &Transaction, claim: &Claim) -> Result<Grounds, WriteError> {
        let position = claim.position();
        let best = txn.fact(&position)?.best;
        let mut moves: Vec<_> = position.children().collect();
        moves.sort_by_key(|&(turn, _)| Some(turn) != best);
        for (turn, next) in &moves {
            match (claim.relation, claim.follows_from(-txn.fact(next)?.bounds)) {
                (Relation::AtLeast, true) => {
                    return Ok(Grounds::Moves(Some(*turn), open([claim.after(&grid(next))])?));
                }
                (Relation::AtMost, false) => return self.source(txn, claim).map(Grounds::Leaf),
                _ => {}
            }
        }
        let replies = moves.iter().map(|(_, next)| claim.after(&grid(next)));
        match claim.relation {
            Relation::AtLeast => self.source(txn, claim).map(Grounds::Leaf),
            Relation::AtMost => Ok(Grounds::Moves(None, open(replies)?)),
        }
    }

    /// The search or the import that vouches for `claim` as a leaf.
    pub(super) fn source(&self, txn: &Transaction, claim: &Claim) -> Result<SourceId, WriteError> {
        let fact = txn.vouched(&claim.position())?;
        let source = match claim.relation {
            Relation::AtLeast => fact.lower_source,
            Relation::AtMost => fact.upper_source,
        };
        let source = Some(source).filter(|it| it.is_outside() && claim.follows_from(fact.bounds));
        source.ok_or_else(|| WriteError::Unsupported(claim.to_string()))
    }
}

/// Those of `claims` that need a record.
fn open(claims: impl IntoIterator<Item = Claim>) -> Result<Vec<Claim>, WriteError> {
    let needed = |claim: Claim| match claim.by_rules() {
        Some(true) => None,
        Some(false) => Some(Err(WriteError::Unsupported(claim.to_string()))),
        None => Some(Ok(claim)),
    };
    claims.into_iter().filter_map(needed).collect()
}

/// The claims on which `root` rests.
pub(super) fn needs(root: &Root) -> Result<Vec<Claim>, WriteError> {
    let board = grid(&root.position);
    let moves = root.moves.iter().flat_map(|(name, bounds)| {
        Claim::both(&board.after(name).expect("a root has only legal moves"), -*bounds)
    });
    open(Claim::both(&board, root.bounds).into_iter().chain(moves))
}

/// `position` with `X` for the side to move.
fn grid(position: &Position) -> Grid {
    let symbol = |color| if color == position.side() { b'X' } else { b'O' };
    let cells: Vec<_> = position.cells().map(|cell| cell.map_or(b'-', symbol)).collect();
    Grid::new(&cells).expect("a position has the cells of a board")
}
