//! One position's analysis as a user asks for it: perhaps with every move, perhaps with a line.

use std::time::Instant;

use super::{Advice, Advisor, BookError, Limits, Opinion, Survey, line};
use crate::game::{Move, Position};

/// A line takes one part in this many of the time.
const LINE_SHARE: u32 = 5;

/// A line that starts in a book is searched at least this deep where it leaves it.
const PLIES_AFTER_BOOK: u32 = 8;

/// What is wanted besides the position's own value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extras {
    pub all_moves: bool,
    pub line: bool,
}

impl Advisor<'_> {
    /// Analyses `position` within `limits`. `progress` is told of each depth but the last.
    pub fn analyze(
        &mut self,
        position: &Position,
        extras: Extras,
        limits: Limits,
        mut progress: impl FnMut(&Advice),
    ) -> Result<Survey, BookError> {
        let (started, kept) = (Instant::now(), limits.time / LINE_SHARE * u32::from(extras.line));
        let first = Limits { time: limits.time - kept, ..limits };
        let mut survey = if extras.all_moves {
            self.survey(position, first, |so_far| progress(&so_far.advice))?
        } else {
            let advice = self.advise_aloud(position, first, progress)?;
            Survey::without_moves(self.book, position, advice)?
        };
        if !extras.line {
            return Ok(survey);
        }
        let rest =
            Limits { time: limits.time.saturating_sub(started.elapsed()).max(kept), ..limits };
        let Advice { proven, estimate } = &mut survey.advice;
        if let Some(value) = proven.bounds.value() {
            rest.enforce(|control| {
                let mut prove =
                    |at: &Position, goal| self.book.prove(self.solver, at, goal, control);
                proven.line = line::follow(position, value, proven.best, &mut prove)?;
                proven.nodes += control.nodes();
                Ok::<_, BookError>(())
            })?;
        } else if let Some(estimate) = *estimate {
            survey.line = Some(self.likely_line(position, estimate, rest, &mut proven.nodes)?);
        }
        Ok(survey)
    }

    /// The play that `opinion` of `start` expects, as far as it looked. Each position is searched
    /// again, mostly from the table, and the line ends where the time allows too little of that.
    fn likely_line(
        &mut self,
        start: &Position,
        opinion: Opinion,
        limits: Limits,
        nodes: &mut u64,
    ) -> Result<Vec<Move>, BookError> {
        let (started, mut position, mut line) = (Instant::now(), *start, Vec::new());
        let (mut best, mut depth) = (opinion.best, opinion.depth);
        let mut is_in_book = opinion.is_from_book;
        while let Some((turn, next)) = best.and_then(|it| Some((it, position.play(it).ok()?))) {
            line.push(turn);
            position = next;
            depth = match is_in_book {
                true => PLIES_AFTER_BOOK.min(limits.depth),
                false => depth.saturating_sub((turn != Move::Pass).into()),
            };
            if depth == 0 {
                break;
            }
            let time = limits.time.saturating_sub(started.elapsed()) / 3;
            let advice = self.advise(&position, Limits { time, depth, exact: depth, ..limits })?;
            *nodes += advice.proven.nodes;
            is_in_book = advice.estimate.is_some_and(|it| it.is_from_book);
            let is_sound = is_in_book || advice.estimate.is_none_or(|it| 2 * it.depth >= depth);
            best = advice.best().filter(|_| is_sound);
        }
        Ok(line)
    }
}
