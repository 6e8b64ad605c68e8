//! Answering a list of questions with all of a solver's threads.
//!
//! Threads that cooperate on one position waste some of their work, and a small position has none
//! to share. So small entries get a thread each, and a large one gets them all in its turn. Either
//! way the answers come in the order of the questions, each as soon as those before it have.

mod outcome;
mod stream;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use crate::{
    analysis::{Contradiction, Question, analyse},
    game::Position,
    search::{Control, Solver},
};
pub use outcome::Outcome;
pub(crate) use stream::{Answered, Batch, Task};

/// What a list of questions may spend. The default has no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchBudget {
    /// About the most nodes for the whole list.
    pub max_nodes: Option<u64>,
    /// About the most nodes for each entry.
    pub entry_nodes: Option<u64>,
    /// The most time for the whole list.
    pub time: Option<Duration>,
}

impl SearchBudget {
    /// The part of `control` for a list that starts now.
    pub(crate) fn for_run(&self, control: &Control) -> Control {
        let deadline = self.time.and_then(|time| Instant::now().checked_add(time));
        control.part(self.max_nodes.unwrap_or(u64::MAX), deadline)
    }
}

impl Solver {
    /// Answers each of `questions`, and hands the outcomes to `take` in the same order. It reads
    /// the questions as it goes, so memory does not grow with their number.
    ///
    /// Once the `budget` is spent, the remaining entries still get their outcomes, unsettled. Once
    /// `control` is cancelled, no more are read. With one thread, the outcomes are repeatable.
    ///
    /// ```
    /// use outflank::{Control, Goal, Position, Question, SearchBudget, Size, Solver, SolverOptions};
    ///
    /// let question = Question::new(Goal::EXACT).with_all_moves().with_line();
    /// let questions = Position::start(Size::Four).children().map(|(_, child)| (child, question));
    /// let (mut solver, mut outcomes) = (Solver::new(&SolverOptions::default())?, Vec::new());
    /// let (budget, control) = (SearchBudget::default(), Control::default());
    /// solver.solve_each(questions, &budget, &control, |outcome| outcomes.push(outcome))?;
    /// assert_eq!(outcomes.len(), 4);
    /// assert!(outcomes.iter().all(|it| it.bounds.to_string() == "+10" && it.line.is_some()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If two proofs contradict each other, which takes faulty memory or a bug.
    pub fn solve_each(
        &mut self,
        questions: impl IntoIterator<Item = (Position, Question), IntoIter: Send>,
        budget: &SearchBudget,
        control: &Control,
        mut take: impl FnMut(Outcome) + Send,
    ) -> Result<(), Contradiction> {
        let together = |solver: &mut Self, (position, question): Task, control: &Control| {
            analyse(&position, question, |at: &Position, goal| Ok(solver.solve(at, goal, control)))
        };
        let take = |task, answered: Option<Answered>| {
            answered.into_iter().for_each(|answered| take(answered.outcome(task)));
            Ok(())
        };
        let tasks = questions.into_iter().map(|task| (task, Some(task)));
        Batch::new(budget, control).run(self, tasks, together, take)
    }
}
