//! Passes that read a whole database and change nothing.

pub(super) mod check;
pub(super) mod stats;
