//! Where the server's answers come from.

use std::sync::Arc;

use super::error::ApiError;
use crate::{
    analysis::Analysis,
    api::follower::Follower,
    game::Position,
    server::Api,
    store::{Problem, Proof, Source, StoreError, Transaction},
};

#[derive(Clone)]
pub(crate) enum Backend {
    /// A database that another process may be writing.
    Database(Arc<Follower>),
    /// The coordinator of this process, and the source of what the server proves by itself.
    Cluster(Api, Source),
}

impl Backend {
    pub(super) fn coordinator(&self) -> Option<&Api> {
        if let Self::Cluster(api, _) = self { Some(api) } else { None }
    }

    /// Adds `proof` to what lookups see, and tells whether it could.
    pub(super) async fn keep(&self, proof: Proof) -> bool {
        match self {
            Self::Database(follower) => follower.keep(proof),
            Self::Cluster(api, source) => {
                if let Err(error) = api.record(source.clone(), vec![proof]).await {
                    tracing::warn!("a result of the explorer is not saved: {error}");
                    return false;
                }
            }
        }
        true
    }

    /// Has the dispute stored that lies behind a contradiction at `position` or along its line. It blocks.
    pub(super) fn investigate(&self, position: &Position) -> Result<(), ApiError> {
        match self {
            Self::Database(follower) => Ok(follower.investigate(position)?),
            Self::Cluster(api, _) => Ok(api.investigate(*position)?),
        }
    }

    /// Runs `read` away from the async threads.
    pub(super) async fn look_up<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Transaction) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, ApiError> {
        match self {
            Self::Cluster(api, _) => Ok(api.look_up(read).await?),
            Self::Database(follower) => {
                let follower = Arc::clone(follower);
                Ok(tokio::task::spawn_blocking(move || follower.look_up(read)).await??)
            }
        }
    }

    /// What is proven about `position` and its moves, and with `line`, of perfect play.
    pub(super) async fn answer(
        &self,
        position: Position,
        line: bool,
    ) -> Result<Analysis, ApiError> {
        self.look_up(move |txn| txn.answer(&Problem::lookup(position, line))).await
    }
}
