//! Best effort within limits: proofs and books first, then ever deeper estimates, and last a proof.

use super::{
    Advice, Analysis, Book, BookError, Limits,
    study::{Pass, Study, estimate},
};
use crate::{
    game::{Goal, Position},
    search::{Control, Solver},
};

/// A solver with a database's proofs and books in front of it.
pub(crate) struct Advisor<'a> {
    pub solver: &'a mut Solver,
    pub book: &'a mut dyn Book,
}

impl Advisor<'_> {
    /// The best that can be said of `position` within `limits`.
    pub fn advise(&mut self, position: &Position, limits: Limits) -> Result<Advice, BookError> {
        self.advise_aloud(position, limits, |_| {})
    }

    /// As [`advise`](Self::advise). `progress` is told how things stand after each depth but the last.
    pub fn advise_aloud(
        &mut self,
        position: &Position,
        limits: Limits,
        mut progress: impl FnMut(&Advice),
    ) -> Result<Advice, BookError> {
        let mut studies = [self.begin(position)?];
        let passes = Pass::series(position.empties(), &limits);
        self.deepen_together(&mut studies, &passes, limits, |studies| {
            progress(&studies[0].advice());
            Ok(())
        })?;
        Ok(studies[0].advice())
    }

    /// What is known of `position` before any search.
    pub(super) fn begin(&self, position: &Position) -> Result<Study, BookError> {
        let (proven, book) = (self.book.recall(position)?, self.book.opening(position)?.opinion());
        Ok(Study { position: *position, proven, book, search: None })
    }

    /// Makes each of `passes` on all `studies` before the next, and tells `progress` between two.
    pub(super) fn deepen_together(
        &mut self,
        studies: &mut [Study],
        passes: &[Pass],
        limits: Limits,
        mut progress: impl FnMut(&[Study]) -> Result<(), BookError>,
    ) -> Result<(), BookError> {
        limits.enforce(|limited| {
            // The first pass is never stopped, or there might be no move to give.
            let mut control = &Control::default();
            for (made, &pass) in (1..).zip(passes) {
                for study in studies.iter_mut() {
                    self.deepen(study, study.next(pass, passes), control)?;
                }
                control = limited;
                if made == passes.len()
                    || control.is_stopped()
                    || studies.iter().all(Study::is_done)
                {
                    break;
                }
                progress(studies)?;
            }
            Ok(())
        })
    }

    /// Makes `pass` on `study`, unless its value and its move are proven or `control` has stopped.
    pub(super) fn deepen(
        &mut self,
        study: &mut Study,
        pass: Pass,
        control: &Control,
    ) -> Result<(), BookError> {
        if study.is_done() || control.is_stopped() {
            return Ok(());
        }
        let (position, nodes_before) = (&study.position, control.nodes());
        match pass {
            Pass::Prove => self.narrow(position, &mut study.proven, Goal::EXACT, control)?,
            Pass::Estimate { depth, rung } => {
                let found = estimate(self.solver, position, (depth, rung), study.search, control);
                study.search = found.or(study.search);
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
