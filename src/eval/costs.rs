//! The learned model of what a question costs to settle, and of its chance.

use bytemuck::{Pod, Zeroable};

use super::{Inputs, Network, PHASE_SPAN};
use crate::kernel::Vectors;

/// The fewest empties that the networks are trained on. Smaller questions get the inputs' prior.
pub(crate) const COSTS_MIN: u32 = 13;

const NETWORKS: usize = 12;

/// No estimate is surer than these log-odds, which leaves certainty to proofs.
const SUREST: f32 = 12.0;

/// The logarithm of a cost is kept within these, whatever the weights.
const LOG_NODES: [f32; 2] = [1.0, 60.0];

/// The cost model of one size of board. Its bytes, little-endian, are the body of its file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CostModel {
    /// One for each [`PHASE_SPAN`] empties from [`COSTS_MIN`].
    pub networks: [Network; NETWORKS],
}

impl CostModel {
    /// The place of the network that serves `empties`.
    #[inline(always)]
    pub fn phase_of(empties: u32) -> usize {
        ((empties.saturating_sub(COSTS_MIN) / PHASE_SPAN) as usize).min(NETWORKS - 1)
    }

    /// For the question with these `inputs`: the mean costs of a yes and of a no, and the chance of a yes.
    #[inline(always)]
    #[expect(clippy::manual_clamp, reason = "`clamp` would let a NaN through")]
    pub fn predict(&self, kernel: impl Vectors, inputs: &Inputs) -> ([f64; 2], f64) {
        let [if_yes, if_no, log_odds] = match inputs.empties {
            ..COSTS_MIN => inputs.prior,
            empties => self.networks[Self::phase_of(empties)].outputs(kernel, inputs),
        };
        let nodes = |log: f32| f64::from(log.max(LOG_NODES[0]).min(LOG_NODES[1]).exp());
        let chance = 1.0 / (1.0 + f64::from((-log_odds.max(-SUREST).min(SUREST)).exp()));
        ([nodes(if_yes), nodes(if_no)], chance)
    }
}
