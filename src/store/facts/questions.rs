//! Users' questions: what the facts say to one, and what must still be proved to answer it.

use std::cmp::Reverse;

use super::{admit::crossing, answer::Implied, key::Key, pack::number_of};
use crate::{
    analysis::{Analysis, Question, analyse},
    game::{Goal, Move, Position},
    store::{Claim, StoreError, Transaction},
};

/// A question and the position that it is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub position: Position,
    pub question: Question,
}

impl Problem {
    /// Asks for all that can be said of `position`.
    pub fn lookup(position: Position, line: bool) -> Self {
        Self { position, question: Question { goal: Goal::EXACT, all_moves: true, line } }
    }
}

impl Transaction<'_> {
    /// Whether the position's own record leaves `claim` to be proved, and is not disputed.
    pub fn is_open(&self, claim: Claim) -> Result<bool, StoreError> {
        match self.fact(&claim.position) {
            Err(error) if error.is_contradiction() => Ok(false),
            fact => Ok(!claim.goal.is_settled_by(fact?.bounds)),
        }
    }

    /// What the facts say to `problem`, whether or not they settle it.
    pub fn answer(&self, problem: &Problem) -> Result<Analysis, StoreError> {
        self.answer_by(problem, Implied::All)
    }

    /// Whether a job may go on counting `problem` as answered.
    pub(in crate::store) fn stays_answered(&self, problem: &Problem) -> Result<bool, StoreError> {
        match self.answer_by(problem, Implied::Lasting) {
            Err(error) if error.is_contradiction() => Ok(false),
            answer => Ok(answer?.answers(problem.question)),
        }
    }

    fn answer_by(&self, problem: &Problem, implied: Implied) -> Result<Analysis, StoreError> {
        let (Problem { position, question }, mut standing) =
            (problem, self.standing_by(&problem.position, implied)?);
        let mut analysis = Analysis::from(standing.solution());
        if question.all_moves {
            let moves = self.moves(&mut standing)?;
            analysis.is_imported |= moves.iter().any(|(_, after)| after.is_imported());
            let mut moves =
                Vec::from_iter(moves.iter().map(|(turn, after)| (*turn, -after.bounds)));
            moves.sort_by_key(|(_, bounds)| Reverse((bounds.lower(), bounds.upper())));
            analysis.moves = Some(moves);
        }
        if question.line {
            analysis.line = self.line(position, implied)?.0;
        }
        let mut reached = *position;
        for &turn in analysis.line.iter().flatten() {
            reached = reached.play(turn).expect("a line has only legal moves");
            analysis.is_imported |= self.standing(&reached)?.is_imported;
        }
        Ok(analysis)
    }

    /// As [`answer`](Self::answer), with all the search that the position has taken.
    pub fn answer_with_cost(&self, problem: &Problem) -> Result<Analysis, StoreError> {
        let total_nodes = Some(self.total_nodes(&problem.position)?);
        Ok(Analysis { total_nodes, ..self.answer(problem)? })
    }

    /// All that can be said of each of `positions`, with its cost. They are read in the order of
    /// their keys, and answered in their own.
    pub fn look_up_each(
        &self,
        positions: &[Position],
        line: bool,
    ) -> Vec<Result<Analysis, StoreError>> {
        let mut keys = Vec::from_iter(positions.iter().map(|it| Key::of(it).bytes).zip(0..));
        keys.sort_by_cached_key(|(key, _)| (key[0], number_of(key)));
        let (keys, places): (Vec<_>, Vec<usize>) = keys.into_iter().unzip();
        let mut answers = Vec::from_iter(positions.iter().map(|_| None));
        for (place, total) in places.into_iter().zip(self.totals(&keys)) {
            let answer = self.answer(&Problem::lookup(positions[place], line));
            answers[place] =
                Some(total.and_then(|it| Ok(Analysis { total_nodes: Some(it), ..answer? })));
        }
        answers.into_iter().flatten().collect()
    }

    /// What to decide next for `problem`, in any order; nothing once it is answered.
    ///
    /// What follows for its position from the children is stored on the way.
    pub fn open_claims(&mut self, problem: &Problem) -> Result<Vec<Claim>, StoreError> {
        self.lacking_claims(problem).or_else(|error| {
            let claim = error.disputed_position().map(|child| self.claim_between_parents(child));
            Ok(vec![claim.transpose()?.flatten().ok_or(error)?])
        })
    }

    /// The claim on which two parents of `child` disagree, if a worker is one of their sources.
    ///
    /// They have no record to dispute. Either answer to the claim crosses one of them, and so opens a
    /// dispute. A copy of what one implies would too, but it would outlive that one's revocation.
    fn claim_between_parents(&self, child: Position) -> Result<Option<Claim>, StoreError> {
        let parents = self.parents(&child, None)?;
        let implied = parents.iter().map(|it| it.fact().after(&it.position, it.turn));
        let high = implied.clone().max_by_key(|fact| fact.bounds.lower());
        let low = implied.min_by_key(|fact| fact.bounds.upper());
        let Some((high, _)) = high.zip(low).filter(|(high, low)| {
            high.bounds.lower() > low.bounds.upper()
                && (high.lower_source.is_worker() || low.upper_source.is_worker())
        }) else {
            return Ok(None);
        };
        let claim = Claim { position: child, goal: Goal::at_least(high.bounds.lower().discs()) };
        Ok(self.is_open(claim)?.then_some(claim))
    }

    fn lacking_claims(&mut self, problem: &Problem) -> Result<Vec<Claim>, StoreError> {
        let Problem { position, question: Question { goal, all_moves, line } } = *problem;
        self.derive(&position)?;
        let mut standing = self.standing_by(&position, Implied::Lasting)?;
        if all_moves {
            let moves = position.children().zip(self.moves(&mut standing)?);
            let open = moves.filter(|(_, (_, after))| !goal.is_settled_by(-after.bounds));
            let claims =
                Vec::from_iter(open.map(|((_, position), _)| Claim { position, goal: -goal }));
            if !claims.is_empty() {
                return Ok(claims);
            }
        }
        if !line {
            return Ok(Vec::from_iter(standing.open_claim(goal)));
        }
        match self.line(&position, Implied::Lasting) {
            Err(cause @ StoreError::BrokenLine(_)) => {
                Err(self.investigate(&position)?.unwrap_or(cause))
            }
            line => Ok(Vec::from_iter(line?.1)),
        }
    }

    /// Opens the dispute behind a contradiction that a reader has met at `root`, or along the line
    /// of play from there, and returns that contradiction. A second call changes nothing.
    ///
    /// A reader can be the first to meet one, if the position between its two sides is not stored.
    /// Two parents that cross at one child stay an error to read, until a job has that child proved.
    pub fn investigate(&mut self, root: &Position) -> Result<Option<StoreError>, StoreError> {
        if let Some(error) = self.open_dispute(root)? {
            return Ok(Some(error));
        }
        let mut line = vec![*root];
        loop {
            let last = line[line.len() - 1];
            let best = match self.playable(&last) {
                Err(error) if error.is_contradiction() => break,
                known => known?.best,
            };
            let next = last.children().find(|&(turn, _)| best.is_none_or(|best| best == turn));
            let Some((_, next)) = next else { break };
            line.push(next);
        }
        for position in line.iter().rev() {
            let met = crossing(self.derive(position))?;
            if let Some(error) = self.cross_check(vec![*position])?.into_iter().chain(met).next() {
                return Ok(Some(error));
            }
        }
        Ok(None)
    }

    /// Perfect play from `position` if all of it is proven, and the first claim that it lacks.
    ///
    /// A whole line may lack the bound of a forced move, without which the positions after it would
    /// not be known exactly when they are asked about on their own.
    fn line(
        &self,
        position: &Position,
        implied: Implied,
    ) -> Result<(Option<Vec<Move>>, Option<Claim>), StoreError> {
        let (mut lacking, mut forced) = (None, None);
        let question = Question { goal: Goal::EXACT, all_moves: false, line: true };
        let analysis = analyse(position, question, |&at: &Position, goal| {
            let solution = self.standing_by(&at, implied)?.playable();
            let open = Claim { position: at, goal }.beyond(solution.bounds);
            lacking = lacking.or(open);
            forced = forced.or(open.filter(|_| at.children().nth(1).is_none()));
            Ok::<_, StoreError>(solution)
        })?;
        let lacking = if analysis.line.is_none() { lacking } else { forced };
        Ok((analysis.line, lacking))
    }
}
