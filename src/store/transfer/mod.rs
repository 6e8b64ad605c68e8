//! Records on their way in or out in bulk: imports, merges and backups.

pub(super) mod copy;
pub(super) mod import;
pub(super) mod intake;
pub(super) mod merge;
pub(super) mod parcel;
mod recent;
