//! The calls about the database itself. Those that pass over all of it reply with streams. Where
//! the one message comes at the end of the pass, pings tell whether the coordinator is still there.

use tokio::time::timeout;
use tonic::Streaming;

use super::{Client, RpcError, Stub};
use crate::{
    rpc::{Invalid, wire},
    store::{Chunk, Merged, Parcel, Problem, Revocation, Revoked, Stats, Suspect},
    tree::Tree,
};

impl Client {
    pub async fn stats(&self) -> Result<Stats, RpcError> {
        let ask = async |mut stub: Stub| stub.get_stats(wire::GetStatsRequest {}).await;
        Ok(self.next(&mut self.call(ask).await?).await?.try_into()?)
    }

    /// Gives `sink` every record of the coordinator's database, as of one moment.
    pub async fn dump<E: From<RpcError>>(
        &self,
        mut sink: impl FnMut(Chunk) -> Result<(), E>,
    ) -> Result<(), E> {
        let ask = async |mut stub: Stub| stub.back_up(wire::BackUpRequest {}).await;
        let mut parts = self.call(ask).await?;
        loop {
            let part = timeout(self.timeout, self.next(&mut parts)).await;
            let part = part.map_err(|_| self.error(&self.stall("the backup")))??;
            match part.try_into().map_err(RpcError::from)? {
                Some(chunk) => sink(chunk)?,
                None => return Ok(()),
            }
        }
    }

    pub async fn revoke(&self, revocation: &Revocation) -> Result<Revoked, RpcError> {
        let request = wire::RevokeRequest::from(revocation);
        let ask = async |mut stub: Stub| stub.revoke(request.clone()).await;
        Ok(self.next(&mut self.call(ask).await?).await?.try_into()?)
    }

    /// Adds one parcel of another database to the coordinator's, with no audit if it is to `trust` it.
    pub async fn merge(&self, parcel: Parcel, trust: bool) -> Result<Merged, RpcError> {
        let request = wire::MergeRequest { trust, ..parcel.into() };
        Ok(self.call(async |mut stub: Stub| stub.merge(request.clone()).await).await?.into())
    }

    /// The proof of `problem` as it stands, `depth` moves deep.
    pub async fn tree(&self, problem: Problem, depth: u32) -> Result<Tree, RpcError> {
        let request = wire::GetTreeRequest { question: Some((1, problem).into()), depth };
        Ok(self
            .call(async |mut stub: Stub| stub.get_tree(request.clone()).await)
            .await?
            .try_into()?)
    }

    /// Lifts the ban on `suspect`, and returns whether there was one.
    pub async fn readmit(&self, suspect: &Suspect) -> Result<bool, RpcError> {
        let request = wire::ReadmitRequest { suspect: Some(suspect.into()) };
        Ok(self.call(async |mut stub: Stub| stub.readmit(request.clone()).await).await?.was_barred)
    }

    async fn next<T>(&self, stream: &mut Streaming<T>) -> Result<T, RpcError> {
        let message = stream.message().await.map_err(|status| self.error(&status))?;
        Ok(message.ok_or_else(|| Invalid("it ends too soon".to_owned()))?)
    }
}
