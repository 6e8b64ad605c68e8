//! The gRPC handlers. They check the caller's rights and input, and leave the rest to the [`Api`].

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{
    sync::{Semaphore, mpsc},
    task::spawn_blocking,
    time::timeout,
};
use tonic::{Request, Response, Status, Streaming};

use super::{
    Api, ServiceError,
    identity::Identities,
    passes::{self, Parts},
    quota::Quotas,
};
use crate::{
    coordinator::{Event, Reply},
    rpc::{
        self, Caller, Denied, InviteError, MAX_QUERY, MAX_QUESTIONS, Remote, Right, ServerAccess,
        TokenRole, Upload, wire::*,
    },
    schedule::LoanTerms,
    store::{LentClaim, Loan, Submission},
    work::{self, Call, MAX_HELD, WorkerInfo},
};

/// The most passes over the whole database at once.
const PASSES: usize = 2;
/// The most jobs that are received at once.
const UPLOADS: usize = 64;
/// How long a job's sender may pause.
const UPLOAD_PAUSE: Duration = Duration::from_secs(60);

type Answer<T> = Result<Response<T>, Status>;

pub(super) struct Service {
    api: Api,
    access: ServerAccess,
    identities: Identities,
    quotas: Quotas,
    uploads: Semaphore,
    passes: Arc<Semaphore>,
}

impl From<ServiceError> for Status {
    fn from(error: ServiceError) -> Self {
        let status = match error {
            ServiceError::Closed | ServiceError::Busy => Self::unavailable,
            ServiceError::NoJob(_) | ServiceError::Unknown(_) => Self::not_found,
            ServiceError::Barred(_) => Self::permission_denied,
            ServiceError::Ended(..) => Self::failed_precondition,
            ServiceError::Invalid(_) => Self::invalid_argument,
            ServiceError::Store(_) => Self::data_loss,
            ServiceError::Io(_) => Self::resource_exhausted,
            ServiceError::Crashed => Self::aborted,
        };
        status(error.to_string())
    }
}

impl From<InviteError> for Status {
    fn from(error: InviteError) -> Self {
        match error {
            InviteError::Refused(cause) => Self::failed_precondition(cause),
            InviteError::Io(_) => Self::resource_exhausted(error.to_string()),
        }
    }
}

impl Service {
    pub fn new(api: Api, access: &ServerAccess) -> Self {
        let (identities, passes) = (Identities::new(access), Semaphore::new(PASSES).into());
        Self {
            api,
            access: access.clone(),
            identities,
            quotas: Quotas::default(),
            uploads: Semaphore::new(UPLOADS),
            passes,
        }
    }

    /// The message of `request` and its caller, if that has `right`.
    fn allow<T>(&self, request: Request<T>, right: Right) -> Result<(T, Caller), Denied> {
        let caller = request.extensions().get::<Caller>().ok_or(Denied::Unknown)?.clone();
        caller.require(right).inspect_err(|_| _ = self.api.metrics.calls_denied.inc())?;
        Ok((request.into_inner(), caller))
    }

    /// Holds a call with so many `findings` to the caller's quota, if that is an invited worker.
    fn ration(&self, caller: &Caller, worker: &WorkerInfo, findings: usize) -> Result<(), Status> {
        let Some(name) = caller.name.as_ref().filter(|_| caller.is_invited) else { return Ok(()) };
        Ok(self.quotas.admit(name, worker.session, findings, Instant::now())?)
    }
}

fn findings(reports: &[work::Report]) -> usize {
    reports.iter().map(|report| 1 + report.proofs.len() + report.opinions.len()).sum()
}

