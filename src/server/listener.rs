//! A gRPC listener, with its rules of access and its limits.

use std::{
    convert::Infallible,
    net::{SocketAddr, TcpListener},
    time::Duration,
};

use tokio_stream::StreamExt;
use tokio_util::sync::CancellationToken;
use tonic::{
    Request, Status,
    service::{Routes, interceptor::InterceptedService},
    transport::Server,
};

use super::{Api, ConnectionLimits, ServerError, service::Service};
use crate::rpc::{
    self, AccessError, Address, Denied, Remote, STREAM_WINDOW, ServerAccess,
    wire::coordinator_server::CoordinatorServer,
};

const KEEP_ALIVE: Duration = Duration::from_secs(30);
/// On a slow link a ping waits behind a backup. A client that has gone is found idle before this.
const PING_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_REQUEST_BYTES: usize = 4 << 20;
const MAX_STREAMS_PER_CONNECTION: u32 = 64;

/// A port that is open and yet to be served. Connections wait meanwhile.
pub(crate) struct GrpcListener {
    listener: TcpListener,
    socket: SocketAddr,
    access: ServerAccess,
}

impl GrpcListener {
    pub fn open(address: &Address, access: ServerAccess) -> Result<Self, AccessError> {
        let flag = "--listen";
        let listener = access.bind(address, flag)?;
        let failed = |cause| AccessError::Listen { address: address.clone(), flag, cause };
        Ok(Self { socket: listener.local_addr().map_err(failed)?, listener, access })
    }

    /// Where it listens, with the port that the system chose if 0 was asked for.
    pub fn socket(&self) -> SocketAddr {
        self.socket
    }

    /// Serves until `stop`, and then until the calls in progress have ended.
    pub(super) async fn serve(self, api: Api, stop: CancellationToken) -> Result<(), ServerError> {
        let limits = ConnectionLimits::GRPC;
        let mut server = Server::builder()
            .http2_keepalive_interval(Some(KEEP_ALIVE))
            .http2_keepalive_timeout(Some(PING_TIMEOUT))
            .initial_stream_window_size(STREAM_WINDOW)
            .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION);
        let denied = api.metrics.calls_denied.clone();
        let incoming = limits.accept(self.listener, &self.access, denied)?.map(Ok::<_, Infallible>);
        let router = server.add_routes(routes(api, self.access).await);
        Ok(router.serve_with_incoming_shutdown(incoming, stop.cancelled()).await?)
    }
}

/// Only the health service is open. The others check the caller before they read a message.
async fn routes(api: Api, access: ServerAccess) -> Routes {
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<CoordinatorServer<Service>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(rpc::wire::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    const VALID: &str = "the descriptors were compiled with the program";
    let denied = api.metrics.calls_denied.clone();
    let service = CoordinatorServer::new(Service::new(api, &access))
        .max_decoding_message_size(MAX_REQUEST_BYTES);
    let identify = move |mut request: Request<()>| {
        let header = request.metadata().get("authorization").map(|value| value.as_bytes());
        let remote: &Remote = request.extensions().get().ok_or(Denied::Unknown)?;
        let caller = access.identify(remote, header).inspect_err(|cause| {
            // The first few and then ever fewer, so that a stranger cannot fill the log.
            let count = denied.inc() + 1;
            if count.is_power_of_two() {
                tracing::warn!(peer = %remote.socket, count, "refused a call: {cause}");
            }
        })?;
        request.extensions_mut().insert(caller);
        Ok(request)
    };
    let router = Routes::new(health)
        .add_service(InterceptedService::new(service, identify.clone()))
        .add_service(InterceptedService::new(
            reflection().build_v1().expect(VALID),
            identify.clone(),
        ))
        .add_service(InterceptedService::new(reflection().build_v1alpha().expect(VALID), identify))
        .into_axum_router();
    Routes::from(router.fallback(async || {
        let known = format!("this coordinator speaks only {}", rpc::PROTOCOL);
        Status::unimplemented(known).into_http::<axum::body::Body>()
    }))
}
