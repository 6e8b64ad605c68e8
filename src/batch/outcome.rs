//! What the library's users get for a question.

use super::{Answered, Task};
use crate::{
    analysis::{Analysis, Question},
    game::{Bounds, Goal, Move, Position},
};

/// What is proven in answer to a [`Question`]. It holds no estimate.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The position that was asked about.
    pub position: Position,
    /// The bounds on its value.
    pub bounds: Bounds,
    /// A move proven to reach the lower bound.
    pub best: Option<Move>,
    /// The bounds of each legal move for the side that plays it, best first, if asked for.
    pub moves: Option<Vec<(Move, Bounds)>>,
    /// Perfect play to the end of the game, if it was asked for and all of it is proven.
    pub line: Option<Vec<Move>>,
    /// Whether it answers all that was asked.
    pub is_settled: bool,
    /// Whether any of it rests on a value that a database imported rather than proved.
    pub is_imported: bool,
    /// The search that it took.
    pub nodes: u64,
    /// The time that it took.
    pub seconds: f64,
}

impl Outcome {
    pub(crate) fn new((position, question): Task, analysis: Analysis, seconds: f64) -> Self {
        let is_settled = analysis.answers(question);
        let Analysis { bounds, best, line, moves, nodes, is_imported, .. } = analysis;
        Self { position, bounds, best, moves, line, is_settled, is_imported, nodes, seconds }
    }
}

impl Answered {
    pub fn outcome(self, task: Task) -> Outcome {
        Outcome::new(task, self.analysis, self.seconds)
    }
}

impl Question {
    /// The question of `goal` alone.
    pub fn new(goal: Goal) -> Self {
        Self { goal, all_moves: false, line: false }
    }

    /// The same, and its goal for every legal move.
    pub fn with_all_moves(self) -> Self {
        Self { all_moves: true, ..self }
    }

    /// The same, and perfect play to the end of the game.
    pub fn with_line(self) -> Self {
        Self { line: true, ..self }
    }
}
