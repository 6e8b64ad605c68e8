//! The searches of a review: the move played and the best move, side by side at the same depth.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

use super::{Effort, Review, Step, TurningPoint, are_alike, turning_search::Leads};
use crate::{
    analysis::{
        Advice, Advisor, Analysis, BookError, Contradiction, Limits, Opinion, move_between,
        path::join,
        study::{Pass, Study},
        tighten,
    },
    game::{Move, Position},
    search::{Control, Solution},
};

/// A move whose verdict is in doubt may take this many times the ordinary time.
const PATIENCE: u32 = 4;

/// A position of a game, and the position after the move that was played there.
pub(super) struct Comparison {
    before: Study,
    played: Move,
    after: Study,
    /// The book's opinion of the move played.
    book: Option<Opinion>,
}

impl Comparison {
    /// Whether the search itself would play that move, and so has scored it already.
    fn is_agreed(&self) -> bool {
        let best = self.before.search.and_then(|opinion| opinion.best);
        !self.before.is_exact()
            && best.is_some_and(|best| are_alike(&self.before.position, best, self.played))
    }

    /// The opinions of the position and of the move played.
    fn opinions(&self) -> (Option<Opinion>, Option<Opinion>) {
        let search = match self.is_agreed() {
            true => self.before.search.map(|it| Opinion { best: Some(self.played), ..it }),
            false => self.after.search.map(|it| it.before(self.played)),
        };
        let played = Opinion::surer(self.book, search);
        let best = Opinion::surer(self.before.book, self.before.search);
        // Searched alone, the move played may come out ahead of the one that was preferred to it.
        let best = best.map(|best| match played {
            Some(it) if it.score > best.score && it.is_from_book == best.is_from_book => it,
            _ => best,
        });
        (best, played)
    }

    /// What `look` makes of the move as it stands.
    pub fn with_step<T>(&self, look: impl FnOnce(Step) -> T) -> T {
        let (best, played) = self.opinions();
        let advice = Advice::new(self.before.proven.clone(), best);
        let turn = (self.played, -self.after.proven.bounds);
        look(Step::new(0, (self.before.position, &advice), turn, played))
    }

    fn is_doubtful(&self) -> bool {
        let (best, _) = self.opinions();
        self.with_step(|step| {
            // A search that overrates the move played, as a proof shows, may have missed a better one.
            let is_belied = |it: Opinion| f64::from(it.score - step.advice.score()) > it.error;
            best.is_some_and(is_belied) || step.is_doubtful()
        })
    }
}

impl Advisor<'_> {
    /// Reviews `game`: it looks for the turning point, and then goes through the moves.
    pub fn review(
        &mut self,
        game: &[Position],
        effort: Effort,
        limits: Limits,
        begin: impl FnMut(&Position),
    ) -> Result<Review, BookError> {
        let leads = self.find_leads(game, effort, limits)?;
        self.review_moves(game, leads, effort.exact, limits, begin)
    }

    /// Positions of up to `exact` empties are solved however long that takes. Each of the others
    /// gets the time in `limits`, and more if its verdict is in doubt, which adds at most half to
    /// their total. `begin` is told of each position in turn.
    pub fn review_moves(
        &mut self,
        game: &[Position],
        Leads { rivals, proven: decided }: Leads,
        exact: u32,
        limits: Limits,
        mut begin: impl FnMut(&Position),
    ) -> Result<Review, BookError> {
        let early = game.iter().filter(|position| position.empties() > exact).count();
        let mut reserve = (limits.time / 2).saturating_mul(early as u32);
        // From the end, so that each search finds the move played already in the table.
        let (mut proven, mut best, mut played) = (Vec::<Analysis>::new(), Vec::new(), Vec::new());
        for (index, position) in game.iter().enumerate().rev() {
            begin(position);
            let time = if position.empties() <= exact { Duration::MAX } else { limits.time };
            let limits = Limits { time, ..limits };
            let Some((next, known)) = game.get(index + 1).zip(proven.last()) else {
                let advice = self.advise(position, limits)?;
                proven.push(advice.proven);
                best.push(advice.estimate);
                continue;
            };
            let started = Instant::now();
            let extra = time.saturating_mul(PATIENCE - 1).min(reserve);
            let found = self.compare(position, (next, known.clone()), limits, extra)?;
            reserve = reserve.saturating_sub(started.elapsed().saturating_sub(time));
            let opinions = found.opinions();
            best.push(opinions.0);
            played.push(opinions.1);
            proven.pop();
            proven.extend([found.after.proven, found.before.proven]);
        }
        proven.reverse();
        played.reverse();
        for ((position, proven), decided) in game.iter().zip(&mut proven).zip(decided) {
            let Analysis { bounds, best, nodes, is_imported, .. } = decided;
            proven.narrow(position, Solution { bounds, best, nodes, is_imported })?;
            proven.nodes += nodes;
        }
        tighten(game, &mut proven)?;
        let turning_point = TurningPoint::of(game, &proven, &rivals);
        let advice = proven.into_iter().zip(best.into_iter().rev());
        let advice = advice.map(|(proven, opinion)| Advice::new(proven, opinion));
        let positions = game.iter().copied().zip(advice).collect();
        Ok(Review { positions, played, rivals, turning_point })
    }

    /// Searches `position`, and the `next` one if it does not follow the best move. It goes on for
    /// up to `extra` beyond the time in `limits` while the verdict is in doubt.
    pub(super) fn compare(
        &mut self,
        position: &Position,
        (next, proven): (&Position, Analysis),
        limits: Limits,
        extra: Duration,
    ) -> Result<Comparison, BookError> {
        let played = move_between(position, next).expect("a game is legal");
        let book = self.book.opening(position)?.of_move(played).score;
        let mut pair = Comparison {
            before: self.begin(position)?,
            played,
            after: Study { position: *next, proven, book: None, search: None },
            book: book.map(|score| score.opinion(Some(played))),
        };
        join(&mut pair.before.proven, played, &mut pair.after.proven)
            .ok_or(Contradiction(*position))?;

        let (started, is_doubtful) = (Instant::now(), AtomicBool::new(false));
        let is_over = || {
            (limits.is_stopped)() || started.elapsed() >= limits.time && !is_doubtful.load(Relaxed)
        };
        let patient = Limits::new(limits.time.saturating_add(extra), &is_over);
        patient.enforce(|limited| {
            // The first pass is never stopped, or there would be nothing to compare.
            let mut control = &Control::default();
            let series = Pass::series(position.empties(), &limits);
            for &pass in &series {
                let pass = pair.before.next(pass, &series);
                let earlier = (pair.before.search, pair.after.search);
                self.deepen(&mut pair.before, pass, control)?;
                if !pair.is_agreed() {
                    self.deepen(&mut pair.after, pass.after(played), control)?;
                }
                if control.is_stopped() {
                    // One of the two searches may have ended, but it has nothing to be compared with.
                    (pair.before.search, pair.after.search) = earlier;
                    break;
                }
                is_doubtful.store(pair.is_doubtful(), Relaxed);
                control = limited;
            }
            Ok::<_, BookError>(())
        })?;
        Ok(pair)
    }
}
