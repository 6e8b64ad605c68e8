//! Puzzles: proven positions in which a player threw the result away, and few moves keep it.

use std::cmp::Ordering;

use serde::Serialize;

use super::{
    Advisor, Analysis, BookError, Question, Record, analyse, move_between,
    review::{decided, move_number},
};
use crate::{
    game::{Goal, Move, Position},
    search::Control,
};

/// The positions that may become puzzles.
pub(crate) struct PuzzleRules<'a> {
    pub is_wanted: &'a dyn Fn(&Position) -> bool,
    /// The most moves that may keep the result. At least as many must fail to.
    pub solutions: usize,
}

impl PuzzleRules<'_> {
    /// The numbers of empties at which puzzles are looked for by default: a player can read them out.
    pub const EMPTIES: &'static str = "6-20";
    pub const SOLUTIONS: usize = 2;
}

#[derive(Clone, Debug)]
pub(crate) struct Puzzle {
    pub position: Position,
    /// It has the exact value of every move.
    pub analysis: Analysis,
    pub played: Move,
    /// The moves that keep the win or the draw, best first.
    pub solutions: Vec<Move>,
}

impl Puzzle {
    /// Whether the side to move can win, or only draw.
    pub fn result(&self) -> Ordering {
        self.analysis.bounds.lower().discs().cmp(&0)
    }

    pub fn number(&self) -> i32 {
        move_number(&self.position)
    }

    /// The result `record` of its position, with what it adds to that.
    pub fn json<'a>(&self, record: Record<'a>) -> impl Serialize + use<'a> {
        #[derive(Serialize)]
        struct Json<'a> {
            #[serde(flatten)]
            record: Record<'a>,
            number: i32,
            played: String,
            solutions: Vec<String>,
        }
        let (played, solutions) = (record.name(self.played), record.names(&self.solutions));
        Json { record, number: self.number(), played, solutions }
    }
}

impl Advisor<'_> {
    /// The puzzles of `game` in the order of play, or `None` if `control` stops the search first.
    pub fn puzzles(
        &mut self,
        game: &[Position],
        rules: &PuzzleRules,
        control: &Control,
    ) -> Result<Option<Vec<Puzzle>>, BookError> {
        let mut puzzles = Vec::new();
        // From the end, so that each search finds the game's move in the table.
        for pair in game.windows(2).rev().filter(|pair| (rules.is_wanted)(&pair[0])) {
            let (position, next) = (pair[0], &pair[1]);
            let mut prove = |at: &Position, goal| self.book.prove(self.solver, at, goal, control);
            let mut result = |at| {
                let question =
                    Question { goal: Goal::WIN_DRAW_LOSS, all_moves: false, line: false };
                analyse(at, question, &mut prove).map(|known| decided(known.bounds))
            };
            let Some(after) = result(next)?.map(Ordering::reverse) else { return Ok(None) };
            let Some(before) = result(&position)? else { return Ok(None) };
            if before == after {
                continue;
            }
            let question = Question { goal: Goal::EXACT, all_moves: true, line: false };
            let analysis = analyse(&position, question, prove)?;
            if !analysis.answers(question) {
                return Ok(None);
            }
            let moves = analysis.moves.as_deref().unwrap_or_default();
            let keeping = moves.iter().filter(|(_, bounds)| decided(*bounds) == Some(before));
            let solutions = Vec::from_iter(keeping.map(|(turn, _)| *turn));
            if solutions.len() <= rules.solutions.min(moves.len() / 2) {
                let played = move_between(&position, next).expect("a game is legal");
                puzzles.push(Puzzle { position, analysis, played, solutions });
            }
        }
        puzzles.reverse();
        Ok(Some(puzzles))
    }
}
