//! How a request to the coordinator can fail.

use std::io;

use crate::{
    rpc::Invalid,
    store::{JobId, JobState, StoreError},
};

/// Why a request was not carried out, or may not have been.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ServiceError {
    #[error("it is shutting down")]
    Closed,
    #[error("it has too many calls waiting, or is withdrawing bounds")]
    Busy,
    #[error("there is no job {0}")]
    NoJob(JobId),
    #[error("job {0} is already {1}")]
    Ended(JobId, JobState),
    #[error("{0}")]
    Invalid(String),
    /// The request names a source that the database has never heard of.
    #[error("{0}")]
    Unknown(String),
    #[error("{0}; `outflank db readmit` lets it in again")]
    Barred(String),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the request crashed")]
    Crashed,
}

impl From<Invalid> for ServiceError {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid.0)
    }
}