/// Gathers a job from its messages.
async fn receive(mut messages: Streaming<SubmitRequest>) -> Result<Upload, Status> {
    let stalled = |_| Status::deadline_exceeded("the rest of the job did not come");
    let (mut upload, mut total) = (Upload::new(String::new(), 0), None);
    while upload.count() <= MAX_QUESTIONS
        && let Some(message) =
            timeout(UPLOAD_PAUSE, messages.message()).await.map_err(stalled)??
    {
        let annotations = Vec::from_iter(message.questions.iter().map(|it| it.annotation.clone()));
        let (promised, part) = (message.total, Submission::try_from(message)?);
        if total.is_none() {
            (upload.request, upload.priority, upload.budget, total) =
                (part.request, part.priority, part.budget, Some(promised));
        }
        for (problem, annotation) in part.problems.into_iter().zip(annotations) {
            upload.push_annotated(problem, annotation).map_err(ServiceError::Io)?;
        }
    }
    // tonic shows a stream that its sender has cancelled as one that has ended.
    match total.filter(|&total| total != 0 && total != upload.count() as u64) {
        Some(total) if upload.count() <= MAX_QUESTIONS => Err(Status::invalid_argument(format!(
            "the job has {} positions, but `total` says {total}",
            upload.count()
        ))),
        _ => Ok(upload),
    }
}

#[tonic::async_trait]
impl coordinator_server::Coordinator for Service {
    async fn exchange(&self, request: Request<ExchangeRequest>) -> Answer<ExchangeResponse> {
        let peer = request.extensions().get().map(|it: &Remote| tracing::field::display(it.socket));
        let (request, caller) = self.allow(request, Right::Work)?;
        if request.worker.is_none() {
            self.api.metrics.calls_invalid.inc();
            tracing::warn!(peer, "refused a worker of another version of the protocol");
            return Err(Status::unimplemented(
                "the worker and the coordinator have different versions of the workers' protocol",
            ));
        }
        let mut call = Call::try_from(request).inspect_err(|fault| {
            self.api.metrics.calls_invalid.inc();
            tracing::warn!(peer, name = caller.name.as_deref(), "refused a worker's call: {fault}");
        })?;
        self.identities.impose(&caller, &mut call.worker)?;
        let checkpoint = call.checkpoint.iter().map(|it| it.proofs.len() + it.trail.len());
        self.ration(&caller, &call.worker, findings(&call.reports) + checkpoint.sum::<usize>())?;
        let is_confined = self.identities.are_distinct();
        let reply = self.api.event_loop.request(|ticket| Event::Call { call, is_confined, ticket });
        let Reply::Orders(orders) = reply.await? else { return Err(ServiceError::Crashed.into()) };
        Ok(Response::new(orders.into()))
    }

    async fn submit(&self, request: Request<Streaming<SubmitRequest>>) -> Answer<SubmitResponse> {
        let (messages, _) = self.allow(request, Right::Submit)?;
        let _place = self.uploads.try_acquire().map_err(|_| ServiceError::Busy)?;
        let job = self.api.upload(receive(messages).await?).await?;
        Ok(Response::new(SubmitResponse { job }))
    }

    async fn list_jobs(&self, request: Request<ListJobsRequest>) -> Answer<ListJobsResponse> {
        let (ListJobsRequest { after }, _) = self.allow(request, Right::Read)?;
        let jobs = rpc::to_wire(self.api.jobs(after).await?);
        Ok(Response::new(ListJobsResponse { jobs }))
    }

    async fn set_job_state(
        &self,
        request: Request<SetJobStateRequest>,
    ) -> Answer<SetJobStateResponse> {
        let (SetJobStateRequest { job, state }, _) = self.allow(request, Right::Submit)?;
        let job = self.api.set_state(job, rpc::job_state(state)?).await?;
        Ok(Response::new(SetJobStateResponse { job: Some(job.into()) }))
    }

    async fn get_results(&self, request: Request<GetResultsRequest>) -> Answer<GetResultsResponse> {
        let (GetResultsRequest { job, start, wait }, _) = self.allow(request, Right::Read)?;
        let (job, results) = self.api.results(job, start, wait).await?;
        let (job, results) = (Some(job.into()), rpc::to_wire(results));
        Ok(Response::new(GetResultsResponse { job, results }))
    }

