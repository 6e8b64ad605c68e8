//! Replies that take a pass over the whole database, and so come as streams.

use std::sync::Arc;

use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::{Front, FrontError};
use crate::{
    rpc::wire,
    store::{Store, Suspect},
};

/// The most passes that read at once.
const PASSES: usize = 2;
/// The most messages that wait for a slow client.
const AHEAD: usize = 4;

pub(super) type Parts<T> = ReceiverStream<Result<T, Status>>;
type Sink<'a, T> = &'a dyn Fn(T) -> Result<(), FrontError>;

pub(super) struct Passes {
    front: Front,
    places: Arc<Semaphore>,
}

impl Passes {
    pub fn new(front: &Front) -> Self {
        Self { front: front.clone(), places: Arc::new(Semaphore::new(PASSES)) }
    }

    pub fn census(&self) -> Result<Parts<wire::GetStatsResponse>, FrontError> {
        self.read(|store, send| send(store.census()?.into()))
    }

    pub fn dump(&self) -> Result<Parts<wire::BackUpResponse>, FrontError> {
        self.read(|store, send| {
            store.dump(|chunk| send(Some(chunk).into())).and_then(|()| send(None.into()))
        })
    }

    pub fn revoke(&self, suspect: Suspect) -> Parts<wire::RevokeResponse> {
        let ((sender, parts), desk) = (mpsc::channel(1), self.front.desk.clone());
        tokio::spawn(async move {
            sender.send(desk.revoke(suspect).await.map(Into::into).map_err(Into::into)).await
        });
        parts.into()
    }

    /// Runs `pass` on a thread of its own, until it ends or its client leaves.
    fn read<T: Send + 'static>(
        &self,
        pass: impl FnOnce(&Store, Sink<T>) -> Result<(), FrontError> + Send + 'static,
    ) -> Result<Parts<T>, FrontError> {
        let place = Arc::clone(&self.places).try_acquire_owned().map_err(|_| FrontError::Busy)?;
        let ((sender, parts), store) = (mpsc::channel(AHEAD), Arc::clone(&self.front.store));
        tokio::task::spawn_blocking(move || {
            let send = |part| sender.blocking_send(Ok(part)).map_err(|_| FrontError::Closed);
            if let Err(error) = pass(&store, &send) {
                let _ = sender.blocking_send(Err(error.into()));
            }
            drop(place);
        });
        Ok(parts.into())
    }
}
