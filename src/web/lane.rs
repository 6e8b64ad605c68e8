//! A lane is one solver that requests share by taking turns, in the order of their coming.
//!
//! A search that can be resumed gives the solver up soon after another starts to wait, and joins
//! the end of the line. So a long search slows the others down, but never keeps them out.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use tokio::{
    runtime::Handle,
    sync::{Mutex, OwnedSemaphorePermit, Semaphore},
};
use tokio_util::sync::CancellationToken;

use super::{backend::Backend, cached_solver::CachedSolver, error::ApiError};
use crate::{
    analysis::{Advisor, BookError, Limits},
    search::Solver,
    server::ServiceError,
};

/// How a lane is used.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// The most requests that run or wait. With none, nothing is searched.
    pub places: u16,
    /// How long a turn lasts before it yields to one that waits.
    pub slice: Duration,
    /// Whether what is proved goes into the database.
    pub saves: bool,
}

pub(super) struct Lane {
    rules: Rules,
    backend: Backend,
    /// The mutex is fair, and so is the line.
    solver: Mutex<Solver>,
    waiting: AtomicUsize,
    places: Arc<Semaphore>,
    stop: CancellationToken,
}

/// A request's place in a lane.
pub(super) struct Search {
    lane: Arc<Lane>,
    _place: OwnedSemaphorePermit,
    /// Cancelled when the server stops or the caller goes away.
    pub stop: CancellationToken,
}

/// Whether a turn ends early for the sake of a search that waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    Yield,
    Keep,
}

/// What came of a turn.
pub(super) struct Turn<T> {
    pub found: T,
    pub time: Duration,
    pub has_yielded: bool,
    /// Whether all that it proved is in the database.
    pub is_saved: bool,
}

impl Lane {
    pub fn new(
        rules: Rules,
        solver: Solver,
        backend: &Backend,
        stop: &CancellationToken,
    ) -> Arc<Self> {
        Arc::new(Self {
            rules,
            backend: backend.clone(),
            solver: solver.into(),
            waiting: 0.into(),
            places: Arc::new(Semaphore::new(rules.places.into())),
            stop: stop.clone(),
        })
    }

    /// Waits until every search has ended and saved what it proved.
    pub async fn drain(&self) {
        drop(self.places.acquire_many(self.rules.places.into()).await);
    }

    pub fn admit(self: &Arc<Self>) -> Result<Search, ApiError> {
        if self.stop.is_cancelled() {
            return Err(ServiceError::Closed.into());
        }
        let place = Arc::clone(&self.places).try_acquire_owned();
        let place = place.map_err(|_| match self.rules.places {
            0 => ApiError::new(StatusCode::FORBIDDEN, "this server does not search"),
            places => ApiError::new(
                StatusCode::TOO_MANY_REQUESTS,
                format!("the queue of searches is at its limit of {places}; try again soon"),
            ),
        })?;
        Ok(Search { lane: Arc::clone(self), _place: place, stop: self.stop.child_token() })
    }
}

impl Search {
    /// Whether half of the lane's places are taken. A search that has something to show should then
    /// end, so that one caller with many requests cannot keep the lane full.
    pub fn is_crowded(&self) -> bool {
        self.lane.places.available_permits() < usize::from(self.lane.rules.places / 2)
    }

    /// Waits for the solver, and lets `work` use it for up to `time`. It blocks, and fails if the
    /// search is cancelled while it waits.
    pub fn turn<T>(
        &mut self,
        time: Duration,
        sharing: Sharing,
        work: impl FnOnce(Advisor, Limits) -> Result<T, BookError>,
    ) -> Result<Turn<T>, ApiError> {
        let Self { lane, stop, .. } = &*self;
        lane.waiting.fetch_add(1, Relaxed);
        let solver = Handle::current().block_on(stop.run_until_cancelled(lane.solver.lock()));
        lane.waiting.fetch_sub(1, Relaxed);
        let mut solver = solver.ok_or(ServiceError::Closed)?;

        let (started, has_yielded) = (Instant::now(), AtomicBool::new(false));
        let is_stopped = || {
            let is_due = sharing == Sharing::Yield && started.elapsed() >= lane.rules.slice;
            has_yielded.fetch_or(is_due && lane.waiting.load(Relaxed) > 0, Relaxed);
            has_yielded.load(Relaxed) || stop.is_cancelled()
        };
        let mut book = CachedSolver::new(&lane.backend, lane.rules.saves);
        let advisor = Advisor { solver: &mut solver, book: &mut book };
        let found = work(advisor, Limits::new(time, &is_stopped));
        let (used, is_saved) = (started.elapsed(), book.finish()?);
        let has_yielded = has_yielded.load(Relaxed) && used < time && !stop.is_cancelled();
        Ok(Turn { found: found?, time: used, has_yielded, is_saved })
    }
}
