//! How far a shallow search strays from a deeper one.

use bytemuck::{Pod, Zeroable};

/// A standard deviation in discs, linear in [`ErrorModel::terms`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ErrorModel(pub [f32; 4]);

impl ErrorModel {
    /// Six discs whatever the depths: a fair guess before any fit.
    pub const PRIOR: Self = Self([6.0, 0.0, 0.0, 0.0]);

    /// What the error of a search of `shallow` plies against one of `deep` plies depends on.
    #[inline(always)]
    pub fn terms(empties: u32, shallow: u32, deep: u32) -> [f32; 4] {
        let gap = deep.saturating_sub(shallow).min(16);
        [1.0, empties.min(40) as f32, (shallow as f32).sqrt(), (gap as f32).sqrt()]
    }

    /// The standard deviation, kept within reason where the fit is extrapolated.
    #[inline(always)]
    pub fn deviation(&self, empties: u32, shallow: u32, deep: u32) -> f32 {
        let terms = Self::terms(empties, shallow, deep);
        let sum: f32 = terms.iter().zip(self.0).map(|(term, weight)| term * weight).sum();
        sum.clamp(1.5, 12.0)
    }
}
