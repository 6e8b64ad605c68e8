//! Lent units and their results, on the wire and in files.

use super::{Invalid, check_name, required, wire};
use crate::{
    game::Position,
    work::{LoanId, Receipt, Report, Unit},
};

/// A unit of a loan, with what its worker may want to know of that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LentUnit {
    pub loan: LoanId,
    pub job: u64,
    /// The number of units in the loan.
    pub units: u64,
    /// In milliseconds since 1970.
    pub expires: u64,
    pub unit: Unit,
    pub predicted_nodes: u64,
}

/// What came of a lent unit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OfflineResult {
    pub loan: LoanId,
    pub worker: String,
    pub build: String,
    pub report: Report,
}

impl From<LentUnit> for wire::LentUnit {
    fn from(LentUnit { loan, job, units, expires, unit, predicted_nodes }: LentUnit) -> Self {
        Self { loan, job, units, expires, unit: Some(unit.into()), predicted_nodes }
    }
}

impl TryFrom<wire::LentUnit> for LentUnit {
    type Error = Invalid;

    fn try_from(lent: wire::LentUnit) -> Result<Self, Invalid> {
        let wire::LentUnit { loan, job, units, expires, unit, predicted_nodes } = lent;
        Ok(Self { loan, job, units, expires, unit: required(unit, "unit")?, predicted_nodes })
    }
}

impl From<OfflineResult> for wire::OfflineResult {
    fn from(OfflineResult { loan, worker, build, report }: OfflineResult) -> Self {
        Self { loan, worker, build, report: Some(report.into()) }
    }
}

impl TryFrom<wire::OfflineResult> for OfflineResult {
    type Error = Invalid;

    fn try_from(result: wire::OfflineResult) -> Result<Self, Invalid> {
        let (worker, build) = (check_name(&result.worker)?, check_name(&result.build)?);
        Ok(Self { loan: result.loan, worker, build, report: required(result.report, "report")? })
    }
}

impl From<Receipt> for wire::TakeBackResponse {
    fn from(receipt: Receipt) -> Self {
        Self {
            worker: receipt.worker,
            new: receipt.new,
            repeated: receipt.repeated,
            stale: receipt.stale,
            deferred: receipt.deferred,
            disputes: receipt.disputes,
            outstanding: receipt.outstanding,
            expired: receipt.has_expired,
            audited: receipt.is_audited,
            audits: receipt.audits,
            audits_moving: receipt.audits_moving,
            audits_doubted: receipt.audits_doubted,
        }
    }
}

impl From<wire::TakeBackResponse> for Receipt {
    fn from(reply: wire::TakeBackResponse) -> Self {
        let wire::TakeBackResponse {
            worker,
            new,
            repeated,
            stale,
            deferred,
            disputes,
            outstanding,
            expired: has_expired,
            audited: is_audited,
            audits,
            audits_moving,
            audits_doubted,
        } = reply;
        Self {
            worker,
            new,
            repeated,
            stale,
            deferred,
            disputes,
            outstanding,
            has_expired,
            is_audited,
            audits,
            audits_moving,
            audits_doubted,
        }
    }
}

/// In a file, a position is spelt as in a result record.
impl From<wire::Position> for String {
    fn from(position: wire::Position) -> Self {
        Position::try_from(position).map_or_else(|_| Self::new(), |position| position.to_string())
    }
}

impl TryFrom<String> for wire::Position {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse::<Position>().map(Self::from).map_err(|fault| Invalid(fault.to_string()))
    }
}
