//! Jobs: lists of questions, and which of them are answered. The answers are in the facts.

use std::{
    fmt,
    time::{Duration, SystemTime},
};

use prost::Message;

use crate::{
    analysis::Question,
    game::{Board, Color, Goal, Position, Size},
    store::{Measurements, Moment, Problem, Store, StoreError, Transaction, transaction::Table},
};

pub(in crate::store) const LAST_JOB: &[u8] = b"last-job";
pub(in crate::store) const REQUEST_INDEX: &[u8] = b"request/";

/// Jobs are numbered from 1 in each database.
pub(crate) type JobId = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration)]
pub(crate) enum JobState {
    Running = 1,
    Paused = 2,
    Done = 3,
    Cancelled = 4,
    /// It depends on a position whose bounds are disputed.
    Failed = 5,
}

impl JobState {
    /// Whether no more work will ever be done for the job.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Running | Self::Paused)
    }
}

impl fmt::Display for JobState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Done => "done",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
        })
    }
}

/// Which entries of a job get work first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration)]
pub(crate) enum Order {
    Input = 0,
    /// By predicted remaining cost.
    Cheapest = 1,
}

/// What a job may spend, and on which entries first. The default has no limit.
#[derive(Clone, Copy, PartialEq, Eq, Message)]
pub(crate) struct Budget {
    /// The job ends when its count of nodes reaches this.
    #[prost(uint64, optional, tag = "1")]
    pub max_nodes: Option<u64>,
    /// An entry is given up after this many nodes.
    #[prost(uint64, optional, tag = "2")]
    pub entry_nodes: Option<u64>,
    /// When the job ends, in milliseconds since 1970.
    #[prost(uint64, optional, tag = "3")]
    pub deadline: Option<u64>,
    #[prost(enumeration = "Order", tag = "4")]
    pub order: i32,
}

impl Budget {
    /// The deadline that is `time` from now, by this machine's clock.
    pub fn deadline_in(time: Duration) -> u64 {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        now.saturating_add(time).as_millis().try_into().unwrap_or(u64::MAX)
    }

    /// The present moment, as a deadline.
    pub fn now() -> u64 {
        Self::deadline_in(Duration::ZERO)
    }

    pub fn limits_nodes(&self) -> bool {
        self.max_nodes.is_some() || self.entry_nodes.is_some()
    }
}

/// A job's durable state.
#[derive(Clone, PartialEq, Message)]
pub(crate) struct Job {
    #[prost(enumeration = "JobState", tag = "1")]
    pub state: i32,
    /// Higher goes first.
    #[prost(sint32, tag = "2")]
    pub priority: i32,
    #[prost(uint64, tag = "3")]
    pub entries: u64,
    /// How many of the entries are answered.
    #[prost(uint64, tag = "4")]
    pub answered: u64,
    /// Every entry before this one is answered or given up.
    #[prost(uint64, tag = "5")]
    pub first_open: u64,
    /// Units that workers have returned.
    #[prost(uint64, tag = "6")]
    pub units: u64,
    #[prost(uint64, tag = "7")]
    pub nodes: u64,
    /// Why it failed.
    #[prost(string, tag = "8")]
    pub failure: String,
    /// The units that settled their claims.
    #[prost(uint64, tag = "9")]
    pub proved: u64,
    #[prost(message, required, tag = "10")]
    pub budget: Budget,
    /// Whether it was cancelled by its budget.
    #[prost(bool, tag = "11")]
    pub is_out_of_budget: bool,
    /// Its latest forecast, and what that rests on.
    #[prost(message, required, tag = "12")]
    pub latest: Moment,
    #[prost(message, required, tag = "13")]
    pub measured: Measurements,
}

/// One question of a job.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    /// The submitter's number for it.
    pub id: u64,
    pub problem: Problem,
    /// What it took, once it is answered.
    pub effort: Option<Effort>,
    /// What it has taken so far, while it is not answered.
    pub spent: Effort,
}

impl Entry {
    fn new((id, problem): (u64, Problem)) -> Self {
        Self { id, problem, effort: None, spent: Effort::default() }
    }
}

/// The search spent on an entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Effort {
    pub nodes: u64,
    pub time: Duration,
}

/// A job to be created.
#[derive(Clone, Debug, Default)]
pub(crate) struct Submission {
    /// If not empty, a second submission with this name makes no second job.
    pub request: String,
    pub priority: i32,
    pub budget: Budget,
    /// Each with the submitter's number for it.
    pub problems: Vec<(u64, Problem)>,
}

