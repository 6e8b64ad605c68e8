//! What a coordinator does for its clients, whichever protocol they speak.

use std::{io, sync::Arc, time::Duration};

use tokio::{
    sync::{Mutex, Semaphore},
    time::{Instant, timeout_at},
};

use super::{handle::Handle, metrics::Metrics};
use crate::{
    analysis::Analysis,
    game::Position,
    rpc::{Invalid, JobResult, MAX_QUERY, MAX_QUESTIONS, Upload},
    schedule::{JobStatus, Status},
    store::{JobId, JobState, Ledger, Problem, Store, StoreError, Submission},
};

/// The most jobs or results in one reply.
const PAGE: usize = 256;
/// How long a call for results waits for one, and so how often a waiting client sees progress.
const RESULTS_WAIT: Duration = Duration::from_millis(500);
/// The most lookups that run or wait for a thread.
const LOOKUPS: usize = 1024;

/// Why a request was not carried out, or may not have been.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FrontError {
    #[error("it is shutting down")]
    Closed,
    #[error("it has too many calls waiting")]
    Busy,
    #[error("there is no job {0}")]
    NoJob(JobId),
    #[error("job {0} is already {1}")]
    Ended(JobId, JobState),
    #[error("{0}")]
    Invalid(String),
    /// The request names a source that the database has never heard of.
    #[error("{0}")]
    Unknown(String),
    #[error("{0}; `outflank db readmit` lets it in again")]
    Barred(String),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the request crashed")]
    Crashed,
}

impl From<Invalid> for FrontError {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid.0)
    }
}

/// A handle on a coordinator in this process. It checks no rights.
#[derive(Clone)]
pub(crate) struct Front {
    pub(super) store: Arc<Store>,
    pub(super) desk: Handle,
    pub(super) metrics: Arc<Metrics>,
    lookups: Arc<Semaphore>,
    /// Held while a job is written.
    intake: Arc<Mutex<()>>,
}

impl Front {
    /// The media type of [`metrics`](Self::metrics).
    pub const METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

    pub(super) fn new(store: Arc<Store>, desk: Handle, metrics: Arc<Metrics>) -> Self {
        let lookups = Arc::new(Semaphore::new(LOOKUPS));
        Self { store, desk, metrics, lookups, intake: Arc::default() }
    }

    pub async fn status(&self) -> Result<Status, FrontError> {
        Ok(self.desk.read(|scheduler, ledger| scheduler.status(ledger)).await??)
    }

    /// The text that Prometheus scrapes.
    pub async fn metrics(&self) -> Result<String, FrontError> {
        Ok(self.metrics.text(&self.status().await?))
    }

    /// What is proven about each position and its moves.
    pub async fn query(
        &self,
        positions: Vec<Position>,
        line: bool,
    ) -> Result<Vec<Analysis>, FrontError> {
        if positions.len() > MAX_QUERY {
            return Err(FrontError::Invalid(format!("a query has at most {MAX_QUERY} positions")));
        }
        self.look_up(move |ledger| {
            let problems = positions.into_iter().map(|position| Problem::lookup(position, line));
            problems.map(|problem| ledger.answer(&problem)).collect()
        })
        .await
    }

    /// Creates a job, or finds the one that its request has created before.
    pub async fn submit(&self, job: Submission) -> Result<JobId, FrontError> {
        self.upload(Upload::try_from(&job)?).await
    }

