//! A small neural network that sees the board: two hidden layers of rectified linear units.
//!
//! The search calls it for each child of a large node, so it must take a fraction of a microsecond
//! on one position at a time, which rules out the tensor libraries. Each sum has a fixed order,
//! so that every kernel gets the same bits.
#![expect(
    clippy::needless_range_loop,
    reason = "indices over fixed lengths unroll in every profile"
)]

use bytemuck::{Pod, Zeroable, cast};

use super::inputs::{DENSE, Inputs, OUTPUTS, SPARSE};
use crate::kernel::Vectors;

/// The widths of the hidden layers.
pub(crate) const FIRST: usize = 128;
pub(crate) const SECOND: usize = 32;

/// What one step of a stored weight of a sparse input is worth.
pub(crate) const STEP: f32 = 1.0 / 128.0;

/// The network as the search uses it. With all weights zero it gives the inputs' prior.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Network {
    /// What each sparse input adds to the first hidden layer, in steps of [`STEP`].
    pub sparse: [[i8; FIRST]; SPARSE],
    pub layers: Layers,
}

/// The weights that are kept as floating-point numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Layers {
    /// From the dense inputs, of which one is constant, to the first hidden layer.
    pub dense: [[f32; FIRST]; DENSE],
    pub second: [[f32; SECOND]; FIRST],
    pub second_bias: [f32; SECOND],
    pub outputs: [[f32; SECOND]; OUTPUTS],
}

/// The value of every unit for one question.
pub(crate) struct Activations {
    pub first: [f32; FIRST],
    pub second: [f32; SECOND],
    pub outputs: [f32; OUTPUTS],
}

/// The first hidden layer as vectors.
pub(crate) type FirstVectors<V> = [<V as Vectors>::Floats; FIRST / 16];

impl Network {
    /// The [`OUTPUTS`] for `inputs`.
    #[inline(always)]
    pub fn outputs<V: Vectors>(&self, kernel: V, inputs: &Inputs) -> [f32; OUTPUTS] {
        let mut steps = [V::Shorts::zeroed(); FIRST / 32];
        inputs.for_each_sparse(
            #[inline(always)]
            |input| {
                let weights = self.sparse[input].as_chunks().0;
                for part in 0..FIRST / 32 {
                    steps[part] = kernel.add_bytes(steps[part], &weights[part]);
                }
            },
        );
        let steps: [i16; FIRST] = cast(steps);
        let mut sums = [0.0; FIRST];
        for unit in 0..FIRST {
            sums[unit] = f32::from(steps[unit]) * STEP;
        }
        self.layers.forward(kernel, inputs, cast(sums)).outputs
    }
}

impl Layers {
    /// The rest of the network, given what the sparse `inputs` add to the first hidden layer.
    #[inline(always)]
    pub fn forward<V: Vectors>(
        &self,
        kernel: V,
        inputs: &Inputs,
        mut sums: FirstVectors<V>,
    ) -> Activations {
        for input in 0..DENSE {
            add_scaled(kernel, &mut sums, inputs.dense[input], &self.dense[input]);
        }
        let first: [f32; FIRST] = rectified(cast(sums));

        // Four sums, so that an addition need not wait for the one before it.
        let mut sums = [[V::Floats::zeroed(); SECOND / 16]; 4];
        sums[0] = cast(self.second_bias);
        for group in 0..FIRST / 4 {
            for sum in 0..4 {
                let unit = 4 * group + sum;
                add_scaled(kernel, &mut sums[sum], first[unit], &self.second[unit]);
            }
        }
        let [mut sum, others @ ..] = sums;
        for other in others {
            add_scaled::<V, SECOND, _>(kernel, &mut sum, 1.0, &cast(other));
        }
        let second = rectified(cast(sum));

        let outputs = [
            inputs.prior[0] + dot(&second, &self.outputs[0]),
            inputs.prior[1] + dot(&second, &self.outputs[1]),
            inputs.prior[2] + dot(&second, &self.outputs[2]),
        ];
        Activations { first, second, outputs }
    }
}

/// Adds `factor` times `terms` to `sums`, which has as many lanes.
#[inline(always)]
pub(crate) fn add_scaled<V: Vectors, const LANES: usize, const PARTS: usize>(
    kernel: V,
    sums: &mut [V::Floats; PARTS],
    factor: f32,
    terms: &[f32; LANES],
) {
    const { assert!(LANES == 16 * PARTS) };
    let terms = terms.as_chunks::<16>().0;
    for part in 0..PARTS {
        sums[part] = kernel.add_scaled(sums[part], factor, cast(terms[part]));
    }
}

#[inline(always)]
fn rectified<const N: usize>(mut units: [f32; N]) -> [f32; N] {
    for unit in &mut units {
        *unit = if *unit > 0.0 { *unit } else { 0.0 };
    }
    units
}

#[inline(always)]
fn dot(units: &[f32; SECOND], weights: &[f32; SECOND]) -> f32 {
    let mut lanes = [0.0; 8];
    for unit in 0..SECOND {
        lanes[unit % 8] += units[unit] * weights[unit];
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}