#[derive(Message)]
struct EntryRecord {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint32, tag = "2")]
    width: u32,
    #[prost(fixed64, tag = "3")]
    mover: u64,
    #[prost(fixed64, tag = "4")]
    opponent: u64,
    #[prost(bool, tag = "5")]
    white_to_move: bool,
    #[prost(sint32, tag = "6")]
    alpha: i32,
    #[prost(sint32, tag = "7")]
    beta: i32,
    #[prost(bool, tag = "8")]
    all_moves: bool,
    #[prost(bool, tag = "9")]
    line: bool,
    /// Present once it is answered.
    #[prost(uint64, optional, tag = "10")]
    nodes: Option<u64>,
    #[prost(uint64, tag = "11")]
    microseconds: u64,
    /// The nodes so far, until then.
    #[prost(uint64, tag = "12")]
    spent_nodes: u64,
}

impl EntryRecord {
    fn of(entry: &Entry) -> Self {
        let Problem { position, question: Question { goal, all_moves, line } } = entry.problem;
        Self {
            id: entry.id,
            width: position.size().width().into(),
            mover: position.board().mover,
            opponent: position.board().opponent,
            white_to_move: position.side() == Color::White,
            alpha: goal.alpha(),
            beta: goal.beta(),
            all_moves,
            line,
            nodes: entry.effort.map(|effort| effort.nodes),
            microseconds: entry.effort.unwrap_or(entry.spent).time.as_micros() as u64,
            spent_nodes: entry.spent.nodes,
        }
    }

    fn into_entry(self) -> Option<Entry> {
        let board = Board { mover: self.mover, opponent: self.opponent };
        let size = Size::from_width(self.width.try_into().ok()?)?;
        let side = if self.white_to_move { Color::White } else { Color::Black };
        let goal = Goal::window(self.alpha, self.beta)?;
        let question = Question { goal, all_moves: self.all_moves, line: self.line };
        let problem = Problem { position: Position::from_board(board, size, side)?, question };
        let time = Duration::from_micros(self.microseconds);
        let entry = Entry::new((self.id, problem));
        Some(match self.nodes {
            Some(nodes) => Entry { effort: Some(Effort { nodes, time }), ..entry },
            None => Entry { spent: Effort { nodes: self.spent_nodes, time }, ..entry },
        })
    }
}

fn request_key(request: &str) -> Vec<u8> {
    [REQUEST_INDEX, request.as_bytes()].concat()
}

fn entry_key(job: JobId, index: u64) -> Vec<u8> {
    [job.to_be_bytes(), index.to_be_bytes()].concat()
}

/// An annotation has a record of its own, since the entry's is rewritten as work goes on.
fn annotation_key(job: JobId, index: u64) -> Vec<u8> {
    [entry_key(job, index), b"a".to_vec()].concat()
}

impl Transaction<'_> {
    /// The newest job's number, or 0. Older numbers may be missing.
    pub fn last_job(&self) -> Result<JobId, StoreError> {
        Ok(self.number(LAST_JOB)?.unwrap_or(0))
    }

    /// Creates a running job, or finds the one that an earlier copy of the request created.
    pub fn add_job(&mut self, submission: &Submission) -> Result<JobId, StoreError> {
        if let Some(earlier) = self.number(&request_key(&submission.request))? {
            return Ok(earlier);
        }
        let (id, problems) = (self.last_job()? + 1, &submission.problems);
        for (index, &problem) in (0..).zip(problems) {
            self.set_entry(id, index, &Entry::new(problem));
        }
        let Submission { priority, budget, .. } = *submission;
        let job = Job { priority, budget, entries: problems.len() as u64, ..Job::default() };
        self.declare_job(id, &submission.request, job);
        Ok(id)
    }

    /// Makes a running job of the entries that have been written under `id`.
    fn declare_job(&mut self, id: JobId, request: &str, job: Job) {
        self.set_number(LAST_JOB, id);
        if !request.is_empty() {
            self.set_number(&request_key(request), id);
        }
        self.set_job(id, &Job { state: JobState::Running.into(), ..job });
    }

    pub fn job(&self, id: JobId) -> Result<Option<Job>, StoreError> {
        self.read_message(Table::Jobs, id.to_be_bytes().to_vec(), |job: Job| {
            JobState::try_from(job.state).is_ok().then_some(job)
        })
    }

    pub fn set_job(&mut self, id: JobId, job: &Job) {
        self.write(Table::Jobs, id.to_be_bytes().to_vec(), job.encode_to_vec());
    }

    /// The entry at `index`, which is below the job's number of entries.
    pub fn entry(&self, job: JobId, index: u64) -> Result<Entry, StoreError> {
        self.read_message(Table::Jobs, entry_key(job, index), EntryRecord::into_entry)?
            .ok_or_else(|| StoreError::Damaged(format!("job {job}")))
    }

    pub fn set_entry(&mut self, job: JobId, index: u64, entry: &Entry) {
        self.write(Table::Jobs, entry_key(job, index), EntryRecord::of(entry).encode_to_vec());
    }

    /// The bytes that the submitter gave with the entry at `index`, if any.
    pub fn annotation(&self, job: JobId, index: u64) -> Result<Vec<u8>, StoreError> {
        Ok(self.read(Table::Jobs, annotation_key(job, index))?.unwrap_or_default())
    }

    fn delete_entry(&mut self, job: JobId, index: u64) {
        self.delete(Table::Jobs, entry_key(job, index));
        self.delete(Table::Jobs, annotation_key(job, index));
    }
}

