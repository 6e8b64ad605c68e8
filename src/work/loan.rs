//! Claims that are lent to a machine with no network, and what comes of returning their results.

/// Names one `jobs lend`. Its caller chooses it at random.
pub(crate) type LoanId = u64;

/// What has become of the results of a loan that were returned together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Receipt {
    /// The name under which they count.
    pub worker: String,
    /// The results whose claims were still open, and that had not been returned before.
    pub new: u64,
    /// Those that had been returned before.
    pub repeated: u64,
    /// Those whose claims others had settled meanwhile.
    pub stale: u64,
    /// The units whose results were not taken, and must be sent again when some audits have passed.
    pub deferred: Vec<u64>,
    /// The disputes that they opened.
    pub disputes: u64,
    /// The loan's claims that have not been returned.
    pub outstanding: u64,
    /// Whether those are no longer reserved.
    pub has_expired: bool,
    /// Whether the worker's results face audits at present.
    pub is_audited: bool,
    /// The worker's open audits.
    pub audits: u64,
    /// Those of them that a connected worker can do.
    pub audits_moving: u64,
    /// Those in which another worker has found the opposite.
    pub audits_doubted: u64,
}
