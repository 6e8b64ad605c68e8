//! Pricing a proof without running it, by sequential importance resampling.
//!
//! The sampler goes down the proof one empty square at a time. At each question it makes the
//! solver's own plan, and follows every move in proportion to the chance that it is tried. When a
//! ply has too many questions it keeps a random few, the dearer the likelier, and each survivor
//! stands for those that it displaced. Small questions are really solved. So the cost model decides
//! where to look, but the nodes that are added up are measured ones.

mod allowance;
mod particle;
mod sampler;
#[cfg(test)]
mod tests;
mod visit;

pub(crate) use allowance::Limits;
pub(crate) use particle::{Particle, resample};
pub(crate) use sampler::{Forecast, PASSES, Sampler};
