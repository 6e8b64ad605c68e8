//! Drives the coordinator's side of the protocol with real sockets, threads, clocks and a real disk.
//!
//! One thread owns the [`Core`](crate::coordinator::Core) and writes every result. It takes all the calls that are waiting,
//! commits their effects with one sync, and only then replies: acknowledged means on disk. If a
//! write fails the coordinator stops, and the workers keep their results for its next start.
//!
//! A call comes in by a [`GrpcListener`], has its rights checked in `service`, and reaches the `event_loop` of
//! that thread through the [`Api`]. Every queue on the way is bounded. [`runner`](crate::runner) is the other end.

mod api;
mod clock;
mod connections;
mod error;
mod event_loop;
mod handle;
mod identity;
mod json;
mod listener;
mod local_cluster;
mod metrics;
mod passes;
mod quota;
mod service;
#[cfg(test)]
mod tests;

use std::{io, sync::mpsc, time::Duration};

use tokio::{sync::watch, task::JoinSet};
use tokio_util::sync::CancellationToken;

use crate::{
    coordinator::Config,
    rpc,
    schedule::UnitSizes,
    store::{Store, StoreError},
};
pub(crate) use api::Api;
pub(crate) use connections::{Connection, ConnectionLimits, Incoming};
pub(crate) use error::ServiceError;
use handle::{Handle, Request};
pub(crate) use json::{JobJson, MomentJson, describe_goal, status_json};
pub(crate) use listener::GrpcListener;
pub(crate) use local_cluster::{LocalCluster, start_or_resume};

/// How long calls in progress may take to end when the coordinator stops.
const GRACE: Duration = Duration::from_secs(1);

/// Why a coordinator cannot start or go on.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ServerError {
    #[error("the server failed: {0}")]
    Server(#[from] tonic::transport::Error),
    #[error("the coordinator cannot serve: {0}")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the coordinator crashed")]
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

/// A coordinator that is yet to serve.
pub(crate) struct Server {
    pub config: Config,
    requests: mpsc::Receiver<Request>,
    /// Signalled whenever a job may have advanced.
    changes: watch::Sender<()>,
    api: Api,
}

impl Server {
    /// The default time for which a silent worker keeps its units.
    pub const LEASE: Duration = Duration::from_secs(30);

    pub fn new(store: Store, role: Role, lease: Duration) -> Self {
        let mut config = Config::new(lease, rpc::unique_number());
        config.is_quiet = role == Role::Embedded;
        config.scheduler.resumes_jobs = role == Role::Service;
        config.scheduler.unit_time = Some(UnitSizes::TIME);
        config.scheduler.first_unit = rpc::unique_number();
        let (sender, requests) = mpsc::sync_channel(event_loop::QUEUE);
        let (changes, watcher) = watch::channel(());
        let api = Api::new(store, Handle { requests: sender, changes: watcher }, role);
        Self { config, requests, changes, api }
    }

    /// A handle whose calls are answered while the coordinator serves.
    pub fn api(&self) -> Api {
        self.api.clone()
    }

    /// Serves `listeners` until `stop`, or until one of them or the database fails.
    pub async fn serve(
        self,
        listeners: Vec<GrpcListener>,
        stop: CancellationToken,
    ) -> Result<(), ServerError> {
        let (api, stop) = (self.api(), stop.child_token());
        let guard = stop.clone().drop_guard();
        let event_loop = tokio::task::spawn_blocking({
            let stop = stop.clone().drop_guard();
            move || self.run_event_loop(stop.token())
        });
        let serve = |listener: GrpcListener| listener.serve(api.clone(), stop.clone());
        let mut servers = JoinSet::from_iter(listeners.into_iter().map(serve));
        let failure = stop.run_until_cancelled(servers.join_next()).await.flatten();
        drop(guard);
        let drain = async { while servers.join_next().await.is_some() {} };
        let _ = tokio::time::timeout(GRACE, drain).await;
        event_loop.await.map_err(|_| ServerError::Crashed)??;
        failure.map_or(Ok(()), |ended| ended.map_err(|_| ServerError::Crashed)?)
    }
}
