//! Connects the scheduler and the store to the network and the clock.
//!
//! One thread owns the scheduler and makes every write. It takes all the calls that are waiting,
//! commits their effects with one sync, and only then replies: acknowledged means on disk. If a
//! write fails the coordinator stops, and the workers keep their results for its next start.

mod desk;
mod lobby;
mod service;
#[cfg(test)]
mod tests;

use std::{
    io,
    net::{SocketAddr, TcpListener},
    sync::Arc,
    time::Duration,
};

use tokio_util::sync::CancellationToken;
use tonic::transport::{Server, server::TcpIncoming};

use crate::{
    rpc::{self, Address, wire::coordinator_server::CoordinatorServer},
    schedule::{Settings, UnitSizes},
    store::{Store, StoreError},
};
use desk::Desk;
use service::Service;

const KEEP_ALIVE: Duration = Duration::from_secs(30);
/// How long calls in progress may take to end when the coordinator stops.
const GRACE: Duration = Duration::from_secs(1);

/// Why a coordinator cannot start or go on.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CoordinatorError {
    #[error("cannot listen on {address}: {cause}; choose another address with --listen")]
    Listen { address: Address, cause: io::Error },
    #[error("the server failed: {0}")]
    Server(#[from] tonic::transport::Error),
    #[error("the coordinator cannot start: {0}")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the scheduler crashed")]
    Crashed,
}

/// What a coordinator is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It takes up the database's unfinished jobs, and logs who comes and goes.
    Service,
    /// It is part of one command, and leaves earlier jobs alone.
    Embedded,
}

/// A coordinator that has its port and is yet to serve.
pub(crate) struct Coordinator {
    listener: TcpListener,
    socket: SocketAddr,
}

impl Coordinator {
    /// The default time for which a silent worker keeps its units.
    pub const LEASE: Duration = Duration::from_secs(30);

    /// Starts to listen at `address`. Connections wait until [`serve`](Self::serve).
    pub fn bind(address: &Address) -> Result<Self, CoordinatorError> {
        let listen = || {
            let listener = TcpListener::bind(&*address.resolve()?)?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        };
        let (socket, listener) = listen()
            .map_err(|cause| CoordinatorError::Listen { address: address.clone(), cause })?;
        if !socket.ip().to_canonical().is_loopback() {
            tracing::warn!(
                "{socket} is open to the network with no authentication or encryption: whoever \
                 reaches it can read results, manage jobs and store false bounds"
            );
        }
        Ok(Self { listener, socket })
    }

    /// Where it listens, with the port that the system chose if 0 was asked for.
    pub fn socket(&self) -> SocketAddr {
        self.socket
    }

    /// Serves `store` until `stop`, or until the database fails.
    pub async fn serve(
        self,
        store: Store,
        role: Role,
        lease: Duration,
        stop: CancellationToken,
    ) -> Result<(), CoordinatorError> {
        let settings = Settings {
            lease,
            sizes: UnitSizes::default(),
            first_unit: rpc::unique_number(),
            resumes_jobs: role == Role::Service,
        };
        // `serve_with_incoming` ignores the builder's TCP options.
        let incoming = TcpIncoming::from(tokio::net::TcpListener::from_std(self.listener)?)
            .with_nodelay(Some(true));
        let store = Arc::new(store);
        let stop = stop.child_token();
        let (desk, handle) = Desk::new(Arc::clone(&store), settings, role);
        let desk = tokio::task::spawn_blocking({
            let stop = stop.clone().drop_guard();
            move || desk.run(stop.token())
        });

        let server = Server::builder()
            .http2_keepalive_interval(Some(KEEP_ALIVE))
            .add_service(CoordinatorServer::new(Service { store, desk: handle }))
            .serve_with_incoming_shutdown(incoming, stop.cancelled());
        let out_of_patience = async {
            stop.cancelled().await;
            tokio::time::sleep(GRACE).await;
        };
        let guard = stop.clone().drop_guard();
        let served = tokio::select! {
            served = server => served,
            () = out_of_patience => Ok(()),
        };
        drop(guard);
        desk.await.map_err(|_| CoordinatorError::Crashed)??;
        Ok(served?)
    }
}
