//! The calls about jobs and what they have proved.

use super::{Client, RpcError, Stub};
use crate::{
    analysis::Analysis,
    game::Position,
    rpc::{Invalid, JobResult, list, required, to_wire, wire},
    schedule::{JobStatus, Status},
    store::{JobId, JobState, Moment},
};

impl Client {
    /// The next jobs whose ids are above `after`; none if there are no more.
    pub async fn jobs(&self, after: JobId) -> Result<Vec<JobStatus>, RpcError> {
        let request = wire::ListJobsRequest { after };
        let reply = self.call(async |mut stub: Stub| stub.list_jobs(request).await).await?;
        Ok(list(reply.jobs, usize::MAX, "jobs")?)
    }

    pub async fn set_state(&self, job: JobId, state: JobState) -> Result<JobStatus, RpcError> {
        let request = wire::SetJobStateRequest { job, state: wire::JobState::from(state).into() };
        let reply = self.call(async |mut stub: Stub| stub.set_job_state(request).await).await?;
        Ok(required(reply.job, "job")?)
    }

    /// The job and its next results from `start`. With `wait`, only those that are answered,
    /// and a second or so may pass if there are none.
    pub async fn results(
        &self,
        job: JobId,
        start: u64,
        wait: bool,
    ) -> Result<(JobStatus, Vec<JobResult>), RpcError> {
        let request = wire::GetResultsRequest { job, start, wait };
        let reply = self.call(async |mut stub: Stub| stub.get_results(request).await).await?;
        Ok((required(reply.job, "job")?, list(reply.results, usize::MAX, "results")?))
    }

    /// The forecasts of `job`, from its start to now.
    pub async fn history(&self, job: JobId) -> Result<Vec<Moment>, RpcError> {
        let request = wire::GetHistoryRequest { job };
        let reply = self.call(async |mut stub: Stub| stub.get_history(request).await).await?;
        Ok(list(reply.moments, usize::MAX, "moments")?)
    }

    pub async fn status(&self) -> Result<Status, RpcError> {
        let request = wire::GetStatusRequest {};
        Ok(self.call(async |mut stub: Stub| stub.get_status(request).await).await?.try_into()?)
    }

    /// What is proven about each of up to [`MAX_QUERY`](crate::rpc::MAX_QUERY) positions.
    pub async fn query(
        &self,
        positions: &[Position],
        line: bool,
    ) -> Result<Vec<Analysis>, RpcError> {
        let request = wire::QueryRequest { positions: to_wire(positions.iter().copied()), line };
        let reply = self.call(async |mut stub: Stub| stub.query(request.clone()).await).await?;
        let answers: Vec<(Position, _)> = list(reply.answers, positions.len(), "answers")?;
        let (answered, analyses): (Vec<_>, _) = answers.into_iter().unzip();
        match answered == positions {
            true => Ok(analyses),
            false => Err(Invalid("the answers are about other positions".to_owned()).into()),
        }
    }
}