    async fn get_history(&self, request: Request<GetHistoryRequest>) -> Answer<GetHistoryResponse> {
        let (GetHistoryRequest { job }, _) = self.allow(request, Right::Read)?;
        let moments = rpc::to_wire(self.api.history(job).await?);
        Ok(Response::new(GetHistoryResponse { moments }))
    }

    async fn get_status(&self, request: Request<GetStatusRequest>) -> Answer<GetStatusResponse> {
        self.allow(request, Right::Read)?;
        Ok(Response::new(self.api.status().await?.into()))
    }

    async fn query(&self, request: Request<QueryRequest>) -> Answer<QueryResponse> {
        let (QueryRequest { positions, line }, _) = self.allow(request, Right::Read)?;
        let positions = rpc::list(positions, MAX_QUERY, "positions")?;
        let analyses = self.api.query(positions.clone(), line).await?;
        let answers = positions.into_iter().zip(analyses);
        let answers = answers.map(|(position, answer)| rpc::answer_to_wire(position, answer));
        Ok(Response::new(QueryResponse { answers: answers.collect() }))
    }

    async fn get_tree(&self, request: Request<GetTreeRequest>) -> Answer<GetTreeResponse> {
        let (GetTreeRequest { question, depth }, _) = self.allow(request, Right::Read)?;
        let (_, problem): (u64, _) = rpc::required(question, "question")?;
        Ok(Response::new(self.api.tree(problem, depth).await?.into()))
    }

    async fn lend(&self, request: Request<LendRequest>) -> Answer<LendResponse> {
        let (LendRequest { job, loan, nodes, claim_nodes, milliseconds }, _) =
            self.allow(request, Right::Submit)?;
        if nodes == 0 || claim_nodes == 0 {
            return Err(Status::invalid_argument("`nodes` and `claim_nodes` must be above 0"));
        }
        let terms = LoanTerms { job, loan, nodes, claim_nodes, milliseconds };
        let reply = self.api.event_loop.request(|ticket| Event::Lend(terms, ticket));
        let Reply::Lent(Loan { job, expires, claims, .. }) = reply.await? else {
            return Err(ServiceError::Crashed.into());
        };
        let units = claims.len() as u64;
        let lent = claims.into_iter().map(|LentClaim { unit, predicted_nodes, .. }| {
            rpc::LentUnit { loan, job, units, expires, unit, predicted_nodes }
        });
        Ok(Response::new(LendResponse { units: rpc::to_wire(lent) }))
    }

    async fn take_back(&self, request: Request<TakeBackRequest>) -> Answer<TakeBackResponse> {
        let (TakeBackRequest { loan, worker, reports }, caller) =
            self.allow(request, Right::Work)?;
        let (mut worker, reports) =
            (rpc::required(worker, "worker")?, rpc::list(reports, MAX_HELD, "reports")?);
        self.identities.impose_on_file(&caller, &mut worker)?;
        self.ration(&caller, &worker, findings(&reports))?;
        let reply =
            self.api.event_loop.request(|ticket| Event::TakeBack(loan, worker, reports, ticket));
        let Reply::Returned(receipt) = reply.await? else {
            return Err(ServiceError::Crashed.into());
        };
        Ok(Response::new(receipt.into()))
    }

    async fn recall(&self, request: Request<RecallRequest>) -> Answer<RecallResponse> {
        let (RecallRequest { job }, _) = self.allow(request, Right::Submit)?;
        self.api.job(job).await?;
        let reply = self.api.event_loop.request(|ticket| Event::Recall(job, ticket));
        let Reply::Recalled(claims) = reply.await? else {
            return Err(ServiceError::Crashed.into());
        };
        Ok(Response::new(RecallResponse { claims }))
    }

