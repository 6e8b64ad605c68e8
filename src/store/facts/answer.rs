//! Users' questions: what the facts say to one, and what must still be proved to answer it.

use std::cmp::Reverse;

use super::{fact::Fact, key::Key};
use crate::{
    analysis::{Analysis, Question, analyse},
    game::{Bounds, Goal, Move, Position, Score},
    search::Solution,
    store::{SourceId, StoreError, Transaction},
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

/// One thing to decide: a goal at a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    pub position: Position,
    pub goal: Goal,
}

impl Claim {
    /// The part of the claim that `bounds` leave open, if any.
    pub fn beyond(self, bounds: Bounds) -> Option<Self> {
        let open = self.goal.open_thresholds(bounds);
        let goal = Goal::window(open.start() - 1, *open.end()).filter(|_| !open.is_empty())?;
        Some(Self { goal, ..self })
    }

    /// The widest bounds that decide the claim as `known` does, if it does.
    pub fn weakest_answer(self, known: Bounds) -> Option<Bounds> {
        let (all, goal) = (Bounds::unknown(self.position.size()), self.goal);
        if known.lower().discs() >= goal.beta() {
            Bounds::new(Score::new((goal.beta() + 1) & !1)?.max(all.lower()), all.upper())
        } else if known.upper().discs() <= goal.alpha() {
            Bounds::new(all.lower(), Score::new(goal.alpha() & !1)?.min(all.upper()))
        } else {
            known.value().map(Bounds::exact)
        }
    }
}

/// The bounds of each legal move in reading order, for the side that makes it.
type Moves = Vec<(Move, Bounds)>;

/// The bounds of a position and of its moves, each tightened by the other.
struct Neighbourhood {
    solution: Solution,
    moves: Moves,
}

impl Transaction<'_> {
    /// What is stored about `position`, together with what follows from its children.
    pub fn solution(&self, position: &Position) -> Result<Solution, StoreError> {
        Ok(self.neighbourhood(position)?.solution)
    }

    /// What the facts say to `problem`, whether or not they settle it.
    pub fn answer(&self, problem: &Problem) -> Result<Analysis, StoreError> {
        let Neighbourhood { solution, mut moves } = self.neighbourhood(&problem.position)?;
        let mut is_imported = solution.is_imported;
        moves.sort_by_key(|(_, bounds)| Reverse((bounds.lower(), bounds.upper())));
        let line = if problem.question.line { self.line(&problem.position)?.0 } else { None };
        let mut position = problem.position;
        for &turn in line.iter().flatten() {
            position = position.play(turn).expect("a line has only legal moves");
            is_imported |= self.neighbourhood(&position)?.solution.is_imported;
        }
        let moves = problem.question.all_moves.then_some(moves);
        Ok(Analysis { line, moves, is_imported, ..solution.into() })
    }

    /// As [`answer`](Self::answer), with all the search that the position has taken.
    pub fn answer_with_cost(&self, problem: &Problem) -> Result<Analysis, StoreError> {
        let total_nodes = Some(self.total_nodes(&problem.position)?);
        Ok(Analysis { total_nodes, ..self.answer(problem)? })
    }

    /// What to decide next for `problem`, in any order; nothing once it is answered.
    ///
    /// What follows for its position from the children is stored on the way.
    pub fn open_claims(&mut self, problem: &Problem) -> Result<Vec<Claim>, StoreError> {
        let Problem { position, question: Question { goal, all_moves, line } } = *problem;
        self.derive(&position)?;
        let Neighbourhood { solution, moves, .. } = self.neighbourhood(&position)?;
        let open_moves = position
            .children()
            .zip(moves)
            .filter(|&(_, (_, bounds))| all_moves && !goal.is_settled_by(bounds));
        let mut claims: Vec<_> =
            open_moves.map(|((_, position), _)| Claim { position, goal: -goal }).collect();
        if claims.is_empty() {
            claims.extend(match line {
                true => match self.line(&position) {
                    Err(StoreError::BrokenLine(cause)) => {
                        return self.find_break(&position).and(Err(cause.into()));
                    }
                    line => line?.1,
                },
                false => Claim { position, goal }.beyond(solution.bounds),
            });
        }
        Ok(claims)
    }

    /// Stores what follows for `position` from its children.
    fn derive(&mut self, position: &Position) -> Result<(), StoreError> {
        let derived = Fact::of_moves(position, &self.children(position)?);
        derived.map_or(Ok(()), |derived| self.add(&Key::of(position), derived).map(drop))
    }

    /// Derives bounds back along the line from `root`, whose steps do not fit together, until that
    /// fails with a contradiction at one position.
    fn find_break(&mut self, root: &Position) -> Result<(), StoreError> {
        let mut line = vec![*root];
        loop {
            let last = line[line.len() - 1];
            let best = self.solution(&last)?.best;
            let next = last.children().find(|&(turn, _)| best.is_none_or(|best| best == turn));
            let Some((_, next)) = next else { break };
            line.push(next);
        }
        for position in line.iter().rev() {
            self.derive(position)?;
            self.solution(position)?;
        }
        Ok(())
    }

    /// Perfect play from `position` if all of it is proven, or else the first claim that it lacks.
    fn line(&self, position: &Position) -> Result<(Option<Vec<Move>>, Option<Claim>), StoreError> {
        let mut lacking = None;
        let question = Question { goal: Goal::EXACT, all_moves: false, line: true };
        let analysis = analyse(position, question, |&position: &Position, goal| {
            let solution = self.solution(&position)?;
            lacking = lacking.or(Claim { position, goal }.beyond(solution.bounds));
            Ok::<_, StoreError>(solution)
        })?;
        let lacking = lacking.filter(|_| analysis.line.is_none());
        Ok((analysis.line, lacking))
    }

    fn neighbourhood(&self, position: &Position) -> Result<Neighbourhood, StoreError> {
        let (mut fact, children) = (self.fact(position)?, self.children(position)?);
        if let Some(derived) = Fact::of_moves(position, &children) {
            fact =
                fact.merged(derived).ok_or_else(|| self.contradiction(position, fact, derived))?;
        }
        let is_imported = fact.is_imported() || children.iter().any(|child| child.1.is_imported());
        let mut moves: Moves = children.iter().map(|(turn, fact)| (*turn, -fact.bounds)).collect();
        // No move beats the position, and the stored one reaches its lower bound.
        let lowest = Bounds::unknown(position.size()).lower();
        for (turn, bounds) in &mut moves {
            let lower = if fact.best == Some(*turn) { fact.bounds.lower() } else { lowest };
            let implied = Bounds::new(lower, fact.bounds.upper()).expect("the bounds are ordered");
            *bounds = bounds.intersect(implied).ok_or_else(|| {
                let of_move = Fact { bounds: *bounds, upper_source: SourceId::DERIVED, ..fact };
                self.contradiction(position, fact, of_move)
            })?;
        }
        // When every move loses everything, any of them is best.
        let any_move = moves.first().filter(|_| fact.bounds.upper() == lowest).map(|first| first.0);
        let solution =
            Solution { bounds: fact.bounds, best: fact.best.or(any_move), nodes: 0, is_imported };
        Ok(Neighbourhood { solution, moves })
    }
}
