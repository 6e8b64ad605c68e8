//! Sending a job, which may take any time as long as it keeps moving.

use std::sync::Arc;

use tokio::{sync::Notify, time::timeout};
use tonic::{Response, Status};

use super::{Client, RpcError, stub};
use crate::{
    rpc::{Upload, wire},
    store::{JobId, Submission},
};

impl Client {
    /// Creates a job. Give it a request name, or a retry may create it twice.
    pub async fn submit(&self, job: &Submission) -> Result<JobId, RpcError> {
        self.upload(&job.try_into()?).await
    }

    /// As [`submit`](Self::submit).
    pub async fn upload(&self, job: &Upload) -> Result<JobId, RpcError> {
        Ok(self.call(async |_| self.upload_once(job).await).await?.job)
    }

    /// It has a connection of its own, because the usual one limits the time of a whole request,
    /// and of pings that would wait behind the job. Flow control takes a message only when the
    /// coordinator has made room for it, so each one that is taken is progress.
    async fn upload_once(&self, job: &Upload) -> Result<Response<wire::SubmitResponse>, Status> {
        let (mut stub, progress) = (stub(&self.endpoint, &self.bearer), Arc::new(Notify::new()));
        let taken = Arc::clone(&progress);
        let messages = tokio_stream::iter(job.messages().inspect(move |_| taken.notify_one()));
        let stalled = async { while timeout(self.timeout, progress.notified()).await.is_ok() {} };
        tokio::select! {
            reply = stub.submit(messages) => reply,
            () = stalled => Err(self.stall("the job's upload")),
        }
    }
}
