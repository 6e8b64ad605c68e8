//! Replies that take a pass over the whole database, and so come as streams.

use std::sync::Arc;

use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::{Api, ServiceError};
use crate::{
    rpc::wire,
    store::{Revocation, Store},
};

/// The most passes that read at once.
const PASSES: usize = 2;
/// The most messages that wait for a slow client.
const AHEAD: usize = 4;

pub(super) type Parts<T> = ReceiverStream<Result<T, Status>>;
type Sink<'a, T> = &'a dyn Fn(T) -> Result<(), ServiceError>;

pub(super) struct Passes {
    api: Api,
    places: Arc<Semaphore>,
}

impl Passes {
    pub fn new(api: &Api) -> Self {
        Self { api: api.clone(), places: Arc::new(Semaphore::new(PASSES)) }
    }

    pub fn stats(&self) -> Result<Parts<wire::GetStatsResponse>, ServiceError> {
        self.read(|store, send| send(store.stats()?.into()))
    }

    pub fn dump(&self) -> Result<Parts<wire::BackUpResponse>, ServiceError> {
        self.read(|store, send| {
            store.dump(|chunk| send(Some(chunk).into())).and_then(|()| send(None.into()))
        })
    }

    pub fn revoke(&self, revocation: Revocation) -> Parts<wire::RevokeResponse> {
        let ((sender, parts), event_loop) = (mpsc::channel(1), self.api.event_loop.clone());
        tokio::spawn(async move {
            sender
                .send(event_loop.revoke(revocation).await.map(Into::into).map_err(Into::into))
                .await
        });
        parts.into()
    }

    /// Runs `pass` on a thread of its own, until it ends or its client leaves.
    fn read<T: Send + 'static>(
        &self,
        pass: impl FnOnce(&Store, Sink<T>) -> Result<(), ServiceError> + Send + 'static,
    ) -> Result<Parts<T>, ServiceError> {
        let place = Arc::clone(&self.places).try_acquire_owned().map_err(|_| ServiceError::Busy)?;
        let ((sender, parts), store) = (mpsc::channel(AHEAD), Arc::clone(&self.api.store));
        tokio::task::spawn_blocking(move || {
            let send = |part| sender.blocking_send(Ok(part)).map_err(|_| ServiceError::Closed);
            if let Err(error) = pass(&store, &send) {
                let _ = sender.blocking_send(Err(error.into()));
            }
            drop(place);
        });
        Ok(parts.into())
    }
}
