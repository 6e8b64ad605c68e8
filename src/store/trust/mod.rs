//! Whose word a bound rests on, and what happens when that word is doubted: audits that are open,
//! disputes, bans and revocations.

pub(super) mod ban;
pub(super) mod dispute;
pub(super) mod pending;
pub(super) mod revoke;
pub(super) mod source;
pub(super) mod sweep;
pub(super) mod tally;
