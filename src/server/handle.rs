//! The requests that the event loop takes, and the way by which async code sends them.

use std::sync::mpsc;

use tokio::sync::{oneshot, watch};

use super::ServiceError;
use crate::{
    coordinator::{Core, Event, Reply, Ticket},
    schedule::{Call, Orders, Scheduler},
    store::{Merged, Parcel, Proof, Revocation, Revoked, Source, StoreError, Suspect, Transaction},
};

pub(super) type Responder = oneshot::Sender<Reply>;
pub(super) type Read = Box<dyn FnOnce(&Core<Responder>, &Transaction) + Send>;

impl Ticket for Responder {
    fn is_abandoned(&self) -> bool {
        self.is_closed()
    }
}

pub(super) enum Request {
    Event(Event<Responder>),
    /// Runs once everything before it is committed.
    Read(Read),
    /// The store has failed under a write outside the event loop.
    Fail(StoreError),
}

/// The way to the event loop from async code.
#[derive(Clone)]
pub(super) struct Handle {
    pub requests: mpsc::SyncSender<Request>,
    pub changes: watch::Receiver<()>,
}

impl Handle {
    pub async fn exchange(&self, call: Call, is_confined: bool) -> Result<Orders, ServiceError> {
        match self.request(|ticket| Event::Call { call, is_confined, ticket }).await? {
            Reply::Orders(orders) => Ok(orders),
            other => Err(other.into()),
        }
    }

    pub async fn record(&self, source: Source, proofs: Vec<Proof>) -> Result<(), ServiceError> {
        match self.request(|ticket| Event::Proofs(source, proofs, ticket)).await? {
            Reply::Stored => Ok(()),
            other => Err(other.into()),
        }
    }

    pub async fn merge(&self, parcel: Parcel) -> Result<Merged, ServiceError> {
        match self.request(|ticket| Event::Merge(parcel, ticket)).await? {
            Reply::Merged(merged) => Ok(merged),
            Reply::Banned(reason) => Err(ServiceError::Invalid(reason)),
            other => Err(other.into()),
        }
    }

    /// Returns when all is withdrawn. Workers are served meanwhile.
    pub async fn revoke(&self, revocation: Revocation) -> Result<Revoked, ServiceError> {
        match self.request(|ticket| Event::Revoke(revocation, ticket)).await? {
            Reply::Revoked(revoked) => Ok(revoked),
            other => Err(other.into()),
        }
    }

    /// Lifts the ban on `suspect`, and returns whether there was one.
    pub async fn readmit(&self, suspect: Suspect) -> Result<bool, ServiceError> {
        match self.request(|ticket| Event::Readmit(suspect, ticket)).await? {
            Reply::Readmitted(was_banned) => Ok(was_banned),
            other => Err(other.into()),
        }
    }

    /// Sends an event that has no reply. It takes effect before any later [`read`](Self::read).
    pub fn tell(&self, event: Event<Responder>) -> Result<(), ServiceError> {
        self.send(Request::Event(event))
    }

    /// As [`tell`](Self::tell), but it blocks until the queue has room.
    pub fn insist(&self, event: Event<Responder>) -> Result<(), ServiceError> {
        self.requests.send(Request::Event(event)).map_err(|_| ServiceError::Closed)
    }

    /// Stops the coordinator with `error`. It blocks until the queue has room.
    pub fn fail(&self, error: StoreError) {
        // An event loop that has gone is stopping already.
        drop(self.requests.send(Request::Fail(error)));
    }

    /// Looks at the scheduler at a moment when all its changes are on disk.
    pub async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Scheduler, &Transaction) -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        self.inspect(|core, txn| look(core.scheduler(), txn)).await
    }

    /// As [`read`](Self::read), with all of the coordinator.
    pub async fn inspect<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Core<Responder>, &Transaction) -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        self.ask(|reply| Request::Read(Box::new(|core, txn| drop(reply.send(look(core, txn))))))
            .await
    }

    /// Wakes its holder whenever a job may have advanced, from now on.
    pub fn changes(&self) -> watch::Receiver<()> {
        let mut changes = self.changes.clone();
        changes.mark_unchanged();
        changes
    }

    async fn request(
        &self,
        event: impl FnOnce(Responder) -> Event<Responder>,
    ) -> Result<Reply, ServiceError> {
        self.ask(|ticket| Request::Event(event(ticket))).await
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
