//! Pricing a proof without running it, by sequential importance resampling.
//!
//! The sampler goes down the proof one empty square at a time. At each question it makes the
//! solver's own plan, and follows every move in proportion to the chance that it is tried. When a
//! ply has too many questions it keeps a random few, the dearer the likelier, and each survivor
//! stands for those that it displaced. Small questions are really solved. So the cost model decides
//! where to look, but the nodes that are added up are measured ones.

#[cfg(feature = "cluster")]
mod allowance;
#[cfg(feature = "cluster")]
mod book;
mod particle;
#[cfg(feature = "cluster")]
mod sampler;
#[cfg(all(test, feature = "cluster"))]
mod tests;
#[cfg(feature = "cluster")]
mod totals;
#[cfg(feature = "cluster")]
mod visit;

#[cfg(feature = "cluster")]
pub(crate) use allowance::Limits;
pub(crate) use particle::{Particle, resample};
#[cfg(feature = "cluster")]
pub(crate) use sampler::{Forecast, PASSES, Sampler};