    /// As [`submit`](Self::submit). The job is written beside the desk, so that a long one does not
    /// hold up the workers.
    pub(super) async fn upload(&self, job: Upload) -> Result<JobId, FrontError> {
        if !(1..=MAX_QUESTIONS).contains(&job.count()) {
            let limit = format!("a job has from 1 to {MAX_QUESTIONS} positions");
            return Err(FrontError::Invalid(limit));
        }
        let turn = Arc::clone(&self.intake).lock_owned().await;
        let (store, desk) = (Arc::clone(&self.store), self.desk.clone());
        // It runs to its end even if the caller goes away, or the job would be stored but idle.
        let write = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let problems = job.problems().map(|problem| problem.map_err(FrontError::Io));
            match store.add_job(&job.request, job.priority, job.budget, problems) {
                // RocksDB may refuse all later writes, which an idle desk would never find out.
                Err(FrontError::Store(error)) => {
                    desk.fail(error);
                    Err(FrontError::Closed)
                }
                added => added.and_then(|id| desk.take_up(id, job.count()).map(|()| id)),
            }
        });
        write.await.map_err(|_| FrontError::Crashed)?
    }

    pub async fn job(&self, id: JobId) -> Result<JobStatus, FrontError> {
        let job = self.desk.read(move |scheduler, ledger| scheduler.job(ledger, id)).await??;
        job.ok_or(FrontError::NoJob(id))
    }

    /// The next jobs whose ids are above `after`; none if there are no more.
    pub async fn jobs(&self, after: JobId) -> Result<Vec<JobStatus>, FrontError> {
        let jobs = self.desk.read(move |scheduler, ledger| {
            let ids = (after..ledger.last_job()?).map(|id| id + 1);
            let jobs = ids.filter_map(|id| scheduler.job(ledger, id).transpose());
            jobs.take(PAGE).collect::<Result<_, StoreError>>()
        });
        Ok(jobs.await??)
    }

    /// Resumes, pauses or cancels a job.
    pub async fn set_state(&self, id: JobId, state: JobState) -> Result<JobStatus, FrontError> {
        if matches!(state, JobState::Done | JobState::Failed) {
            let limit = "a job can only be resumed, paused or cancelled";
            return Err(FrontError::Invalid(limit.to_owned()));
        }
        let before = self.job(id).await?.job.state();
        if before.is_final() && before != state {
            return Err(FrontError::Ended(id, before));
        }
        self.desk.set_state(id, state)?;
        self.job(id).await
    }

    /// The job and its next results from `start`. With `wait`, only those that are answered or
    /// given up, and half a second may pass if there are none.
    pub async fn results(
        &self,
        id: JobId,
        start: u64,
        wait: bool,
    ) -> Result<(JobStatus, Vec<JobResult>), FrontError> {
        let (mut changes, deadline) = (self.desk.changes(), Instant::now() + RESULTS_WAIT);
        let mut status = self.job(id).await?;
        while wait && status.job.first_open <= start && !status.job.state().is_final() {
            let has_changed = matches!(timeout_at(deadline, changes.changed()).await, Ok(Ok(())));
            status = self.job(id).await?;
            if !has_changed || Instant::now() >= deadline {
                break;
            }
        }
        let is_whole = !wait || status.job.is_out_of_budget;
        let end = if is_whole { status.job.entries } else { status.job.first_open };
        let results = self.look_up(move |ledger| {
            let result = |index| {
                let entry = ledger.entry(id, index)?;
                let Problem { position, question } = entry.problem;
                let effort = entry.effort.unwrap_or(entry.spent);
                let analysis = Analysis { nodes: effort.nodes, ..ledger.answer(&entry.problem)? };
                Ok(JobResult {
                    id: entry.id,
                    position,
                    goal: Some(question.goal),
                    effort,
                    is_answered: entry.effort.is_some(),
                    is_settled: analysis.answers(question),
                    analysis,
                })
            };
            (start..end).take(PAGE).map(result).collect()
        });
        Ok((status, results.await?))
    }

    /// Reads what is committed, away from both the async threads and the desk.
    pub async fn look_up<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Ledger) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, FrontError> {
        let place = Arc::clone(&self.lookups).try_acquire_owned().map_err(|_| FrontError::Busy)?;
        let store = Arc::clone(&self.store);
        let read = tokio::task::spawn_blocking(move || {
            let _place = place;
            match store.ledger().is_revoking()? {
                true => Err(FrontError::Busy),
                false => Ok(read(&store.ledger())?),
            }
        });
        read.await.map_err(|_| FrontError::Crashed)?
    }
}
