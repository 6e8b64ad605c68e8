//! The discs lost at each move of a game, its mistakes, and the move where its result turned.

#[cfg(feature = "cluster")]
mod habits;
mod record;
mod search;
mod summary;
#[cfg(test)]
mod tests;
mod turning;
mod turning_search;

use std::cmp::{Ordering, Reverse};

use super::{Advice, Opinion, move_between};
use crate::game::{Bounds, Color, Move, Position};
#[cfg(feature = "cluster")]
pub(crate) use habits::{BadHabit, Habit};
pub(crate) use record::result_name;
pub(crate) use summary::{Losses, Mistake, PlayerSummary, Summary};
pub(super) use turning::decided;
pub(crate) use turning::{Rivals, TurningPoint};
pub(crate) use turning_search::Effort;

/// An estimated loss is a mistake only if it is more than this many times its error, and more than
/// the discs by which a search's scores go from one to the next.
const MARGIN: f64 = 1.5;
const SCORE_STEP: f64 = 2.0;

/// Two searches of one position's moves misjudge it alike, so the error of their difference is only
/// this share of what it would be if they were independent.
const UNSHARED: f64 = 0.7;

/// The most mistakes that a review lists as its largest.
const LISTED: usize = 5;

/// A number of discs, and how far to trust it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Discs {
    Proven(i32),
    Estimated(i32),
}

impl Discs {
    pub fn proven(self) -> Option<i32> {
        if let Self::Proven(discs) = self { Some(discs) } else { None }
    }

    pub fn estimated(self) -> Option<i32> {
        if let Self::Estimated(discs) = self { Some(discs) } else { None }
    }

    /// The number, of either kind.
    pub fn count(self) -> i32 {
        let (Self::Proven(discs) | Self::Estimated(discs)) = self;
        discs
    }
}

/// A game with the best that could be said of each position.
#[derive(Clone, Debug)]
pub(crate) struct Review {
    /// Never empty.
    pub positions: Vec<(Position, Advice)>,
    /// The opinion of each move played, at the depth of the advice on the position before it.
    played: Vec<Option<Opinion>>,
    rivals: Rivals,
    pub turning_point: Option<TurningPoint>,
}

/// One move of a reviewed game.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step<'a> {
    /// Where it stands among the review's moves, from 0.
    pub index: usize,
    pub position: Position,
    pub advice: &'a Advice,
    pub played: Move,
    /// What is proven of the move played, for the side that played it.
    pub bounds: Bounds,
    /// The estimate of that move, unless its value is proven.
    pub estimate: Option<Opinion>,
    /// The value of that move, or else the estimate of it.
    pub score: i32,
    /// The move that would have kept the result, if this one is the turning point.
    pub saving: Option<Move>,
}

/// Whether moves `a` and `b` of `position` lead to the same position, up to symmetry.
fn are_alike(position: &Position, a: Move, b: Move) -> bool {
    let after = |turn| position.play(turn).map(|child| child.canonical().0);
    after(a) == after(b)
}

/// The number that players give the move at `position`: 1 for the first disc placed in a game.
pub(super) fn move_number(position: &Position) -> i32 {
    i32::from(position.size().squares()) - 3 - position.empties() as i32
}

/// The largest estimated loss with `error` that is no mistake.
fn excused(error: f64) -> f64 {
    (MARGIN * error).max(SCORE_STEP)
}

