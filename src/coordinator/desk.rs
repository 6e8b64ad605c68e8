//! The thread that owns the scheduler, and the handle by which calls reach it.

use std::{
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::{FrontError, Role, lobby::Lobby, metrics::Metrics};
use crate::{
    schedule::{Call, Orders, Scheduler, Settings},
    search::glance,
    store::{JobId, JobState, Ledger, Store, StoreError},
};

/// The longest that the thread sleeps, and so the precision of its timeouts.
const TICK: Duration = Duration::from_millis(50);
/// The longest that a worker's call is held back, and so the time between its heartbeats.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// The most requests behind one commit.
const BATCH: usize = 1024;
/// The most requests that wait. Further callers are told to try again.
const QUEUE: usize = 8 * BATCH;

type Read = Box<dyn FnOnce(&Scheduler, &Ledger) + Send>;

enum Request {
    Exchange {
        call: Call,
        /// Whether the caller may not take over the lease of another worker.
        is_confined: bool,
        reply: oneshot::Sender<Orders>,
    },
    /// A job is in the store, with so many entries.
    TakeUp(JobId, usize),
    SetState(JobId, JobState),
    /// Runs once everything before it is committed.
    Read(Read),
}

/// The way to the desk from async code.
#[derive(Clone)]
pub(super) struct Handle {
    requests: mpsc::SyncSender<Request>,
    changes: watch::Receiver<()>,
}

impl Handle {
    pub async fn exchange(&self, call: Call, is_confined: bool) -> Result<Orders, FrontError> {
        self.ask(|reply| Request::Exchange { call, is_confined, reply }).await
    }

    /// Starts on a job that has been stored. It blocks until the queue has room.
    pub fn take_up(&self, job: JobId, entries: usize) -> Result<(), FrontError> {
        self.requests.send(Request::TakeUp(job, entries)).map_err(|_| FrontError::Closed)
    }

    /// Takes effect before any later [`read`](Self::read).
    pub fn set_state(&self, job: JobId, state: JobState) -> Result<(), FrontError> {
        self.send(Request::SetState(job, state))
    }

    /// Looks at the scheduler at a moment when all its changes are on disk.
    pub async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Scheduler, &Ledger) -> T + Send + 'static,
    ) -> Result<T, FrontError> {
        self.ask(|reply| {
            Request::Read(Box::new(|scheduler, ledger| drop(reply.send(look(scheduler, ledger)))))
        })
        .await
    }

    /// Wakes its holder whenever a job may have advanced, from now on.
    pub fn changes(&self) -> watch::Receiver<()> {
        let mut changes = self.changes.clone();
        changes.mark_unchanged();
        changes
    }

    async fn ask<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<T>) -> Request,
    ) -> Result<T, FrontError> {
        let (reply, answer) = oneshot::channel();
        self.send(request(reply))?;
        answer.await.map_err(|_| FrontError::Closed)
    }

    fn send(&self, request: Request) -> Result<(), FrontError> {
        self.requests.try_send(request).map_err(|refusal| match refusal {
            mpsc::TrySendError::Full(_) => FrontError::Busy,
            mpsc::TrySendError::Disconnected(_) => FrontError::Closed,
        })
    }
}

/// Replies that must wait for the commit.
#[derive(Default)]
struct Owed {
    /// Calls that get no orders, because a later call of the same worker will.
    overtaken: Vec<oneshot::Sender<Orders>>,
    reads: Vec<Read>,
    /// The number of reports that the commit holds.
    results: u64,
}

pub(super) struct Desk {
    store: Arc<Store>,
    settings: Settings,
    role: Role,
    requests: mpsc::Receiver<Request>,
    changes: watch::Sender<()>,
    lobby: Lobby,
    metrics: Arc<Metrics>,
}

impl Desk {
    pub fn new(
        store: Arc<Store>,
        settings: Settings,
        role: Role,
        metrics: Arc<Metrics>,
    ) -> (Self, Handle) {
        let (sender, requests) = mpsc::sync_channel(QUEUE);
        let (changes, watcher) = watch::channel(());
        let desk =
            Self { store, settings, role, requests, changes, lobby: Lobby::default(), metrics };
        (desk, Handle { requests: sender, changes: watcher })
    }

