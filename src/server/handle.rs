//! The requests that the event loop takes, and the way by which async code sends them.

use std::sync::mpsc;

use tokio::sync::{oneshot, watch};

use super::ServiceError;
use crate::{
    coordinator::{Core, Event, Reply, Ticket},
    store::{StoreError, Transaction},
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
    /// Sends an event, and waits for its reply. A refusal is an error.
    pub async fn request(
        &self,
        event: impl FnOnce(Responder) -> Event<Responder>,
    ) -> Result<Reply, ServiceError> {
        match self.ask(|ticket| Request::Event(event(ticket))).await? {
            Reply::Banned(reason) => Err(ServiceError::Barred(reason)),
            Reply::Refused(reason) => Err(ServiceError::Invalid(reason)),
            Reply::Unknown(cause) => Err(ServiceError::Unknown(cause)),
            reply => Ok(reply),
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

    /// Looks at the coordinator at a moment when all its changes are on disk.
    pub async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Core<Responder>, &Transaction) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, ServiceError> {
        let read = |reply: oneshot::Sender<_>| {
            Request::Read(Box::new(|core, txn| drop(reply.send(look(core, txn)))))
        };
        Ok(self.ask(read).await??)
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