impl<'a> Step<'a> {
    fn new(
        index: usize,
        (position, advice): (Position, &'a Advice),
        (played, bounds): (Move, Bounds),
        opinion: Option<Opinion>,
    ) -> Self {
        let estimate = opinion.and_then(|opinion| opinion.within(bounds));
        let score = estimate.map_or(bounds.lower().discs(), |estimate| estimate.score);
        Self { index, position, advice, played, bounds, estimate, score, saving: None }
    }

    pub fn number(&self) -> i32 {
        move_number(&self.position)
    }

    /// Whether the move played is the one advised, or its mirror image.
    fn is_advised(&self) -> bool {
        self.advice.best().is_some_and(|best| are_alike(&self.position, best, self.played))
    }

    /// By how much the best move looks better, whether or not that is beyond the error.
    fn gap(&self) -> i32 {
        if self.is_advised() { 0 } else { (self.advice.score() - self.score).max(0) }
    }

    /// The standard deviation of an estimated loss. `None` if the loss is proven.
    pub fn loss_error(&self) -> Option<f64> {
        let position = &self.position;
        let is_forced = position.children().all(|(turn, _)| are_alike(position, turn, self.played));
        match (self.advice.estimate, self.estimate) {
            _ if is_forced => None,
            (None, _) if self.is_advised() => None,
            (Some(best), Some(played)) if best.is_from_book == played.is_from_book => {
                Some(UNSHARED * best.error.hypot(played.error))
            }
            (Some(best), Some(played)) => Some(best.error.hypot(played.error)),
            (best, played) => best.or(played).map(|opinion| opinion.error),
        }
    }

    /// How much worse the move is than the best. An estimated loss within its error counts as none,
    /// except at the turning point, which has had a search of its own.
    pub fn loss(&self) -> Discs {
        let is_certain = self.advice.proven.bounds.lower() > self.bounds.upper();
        match self.loss_error() {
            None => Discs::Proven(self.gap()),
            Some(_) if self.saving.is_some() => Discs::Estimated(self.gap().max(SCORE_STEP as i32)),
            Some(error) if is_certain || f64::from(self.gap()) > excused(error) => {
                Discs::Estimated(self.gap())
            }
            Some(_) => Discs::Estimated(0),
        }
    }

    pub fn is_mistake(&self) -> bool {
        self.loss().count() > 0
    }

    /// Whether a longer search could well change whether the move is called a mistake.
    fn is_doubtful(&self) -> bool {
        let near = |error: f64| 0.6 * excused(error)..=1.5 * excused(error);
        self.loss_error().is_some_and(|error| near(error).contains(&self.gap().into()))
    }

    /// The move that should have been played, if this one is a mistake.
    pub fn better(&self) -> Option<Move> {
        self.saving.or(self.advice.best()).filter(|_| self.is_mistake())
    }

    /// A move proven to be as good as any: the one played, if that is.
    pub fn proven_best(&self) -> Option<Move> {
        match self.loss() {
            Discs::Proven(0) => Some(self.played),
            _ => self.advice.proven.best.filter(|_| self.advice.estimate.is_none()),
        }
    }

    /// Whether its player wins, draws or loses with the best move, and with the move played. An
    /// estimate that is within its error of zero counts as a draw, where the bounds allow one.
    pub fn results(&self) -> [Ordering; 2] {
        let result = |score: i32, estimate: Option<Opinion>, bounds: Bounds| {
            let is_even = estimate.is_some_and(|it| f64::from(score.abs()) <= it.error);
            let score = if is_even { 0 } else { score };
            score.clamp(bounds.lower().discs(), bounds.upper().discs()).cmp(&0)
        };
        [
            result(self.advice.score(), self.advice.estimate, self.advice.proven.bounds),
            result(self.score, self.estimate, self.bounds),
        ]
    }

    /// Whether it is a mistake that changed who wins.
    pub fn turns_result(&self) -> bool {
        self.is_mistake() && self.results()[0] > self.results()[1]
    }

    /// Whether both [`results`](Self::results) are proven.
    pub fn has_proven_results(&self) -> bool {
        decided(self.advice.proven.bounds).and(decided(self.bounds)).is_some()
    }
}

impl Review {
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> {
        self.positions.windows(2).enumerate().map(|(index, pair)| {
            let ((position, advice), (next, reply)) = (&pair[0], &pair[1]);
            let played = move_between(position, next).expect("a game is legal");
            let opinion = self.played[index].or(reply.estimate.map(|it| it.before(played)));
            let turn = (played, -reply.proven.bounds);
            let saving = self.turning_point.filter(|it| it.index == index).map(|it| it.better);
            Step { saving, ..Step::new(index, (*position, advice), turn, opinion) }
        })
    }

    /// The few mistakes that lost the most, largest first.
    pub fn largest_mistakes(&self) -> Vec<Step<'_>> {
        let mut mistakes = Vec::from_iter(self.steps().filter(Step::is_mistake));
        mistakes.sort_by_key(|step| Reverse(step.loss().count()));
        mistakes.truncate(LISTED);
        mistakes
    }

    /// The discs that `side` is proven to have lost, and those more that it is estimated to have,
    /// unless the loss of its every move is proven.
    pub fn lost_by(&self, side: Color) -> (i32, Option<i32>) {
        let losses = || self.steps().filter(|step| step.position.side() == side).map(|s| s.loss());
        let estimated = losses().filter_map(Discs::estimated).reduce(|sum, more| sum + more);
        (losses().filter_map(Discs::proven).sum(), estimated)
    }

    /// Black's score, if the game was played out.
    pub fn result(&self) -> Option<i32> {
        let (last, _) = self.positions.last()?;
        let discs = last.final_score()?.discs();
        Some(if last.side() == Color::Black { discs } else { -discs })
    }

    pub fn nodes(&self) -> u64 {
        self.positions.iter().map(|(_, advice)| advice.proven.nodes).sum()
    }
}
