//! The thread that owns the scheduler, and the handle by which calls reach it.

use std::{
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::{Role, lobby::Lobby};
use crate::{
    schedule::{Call, Orders, Scheduler, Settings},
    search::glance,
    store::{JobId, JobState, Ledger, Store, StoreError, Submission},
};

/// The longest that the thread sleeps, and so the precision of its timeouts.
const TICK: Duration = Duration::from_millis(50);
/// The longest that a worker's call is held back, and so the time between its heartbeats.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// The most requests behind one commit.
const BATCH: usize = 1024;

type Read = Box<dyn FnOnce(&Scheduler, &Ledger) + Send>;

enum Request {
    Exchange(Call, oneshot::Sender<Orders>),
    Submit(Submission, oneshot::Sender<JobId>),
    SetState(JobId, JobState),
    /// Runs once everything before it is committed.
    Read(Read),
}

/// The desk has closed, and the request may or may not have been carried out.
pub(super) struct Closed;

/// The way to the desk from async code.
pub(super) struct Handle {
    requests: mpsc::Sender<Request>,
    changes: watch::Receiver<()>,
}

impl Handle {
    pub async fn exchange(&self, call: Call) -> Result<Orders, Closed> {
        self.ask(|reply| Request::Exchange(call, reply)).await
    }

    pub async fn submit(&self, job: Submission) -> Result<JobId, Closed> {
        self.ask(|reply| Request::Submit(job, reply)).await
    }

    /// Takes effect before any later [`read`](Self::read).
    pub fn set_state(&self, job: JobId, state: JobState) -> Result<(), Closed> {
        self.requests.send(Request::SetState(job, state)).map_err(|_| Closed)
    }

    /// Looks at the scheduler at a moment when all its changes are on disk.
    pub async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Scheduler, &Ledger) -> T + Send + 'static,
    ) -> Result<T, Closed> {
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
    ) -> Result<T, Closed> {
        let (reply, answer) = oneshot::channel();
        self.requests.send(request(reply)).map_err(|_| Closed)?;
        answer.await.map_err(|_| Closed)
    }
}

/// Replies that must wait for the commit.
#[derive(Default)]
struct Owed {
    /// Calls that get no orders, because a later call of the same worker will.
    overtaken: Vec<oneshot::Sender<Orders>>,
    submissions: Vec<(JobId, oneshot::Sender<JobId>)>,
    reads: Vec<Read>,
}

pub(super) struct Desk {
    store: Arc<Store>,
    settings: Settings,
    role: Role,
    requests: mpsc::Receiver<Request>,
    changes: watch::Sender<()>,
    lobby: Lobby,
}

impl Desk {
    pub fn new(store: Arc<Store>, settings: Settings, role: Role) -> (Self, Handle) {
        let (sender, requests) = mpsc::channel();
        let (changes, watcher) = watch::channel(());
        let desk = Self { store, settings, role, requests, changes, lobby: Lobby::default() };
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
                tracing::warn!("the worker {} is silent; its units go to others", worker.name);
            }
            let has_changed = scheduler.is_stale();
            let ended = scheduler.replan(&mut ledger, now)?;
            let orders = self.lobby.serve(&mut scheduler, &mut ledger, now)?;
            store.commit(ledger)?;

            // If orders are lost, the worker's next call shows that it does not hold the units.
            orders.into_iter().for_each(|(reply, orders)| drop(reply.send(orders)));
            // A caller that has gone away needs no reply.
            owed.overtaken.into_iter().for_each(|reply| drop(reply.send(Orders::default())));
            owed.submissions.into_iter().for_each(|(job, reply)| _ = reply.send(job));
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
            Request::Exchange(call, reply) => {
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
            Request::Submit(job, reply) => {
                let id = scheduler.submit(ledger, &job)?;
                self.log(format_args!("job {id} is submitted; positions: {}", job.problems.len()));
                owed.submissions.push((id, reply));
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
