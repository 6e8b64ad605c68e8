//! The explorer's page and the HTTP API, over a database or a coordinator. `docs/http.md`
//! lists the routes.
//!
//! The page is embedded, and loads nothing from elsewhere. No request names a file.
//!
//! Lookups never wait for a search. Searches run in two [lanes](lane): one for proofs, which are
//! saved, and one of a single thread for estimates, so that those come at once even during a Solve.

mod assets;
mod backend;
mod cached_solver;
mod cost;
mod ending;
mod error;
mod guard;
mod input;
mod lane;
mod listener;
mod progress;
mod routes;
mod solving;

use std::{io, net::TcpListener, num::NonZeroUsize, sync::Arc, time::Duration};

use prometheus_client::metrics::counter::Counter;
use tokio::sync::{Mutex, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::{rpc::ServerAccess, search::Solver, server::ConnectionLimits};
pub(crate) use backend::Backend;
use cost::Speed;
use ending::Ending;
use lane::{Lane, Rules};
use listener::{Listener, Socket};
use solving::{Precedence, Visitors};

/// How long requests in progress may take to end when the server stops.
const GRACE: Duration = Duration::from_secs(1);

/// Keeps the time for which a connection may be idle within what a clock can add.
const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// A proof loses more than an estimate does by being interrupted, so its turns are longer.
const PROOF_SLICE: Duration = Duration::from_secs(1);
const ESTIMATE_SLICE: Duration = Duration::from_millis(200);
const ESTIMATE_PLACES: u16 = 32;

/// The lists of lookups that are answered at once. Each takes a thread.
const LIST_PLACES: usize = 8;

/// What requests may spend.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// The longest search for one request.
    pub time: Duration,
    /// The most requests for proofs that run or wait. With none, nothing at all is searched.
    pub queue: u16,
}

/// A server that has its port and is yet to serve.
pub(crate) struct Site {
    pub listener: TcpListener,
    pub access: ServerAccess,
    pub budget: Budget,
    /// For proofs and reviews.
    pub solver: Solver,
    /// The threads of that solver.
    pub threads: NonZeroUsize,
    pub estimator: Solver,
    /// Whether it lasts only as long as one proof. The page then opens on that proof, and the server
    /// stays a moment past its stop so that the page sees the result.
    pub lingers: bool,
}

/// What the requests share.
struct App {
    backend: Backend,
    access: ServerAccess,
    /// Whether nothing but the loopback address keeps strangers out.
    is_private: bool,
    budget: Budget,
    proofs: Arc<Lane>,
    estimates: Arc<Lane>,
    speed: Speed,
    precedence: Precedence,
    /// Held while a file or a book's games are read, so that they take one thread at most.
    file_reader: Arc<Mutex<()>>,
    /// A place for each list of lookups that is being answered.
    lists: Arc<Semaphore>,
    requests: Counter,
    /// Only if the server ends with its proof.
    ending: Option<Ending>,
    visitors: Visitors,
}

impl Site {
    /// Serves until `stop`.
    pub async fn serve(self, backend: Backend, stop: CancellationToken) -> io::Result<()> {
        let Self { listener, access, budget, solver, threads, estimator, lingers } = self;
        let socket = listener.local_addr()?;
        let scheme = if access.has_certificate() { "https" } else { "http" };
        let is_loopback = socket.ip().to_canonical().is_loopback();
        if !is_loopback && !access.serves_distant_browsers() {
            tracing::warn!("browsers on other machines are refused until you give --tls-cert");
        }
        let proofs = Rules { places: budget.queue, slice: PROOF_SLICE, saves: true };
        let places = if budget.queue > 0 { ESTIMATE_PLACES } else { 0 };
        let estimates = Rules { places, slice: ESTIMATE_SLICE, saves: false };
        let app = Arc::new(App {
            is_private: !access.has_tokens() && is_loopback,
            budget,
            proofs: Lane::new(proofs, solver, &backend, &stop),
            estimates: Lane::new(estimates, estimator, &backend, &stop),
            speed: Speed::new(threads),
            precedence: Precedence::default(),
            file_reader: Arc::default(),
            lists: Arc::new(Semaphore::new(LIST_PLACES)),
            requests: Counter::default(),
            ending: lingers.then(|| Ending::new(stop.clone())),
            visitors: Visitors::default(),
            backend,
            access,
        });
        let service =
            routes::router(Arc::clone(&app)).into_make_service_with_connect_info::<Socket>();
        let handle = axum_server::Handle::new();
        let mut limits = ConnectionLimits::HTTP;
        // A request is silent while it waits for its search and for those ahead of it.
        limits.idle += budget.time.saturating_mul(budget.queue.into()).min(LONGEST_WAIT);
        let incoming = limits.accept(listener, &app.access, Counter::default())?;
        let listener = Listener { incoming: incoming.into() };
        let mut server = axum_server::Server::<Socket>::from_listener(listener)
            .handle(handle.clone())
            .first_request_timeout(limits.greeting);
        server.http_builder().http1().header_read_timeout(limits.greeting);
        let stopping = async {
            stop.cancelled().await;
            tokio::join!(app.proofs.drain(), app.estimates.drain());
            if let Some(ending) = &app.ending {
                ending.see_off().await;
            }
            handle.graceful_shutdown(Some(GRACE));
            std::future::pending().await
        };
        tracing::info!("the explorer is at {scheme}://{socket}/");
        tokio::select! {
            served = server.serve(service) => served,
            never = stopping => never,
        }
    }
}
