//! Questions that take several proofs: the bounds of every move, and a line of perfect play.
//!
//! They are written over a [`Prover`], which may be a solver, a database in front of one, or a
//! cluster. Whatever it says is checked against what it said before.
//!
//! An [`Advisor`] does what it can within [`Limits`] instead: it analyses, reviews and plays. What
//! it has not proved is an [`Opinion`], which is kept apart from the bounds and never becomes one.

mod advice;
mod advisor;
#[cfg(test)]
mod advisor_tests;
mod analyze;
mod book;
mod calibration;
mod diagram;
mod level;
mod limits;
mod line;
mod moves;
mod opening;
mod path;
mod play;
mod puzzle;
mod record;
mod review;
mod study;
mod survey;
mod survey_record;
#[cfg(test)]
mod tests;

use crate::{
    game::{Bounds, Goal, Move, Position},
    search::Solution,
};
pub(crate) use advice::{Advice, Opinion};
pub(crate) use advisor::Advisor;
pub(crate) use analyze::Extras;
pub(crate) use book::{Book, BookError, NoBook};
pub(crate) use diagram::diagram;
pub(crate) use level::{Level, Strength};
pub(crate) use limits::Limits;
pub(crate) use opening::{BookEntry, Games, Opening};
pub(crate) use path::{move_between, tighten};
pub(crate) use puzzle::{Puzzle, PuzzleRules};
pub(crate) use record::Record;
pub(crate) use review::{
    Discs, Effort, Losses, Mistake, PlayerSummary, Review, Step, Summary, TurningPoint, result_name,
};
pub(crate) use survey::{MoveAdvice, Survey};
#[cfg(feature = "cluster")]
pub(crate) use {
    calibration::search_error,
    opening::BookScore,
    review::{BadHabit, Habit, Rivals},
    study::estimate,
};

/// Proves a goal of a position. Bounds that leave the goal open mean that it was stopped or does
/// not know, and end the analysis with what is proven so far.
pub(crate) trait Prover<E>: FnMut(&Position, Goal) -> Result<Solution, E> {}

impl<E, F: FnMut(&Position, Goal) -> Result<Solution, E>> Prover<E> for F {}

/// What is asked about a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// What to prove of its value.
    pub goal: Goal,
    /// Applies the goal to every legal move.
    pub all_moves: bool,
    /// Asks for perfect play to the end, and so for the exact value whatever the goal.
    pub line: bool,
}

/// What is proven in answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Analysis {
    pub bounds: Bounds,
    /// A move proven to reach the lower bound.
    pub best: Option<Move>,
    /// Perfect play to the end of the game, if it was asked for and all of it is proven.
    pub line: Option<Vec<Move>>,
    /// The bounds of each legal move for the side that plays it, best first, if asked for.
    pub moves: Option<Vec<(Move, Bounds)>>,
    pub nodes: u64,
    /// All the search that a database has ever charged to the position.
    pub total_nodes: Option<u64>,
    /// Whether some bound in it rests on an imported value.
    pub is_imported: bool,
}

impl From<Solution> for Analysis {
    fn from(Solution { bounds, best, nodes, is_imported }: Solution) -> Self {
        Self { bounds, best, line: None, moves: None, nodes, total_nodes: None, is_imported }
    }
}

impl Analysis {
    /// Whether it answers all of `question`.
    pub fn answers(&self, question: Question) -> bool {
        let settles = |bounds| question.goal.is_settled_by(bounds);
        let settles_all = |moves: &Vec<(Move, Bounds)>| moves.iter().all(|turn| settles(turn.1));
        settles(self.bounds)
            && (!question.line || self.line.is_some())
            && (!question.all_moves || self.moves.as_ref().is_some_and(settles_all))
    }
}

/// Two proofs that cannot both be right: a damaged database, faulty memory or a bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("proofs contradict each other at {0}, so no result is given")]
pub struct Contradiction(Position);

/// Answers `question` about `position`, as far as `prove` settles what it is asked.
pub(crate) fn analyse<E: From<Contradiction>>(
    position: &Position,
    question: Question,
    mut prove: impl Prover<E>,
) -> Result<Analysis, E> {
    let mut nodes = 0;
    let mut prove = |position: &Position, goal| match position.final_score() {
        Some(score) => Ok(Solution::proven(Bounds::exact(score), None, 0)),
        None => prove(position, goal).inspect(|solution| nodes += solution.nodes),
    };
    let mut analysis = match question.all_moves {
        true => moves::prove_each(position, question.goal, &mut prove)?,
        false if question.line => prove(position, Goal::EXACT)?.into(),
        false => prove(position, question.goal)?.into(),
    };
    if question.line {
        if question.all_moves && analysis.bounds.value().is_none() {
            let exact = prove(position, Goal::EXACT)?;
            moves::narrow(&mut analysis, exact).ok_or(Contradiction(*position))?;
        }
        if let Some(value) = analysis.bounds.value() {
            analysis.line = line::follow(position, value, analysis.best, &mut prove)?;
            analysis.best = analysis.line.iter().flatten().next().copied().or(analysis.best);
        }
    }
    Ok(Analysis { nodes, ..analysis })
}
