mod allowance;
mod book;
mod notes;
mod pass;
mod sampler;
mod sharing;
#[cfg(test)]
mod tests;
mod totals;
mod visit;

pub(crate) use allowance::Limits;
pub(crate) use notes::Pilot;
pub(crate) use sampler::{Forecast, PASSES, Sampler};
