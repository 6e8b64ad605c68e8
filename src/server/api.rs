//! What a coordinator does for its clients, whichever protocol they speak.

use std::{ops::ControlFlow, sync::Arc, time::Duration};

use tokio::{
    sync::{Mutex, Semaphore},
    time::{Instant, timeout_at},
};

use super::{Role, ServiceError, handle::Handle, metrics::Metrics};
use crate::{
    analysis::Analysis,
    coordinator::{Core, Event},
    game::Position,
    rpc::{JobResult, MAX_QUERY, MAX_QUESTIONS, Upload},
    schedule::{JobStatus, Status},
    store::{
        JobId, JobState, Moment, Problem, Proof, Source, Store, StoreError, Submission, Transaction,
    },
    tree::{self, Tree},
};

/// The most jobs or results in one reply.
const PAGE: usize = 256;
/// How long a call for results waits for one, and so how often a waiting client sees progress.
const RESULTS_WAIT: Duration = Duration::from_millis(500);
/// How long a lookup waits for a revocation to end, and how often it looks meanwhile.
const REVOCATION_WAIT: Duration = Duration::from_secs(20);
const REVOCATION_POLL: Duration = Duration::from_millis(50);
/// The most lookups that run or wait for a thread.
const LOOKUPS: usize = 1024;

/// A handle on a coordinator in this process. It checks no rights.
#[derive(Clone)]
pub(crate) struct Api {
    pub(super) store: Arc<Store>,
    pub(super) event_loop: Handle,
    pub(super) metrics: Arc<Metrics>,
    lookups: Arc<Semaphore>,
    /// Held while a job is written.
    intake: Arc<Mutex<()>>,
    role: Role,
}

impl Api {
    /// The media type of [`metrics`](Self::metrics).
    pub const METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

    pub(super) fn new(store: Store, event_loop: Handle, role: Role) -> Self {
        let (store, lookups) = (Arc::new(store), Arc::new(Semaphore::new(LOOKUPS)));
        Self { store, event_loop, metrics: Arc::default(), lookups, intake: Arc::default(), role }
    }

    pub async fn status(&self) -> Result<Status, ServiceError> {
        self.event_loop.read(Core::status).await
    }

    /// The text that Prometheus scrapes.
    pub async fn metrics(&self) -> Result<String, ServiceError> {
        Ok(self.metrics.text(&self.status().await?))
    }

    /// What is proven about each position and its moves.
    pub async fn query(
        &self,
        positions: Vec<Position>,
        line: bool,
    ) -> Result<Vec<Analysis>, ServiceError> {
        if positions.len() > MAX_QUERY {
            return Err(ServiceError::Invalid(format!(
                "a query has at most {MAX_QUERY} positions"
            )));
        }
        self.look_up(move |txn| txn.look_up_each(&positions, line).into_iter().collect()).await
    }

    /// The proof of `problem` as it stands, `depth` moves deep, with its workers.
    pub async fn tree(&self, problem: Problem, depth: u32) -> Result<Tree, ServiceError> {
        let activity = self.event_loop.read(|core, txn| core.scheduler().activity(txn)).await?;
        self.look_up(move |txn| tree::read(txn, &problem, depth, &activity)).await
    }

    /// Stores `proofs` that this process has made. They are on disk when it returns, and running
    /// jobs draw on them.
    pub async fn record(&self, source: Source, proofs: Vec<Proof>) -> Result<(), ServiceError> {
        self.event_loop.request(|ticket| Event::Proofs(source, proofs, ticket)).await.map(drop)
    }

    /// Reports a contradiction that was met at `position` or along its line.
    pub fn investigate(&self, position: Position) -> Result<(), ServiceError> {
        self.event_loop.tell(Event::Contradiction(position))
    }

    /// Creates a job, or finds the one that its request has created before.
    pub async fn submit(&self, job: Submission) -> Result<JobId, ServiceError> {
        self.upload(Upload::try_from(&job)?).await
    }

