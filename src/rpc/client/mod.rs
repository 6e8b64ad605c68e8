//! Calls to a coordinator, in the project's own types, with retries.

mod database;

use std::{
    error::Error,
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use backon::{ExponentialBuilder, Retryable};
use tonic::{
    Code, Response,
    service::interceptor::InterceptedService,
    transport::{Channel, Endpoint},
};

use super::{
    AccessError, Address, ClientAccess, Invalid, JobResult, PROTOCOL, Upload,
    access::Bearer,
    list, required, to_wire,
    wire::{self, coordinator_client::CoordinatorClient},
};
use crate::{
    analysis::Analysis,
    game::Position,
    schedule::{Call, JobStatus, Orders, Status},
    store::{Budget, JobId, JobState, Submission},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const CALL_TIMEOUT: Duration = Duration::from_secs(120);
const KEEP_ALIVE: Duration = Duration::from_secs(10);
/// Retries of a client that is not patient: a few seconds, for a coordinator that is starting.
const FEW_RETRIES: usize = 5;
const MAX_REPLY_BYTES: usize = 64 << 20;

/// The delays between attempts to reach a coordinator, without end.
pub(crate) fn backoff() -> ExponentialBuilder {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(50))
        .with_max_delay(Duration::from_secs(5))
        .with_jitter()
        .without_max_times()
}

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum RpcError {
    /// Trying again may help.
    #[error("cannot reach a coordinator at {address}: {cause}")]
    Unreachable { address: Address, cause: String },
    #[error(
        "the server at {address} does not speak this call of {PROTOCOL}{reply}; use one release on both ends"
    )]
    WrongProtocol { address: Address, reply: String },
    #[error("no TLS connection to {address}: {cause}")]
    Tls { address: Address, cause: String },
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The request names a job that does not exist, or asks what its state forbids.
    #[error("{0}")]
    BadJob(String),
    #[error("the coordinator refused: {0}")]
    Refused(String),
    #[error("the coordinator's reply is invalid: {0}")]
    Invalid(#[from] Invalid),
}

impl RpcError {
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable { .. })
    }
}

/// A connection to a coordinator, made when it is first needed and again after a failure.
#[derive(Clone)]
pub(crate) struct Client {
    address: Address,
    is_encrypted: bool,
    stub: Stub,
    is_patient: bool,
    /// Whether a call has ever succeeded, which rules out a mistake in the settings.
    has_worked: Arc<AtomicBool>,
}

impl Client {
    /// As [`with_access`](Self::with_access), with no token and no TLS.
    #[cfg(test)]
    pub fn new(address: &Address) -> Self {
        Self::over(Endpoint::from(address.uri(false)), address, &ClientAccess::default())
    }

    /// A client that gives up after a few seconds. It must be made inside a Tokio runtime.
    pub fn with_access(address: &Address, access: &ClientAccess) -> Result<Self, AccessError> {
        let is_encrypted = address.is_encrypted().unwrap_or(!access.tls.is_empty());
        let mut endpoint = Endpoint::from(address.uri(is_encrypted));
        if is_encrypted {
            endpoint = endpoint.tls_config(access.tls.for_client()).map_err(|error| {
                let cause = error.source().map(ToString::to_string).unwrap_or_default();
                AccessError::Setting(format!("cannot set up TLS for {address}: {cause}"))
            })?;
        } else if !access.tls.is_empty() {
            let fault = format!("http://{address} is not encrypted; with --tls-… write https://");
            return Err(AccessError::Setting(fault));
        }
        Ok(Self::over(endpoint, address, access))
    }

