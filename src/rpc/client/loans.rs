//! Lending claims, and returning their results.

use super::{Client, RpcError, Stub};
use crate::{
    rpc::{LentUnit, list, to_wire, wire},
    schedule::LoanTerms,
    store::JobId,
    work::{LoanId, Receipt, Report, WorkerInfo},
};

impl Client {
    pub async fn lend(&self, terms: LoanTerms) -> Result<Vec<LentUnit>, RpcError> {
        let LoanTerms { job, loan, nodes, claim_nodes, milliseconds } = terms;
        let request = wire::LendRequest { job, loan, nodes, claim_nodes, milliseconds };
        let reply = self.call(async |mut stub: Stub| stub.lend(request).await).await?;
        Ok(list(reply.units, usize::MAX, "units")?)
    }

    /// Returns up to [`MAX_HELD`](crate::work::MAX_HELD) results of `loan`.
    pub async fn take_back(
        &self,
        loan: LoanId,
        worker: &WorkerInfo,
        reports: &[Report],
    ) -> Result<Receipt, RpcError> {
        let (worker, reports) = (Some(worker.clone().into()), to_wire(reports.iter().cloned()));
        let request = wire::TakeBackRequest { loan, worker, reports };
        Ok(self.call(async |mut stub: Stub| stub.take_back(request.clone()).await).await?.into())
    }

    /// Frees the lent claims of `job`, and gives their number.
    pub async fn recall(&self, job: JobId) -> Result<u64, RpcError> {
        let request = wire::RecallRequest { job };
        Ok(self.call(async |mut stub: Stub| stub.recall(request).await).await?.claims)
    }
}