    async fn merge(&self, request: Request<MergeRequest>) -> Answer<MergeResponse> {
        let request = self.allow(request, Right::Admin)?.0;
        let (is_trusted, parcel) = (request.trust, request.try_into()?);
        let reply =
            self.api.event_loop.request(|ticket| Event::Merge { parcel, is_trusted, ticket });
        let Reply::Merged(merged) = reply.await? else { return Err(ServiceError::Crashed.into()) };
        Ok(Response::new(merged.into()))
    }

    type GetStatsStream = Parts<GetStatsResponse>;

    async fn get_stats(&self, request: Request<GetStatsRequest>) -> Answer<Self::GetStatsStream> {
        self.allow(request, Right::Read)?;
        let parts = passes::stream(&self.api.store, &self.passes, |store, send| {
            send(store.stats()?.into())
        });
        Ok(Response::new(parts?))
    }

    type BackUpStream = Parts<BackUpResponse>;

    async fn back_up(&self, request: Request<BackUpRequest>) -> Answer<Self::BackUpStream> {
        self.allow(request, Right::Admin)?;
        let parts = passes::stream(&self.api.store, &self.passes, |store, send| {
            store.dump(|chunk| send(Some(chunk).into())).and_then(|()| send(None.into()))
        });
        Ok(Response::new(parts?))
    }

    type RevokeStream = Parts<RevokeResponse>;

    async fn revoke(&self, request: Request<RevokeRequest>) -> Answer<Self::RevokeStream> {
        let revocation = self.allow(request, Right::Admin)?.0.try_into()?;
        let ((sender, parts), event_loop) = (mpsc::channel(1), self.api.event_loop.clone());
        // The one part comes when all is withdrawn. Workers are served meanwhile.
        tokio::spawn(async move {
            let part = match event_loop.request(|ticket| Event::Revoke(revocation, ticket)).await {
                Ok(Reply::Revoked(revoked)) => Ok(revoked.into()),
                other => Err(other.err().unwrap_or(ServiceError::Crashed).into()),
            };
            sender.send(part).await
        });
        Ok(Response::new(parts.into()))
    }

    async fn readmit(&self, request: Request<ReadmitRequest>) -> Answer<ReadmitResponse> {
        let (ReadmitRequest { suspect }, _) = self.allow(request, Right::Admin)?;
        let suspect = rpc::suspect(suspect)?;
        let reply = self.api.event_loop.request(|ticket| Event::Readmit(suspect, ticket));
        let was_barred = reply.await? == Reply::Readmitted(true);
        Ok(Response::new(ReadmitResponse { was_barred }))
    }

    async fn invite(&self, request: Request<InviteRequest>) -> Answer<InviteResponse> {
        let (InviteRequest { name, role }, _) = self.allow(request, Right::Admin)?;
        let (name, access) = (rpc::check_name(&name)?, self.access.clone());
        let role =
            TokenRole::named(&role).ok_or(Status::invalid_argument("there is no such role"))?;
        let invited = spawn_blocking(move || {
            access
                .invite(&name, role)
                .inspect(|_| tracing::info!("{name} is invited as {}", role.name()))
        });
        let token = invited.await.map_err(|_| ServiceError::Crashed)??;
        Ok(Response::new(InviteResponse { token }))
    }

    async fn withdraw(&self, request: Request<WithdrawRequest>) -> Answer<WithdrawResponse> {
        let (WithdrawRequest { name }, _) = self.allow(request, Right::Admin)?;
        let (name, access) = (rpc::check_name(&name)?, self.access.clone());
        let withdrawn = spawn_blocking(move || {
            access
                .withdraw(&name)
                .inspect(|()| tracing::info!("the invitation of {name} is withdrawn"))
        });
        withdrawn.await.map_err(|_| ServiceError::Crashed)??;
        Ok(Response::new(WithdrawResponse {}))
    }
}