/// Jobs of any length, a commit at a time. Only one thread at once may add or restart jobs.
impl Store {
    /// As [`Transaction::add_job`], with each problem's annotation. The job exists only once all of
    /// it is written: what a failure leaves belongs to no job, and the next one replaces it.
    pub fn add_job<E: From<StoreError>>(
        &self,
        request: &str,
        priority: i32,
        budget: Budget,
        problems: impl Iterator<Item = Result<((u64, Problem), Vec<u8>), E>>,
    ) -> Result<JobId, E> {
        let mut txn = self.transaction();
        if let Some(earlier) = txn.number(&request_key(request))? {
            return Ok(earlier);
        }
        let (id, mut entries) = (txn.last_job()? + 1, 0);
        for problem in problems {
            let (problem, annotation) = problem?;
            txn.set_entry(id, entries, &Entry::new(problem));
            match annotation.is_empty() {
                true => txn.delete(Table::Jobs, annotation_key(id, entries)),
                false => txn.write(Table::Jobs, annotation_key(id, entries), annotation),
            }
            entries += 1;
            self.relieve(&mut txn)?;
        }
        let mut leftover = entries;
        while txn.read(Table::Jobs, entry_key(id, leftover))?.is_some() {
            txn.delete_entry(id, leftover);
            leftover += 1;
            self.relieve(&mut txn)?;
        }
        txn.declare_job(id, request, Job { priority, budget, entries, ..Job::default() });
        self.commit(txn)?;
        Ok(id)
    }

    /// Opens all the entries of the job that `request` created, if there is one, and has it run with
    /// a further `budget`. Facts and hints are all that going on needs, so it keeps only its number,
    /// counters and forecasts. Returns it as it was. A failure leaves it out of budget.
    pub fn restart_job(
        &self,
        request: &str,
        budget: Budget,
    ) -> Result<Option<(JobId, Job)>, StoreError> {
        let mut txn = self.transaction();
        let Some(id) = txn.number(&request_key(request))? else { return Ok(None) };
        let earlier = txn.job(id)?.ok_or_else(|| StoreError::Damaged(format!("job {id}")))?;
        let max_nodes = budget.max_nodes.map(|more| earlier.nodes.saturating_add(more));
        let mut job = Job {
            state: JobState::Cancelled.into(),
            is_out_of_budget: true,
            budget: Budget { max_nodes, ..budget },
            failure: String::new(),
            ..earlier.clone()
        };
        for index in 0..job.entries {
            let Entry { id: number, problem, effort, .. } = txn.entry(id, index)?;
            txn.set_entry(id, index, &Entry::new((number, problem)));
            (job.answered, job.first_open) =
                (job.answered.saturating_sub(effort.is_some().into()), 0);
            txn.set_job(id, &job);
            self.relieve(&mut txn)?;
        }
        let state = JobState::Running.into();
        txn.set_job(id, &Job { state, is_out_of_budget: false, answered: 0, ..job });
        self.commit(txn).map(|()| Some((id, earlier)))
    }
}

#[test]
fn a_job_that_was_stored_without_a_budget_has_no_limit() {
    // Running, of priority -1, with three entries.
    let job = Job::decode(&[0x08, 1, 0x10, 1, 0x18, 3][..]).unwrap();
    assert_eq!((job.state(), job.priority, job.entries), (JobState::Running, -1, 3));
    assert_eq!((job.budget, job.budget.order()), (Budget::default(), Order::Input));
}
