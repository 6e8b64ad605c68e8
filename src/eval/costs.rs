//! The learned model of what a question costs to settle, and of its chance.

use bytemuck::{Pod, Zeroable};

use super::{
    Inputs, Network, OUTPUTS, OrderingTerms, PHASE_SPAN, QuickInputs, QuickNetwork, Tier, Valued,
    WeightTable,
};
use crate::{
    game::Size,
    kernel::{Kernel, frame},
};

/// The fewest empties that the networks are trained on. Smaller questions get a rough guess.
pub(crate) const COSTS_MIN: u32 = 9;

/// There is a network for each [`PHASE_SPAN`] empties from [`COSTS_MIN`]. The first are quick ones.
const PHASES: usize = 13;
pub(crate) const QUICK_PHASES: usize = 8;

/// Whatever the weights, the logarithms of the costs and the log-odds are kept within these. That
/// leaves certainty to proofs.
const LEAST: [f32; OUTPUTS] = [1.0, 1.0, -12.0];
const MOST: [f32; OUTPUTS] = [60.0, 60.0, 12.0];

/// The cost model of one size of board. Its bytes, little-endian, are the body of its file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CostModel {
    /// From the second phase on. A file of the first layout has these alone, and each serves until
    /// its phase has a trained quick network.
    pub wide: [Network; PHASES - 1],
    pub quick: [QuickNetwork; QUICK_PHASES],
    /// The [`Tier`] for a side with a wide lead. It is all zero until it has been fitted.
    pub ordering_patterns: [WeightTable; 4],
    pub ordering: [OrderingTerms; 17],
}

impl CostModel {
    /// The tier for a side with a wide lead, if it has been fitted.
    pub fn tier(&self) -> Option<Tier<'_>> {
        let is_fitted = self.ordering[16].replies[15] != 0;
        is_fitted.then_some(Tier { patterns: &self.ordering_patterns, terms: &self.ordering })
    }

    /// The phase that has `empties`.
    #[inline(always)]
    pub fn phase_of(empties: u32) -> usize {
        ((empties.saturating_sub(COSTS_MIN) / PHASE_SPAN) as usize).min(PHASES - 1)
    }

    /// For the question at `pivot` about the board of `valued`: the mean costs of a yes and of a no,
    /// and the odds of a yes.
    #[inline(always)]
    pub fn predict<K: Kernel>(
        &self,
        kernel: K,
        size: Size,
        valued: &Valued,
        pivot: i32,
    ) -> [f32; OUTPUTS] {
        let empties = valued.board.empty(size).count_ones();
        let phase = Self::phase_of(empties);
        let mut outputs = match self.quick.get(phase) {
            _ if empties < COSTS_MIN => valued.prior(empties, pivot),
            Some(quick) if quick.is_trained() || phase == 0 => {
                quick.outputs(kernel, &QuickInputs::new(size, valued, pivot))
            }
            _ => frame!(
                kernel,
                (&self.wide[phase - 1], (kernel, size), valued, pivot),
                |wide, (kernel, size), valued, pivot| {
                    wide.outputs(kernel, &Inputs::new(kernel, size, valued, pivot))
                }
            ),
        };
        for (i, output) in outputs.iter_mut().enumerate() {
            // Unlike `clamp`, these let no NaN through.
            let raised = if *output > LEAST[i] { *output } else { LEAST[i] };
            *output = exp(if raised < MOST[i] { raised } else { MOST[i] });
        }
        outputs
    }
}

/// Within 0.3% of `x.exp()`, for `x` from -80 to 80. It takes a few instructions, and unlike the
/// library's it gives the same bits on every platform.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    // Adding this rounds to a whole number, which the low bits then hold.
    const ROUNDER: f32 = 12_582_912.0;
    let power = x * std::f32::consts::LOG2_E;
    let whole = power + ROUNDER;
    let rest = power - (whole - ROUNDER);
    let near_one = 1.0 + rest * (0.702_94 + rest * 0.239_86);
    f32::from_bits(near_one.to_bits().wrapping_add(whole.to_bits() << 23))
}

#[test]
fn the_quick_exponential_is_near_the_librarys() {
    for x in (-8000..=8000).map(|hundredths| hundredths as f32 / 100.0) {
        assert!((exp(x) / x.exp() - 1.0).abs() < 0.003, "{x}");
    }
}