    /// As [`submit`](Self::submit). The job is written beside the event loop, so that a long one does not
    /// hold up the workers.
    pub(super) async fn upload(&self, job: Upload) -> Result<JobId, ServiceError> {
        if !(1..=MAX_QUESTIONS).contains(&job.count()) {
            let limit = format!("a job has from 1 to {MAX_QUESTIONS} positions");
            return Err(ServiceError::Invalid(limit));
        }
        let turn = Arc::clone(&self.intake).lock_owned().await;
        let (store, event_loop) = (Arc::clone(&self.store), self.event_loop.clone());
        let (count, is_logged) = (job.count(), self.role == Role::Service);
        // It runs to its end even if the caller goes away, or the job would be stored but idle.
        let write = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let problems = job.problems().map(|problem| problem.map_err(ServiceError::Io));
            match store.add_job(&job.request, job.priority, job.budget, problems) {
                // RocksDB may refuse all later writes, which an idle event loop would never find out.
                Err(ServiceError::Store(error)) => {
                    event_loop.fail(error);
                    Err(ServiceError::Closed)
                }
                added => added.and_then(|id| event_loop.insist(Event::TakeUp(id)).map(|()| id)),
            }
        });
        let id = write.await.map_err(|_| ServiceError::Crashed)??;
        if is_logged {
            tracing::info!("job {id} is submitted; positions: {count}");
        }
        Ok(id)
    }

    pub async fn job(&self, id: JobId) -> Result<JobStatus, ServiceError> {
        let job = self.event_loop.read(move |core, txn| core.scheduler().job(txn, id)).await?;
        job.ok_or(ServiceError::NoJob(id))
    }

    /// The forecasts of a job, from its start to now.
    pub async fn history(&self, id: JobId) -> Result<Vec<Moment>, ServiceError> {
        self.look_up(move |txn| txn.history(id)).await?.ok_or(ServiceError::NoJob(id))
    }

    /// The next jobs whose ids are above `after`; none if there are no more.
    pub async fn jobs(&self, after: JobId) -> Result<Vec<JobStatus>, ServiceError> {
        let jobs = self.event_loop.read(move |core, txn| {
            let ids = (after..txn.last_job()?).map(|id| id + 1);
            let jobs = ids.filter_map(|id| core.scheduler().job(txn, id).transpose());
            jobs.take(PAGE).collect()
        });
        jobs.await
    }

    /// Resumes, pauses or cancels a job.
    pub async fn set_state(&self, id: JobId, state: JobState) -> Result<JobStatus, ServiceError> {
        if matches!(state, JobState::Done | JobState::Failed) {
            let limit = "a job can only be resumed, paused or cancelled";
            return Err(ServiceError::Invalid(limit.to_owned()));
        }
        let before = self.job(id).await?.job.state();
        if before.is_final() && before != state {
            return Err(ServiceError::Ended(id, before));
        }
        self.event_loop.tell(Event::SetState(id, state))?;
        self.job(id).await
    }

    /// The job and its next results from `start`. With `wait`, only those that are answered or
    /// given up, and half a second may pass if there are none.
    pub async fn results(
        &self,
        id: JobId,
        start: u64,
        wait: bool,
    ) -> Result<(JobStatus, Vec<JobResult>), ServiceError> {
        let (mut changes, deadline) = (self.event_loop.changes(), Instant::now() + RESULTS_WAIT);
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
        let results = self.look_up(move |txn| {
            let result = |index| JobResult::read(txn, id, index);
            let mut results = Vec::new();
            for result in (start..end).take(PAGE).map(result) {
                // An answer that has been withdrawn is not given, even if its job has yet to notice.
                match result {
                    Ok(JobResult { is_answered: true, is_settled: false, .. }) if !is_whole => {
                        return Ok((results, Some(None)));
                    }
                    Err::<_, StoreError>(error) if !is_whole && error.is_contradiction() => {
                        return Ok((results, Some(error.disputed_position())));
                    }
                    result => results.push(result?),
                }
            }
            Ok((results, None))
        });
        let (mut results, withheld) = results.await?;
        if let Some(disputed) = withheld {
            disputed
                .map_or(Ok(()), |position| self.event_loop.tell(Event::Contradiction(position)))?;
            if results.is_empty() && status.job.state() != JobState::Failed {
                return Err(ServiceError::Busy);
            }
        }
        results.iter_mut().for_each(|result| result.is_answered &= result.is_settled);
        Ok((status, results))
    }

    /// Reads what is committed, away from both the async threads and the event loop. While a source
    /// is being revoked no bound can be trusted, so it waits for that to end.
    pub async fn look_up<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Transaction) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, ServiceError> {
        let place =
            Arc::clone(&self.lookups).try_acquire_owned().map_err(|_| ServiceError::Busy)?;
        let (deadline, mut unread) = (Instant::now() + REVOCATION_WAIT, (read, place));
        loop {
            let store = Arc::clone(&self.store);
            let attempt = tokio::task::spawn_blocking(move || {
                let txn = store.transaction();
                match txn.is_revoking() {
                    Ok(true) => ControlFlow::Continue(unread),
                    checked => {
                        let (read, _place) = unread;
                        ControlFlow::Break(checked.and_then(|_| read(&txn)))
                    }
                }
            });
            unread = match attempt.await.map_err(|_| ServiceError::Crashed)? {
                ControlFlow::Continue(unread) if Instant::now() < deadline => unread,
                ControlFlow::Continue(_) => return Err(ServiceError::Busy),
                ControlFlow::Break(found) => {
                    if let Some(position) =
                        found.as_ref().err().and_then(StoreError::disputed_position)
                    {
                        // If the queue is full, the next lookup reports it.
                        drop(self.event_loop.tell(Event::Contradiction(position)));
                    }
                    return Ok(found?);
                }
            };
            tokio::time::sleep(REVOCATION_POLL).await;
        }
    }
}
