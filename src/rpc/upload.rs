//! A job on its way from a client to a database, in flat memory at both ends.

use std::{hash::Hash, io};

use prost::Message;
use xxhash_rust::xxh3::Xxh3;

use super::wire;
use crate::store::{Budget, Problem, Submission};
use crate::system::spool::{Spool, Spooled};

/// Both ends judge progress by whole messages, so they are small enough for a slow link.
const BYTES_PER_MESSAGE: usize = 32 << 10;

/// A protocol buffer as a spool holds it, after its length.
pub(crate) struct Framed<M>(pub M);

impl<M: Message + Default> Spooled for Framed<M> {
    fn put(&self, page: &mut Vec<u8>) {
        self.0.encode_length_delimited(page).expect("a vector grows");
    }

    fn take(page: &mut &[u8]) -> Option<Self> {
        M::decode_length_delimited(page).ok().map(Self)
    }
}

/// A [`Submission`] of any length.
pub(crate) struct Upload {
    /// If not empty, a second upload with this name makes no second job.
    pub request: String,
    pub priority: i32,
    pub budget: Budget,
    questions: Spool<Framed<wire::Question>>,
    count: usize,
}

impl Upload {
    pub fn new(request: String, priority: i32) -> Self {
        Self { request, priority, budget: Budget::default(), questions: Spool::new(), count: 0 }
    }

    /// Adds a problem, with the submitter's number for it.
    pub fn push(&mut self, problem: (u64, Problem)) -> io::Result<()> {
        self.push_annotated(problem, Vec::new())
    }

    /// As [`push`](Self::push), with bytes that come back with the result.
    pub fn push_annotated(
        &mut self,
        problem: (u64, Problem),
        annotation: Vec<u8>,
    ) -> io::Result<()> {
        self.count += 1;
        self.questions.push(&Framed(wire::Question { annotation, ..problem.into() }))
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Each problem with its annotation.
    pub fn problems(&self) -> impl Iterator<Item = io::Result<((u64, Problem), Vec<u8>)>> + use<> {
        self.questions.read().map(|question| {
            let Framed(mut question) = question?;
            let annotation = std::mem::take(&mut question.annotation);
            Ok((question.try_into().map_err(io::Error::other)?, annotation))
        })
    }

    /// A digest of `name` and of its questions, by which a repeated job is recognised.
    pub fn digest(&self, name: &str) -> io::Result<Xxh3> {
        let mut digest = Xxh3::new();
        digest.update(name.as_bytes());
        for problem in self.problems() {
            let ((id, Problem { position, question }), _) = problem?;
            (id, position, question.goal, question.all_moves, question.line).hash(&mut digest);
        }
        Ok(digest)
    }

    /// The stream of a `Submit` call. If it ends early, its `total` has it refused.
    pub(super) fn messages(&self) -> impl Iterator<Item = wire::SubmitRequest> + Send + use<> {
        let (request_id, priority, total) =
            (self.request.clone(), self.priority, self.count as u64);
        let budget = Some(self.budget.into());
        let mut spooled = self.questions.read();
        std::iter::from_fn(move || {
            let (mut questions, mut bytes) = (Vec::new(), 0);
            while bytes < BYTES_PER_MESSAGE
                && let Some(question) = spooled.next()
            {
                let Framed(question) =
                    question.inspect_err(|error| tracing::error!("{error}")).ok()?;
                bytes += question.encoded_len();
                questions.push(question);
            }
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
