//! The discs lost at each move of a game, and the move where its result turned.

use std::{cmp::Ordering, time::Duration};

use super::{Advice, Advisor, BookError, Limits, Opinion, advice::within, move_between, tighten};
use crate::game::{Bounds, Color, Move, Position};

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
    /// The value of that move, or else the estimate of it.
    pub score: i32,
}

impl Step<'_> {
    /// The number that players give the move: 1 for the first disc placed in a game.
    pub fn number(&self) -> i32 {
        i32::from(self.position.size().squares()) - 3 - self.position.empties() as i32
    }

    /// How much worse the move is than the best.
    pub fn loss(&self) -> Discs {
        let is_forced = self.position.children().count() == 1;
        let loss = (self.advice.score() - self.score).max(0);
        match self.advice.estimate.is_none() && self.bounds.value().is_some() {
            _ if is_forced => Discs::Proven(0),
            true => Discs::Proven(loss),
            false => Discs::Estimated(loss),
        }
    }

    /// A move proven to be as good as any: the one played, if that is.
    pub fn proven_best(&self) -> Option<Move> {
        match self.loss() {
            Discs::Proven(0) => Some(self.played),
            _ => self.advice.proven.best.filter(|_| self.advice.estimate.is_none()),
        }
    }

    /// Whether its player wins, draws or loses with the best move, and with the move played.
    pub fn results(&self) -> [Ordering; 2] {
        [self.advice.score().cmp(&0), self.score.cmp(&0)]
    }

    /// Whether both [`results`](Self::results) are proven.
    pub fn has_proven_results(&self) -> bool {
        let is_decided = |b: Bounds| b.lower().discs().signum() == b.upper().discs().signum();
        is_decided(self.advice.proven.bounds) && is_decided(self.bounds)
    }
}

impl Review {
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> {
        self.positions.windows(2).enumerate().map(|(index, pair)| {
            let ((position, advice), (next, reply)) = (&pair[0], &pair[1]);
            let played = move_between(position, next).expect("a game is legal");
            let (bounds, score) = (-reply.proven.bounds, -reply.score());
            Step { index, position: *position, advice, played, bounds, score }
        })
    }

    /// The last move that changed who wins.
    pub fn turning_point(&self) -> Option<Step<'_>> {
        self.steps().rfind(|step| step.results()[0] > step.results()[1])
    }

    /// The discs that `side` is proven to have lost, and those more that it is estimated to have.
    pub fn lost_by(&self, side: Color) -> (i32, i32) {
        let losses = self.steps().filter(|step| step.position.side() == side).map(|s| s.loss());
        losses.fold((0, 0), |(proven, estimated), loss| {
            (proven + loss.proven().unwrap_or(0), estimated + loss.estimated().unwrap_or(0))
        })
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

impl Advisor<'_> {
    /// Reviews `game`. Positions of up to `exact` empties are solved however long that takes, and
    /// each of the others gets the time in `limits`. `begin` is told of each position in turn.
    pub fn review(
        &mut self,
        game: &[Position],
        exact: u32,
        limits: Limits,
        mut begin: impl FnMut(&Position),
    ) -> Result<Review, BookError> {
        // From the end, so that each search finds the move played already in the table.
        let (mut proven, mut opinions) = (Vec::new(), Vec::new());
        for position in game.iter().rev() {
            begin(position);
            let time = if position.empties() <= exact { Duration::MAX } else { limits.time };
            let advice = self.advise(position, Limits { time, ..limits })?;
            proven.push(advice.proven);
            opinions.push(advice.estimate);
        }
        proven.reverse();
        tighten(game, &mut proven)?;

        let mut positions: Vec<(Position, Advice)> = Vec::new();
        for ((position, proven), opinion) in game.iter().zip(proven).rev().zip(opinions) {
            let played = positions.last().and_then(|(next, reply)| {
                let turn = move_between(position, next)?;
                Some((turn, within(-reply.score(), proven.of_move(turn)?)))
            });
            // What followed the move played says more of it than the search before it could.
            let opinion = opinion.map(|opinion| match played {
                Some((best, score)) if best == opinion.best || score >= opinion.score => {
                    Opinion { score, best, ..opinion }
                }
                _ => opinion,
            });
            positions.push((*position, Advice::new(proven, opinion)));
        }
        positions.reverse();
        Ok(Review { positions })
    }
}
