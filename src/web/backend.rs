//! Where the server's answers come from.

use std::sync::Arc;

use super::{error::ApiError, shelf::Shelf};
use crate::{
    analysis::Analysis,
    coordinator::Front,
    game::Position,
    store::{Ledger, Problem, StoreError},
};

#[derive(Clone)]
pub(crate) enum Backend {
    /// A database that another process may be writing.
    Database(Arc<Shelf>),
    /// The coordinator of this process.
    Cluster(Front),
}

impl Backend {
    /// Runs `read` away from the async threads.
    pub(super) async fn look_up<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Ledger) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, ApiError> {
        match self {
            Self::Cluster(front) => Ok(front.look_up(read).await?),
            Self::Database(shelf) => {
                let shelf = Arc::clone(shelf);
                Ok(tokio::task::spawn_blocking(move || shelf.look_up(read)).await??)
            }
        }
    }

    /// What is proven about `position` and its moves, and with `line`, of perfect play.
    pub(super) async fn answer(
        &self,
        position: Position,
        line: bool,
    ) -> Result<Analysis, ApiError> {
        self.look_up(move |ledger| ledger.answer(&Problem::lookup(position, line))).await
    }
}
