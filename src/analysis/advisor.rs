//! Best effort within limits: the book first, then ever deeper estimates, and last a proof.

use super::{Advice, Analysis, Book, BookError, Limits, Opinion};
use crate::{
    game::{Goal, Move, Position},
    search::{Control, Solver},
};

/// Iterative deepening ends this many plies short of the end of the game.
const SHORTFALL: u32 = 12;

/// The empties from which each rung of selective search costs much less than the proof.
const RUNG_EMPTIES: [u32; 4] = [14, 18, 24, 32];

/// One search in a position's series.
#[derive(Clone, Copy)]
enum Pass {
    Estimate { depth: u32, rung: u32 },
    Prove,
}

/// The searches of a position with `empties`, cheapest first. The first takes microseconds.
fn passes(empties: u32, limits: &Limits) -> Vec<Pass> {
    let reaches_end = empties <= limits.endgame();
    let deepest = if reaches_end { empties.saturating_sub(SHORTFALL).max(2) } else { limits.depth };
    let deepest = deepest.min(empties).max(1);
    let midgame = (2..deepest).step_by(2).chain([deepest]);
    let mut passes: Vec<_> = midgame.map(|depth| Pass::Estimate { depth, rung: 0 }).collect();
    if reaches_end {
        let rungs = (0..).zip(RUNG_EMPTIES).filter(|&(_, least)| (least..64).contains(&empties));
        passes.extend(rungs.map(|(rung, _)| Pass::Estimate { depth: empties, rung }));
        passes.push(Pass::Prove);
    }
    passes
}

/// A position under study.
struct Study {
    position: Position,
    proven: Analysis,
    opinion: Option<Opinion>,
    passes: std::vec::IntoIter<Pass>,
}

impl Study {
    fn advice(&self) -> Advice {
        Advice::new(self.proven.clone(), self.opinion)
    }
}

/// A solver with a book in front of it.
pub(crate) struct Advisor<'a> {
    pub solver: &'a mut Solver,
    pub book: &'a mut dyn Book,
}

impl Advisor<'_> {
    /// The best that can be said of `position` within `limits`.
    pub fn advise(&mut self, position: &Position, limits: Limits) -> Result<Advice, BookError> {
        Ok(self.advise_each(&[*position], limits, |_| {})?.remove(0))
    }

    /// As [`advise`](Self::advise) for several positions, which are deepened side by side.
    /// `progress` is told how things stand after each depth but the last.
    pub fn advise_each(
        &mut self,
        positions: &[Position],
        limits: Limits,
        mut progress: impl FnMut(&[Advice]),
    ) -> Result<Vec<Advice>, BookError> {
        let begin = |&position: &Position| {
            let passes = passes(position.empties(), &limits).into_iter();
            Ok(Study { position, proven: self.book.recall(&position)?, opinion: None, passes })
        };
        let mut studies = positions.iter().map(begin).collect::<Result<Vec<_>, BookError>>()?;
        let is_open =
            |study: &Study| study.proven.bounds.value().is_none() && study.passes.len() > 0;
        limits.enforce(|limited| {
            // The first pass is never stopped, or there might be no move to give.
            let mut control = &Control::default();
            loop {
                for study in studies.iter_mut().filter(|study| is_open(study)) {
                    self.deepen(study, control)?;
                }
                let advice: Vec<_> = studies.iter().map(Study::advice).collect();
                control = limited;
                if control.is_stopped() || !studies.iter().any(is_open) {
                    return Ok(advice);
                }
                progress(&advice);
            }
        })
    }

    /// Makes the next pass of `study`.
    fn deepen(&mut self, study: &mut Study, control: &Control) -> Result<(), BookError> {
        let (position, nodes_before) = (&study.position, control.nodes());
        match study.passes.next().filter(|_| !control.is_stopped()) {
            None => {}
            Some(Pass::Prove) => self.narrow(position, &mut study.proven, Goal::EXACT, control)?,
            Some(Pass::Estimate { depth, rung }) => {
                let guess = study.opinion.map_or(0, |opinion| opinion.score);
                if let Some(found) =
                    self.solver.estimate_at(position, (depth, rung), guess, control)
                {
                    let earlier = study.opinion.map(|opinion| opinion.best);
                    let best = found.best.or(earlier).or(first_move(position));
                    let (score, confidence) = (found.discs, Solver::confidence(rung));
                    study.opinion = best.map(|best| Opinion { score, best, depth, confidence });
                    // A wipe-out that is in sight is quicker to prove than to look at again.
                    let is_wipe_out = score.abs() == i32::from(position.size().squares());
                    if is_wipe_out && matches!(study.passes.as_slice(), [.., Pass::Prove]) {
                        study.passes = vec![Pass::Prove].into_iter();
                    }
                }
            }
        }
        study.proven.nodes += control.nodes() - nodes_before;
        Ok(())
    }

    /// Adds to `proven` what a search for `goal` proves of `position`.
    pub(super) fn narrow(
        &mut self,
        position: &Position,
        proven: &mut Analysis,
        goal: Goal,
        control: &Control,
    ) -> Result<(), BookError> {
        Ok(proven.narrow(position, self.book.prove(self.solver, position, goal, control)?)?)
    }
}

fn first_move(position: &Position) -> Option<Move> {
    position.children().next().map(|(turn, _)| turn)
}
