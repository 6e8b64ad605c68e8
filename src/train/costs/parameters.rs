//! The wide network in full precision, and the gradient of its loss.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast};

use super::labels::Sample;
use crate::{
    eval::{
        DENSE, Inputs, Network, OUTPUTS, SPARSE,
        network::{DENSE_STEP, FIRST, Head, SECOND, SECOND_STEP, STEP, rectified},
    },
    kernel::Vectors,
};

/// A network's weights in full precision, or a number for each of them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Parameters {
    pub sparse: [[f32; FIRST]; SPARSE],
    pub dense: [[f32; FIRST]; DENSE],
    pub second: [[f32; SECOND]; FIRST],
    pub head: Head,
}

/// The value of every unit for one question.
pub(super) struct Activations {
    first: [f32; FIRST],
    second: [f32; SECOND],
    pub outputs: [f32; OUTPUTS],
}

/// The first hidden layer as vectors.
type FirstVectors<V> = [<V as Vectors>::Floats; FIRST / 16];

impl Parameters {
    /// Takes the weights of `network`.
    pub fn load(&mut self, network: &Network) {
        let sparse = self.sparse.as_flattened_mut().iter_mut().zip(network.sparse.as_flattened());
        sparse.for_each(|(weight, &steps)| *weight = f32::from(steps) * STEP);
        self.dense = network.dense.map(|row| row.map(|steps| f32::from(steps) * DENSE_STEP));
        self.second = from_fn(|from| {
            network.second[from / 2].map(|pair| f32::from(pair[from % 2]) * SECOND_STEP)
        });
        self.head = network.head;
    }

    /// Rounds the weights into `network`.
    pub fn store(&self, network: &mut Network) {
        let sparse = network.sparse.as_flattened_mut().iter_mut().zip(self.sparse.as_flattened());
        sparse.for_each(|(steps, weight)| *steps = (weight / STEP).round() as i8);
        network.dense =
            self.dense.map(|row| row.map(|weight| (weight / DENSE_STEP).round() as i16));
        let second = |from: usize, to: usize| (self.second[from][to] / SECOND_STEP).round() as i16;
        network.second =
            from_fn(|pair| from_fn(|to| [second(2 * pair, to), second(2 * pair + 1, to)]));
        network.head = self.head;
    }

    #[inline(always)]
    pub fn flat(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }

    #[inline(always)]
    pub fn forward<V: Vectors>(&self, kernel: V, inputs: &Inputs) -> Activations {
        let mut sums = FirstVectors::<V>::zeroed();
        inputs.for_each_sparse(
            #[inline(always)]
            |input| add_scaled(kernel, &mut sums, 1.0, &self.sparse[input]),
        );
        for (&input, weights) in inputs.dense.iter().zip(&self.dense) {
            add_scaled(kernel, &mut sums, input, weights);
        }
        let first: [f32; FIRST] = rectified(cast(sums));

        // Four sums, so that an addition need not wait for the one before it.
        let mut sums = [[V::Floats::zeroed(); SECOND / 16]; 4];
        for (units, weights) in first.as_chunks::<4>().0.iter().zip(self.second.as_chunks::<4>().0)
        {
            for sum in 0..4 {
                add_scaled(kernel, &mut sums[sum], units[sum], &weights[sum]);
            }
        }
        let [mut sum, others @ ..] = sums;
        for other in others {
            add_scaled(kernel, &mut sum, 1.0, &cast::<_, [f32; SECOND]>(other));
        }
        let (second, outputs) = self.head.forward(inputs, cast(sum));
        Activations { first, second, outputs }
    }

    /// Adds the gradient of the loss on `sample` to `gradient`. `backward` is the second layer's
    /// weights, transposed.
    #[inline(always)]
    pub fn differentiate<V: Vectors>(
        &self,
        kernel: V,
        backward: &[[f32; FIRST]; SECOND],
        sample: &Sample<Inputs>,
        gradient: &mut Self,
    ) {
        let Activations { first, second, outputs } = self.forward(kernel, &sample.inputs);
        let mut at_second = [0.0; SECOND];
        for (output, slope) in sample.slopes(outputs).into_iter().enumerate() {
            accumulate(kernel, &mut gradient.head.outputs[output], slope, &second);
            accumulate(kernel, &mut at_second, slope, &self.head.outputs[output]);
        }
        mask(&mut at_second, &second);

        accumulate(kernel, &mut gradient.head.second_bias, 1.0, &at_second);
        for (weights, &unit) in gradient.second.iter_mut().zip(&first) {
            accumulate(kernel, weights, unit, &at_second);
        }
        let mut sums = FirstVectors::<V>::zeroed();
        for (weights, &slope) in backward.iter().zip(&at_second) {
            add_scaled(kernel, &mut sums, slope, weights);
        }
        let mut at_first: [f32; FIRST] = cast(sums);
        mask(&mut at_first, &first);
        let at_first = &at_first;

        for (weights, &input) in gradient.dense.iter_mut().zip(&sample.inputs.dense) {
            accumulate(kernel, weights, input, at_first);
        }
        sample.inputs.for_each_sparse(
            #[inline(always)]
            |input| accumulate(kernel, &mut gradient.sparse[input], 1.0, at_first),
        );
    }
}

/// Adds `factor` times `terms` to as many of the lanes of `sums`.
#[inline(always)]
fn add_scaled<V: Vectors>(kernel: V, sums: &mut [V::Floats], factor: f32, terms: &[f32]) {
    for (sum, terms) in sums.iter_mut().zip(terms.as_chunks::<16>().0) {
        *sum = kernel.add_scaled(*sum, factor, cast(*terms));
    }
}

/// As [`add_scaled`], for `sums` that are kept in memory.
#[inline(always)]
fn accumulate(kernel: impl Vectors, sums: &mut [f32], factor: f32, terms: &[f32]) {
    for (sums, terms) in sums.as_chunks_mut::<16>().0.iter_mut().zip(terms.as_chunks::<16>().0) {
        *sums = cast(kernel.add_scaled(cast(*sums), factor, cast(*terms)));
    }
}

/// Zeroes the `slopes` of the `units` that are off.
#[inline(always)]
fn mask(slopes: &mut [f32], units: &[f32]) {
    for (slope, &unit) in slopes.iter_mut().zip(units) {
        *slope = if unit > 0.0 { *slope } else { 0.0 };
    }
}
