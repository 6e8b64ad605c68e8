//! What workers and coordinators say to each other: claims, proofs, units and reports. It needs no
//! database, so a worker can be built without one.

mod checkpoint;
mod claim;
mod loan;
mod message;
mod origin;
mod prediction;
mod proof;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use claim::Claim;
pub(crate) use loan::{LoanId, Receipt};
pub(crate) use message::{
    Call, MAX_FINDINGS, MAX_HELD, Opinion, Orders, Report, SessionId, Unit, WorkerInfo,
};
pub(crate) use origin::{MAX_NAME_BYTES, build, default_name, is_valid_name};
pub(crate) use prediction::Prediction;
pub(crate) use proof::{Proof, by_rules, salvage};