    fn over(endpoint: Endpoint, address: &Address, access: &ClientAccess) -> Self {
        let is_encrypted = endpoint.uri().scheme_str() == Some("https");
        let channel = endpoint
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(CALL_TIMEOUT)
            .http2_keep_alive_interval(KEEP_ALIVE)
            .keep_alive_timeout(KEEP_ALIVE)
            .connect_lazy();
        let stub = CoordinatorClient::with_interceptor(channel, access.bearer.clone())
            .max_decoding_message_size(MAX_REPLY_BYTES);
        Self {
            address: address.clone(),
            is_encrypted,
            stub,
            is_patient: false,
            has_worked: Arc::default(),
        }
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The same connection, waiting for ever for a coordinator that has gone.
    pub fn patient(&self) -> Self {
        Self { is_patient: true, ..self.clone() }
    }

    /// One attempt, since a worker has something newer to say by the next.
    pub async fn exchange(mut self, call: Call) -> Result<Orders, RpcError> {
        let reply = self.stub.exchange(wire::ExchangeRequest::from(call)).await;
        Ok(self.open(reply)?.try_into()?)
    }

    /// Creates a job. Give it a request name, or a retry may create it twice.
    pub async fn submit(&self, job: &Submission) -> Result<JobId, RpcError> {
        self.upload(&job.try_into()?).await
    }

    /// As [`submit`](Self::submit).
    pub async fn upload(&self, job: &Upload) -> Result<JobId, RpcError> {
        let submit = async |mut stub: Stub| stub.submit(tokio_stream::iter(job.messages())).await;
        let reply = self.call(submit).await?;
        if reply.keeps_budgets || job.budget == Budget::default() {
            return Ok(reply.job);
        }
        // The job would run without a limit. One that has ended already needs no cancelling.
        match self.set_state(reply.job, JobState::Cancelled).await {
            Ok(_) | Err(RpcError::BadJob(_)) => Err(RpcError::WrongProtocol {
                address: self.address.clone(),
                reply: format!(": it knows no budgets or orders, so job {} was stopped", reply.job),
            }),
            Err(error) => Err(error),
        }
    }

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

    pub async fn status(&self) -> Result<Status, RpcError> {
        let request = wire::GetStatusRequest {};
        Ok(self.call(async |mut stub: Stub| stub.get_status(request).await).await?.try_into()?)
    }

    /// What is proven about each of up to [`MAX_QUERY`](super::MAX_QUERY) positions.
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

    async fn call<T>(
        &self,
        attempt: impl AsyncFn(Stub) -> Result<Response<T>, tonic::Status>,
    ) -> Result<T, RpcError> {
        let delays =
            if self.is_patient { backoff() } else { backoff().with_max_times(FEW_RETRIES) };
        let attempt = || async { self.open(attempt(self.stub.clone()).await) };
        let mut should_warn = self.is_patient;
        let warn = |error: &RpcError, _| {
            if std::mem::take(&mut should_warn) {
                tracing::warn!("{error}; waiting for it");
            }
        };
        attempt.retry(delays).when(RpcError::is_transient).notify(warn).await
    }

    fn open<T>(&self, reply: Result<Response<T>, tonic::Status>) -> Result<T, RpcError> {
        self.has_worked.fetch_or(reply.is_ok(), Relaxed);
        reply.map(Response::into_inner).map_err(|status| self.error(&status))
    }

    fn error(&self, status: &tonic::Status) -> RpcError {
        let (address, message) =
            (self.address.clone(), status.message().replace(char::is_control, " "));
        let causes = || std::iter::successors(status.source(), |&cause| cause.source());
        if let Some(cause) = causes().find_map(tls_fault) {
            return RpcError::Tls { address, cause };
        }
        match status.code() {
            // How tonic reports failed connections, broken ones, and its own timeout.
            Code::Unavailable
            | Code::Unknown
            | Code::Internal
            | Code::Cancelled
            | Code::DeadlineExceeded => {
                let mut cause = causes().last().map_or(message, ToString::to_string);
                let is_broken = status.code() != Code::Unavailable && status.source().is_some();
                if is_broken && !self.has_worked.load(Relaxed) {
                    cause += match self.is_encrypted {
                        true => " (if it wants a client's certificate, give --tls-cert)",
                        false => " (if it uses TLS, write https:// or give --tls-ca)",
                    };
                }
                RpcError::Unreachable { address, cause }
            }
            Code::Unimplemented if message.is_empty() => {
                RpcError::WrongProtocol { address, reply: message }
            }
            Code::Unimplemented => {
                RpcError::WrongProtocol { address, reply: format!(": {message}") }
            }
            Code::NotFound | Code::FailedPrecondition => RpcError::BadJob(message),
            _ => RpcError::Refused(message),
        }
    }
}

/// What `error` says of TLS, if it is a refusal that trying again cannot help.
fn tls_fault(error: &(dyn Error + 'static)) -> Option<String> {
    let fault = error.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref::<rustls::Error>()?;
    match fault {
        rustls::Error::InvalidCertificate(_) => Some(format!("{fault}; see --tls-ca")),
        rustls::Error::InvalidMessage(_) => Some("the server does not seem to use TLS".to_owned()),
        rustls::Error::AlertReceived(_) => Some(format!("{fault}; see --tls-cert")),
        _ => None,
    }
}

type Stub = CoordinatorClient<InterceptedService<Channel, Bearer>>;
