//! The gRPC handlers. They check their input, and leave the work to the desk or a blocking thread.

use std::{sync::Arc, time::Duration};

use tokio::time::{Instant, timeout_at};
use tonic::{Request, Response, Status, Streaming};

use super::desk::{Closed, Handle};
use crate::{
    rpc::{self, JobResult, MAX_QUERY, MAX_QUESTIONS, wire},
    schedule::JobStatus,
    store::{JobId, Ledger, Problem, Store, StoreError, Submission},
};

/// The most jobs or results in one reply.
const PAGE: usize = 256;
/// How long a call for results waits for one, and so how often a waiting client sees progress.
const RESULTS_WAIT: Duration = Duration::from_millis(500);

type Reply<T> = Result<Response<T>, Status>;

pub(super) struct Service {
    pub store: Arc<Store>,
    pub desk: Handle,
}

impl From<Closed> for Status {
    fn from(_: Closed) -> Self {
        Self::unavailable("it is shutting down")
    }
}

impl From<StoreError> for Status {
    fn from(error: StoreError) -> Self {
        Self::data_loss(error.to_string())
    }
}

impl Service {
    async fn job(&self, id: JobId) -> Result<JobStatus, Status> {
        let job = self.desk.read(move |scheduler, ledger| scheduler.job(ledger, id)).await??;
        job.ok_or_else(|| Status::not_found(format!("there is no job {id}")))
    }

    /// Reads what is committed, away from both the async threads and the desk.
    async fn look_up<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Ledger) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, Status> {
        let store = Arc::clone(&self.store);
        let read = tokio::task::spawn_blocking(move || read(&store.ledger())).await;
        Ok(read.map_err(|_| Status::aborted("the lookup crashed"))??)
    }
}

#[tonic::async_trait]
impl wire::coordinator_server::Coordinator for Service {
    async fn exchange(
        &self,
        request: Request<wire::ExchangeRequest>,
    ) -> Reply<wire::ExchangeResponse> {
        let call = request.into_inner().try_into().inspect_err(|fault| {
            tracing::warn!("refused a worker's call: {fault}");
        })?;
        Ok(Response::new(self.desk.exchange(call).await?.into()))
    }

    async fn submit(
        &self,
        request: Request<Streaming<wire::SubmitRequest>>,
    ) -> Reply<wire::SubmitResponse> {
        let mut messages = request.into_inner();
        let mut job = Submission::try_from(messages.message().await?.unwrap_or_default())?;
        while job.problems.len() <= MAX_QUESTIONS
            && let Some(message) = messages.message().await?
        {
            job.problems.append(&mut Submission::try_from(message)?.problems);
        }
        if !(1..=MAX_QUESTIONS).contains(&job.problems.len()) {
            let limit = format!("a job has from 1 to {MAX_QUESTIONS} positions");
            return Err(Status::invalid_argument(limit));
        }
        Ok(Response::new(wire::SubmitResponse { job: self.desk.submit(job).await? }))
    }

    async fn list_jobs(
        &self,
        request: Request<wire::ListJobsRequest>,
    ) -> Reply<wire::ListJobsResponse> {
        let after = request.into_inner().after;
        let jobs = self.desk.read(move |scheduler, ledger| {
            let ids = (after..ledger.last_job()?).map(|id| id + 1);
            let jobs = ids.filter_map(|id| scheduler.job(ledger, id).transpose());
            jobs.take(PAGE).map(|job| Ok(job?.into())).collect::<Result<_, StoreError>>()
        });
        Ok(Response::new(wire::ListJobsResponse { jobs: jobs.await?? }))
    }

    async fn set_job_state(
        &self,
        request: Request<wire::SetJobStateRequest>,
    ) -> Reply<wire::SetJobStateResponse> {
        let wire::SetJobStateRequest { job: id, state } = request.into_inner();
        let wanted = rpc::requested_state(state)?;
        let before = self.job(id).await?.job.state();
        if before.is_final() && before != wanted {
            return Err(Status::failed_precondition(format!("job {id} is already {before}")));
        }
        self.desk.set_state(id, wanted)?;
        Ok(Response::new(wire::SetJobStateResponse { job: Some(self.job(id).await?.into()) }))
    }

    async fn get_results(
        &self,
        request: Request<wire::GetResultsRequest>,
    ) -> Reply<wire::GetResultsResponse> {
        let wire::GetResultsRequest { job: id, start, wait } = request.into_inner();
        let (mut changes, deadline) = (self.desk.changes(), Instant::now() + RESULTS_WAIT);
        let mut status = self.job(id).await?;
        while wait && status.job.first_open <= start && !status.job.state().is_final() {
            let has_changed = matches!(timeout_at(deadline, changes.changed()).await, Ok(Ok(())));
            status = self.job(id).await?;
            if !has_changed || Instant::now() >= deadline {
                break;
            }
        }
        let end = if wait { status.job.first_open } else { status.job.entries };
        let results = self.look_up(move |ledger| {
            let result = |index| {
                let entry = ledger.entry(id, index)?;
                let (position, analysis) = (entry.problem.position, ledger.answer(&entry.problem)?);
                Ok(JobResult { id: entry.id, position, analysis, effort: entry.effort }.into())
            };
            (start..end).take(PAGE).map(result).collect()
        });
        let results = results.await?;
        Ok(Response::new(wire::GetResultsResponse { job: Some(status.into()), results }))
    }

    async fn get_status(
        &self,
        _: Request<wire::GetStatusRequest>,
    ) -> Reply<wire::GetStatusResponse> {
        let status = self.desk.read(|scheduler, ledger| scheduler.status(ledger)).await??;
        Ok(Response::new(status.into()))
    }

    async fn query(&self, request: Request<wire::QueryRequest>) -> Reply<wire::QueryResponse> {
        let wire::QueryRequest { positions, line } = request.into_inner();
        let positions = rpc::list(positions, MAX_QUERY, "positions")?;
        let answers = self.look_up(move |ledger| {
            let answer = |position| {
                Ok(rpc::answer_to_wire(position, ledger.answer(&Problem::lookup(position, line))?))
            };
            positions.into_iter().map(answer).collect()
        });
        Ok(Response::new(wire::QueryResponse { answers: answers.await? }))
    }
}
