//! How a command ends.

use std::process::ExitCode;

use super::progress;
#[cfg(feature = "worker")]
use crate::rpc::{AccessError, RpcError};
use crate::system::writing::InsideDatabase;

/// An exit status. Of two, the greater is the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    /// Nothing is wrong, but part of the work is not done, as when a budget leaves entries unsettled.
    Unsettled,
    /// Bad usage or input.
    BadInput,
    /// I/O failed, or an answer is wrong.
    Failed,
    /// Stopped by a signal.
    Interrupted,
}

/// An error that is the user's to fix. It ends a command with [`Status::BadInput`].
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

impl Status {
    /// Reports the error that ended a command, unless the reader of its output merely left.
    pub fn of_error(error: &anyhow::Error) -> Self {
        if let Some(ClosedPipe) = error.downcast_ref() {
            return Self::Done;
        }
        #[cfg(feature = "worker")]
        if let (Some(RpcError::BadJob(problem)), _) | (_, Some(AccessError::Setting(problem))) =
            (error.downcast_ref(), error.downcast_ref())
        {
            return Self::of_error(&UsageError(problem.clone()).into());
        }
        progress::note(format_args!("error: {error:#}"));
        let is_usage = error.is::<UsageError>() || error.is::<InsideDatabase>();
        if is_usage { Self::BadInput } else { Self::Failed }
    }

    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Failed => 1,
            Self::BadInput => 2,
            Self::Unsettled => 3,
            Self::Interrupted => 130,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        status.code().into()
    }
}

/// Nobody reads standard output any more.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub struct ClosedPipe;
