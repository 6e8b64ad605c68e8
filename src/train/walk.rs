//! Positions like those that a proof visits.
//!
//! Games are mostly balanced, but a proof tree is not: one side plays a good, restricting move and
//! the other tries everything. So a sample is a position from a game, followed by a walk of that kind.

use rand::{Rng, seq::IndexedRandom};
use rand_pcg::Pcg64;

use super::{Batch, TrainError, corpus::Line};
use crate::{
    eval::Eval,
    game::{Board, Position, Size, bits},
    search::ShallowEval,
};

/// The games that one set of samples starts from.
pub(super) struct Pool<'a> {
    recorded: &'a [Line],
    played: Vec<Line>,
    /// Paths down sampled proofs, if any.
    pub proofs: Vec<Line>,
    player: Player<'a>,
}

impl<'a> Pool<'a> {
    /// A pool to fit to and one to measure on, with no game in common, for about `samples` samples.
    pub fn pair(batch: &'a Batch, samples: usize) -> Result<(Self, Self), TrainError> {
        let corpus = &batch.recipe.corpus;
        Ok((
            Self::new(batch, "games", &corpus.fitted, samples / 40)?,
            Self::new(batch, "held games", &corpus.held, samples / 400)?,
        ))
    }

    fn new(
        batch: &'a Batch,
        purpose: &str,
        recorded: &'a [Line],
        games: usize,
    ) -> Result<Self, TrainError> {
        let player = Player { shallow_eval: batch.shallow_eval(), size: batch.recipe.size };
        let played = batch.make(purpose, games.max(50), 1000, |rng, count| {
            Ok((0..count).map(|_| player.game(rng)).collect())
        })?;
        Ok(Self { recorded, played, proofs: Vec::new(), player })
    }

    /// An unfinished position with `empties`, from 1 to those of the start.
    pub fn sample(&self, rng: &mut Pcg64, empties: u32) -> Board {
        loop {
            let length = if rng.random_ratio(1, 6) {
                rng.random_range(0..=36)
            } else {
                rng.random_range(0..=12)
            };
            if let Some(board) = self.walk(rng, empties, length) {
                return board;
            }
        }
    }

    /// An unfinished position with `empties` that is about `length` moves from a game's.
    pub fn walk(&self, rng: &mut Pcg64, empties: u32, length: u32) -> Option<Board> {
        let size = self.player.size;
        let left = |board: Board| board.empty(size).count_ones();
        let lines = if !self.proofs.is_empty() && rng.random_ratio(2, 5) {
            &self.proofs
        } else if !self.recorded.is_empty() && rng.random_ratio(3, 4) {
            self.recorded
        } else {
            &self.played
        };
        let mut board =
            *lines.choose(rng)?.iter().find(|&&board| left(board) <= empties + length)?;
        let mut is_proving = rng.random();
        while left(board) > empties {
            // The last move is mostly any move, since ordering evaluates every child.
            let any = left(board) == empties + 1 && rng.random_ratio(2, 3);
            let choices = match (any, is_proving) {
                (true, _) => 1,
                (_, true) => {
                    if rng.random_ratio(7, 8) {
                        u32::MAX
                    } else {
                        2
                    }
                }
                // The defender's better moves have the larger subtrees.
                (_, false) => rng.random_range(1..=3),
            };
            board = self.player.next(rng, board, choices)?;
            is_proving = !is_proving;
        }
        let is_over = board.moves(size) == 0 && board.passed().moves(size) == 0;
        (left(board) == empties && !is_over).then_some(board)
    }
}

/// Chooses moves by the evaluation and by mobility.
#[derive(Clone, Copy)]
struct Player<'a> {
    shallow_eval: ShallowEval<'a>,
    size: Size,
}

impl Player<'_> {
    /// The board after the best of `choices` moves drawn at random, or after a forced pass; `None`
    /// if the game is over.
    fn next(self, rng: &mut Pcg64, board: Board, choices: u32) -> Option<Board> {
        let mut moves = board.moves(self.size);
        if moves == 0 {
            return Some(board.passed()).filter(|passed| passed.moves(self.size) != 0);
        }
        if choices < moves.count_ones() {
            let draw = |_| bits(moves).nth(rng.random_range(0..moves.count_ones()) as usize);
            moves = (0..choices).filter_map(draw).fold(0, |drawn, square| drawn | 1 << square);
        }
        let mut children = bits(moves).map(|square| board.after(square, board.flips(square)));
        if moves.count_ones() == 1 {
            return children.next();
        }
        children.min_by_key(|&child| {
            self.shallow_eval.value(child, 0)
                + Eval::from_discs(child.moves(self.size).count_ones() as i32)
        })
    }

    /// A game that opens at random and goes on with an occasional slip.
    fn game(self, rng: &mut Pcg64) -> Line {
        let opening = rng.random_range(2..=usize::from(self.size.width()) + 4);
        let mut line = vec![Position::start(self.size).board()];
        loop {
            let choices =
                if line.len() <= opening || rng.random_ratio(1, 8) { 2 } else { u32::MAX };
            match self.next(rng, line[line.len() - 1], choices) {
                Some(board) => line.push(board),
                None => return line,
            }
        }
    }
}
