//! Replies that take a pass over the whole database, and so come as streams.

use std::sync::Arc;

use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::ServiceError;
use crate::store::Store;

/// The most messages that wait for a slow client.
const AHEAD: usize = 4;

pub(super) type Parts<T> = ReceiverStream<Result<T, Status>>;
type Sink<'a, T> = &'a dyn Fn(T) -> Result<(), ServiceError>;

/// Runs `pass` on a thread of its own, until it ends or its client leaves. It takes one of `places`.
pub(super) fn stream<T: Send + 'static>(
    store: &Arc<Store>,
    places: &Arc<Semaphore>,
    pass: impl FnOnce(&Store, Sink<T>) -> Result<(), ServiceError> + Send + 'static,
) -> Result<Parts<T>, ServiceError> {
    let place = Arc::clone(places).try_acquire_owned().map_err(|_| ServiceError::Busy)?;
    let ((sender, parts), store) = (mpsc::channel(AHEAD), Arc::clone(store));
    tokio::task::spawn_blocking(move || {
        let send = |part| sender.blocking_send(Ok(part)).map_err(|_| ServiceError::Closed);
        if let Err(error) = pass(&store, &send) {
            let _ = sender.blocking_send(Err(error.into()));
        }
        drop(place);
    });
    Ok(parts.into())
}
