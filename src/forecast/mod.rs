mod allowance;
mod book;
mod pass;
mod sampler;
mod sharing;
#[cfg(test)]
mod tests;
mod totals;
mod visit;

pub(crate) use allowance::Limits;
pub(crate) use sampler::{Forecast, PASSES, Sampler};
pub(crate) use visit::Prover;
