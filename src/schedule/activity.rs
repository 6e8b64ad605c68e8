//! What a job is doing, or why it is doing nothing.

use crate::store::Problem;

/// What a job is doing now.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct JobActivity {
    /// Its first open entry, or else its first, with the submitter's number for it.
    pub question: Option<(u64, Problem)>,
    /// The workers that are searching for it, and their speed.
    pub workers: u64,
    pub nodes_per_second: u64,
    pub waiting: Option<Waiting>,
}

/// Why a running job has no worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Waiting {
    NoWorkers,
    Audits,
    Priority,
    SetAside,
    Dispute,
    Lent,
}

impl Waiting {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoWorkers => "no worker is connected",
            Self::Audits => "results wait to be confirmed by a worker of another name",
            Self::Priority => "every worker is busy with work that came first or has priority",
            Self::SetAside => {
                "a unit that it needs is set aside, because workers were lost with it"
            }
            Self::Lent => "claims that it needs are lent; `jobs recall` frees them",
            Self::Dispute => "a position that it needs is disputed",
        }
    }
}
