//! The requests that the event loop takes, and the way by which async code sends them.

use std::sync::mpsc;

use tokio::sync::{oneshot, watch};

use super::{ServiceError, long_polls::Reply};
use crate::{
    schedule::{Call, Orders, Scheduler},
    store::{JobId, JobState, Revoked, StoreError, Suspect, Transaction},
};

pub(super) type Read = Box<dyn FnOnce(&Scheduler, &Transaction) + Send>;

pub(super) enum Request {
    Exchange {
        call: Call,
        /// Whether the caller may not take over the lease of another worker.
        is_confined: bool,
        reply: Reply,
    },
    /// A job is in the store, with so many entries.
    TakeUp(JobId, usize),
    /// The store has failed under a write beside the event loop.
    Fail(StoreError),
    SetState(JobId, JobState),
    Revoke(Suspect, oneshot::Sender<Result<Revoked, ServiceError>>),
    Readmit(Suspect, oneshot::Sender<bool>),
    /// Runs once everything before it is committed.
    Read(Read),
}

/// The way to the event loop from async code.
#[derive(Clone)]
pub(super) struct Handle {
    pub requests: mpsc::SyncSender<Request>,
    pub changes: watch::Receiver<()>,
}

impl Handle {
    pub async fn exchange(&self, call: Call, is_confined: bool) -> Result<Orders, ServiceError> {
        self.ask(|reply| Request::Exchange { call, is_confined, reply }).await?
    }

    /// Starts on a job that has been stored. It blocks until the queue has room.
    pub fn take_up(&self, job: JobId, entries: usize) -> Result<(), ServiceError> {
        self.requests.send(Request::TakeUp(job, entries)).map_err(|_| ServiceError::Closed)
    }

    /// Stops the coordinator with `error`. It blocks until the queue has room.
    pub fn fail(&self, error: StoreError) {
        // An event loop that has gone is stopping already.
        drop(self.requests.send(Request::Fail(error)));
    }

    /// Takes effect before any later [`read`](Self::read).
    pub fn set_state(&self, job: JobId, state: JobState) -> Result<(), ServiceError> {
        self.send(Request::SetState(job, state))
    }

    /// Withdraws all that `suspect` gave. The event loop does nothing else meanwhile.
    pub async fn revoke(&self, suspect: Suspect) -> Result<Revoked, ServiceError> {
        self.ask(|reply| Request::Revoke(suspect, reply)).await?
    }

    /// Lifts the ban on `suspect`, and returns whether there was one.
    pub async fn readmit(&self, suspect: Suspect) -> Result<bool, ServiceError> {
        self.ask(|reply| Request::Readmit(suspect, reply)).await
    }

    /// Looks at the scheduler at a moment when all its changes are on disk.
    pub async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Scheduler, &Transaction) -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        self.ask(|reply| {
            Request::Read(Box::new(|scheduler, txn| drop(reply.send(look(scheduler, txn)))))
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
    ) -> Result<T, ServiceError> {
        let (reply, answer) = oneshot::channel();
        self.send(request(reply))?;
        answer.await.map_err(|_| ServiceError::Closed)
    }

    fn send(&self, request: Request) -> Result<(), ServiceError> {
        self.requests.try_send(request).map_err(|refusal| match refusal {
            mpsc::TrySendError::Full(_) => ServiceError::Busy,
            mpsc::TrySendError::Disconnected(_) => ServiceError::Closed,
        })
    }
}
