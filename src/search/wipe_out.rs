//! Proving that one side can take every disc within a few moves.
//!
//! The evaluation likes having few discs, so selective searches prune these lines, and a proof that
//! misses one may never end. This search asks only about finished games: what it finds is proven,
//! and giving up is always safe.

use crate::game::{Board, Size, bits};

/// The most discs that a side is expected to lose for each move against it.
const DISCS_PER_MOVE: u32 = 4;

/// A search with a fixed number of nodes.
pub(super) struct Hunt {
    size: Size,
    pub nodes: u64,
    budget: u64,
}

/// Who takes every disc.
#[derive(Clone, Copy)]
pub(super) enum WipeOut {
    /// The mover, starting on this square.
    Mover(u32),
    Opponent,
}

impl Hunt {
    /// A hunt that is cheap beside any other proof of a position with `empties`.
    pub fn new(size: Size, empties: u32) -> Self {
        Self { size, nodes: 0, budget: 1 << (empties / 2).saturating_sub(3).min(18) }
    }

    /// The quickest forced wipe-out that it can find, if either side is down to a few discs.
    pub fn find(&mut self, board: Board) -> Option<WipeOut> {
        let is_prey = |discs: u64| discs.count_ones() <= 2 * DISCS_PER_MOVE;
        (1..=8).find_map(|moves| {
            if is_prey(board.mover) && self.is_doomed(board, moves) {
                return Some(WipeOut::Opponent);
            }
            is_prey(board.opponent).then(|| self.kill(board, moves))?.map(WipeOut::Mover)
        })
    }

    /// A square from which the mover takes every disc within `moves` of its own.
    fn kill(&mut self, board: Board, moves: u32) -> Option<u32> {
        bits(board.moves(self.size))
            .find(|&square| self.is_doomed(board.after(square, board.flips(square)), moves - 1))
    }

    /// Whether the mover is sure to have lost every disc after `moves` of its opponent's.
    fn is_doomed(&mut self, board: Board, moves: u32) -> bool {
        self.nodes += 1;
        if board.mover == 0 {
            return board.opponent != 0;
        }
        if board.mover.count_ones() >= DISCS_PER_MOVE * moves || self.nodes > self.budget {
            return false;
        }
        match board.moves(self.size) {
            0 => self.kill(board.passed(), moves).is_some(),
            escapes => bits(escapes)
                .all(|square| self.kill(board.after(square, board.flips(square)), moves).is_some()),
        }
    }
}

#[test]
fn what_is_found_is_the_value() {
    use crate::game::naive;
    let mut found = [0, 0];
    for position in naive::positions(39, 1..=7).take(20_000).filter(|at| !at.is_over()) {
        let highest = i32::from(position.size().squares());
        match Hunt::new(position.size(), 60).find(position.board()) {
            Some(WipeOut::Mover(square)) => {
                let child = position.play(crate::game::Move::placing(Some(square)).unwrap());
                assert_eq!(naive::value(&child.unwrap()), -highest, "{position}");
                found[0] += 1;
            }
            Some(WipeOut::Opponent) => {
                assert_eq!(naive::value(&position), -highest, "{position}");
                found[1] += 1;
            }
            None => {}
        }
    }
    assert!(found.iter().all(|&count| count > 20), "{found:?}");
}
