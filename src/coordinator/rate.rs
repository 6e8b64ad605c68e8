//! How many proofs are audited, and what happens when nobody can audit them.

/// The share of proofs, from 0 to 1, that a worker of another name must confirm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AuditRate {
    share: f64,
    /// Whether that holds even while no such worker is connected, so that jobs wait for one.
    is_required: bool,
}

impl AuditRate {
    /// It costs a cluster little, and finds a worker that is often wrong within a few hundred units.
    pub const DEFAULT: Self = Self { share: 0.02, is_required: false };

    /// The rate that an operator has asked for.
    pub fn required(share: f64) -> Self {
        Self { share, is_required: true }
    }

    /// Whether no job can end without workers of two names.
    pub fn needs_two_names(self) -> bool {
        self.is_required && self.share > 0.0
    }

    /// Whether no proof is ever taken unconfirmed.
    pub(super) fn is_total(self) -> bool {
        self == Self::required(1.0)
    }

    /// The share that the proofs of `name` face while workers of these `names` are connected.
    pub(super) fn share_for<'a>(self, name: &str, mut names: impl Iterator<Item = &'a str>) -> f64 {
        if self.is_required || names.any(|other| other != name) { self.share } else { 0.0 }
    }

    /// The share while workers of two names are connected.
    pub(super) fn in_company(self) -> f64 {
        self.share
    }

    /// Whether jobs wait for open audits while workers of these `names` are connected.
    pub(super) fn is_awaited<'a>(self, mut names: impl Iterator<Item = &'a str>) -> bool {
        self.share_for(names.next().unwrap_or_default(), names) > 0.0
    }
}
