//! Why a certificate is not accepted.

use std::{fmt::Display, io};

use super::{FORMAT, Leaf};

#[derive(Debug, thiserror::Error)]
pub(crate) enum VerifyError {
    /// The file proves nothing. The other errors give no verdict.
    #[error("line {line}: {fault}")]
    Invalid {
        line: u64,
        fault: String,
        /// The leaf that a solver has found false, if that is the fault.
        leaf: Option<Leaf>,
    },
    #[error("the certificate has format {0}, and this Outflank reads up to {FORMAT}; upgrade it")]
    Newer(u64),
    #[error("cannot read the certificate: {0}")]
    Read(io::Error),
    #[error(transparent)]
    Scratch(#[from] ScratchError),
}

impl VerifyError {
    pub(super) fn at(line: u64, fault: impl Display) -> Self {
        Self::Invalid { line, fault: fault.to_string(), leaf: None }
    }
}

/// A temporary file failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}; set TMPDIR to a folder with room")]
pub(crate) struct ScratchError(io::Error);

impl From<io::Error> for ScratchError {
    fn from(cause: io::Error) -> Self {
        Self(cause)
    }
}
