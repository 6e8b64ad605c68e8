//! A job on its way from a client to a database, in flat memory at both ends.

use std::io;

use super::{Spool, wire};
use crate::store::{Budget, Problem, Submission};

const QUESTIONS_PER_MESSAGE: usize = 10_000;

/// A [`Submission`] of any length.
pub(crate) struct Upload {
    /// If not empty, a second upload with this name makes no second job.
    pub request: String,
    pub priority: i32,
    pub budget: Budget,
    questions: Spool<wire::Question>,
    count: usize,
}

impl Upload {
    pub fn new(request: String, priority: i32) -> Self {
        Self { request, priority, budget: Budget::default(), questions: Spool::new(), count: 0 }
    }

    /// Adds a problem, with the submitter's number for it.
    pub fn push(&mut self, problem: (u64, Problem)) -> io::Result<()> {
        self.count += 1;
        self.questions.push(&problem.into())
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn problems(&self) -> impl Iterator<Item = io::Result<(u64, Problem)>> + use<> {
        self.questions.read().map(|question| question?.try_into().map_err(io::Error::other))
    }

    /// The stream of a `Submit` call. If it ends early, its `total` has it refused.
    pub(super) fn messages(&self) -> impl Iterator<Item = wire::SubmitRequest> + Send + use<> {
        let (request_id, priority, total) =
            (self.request.clone(), self.priority, self.count as u64);
        let budget = Some(self.budget.into());
        let mut questions = self.questions.read();
        std::iter::from_fn(move || {
            let part =
                questions.by_ref().take(QUESTIONS_PER_MESSAGE).collect::<io::Result<Vec<_>>>();
            let questions = part.inspect_err(|error| tracing::error!("{error}")).ok()?;
            let request_id = request_id.clone();
            (!questions.is_empty()).then_some(wire::SubmitRequest {
                request_id,
                priority,
                questions,
                total,
                budget,
            })
        })
    }
}

impl TryFrom<&Submission> for Upload {
    type Error = io::Error;

    fn try_from(job: &Submission) -> io::Result<Self> {
        let mut upload = Self::new(job.request.clone(), job.priority);
        upload.budget = job.budget;
        job.problems.iter().try_for_each(|&problem| upload.push(problem))?;
        Ok(upload)
    }
}
