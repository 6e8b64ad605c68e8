//! Asking for bounds to be withdrawn. The [`Sweep`](crate::store::Sweep) does the long part of the work.
//!
//! The intent to revoke a source is committed first, and cleared last. Between the two, readers are
//! refused and any writer carries the sweep on, which may be repeated any number of times.

use std::fmt;

use prost::Message;
use serde::Serialize;

use super::tally::Subject;
use crate::{
    game::Position,
    store::{JobId, StoreError, Suspect, Transaction, transaction::Table},
};

pub(in crate::store) const REVOKING: &[u8] = b"revoking";
/// Counts the requests to look for jobs that have lost answers. It is absent once they are met.
pub(in crate::store) const RECHECKING: &[u8] = b"rechecking";

#[derive(Message)]
struct Intent {
    #[prost(uint64, repeated, tag = "1")]
    sources: Vec<u64>,
}

/// What an operator wants withdrawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Revocation {
    Source(Suspect),
    Positions(Vec<Position>),
}

impl fmt::Display for Revocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source(suspect) => suspect.fmt(f),
            Self::Positions(positions) if positions.len() == 1 => f.write_str("the position"),
            Self::Positions(positions) => write!(f, "the list of {} positions", positions.len()),
        }
    }
}

/// What a revocation has changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Revoked {
    /// The positions that have lost a bound or a dispute.
    pub positions: u64,
    /// The jobs that had ended and run again.
    pub jobs: Vec<JobId>,
}

impl Transaction<'_> {
    /// Bans `suspect` and marks its bounds for withdrawal. Once this is committed, no answer may be
    /// given from the database until a [`Sweep`](crate::store::Sweep) has finished.
    pub fn begin_revocation(&mut self, suspect: &Suspect, reason: &str) -> Result<(), StoreError> {
        let sources = self.sources()?.into_iter().filter(|(_, source)| suspect.includes(source));
        let sources = Vec::from_iter(sources.map(|(id, _)| id.number));
        if sources.is_empty() {
            return Err(StoreError::UnknownSource(suspect.to_string()));
        }
        self.record_revocation(&Subject::Source(suspect.clone()))?;
        self.set_ban(suspect, reason);
        self.mark_for_revocation(sources)
    }

    /// Withdraws all that is stored for `position`, and all that rests on it, and keeps those bounds
    /// out of later merges. Returns the number of positions that have changed.
    pub fn revoke_position(&mut self, position: &Position) -> Result<u64, StoreError> {
        self.record_revocation(&Subject::Position(*position))?;
        self.withdraw(position)
    }

    /// Adds `sources` to those whose bounds the sweep withdraws.
    pub(in crate::store) fn mark_for_revocation(
        &mut self,
        mut sources: Vec<u64>,
    ) -> Result<(), StoreError> {
        sources.extend(self.revoked_sources()?.into_iter().flatten());
        self.write(Table::Meta, REVOKING.to_vec(), Intent { sources }.encode_to_vec());
        Ok(())
    }

    /// Has the sweep look for jobs that have lost answers.
    pub(in crate::store) fn request_recheck(&mut self) -> Result<(), StoreError> {
        let requests = self.number(RECHECKING)?.unwrap_or(0);
        self.set_number(RECHECKING, requests + 1);
        Ok(())
    }

    /// Whether the revocation of a source has begun and not finished.
    pub fn is_revoking(&self) -> Result<bool, StoreError> {
        Ok(self.revoked_sources()?.is_some())
    }

    /// Whether a [`Sweep`](crate::store::Sweep) has anything to do.
    pub fn needs_sweep(&self) -> Result<bool, StoreError> {
        Ok(self.is_revoking()? || self.number(RECHECKING)?.is_some())
    }

    /// The numbers of the sources that are being revoked, in order, if a revocation is under way.
    pub(in crate::store) fn revoked_sources(&self) -> Result<Option<Vec<u64>>, StoreError> {
        self.read_message(Table::Meta, REVOKING.to_vec(), |Intent { mut sources }| {
            sources.sort_unstable();
            Some(sources)
        })
    }
}
