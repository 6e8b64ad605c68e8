//! The searches that requests may start: one at a time, each within a budget, from a short queue.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use tokio::{
    runtime::Handle,
    sync::{Mutex, OwnedMutexGuard, OwnedSemaphorePermit, Semaphore},
};
use tokio_util::sync::CancellationToken;

use super::{backend::Backend, cached_solver::CachedSolver, error::ApiError};
use crate::{
    analysis::{Advisor, BookError, Limits, Question, Review, analyse},
    game::{Goal, Position},
    rpc,
    search::Solver,
    server::{Api, ServiceError},
    store::{self, JobState, Problem, Submission},
};

/// A review solves positions of up to this many empties, and shares its time among the others.
const REVIEW_EXACT: u32 = 20;

/// Somebody is waiting, so a request's job goes before those of the default priority.
const PRIORITY: i32 = 1;

/// What requests may spend.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// The longest search for one request.
    pub time: Duration,
    /// The most requests that run or wait. With none, nothing is searched.
    pub queue: u16,
}

/// What came of a request's search.
pub(super) struct Outcome<T> {
    pub found: T,
    pub seconds: f64,
    /// Whether all that it proved is in the database.
    pub is_saved: bool,
}

pub(super) struct Solving {
    pub budget: Budget,
    places: Arc<Semaphore>,
    solver: Arc<Mutex<Solver>>,
    stop: CancellationToken,
}

/// The right to search.
struct Turn {
    solver: OwnedMutexGuard<Solver>,
    _place: OwnedSemaphorePermit,
    /// Cancelled when the server stops or the caller goes away.
    stop: CancellationToken,
}

impl Solving {
    pub fn new(budget: Budget, solver: Solver, stop: CancellationToken) -> Self {
        let places = Arc::new(Semaphore::new(budget.queue.into()));
        Self { budget, places, solver: Arc::new(solver.into()), stop }
    }

    /// Waits until every search has ended and saved what it proved.
    pub async fn drain(&self) {
        drop(self.places.acquire_many(self.budget.queue.into()).await);
    }

    async fn turn(&self) -> Result<Turn, ApiError> {
        let place =
            Arc::clone(&self.places).try_acquire_owned().map_err(|_| match self.budget.queue {
                0 => ApiError::new(StatusCode::FORBIDDEN, "this server does not search"),
                queue => ApiError::new(
                    StatusCode::TOO_MANY_REQUESTS,
                    format!("the queue of searches is at its limit of {queue}; try again soon"),
                ),
            })?;
        let solver = Arc::clone(&self.solver).lock_owned().await;
        match self.stop.is_cancelled() {
            true => Err(ServiceError::Closed.into()),
            false => Ok(Turn { solver, _place: place, stop: self.stop.child_token() }),
        }
    }

    /// Proves what the budget allows of the value, a perfect line and every move. Finds the nodes.
    pub async fn solve(
        &self,
        backend: &Backend,
        position: Position,
    ) -> Result<Outcome<u64>, ApiError> {
        let (turn, time) = (self.turn().await?, self.budget.time);
        let _caller = turn.stop.clone().drop_guard();
        // The value goes first, since the time may not be enough for the rest.
        let questions = [false, true].map(|all_moves| Question {
            goal: Goal::EXACT,
            all_moves,
            line: !all_moves,
        });
        if let Backend::Cluster(api) = backend {
            let problems = (1..).zip(questions.map(|question| Problem { position, question }));
            // A task of its own, so that the job is cancelled even if the caller goes away.
            return Ok(
                tokio::spawn(by_workers(api.clone(), problems.collect(), time, turn)).await??
            );
        }
        here(backend, time, turn, move |Advisor { solver, book }, limits| {
            limits.enforce(|control| {
                for question in questions {
                    analyse(&position, question, |at: &Position, goal| {
                        book.prove(solver, at, goal, control)
                    })?;
                }
                Ok(control.nodes())
            })
        })
        .await
    }

    pub async fn review(
        &self,
        backend: &Backend,
        game: Vec<Position>,
    ) -> Result<Outcome<Review>, ApiError> {
        let turn = self.turn().await?;
        let _caller = turn.stop.clone().drop_guard();
        here(backend, self.budget.time, turn, move |mut advisor, limits| {
            let started = Instant::now();
            let is_over = || started.elapsed() > limits.time || (limits.is_stopped)();
            let early = game.iter().filter(|position| position.empties() > REVIEW_EXACT).count();
            let share = limits.time / 4 * 3 / (early as u32).max(1);
            advisor.review(&game, REVIEW_EXACT, Limits::new(share, &is_over), |_| {})
        })
        .await
    }
}

/// Runs `search` in this process. A coordinator's database takes results only from its workers.
async fn here<T: Send + 'static>(
    backend: &Backend,
    time: Duration,
    turn: Turn,
    search: impl FnOnce(Advisor, Limits) -> Result<T, BookError> + Send + 'static,
) -> Result<Outcome<T>, ApiError> {
    let mut book =
        CachedSolver { backend: backend.clone(), runtime: Handle::current(), proofs: Vec::new() };
    let run = move || {
        let (Turn { mut solver, _place, stop }, started) = (turn, Instant::now());
        let advisor = Advisor { solver: &mut solver, book: &mut book };
        let found = search(advisor, Limits::new(time, &|| stop.is_cancelled()));
        let seconds = started.elapsed().as_secs_f64();
        let is_saved = match book.backend {
            Backend::Database(follower) => follower.save(book.proofs)?,
            Backend::Cluster(_) => book.proofs.is_empty(),
        };
        Ok(Outcome { found: found?, seconds, is_saved })
    };
    tokio::task::spawn_blocking(run).await?
}

/// Runs a job of `problems`, and cancels it if it outlasts `time`. What it proved is kept.
async fn by_workers(
    api: Api,
    problems: Vec<(u64, Problem)>,
    time: Duration,
    turn: Turn,
) -> Result<Outcome<u64>, ServiceError> {
    let (started, last) = (Instant::now(), problems.len() as u64 - 1);
    let request = format!("explorer-{:016x}", rpc::unique_number());
    // The deadline ends the job even if this process is killed first.
    let deadline = Some(store::Budget::deadline_in(time));
    let budget = store::Budget { deadline, ..store::Budget::default() };
    let id = api.submit(Submission { request, priority: PRIORITY, budget, problems }).await?;
    let finishing = async {
        while !api.results(id, last, true).await?.0.job.state().is_final() {}
        Ok::<_, ServiceError>(())
    };
    let waited = turn.stop.run_until_cancelled(tokio::time::timeout(time, finishing)).await;
    let status = match api.set_state(id, JobState::Cancelled).await {
        Err(ServiceError::Ended(..)) => api.job(id).await?,
        status => status?,
    };
    waited.and_then(Result::ok).transpose()?;
    Ok(Outcome {
        found: status.job.nodes,
        seconds: started.elapsed().as_secs_f64(),
        is_saved: true,
    })
}
