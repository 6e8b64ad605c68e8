//! The wide cost network, which sees the whole board: two hidden layers of rectified linear units.
//!
//! The search calls it for each child of a large node, so it must take a fraction of a microsecond
//! on one position at a time, which rules out the tensor libraries. Its hidden layers are summed in
//! integers, which halves their size in the cache and gives every kernel the same result.
#![expect(
    clippy::needless_range_loop,
    reason = "indices over fixed lengths unroll in every profile"
)]

use bytemuck::{Pod, Zeroable, cast, cast_ref};

use super::{DENSE, Inputs, OUTPUTS, SPARSE};
use crate::kernel::Vectors;

/// The widths of the hidden layers.
pub(crate) const FIRST: usize = 128;
pub(crate) const SECOND: usize = 32;

/// What one step is worth: of a unit of the first hidden layer and a sparse input's weight, of a
/// dense input's weight, and of a weight of the second hidden layer.
pub(crate) const STEP: f32 = 1.0 / 128.0;
pub(crate) const DENSE_STEP: f32 = 1.0 / 1024.0;
pub(crate) const SECOND_STEP: f32 = 1.0 / 2048.0;

/// The steps in a dense input of 1, which bring [`Vectors::add_fraction`] to steps of [`STEP`].
const INPUT_STEPS: f32 = 32768.0 * DENSE_STEP / STEP;

/// The network as the search uses it. With all weights zero it gives the inputs' prior.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Network {
    /// What each sparse input adds to the first hidden layer.
    pub sparse: [[i8; FIRST]; SPARSE],
    /// From the dense inputs, of which one is constant, to the first hidden layer.
    pub dense: [[i16; FIRST]; DENSE],
    /// From each pair of units of the first hidden layer to each unit of the second.
    pub second: [[[i16; 2]; SECOND]; FIRST / 2],
    pub head: Head,
}

/// The last weights, which are kept as floating-point numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Head {
    pub second_bias: [f32; SECOND],
    pub outputs: [[f32; SECOND]; OUTPUTS],
}

impl Network {
    /// The [`OUTPUTS`] for `inputs`.
    #[inline(always)]
    pub fn outputs<V: Vectors>(&self, kernel: V, inputs: &Inputs) -> [f32; OUTPUTS] {
        let first: [[i16; 2]; FIRST / 2] = cast(self.first_layer(kernel, inputs));
        let mut sums = [V::Ints::zeroed(); SECOND / 16];
        for pair in 0..FIRST / 2 {
            let weights: &[[i16; 32]; SECOND / 16] = cast_ref(&self.second[pair]);
            for part in 0..SECOND / 16 {
                sums[part] = kernel.add_pairs(sums[part], first[pair], cast(weights[part]));
            }
        }
        let (steps, mut sums): ([i32; SECOND], _) = (cast(sums), [0.0; SECOND]);
        for unit in 0..SECOND {
            sums[unit] = steps[unit] as f32 * (STEP * SECOND_STEP);
        }
        self.head.forward(inputs, sums).1
    }

    /// The units of the first hidden layer, in steps of [`STEP`].
    #[inline(always)]
    fn first_layer<V: Vectors>(&self, kernel: V, inputs: &Inputs) -> [i16; FIRST] {
        let mut sums = [V::Shorts::zeroed(); FIRST / 32];
        inputs.for_each_sparse(
            #[inline(always)]
            |input| {
                let weights = self.sparse[input].as_chunks().0;
                for part in 0..FIRST / 32 {
                    sums[part] = kernel.add_bytes(sums[part], &weights[part]);
                }
            },
        );
        for input in 0..DENSE {
            let factor = ((inputs.dense[input] * INPUT_STEPS) as i16).max(-i16::MAX);
            let weights = self.dense[input].as_chunks::<32>().0;
            for part in 0..FIRST / 32 {
                sums[part] = kernel.add_fraction(sums[part], factor, cast(weights[part]));
            }
        }
        let mut units: [i16; FIRST] = cast(sums);
        for unit in 0..FIRST {
            units[unit] = units[unit].max(0);
        }
        units
    }
}

impl Head {
    /// The units of the second hidden layer and the outputs, given what the first adds to the second.
    #[inline(always)]
    pub fn forward(
        &self,
        inputs: &Inputs,
        mut sums: [f32; SECOND],
    ) -> ([f32; SECOND], [f32; OUTPUTS]) {
        for unit in 0..SECOND {
            sums[unit] += self.second_bias[unit];
        }
        let second = rectified(sums);
        let outputs = [
            inputs.prior[0] + dot(&second, &self.outputs[0]),
            inputs.prior[1] + dot(&second, &self.outputs[1]),
            inputs.prior[2] + dot(&second, &self.outputs[2]),
        ];
        (second, outputs)
    }
}

#[inline(always)]
pub(crate) fn rectified<const N: usize>(mut units: [f32; N]) -> [f32; N] {
    for unit in &mut units {
        *unit = if *unit > 0.0 { *unit } else { 0.0 };
    }
    units
}

/// Its sums have a fixed order, so that every kernel gets the same bits.
#[inline(always)]
pub(crate) fn dot<const N: usize>(units: &[f32; N], weights: &[f32; N]) -> f32 {
    let mut lanes = [0.0; 8];
    for unit in 0..N {
        lanes[unit % 8] += units[unit] * weights[unit];
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}
