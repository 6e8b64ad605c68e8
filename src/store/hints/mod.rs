//! Estimates that steer a proof. Nothing here is a bound.

pub(super) mod hint;
pub(super) mod pruning;
