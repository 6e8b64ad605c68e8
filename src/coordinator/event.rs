//! What goes into the coordinator, and what comes out.

use std::time::Duration;

use crate::{
    game::Position,
    schedule::LoanTerms,
    store::{
        JobId, JobState, Loan, Merged, Parcel, Proof, Revocation, Revoked, Source, Suspect, Writes,
    },
    work::{Call, LoanId, Orders, Receipt, Report, WorkerInfo},
};

/// The driver's means of replying to one request. It comes back with the [`Reply`].
pub(crate) trait Ticket {
    /// Whether the caller has gone, so that units given to it would be lost.
    fn is_abandoned(&self) -> bool {
        false
    }
}

/// The time at which a round begins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Time {
    /// Since any fixed moment. Leases run by it.
    pub now: Duration,
    /// In milliseconds since 1970. Deadlines run by it, so they outlast a restart.
    pub date: u64,
}

pub(crate) enum Event<T> {
    /// A worker's call, which gets [`Reply::Orders`] or [`Reply::Banned`].
    Call {
        call: Call,
        /// Whether the caller may not take over the lease of another worker.
        is_confined: bool,
        ticket: T,
    },
    /// Proofs that the coordinator's own process has made, and that are therefore not audited.
    /// They get [`Reply::Stored`] or [`Reply::Banned`].
    Proofs(Source, Vec<Proof>, T),
    /// Part of another database. It gets [`Reply::Merged`] or [`Reply::Refused`].
    Merge {
        parcel: Parcel,
        /// Whether its proofs are spared the audit rate.
        is_trusted: bool,
        ticket: T,
    },
    /// It gets [`Reply::Lent`] or [`Reply::Unknown`].
    Lend(LoanTerms, T),
    /// Results of a loan. They get [`Reply::Returned`], [`Reply::Banned`] or [`Reply::Unknown`].
    TakeBack(LoanId, WorkerInfo, Vec<Report>, T),
    /// It gets [`Reply::Recalled`].
    Recall(JobId, T),
    /// The driver has committed a new job.
    TakeUp(JobId),
    SetState(JobId, JobState),
    /// A lookup outside the coordinator has met a contradiction at this position.
    Contradiction(Position),
    /// It gets [`Reply::Revoked`] when all is withdrawn, or [`Reply::Unknown`].
    Revoke(Revocation, T),
    /// It gets [`Reply::Readmitted`].
    Readmit(Suspect, T),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    Orders(Orders),
    Stored,
    Merged(Merged),
    /// Nothing was stored, for this reason: the sender is banned.
    Banned(String),
    /// Nothing was stored, for this reason: the parcel cannot be audited.
    Refused(String),
    Revoked(Revoked),
    /// Nothing was changed, for this reason: what the request names is not there, or not so.
    Unknown(String),
    Lent(Loan),
    Returned(Receipt),
    /// The claims that were freed.
    Recalled(u64),
    /// Whether there was a ban to lift.
    Readmitted(bool),
}

/// The outcome of one step.
pub(crate) struct Round<T> {
    /// They must be committed whole before the next step. If that fails, the coordinator must be
    /// dropped and no reply sent.
    pub writes: Writes,
    /// To be sent only when the writes are synced. Any of them may be lost.
    pub replies: Vec<(T, Reply)>,
    pub counts: Counts,
    /// Whether a job may have advanced.
    pub has_changed: bool,
}

/// What has happened in a round.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub reports: u64,
    pub workers_lost: u64,
    /// The revocations that began, after an audit or at an operator's request.
    pub revocations: u64,
    /// The contradictions that came to light.
    pub disputes: u64,
}
