//! Calls to a coordinator, in the project's own types, with retries.

#[cfg(feature = "cluster")]
mod database;
#[cfg(feature = "cluster")]
mod jobs;
#[cfg(feature = "cluster")]
mod loans;
#[cfg(feature = "cluster")]
mod upload;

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
    AccessError, Address, ClientAccess, Invalid, PROTOCOL, STREAM_WINDOW, TokenRole,
    access::{Bearer, Protection},
    wire::{self, coordinator_client::CoordinatorClient},
};
use crate::{
    system::terminal::printable,
    work::{Call, Orders},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a call may go without progress: until its reply, or until the next part of a stream.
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
    /// The request names a job or a person that is not known, or asks what their state forbids.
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
    protection: Protection,
    endpoint: Endpoint,
    bearer: Bearer,
    stub: Stub,
    timeout: Duration,
    is_patient: bool,
    /// Whether a call has ever succeeded, which rules out a mistake in the settings.
    has_worked: Arc<AtomicBool>,
}

impl Client {
    /// As [`with_access`](Self::with_access), with no token and no TLS.
    #[cfg(test)]
    pub fn new(address: &Address) -> Self {
        Self::with_access(address, &ClientAccess::default()).expect("it is on loopback")
    }

    /// A client that gives up after a few seconds. It must be made inside a Tokio runtime.
    pub fn with_access(address: &Address, access: &ClientAccess) -> Result<Self, AccessError> {
        let (endpoint, protection) = access.endpoint(address)?;
        let endpoint =
            endpoint.connect_timeout(CONNECT_TIMEOUT).initial_stream_window_size(STREAM_WINDOW);
        // tonic's limit runs until the head of the reply, so it leaves a streamed reply alone.
        let for_calls = endpoint
            .clone()
            .timeout(CALL_TIMEOUT)
            .http2_keep_alive_interval(KEEP_ALIVE)
            .keep_alive_timeout(KEEP_ALIVE);
        Ok(Self {
            address: address.clone(),
            protection,
            stub: stub(&for_calls, &access.bearer),
            endpoint,
            bearer: access.bearer.clone(),
            timeout: CALL_TIMEOUT,
            is_patient: false,
            has_worked: Arc::default(),
        })
    }

    /// The same client, with another limit on the pauses of a stream.
    #[cfg(test)]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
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
        if let Err(refusal) = &reply
            && refusal.code() == Code::InvalidArgument
        {
            let hint = "are the worker and the coordinator of one release?";
            return Err(RpcError::Refused(format!("{}; {hint}", printable(refusal.message()))));
        }
        Ok(self.open(reply)?.try_into()?)
    }

    /// The token of an invitation for `name`.
    pub async fn invite(&self, name: &str, role: TokenRole) -> Result<String, RpcError> {
        let request = wire::InviteRequest { name: name.to_owned(), role: role.name().to_owned() };
        Ok(self.call(async |mut stub: Stub| stub.invite(request.clone()).await).await?.token)
    }

    pub async fn withdraw(&self, name: &str) -> Result<(), RpcError> {
        let request = wire::WithdrawRequest { name: name.to_owned() };
        self.call(async |mut stub: Stub| stub.withdraw(request.clone()).await).await.map(drop)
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

    /// The failure of a stream of which nothing has moved for too long.
    fn stall(&self, stream: &str) -> tonic::Status {
        let time = humantime::format_duration(self.timeout);
        tonic::Status::deadline_exceeded(format!("{stream} has made no progress for {time}"))
    }

    fn open<T>(&self, reply: Result<Response<T>, tonic::Status>) -> Result<T, RpcError> {
        self.has_worked.fetch_or(reply.is_ok(), Relaxed);
        reply.map(Response::into_inner).map_err(|status| self.error(&status))
    }

    fn error(&self, status: &tonic::Status) -> RpcError {
        let (address, message) =
            (self.address.clone(), status.message().replace(char::is_control, " "));
        let causes = || std::iter::successors(status.source(), |&cause| cause.source());
        if let Some(cause) = causes().find_map(|cause| tls_fault(cause, self.protection)) {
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
                let is_encrypted = self.protection != Protection::None;
                if is_broken && is_encrypted && !self.has_worked.load(Relaxed) {
                    cause += " (if it wants a client's certificate, give --tls-cert)";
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
fn tls_fault(error: &(dyn Error + 'static), protection: Protection) -> Option<String> {
    use rustls::{AlertDescription::AccessDenied, Error::*};

    let fault = error.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref::<rustls::Error>()?;
    let cause = match (fault, protection) {
        (InvalidCertificate(_), Protection::Token) => {
            "the server cannot prove that it knows the token, which was therefore not sent"
        }
        (AlertReceived(AccessDenied), Protection::Token) => {
            "the server does not know this token; either the token is missing or wrong there, or \
             it is another server"
        }
        (AlertReceived(AccessDenied), _) => {
            "the server has no --tls-cert; give only a token, and an address without https://"
        }
        (InvalidMessage(_), _) => "the server does not seem to use TLS; is it of another release?",
        (InvalidCertificate(_), _) => return Some(format!("{fault}; see --tls-ca")),
        (AlertReceived(_), _) => return Some(format!("{fault}; see --tls-cert")),
        _ => return None,
    };
    Some(cause.to_owned())
}

type Stub = CoordinatorClient<InterceptedService<Channel, Bearer>>;

/// A new connection, which is made at its first call.
fn stub(endpoint: &Endpoint, bearer: &Bearer) -> Stub {
    CoordinatorClient::with_interceptor(endpoint.connect_lazy(), bearer.clone())
        .max_decoding_message_size(MAX_REPLY_BYTES)
}