    /// Serves requests until `stop`. After an error, no reply that was owed is sent.
    pub fn run(mut self, stop: &CancellationToken) -> Result<(), StoreError> {
        let (store, started) = (Arc::clone(&self.store), Instant::now());
        let mut scheduler = Scheduler::new(self.settings, glance, &store.ledger())?;
        while !stop.is_cancelled() {
            let patience = if scheduler.is_stale() { Duration::ZERO } else { TICK };
            let first = self.requests.recv_timeout(patience).ok();
            let batch: Vec<_> =
                first.into_iter().chain(self.requests.try_iter()).take(BATCH).collect();
            let now = started.elapsed();

            let (mut ledger, mut owed) = (store.ledger(), Owed::default());
            for request in batch {
                self.take(request, &mut scheduler, &mut ledger, &mut owed, now)?;
            }
            for worker in scheduler.expire(now) {
                self.metrics.workers_lost.inc();
                tracing::warn!("the worker {} is silent; its units go to others", worker.name);
            }
            let has_changed = scheduler.is_stale();
            let ended = scheduler.replan(&mut ledger, now)?;
            let orders = self.lobby.serve(&mut scheduler, &mut ledger, now)?;
            let committing = Instant::now();
            store.commit(ledger)?;
            if owed.results > 0 {
                self.metrics.commit_seconds.observe(committing.elapsed().as_secs_f64());
                self.metrics.results.inc_by(owed.results);
            }

            // If orders are lost, the worker's next call shows that it does not hold the units.
            orders.into_iter().for_each(|(reply, orders)| drop(reply.send(orders)));
            // A caller that has gone away needs no reply.
            owed.overtaken.into_iter().for_each(|reply| drop(reply.send(Orders::default())));
            owed.reads.into_iter().for_each(|read| read(&scheduler, &store.ledger()));
            for (job, state) in ended {
                self.log(format_args!("job {job} is {state}"));
            }
            if has_changed {
                self.changes.send_replace(());
            }
        }
        Ok(())
    }

    fn take(
        &mut self,
        request: Request,
        scheduler: &mut Scheduler,
        ledger: &mut Ledger,
        owed: &mut Owed,
        now: Duration,
    ) -> Result<(), StoreError> {
        match request {
            Request::Exchange { mut call, is_confined, reply } => {
                // Of two workers on one position, the one that says it has searched more stays.
                for (unit, nodes) in call.held.iter_mut().filter(|_| is_confined) {
                    let holder = scheduler.holder(&unit.claim.position);
                    if holder.is_some_and(|holder| holder != call.worker.session) {
                        *nodes = 0;
                    }
                }
                owed.results += call.reports.len() as u64;
                let (worker, is_known) = (&call.worker, scheduler.is_present(call.worker.session));
                if !scheduler.hear(ledger, &call, now)? {
                    owed.overtaken.push(reply);
                    return Ok(());
                }
                if call.is_leaving {
                    self.log(format_args!("the worker {} has left", worker.name));
                } else if !is_known {
                    self.log(format_args!(
                        "the worker {} ({}) has joined",
                        worker.name, worker.build
                    ));
                }
                let can_wait = call.reports.is_empty() && !call.is_leaving;
                let wait =
                    if can_wait { HEARTBEAT.min(self.settings.lease / 4) } else { Duration::ZERO };
                let is_idle = call.held.is_empty();
                owed.overtaken.extend(self.lobby.enter(worker.session, reply, now + wait, is_idle));
            }
            Request::TakeUp(job, entries) => {
                scheduler.take_up(ledger, job)?;
                self.log(format_args!("job {job} is submitted; positions: {entries}"));
            }
            Request::SetState(job, state) => scheduler.set_state(job, state),
            Request::Read(read) => owed.reads.push(read),
        }
        Ok(())
    }

    fn log(&self, event: std::fmt::Arguments) {
        match self.role {
            Role::Service => tracing::info!("{event}"),
            Role::Embedded => tracing::debug!("{event}"),
        }
    }
}
