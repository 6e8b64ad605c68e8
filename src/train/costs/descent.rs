//! Fitting a wide network to samples by minibatch gradient descent, with Adam (Kingma and Ba, 2015).

use std::io;

use rand::{Rng, seq::SliceRandom};
use rand_pcg::Pcg64;

use super::{labels::Sample, learner::Learner, parameters::Parameters};
use crate::{
    eval::{
        Inputs, Network, OUTPUTS, Valued,
        network::{FIRST, SECOND},
    },
    game::{Size, Symmetry},
    kernel::{AnyKernel, Pages, Portable, Vectors, frame, with_kernel},
    train::{Batch, TrainError},
};

/// The passes over the samples, each of which turns every board at random.
const EPOCHS: usize = 12;
const MINIBATCH: usize = 512;

/// The first step size. It falls in a straight line to zero.
const RATE: f32 = 0.003;
/// How much of the running means of the gradient and of its square each step keeps.
const MOMENTUM: [f32; 2] = [0.9, 0.995];
/// The share of each weight that is taken off, for each unit of step size.
const DECAY: f32 = 0.1;

/// The weights, the gradient, and Adam's running means of the gradient and of its square.
pub(super) struct Descent(Pages<Parameters>);

impl Descent {
    /// Small random weights, with outputs of zero.
    pub fn random(rng: &mut Pcg64) -> io::Result<Self> {
        let mut pages = Pages::<Parameters>::new(4)?;
        let Parameters { sparse, dense, second, .. } = &mut pages[0];
        let mut fill =
            |weights: &mut [f32], most: f32| weights.fill_with(|| rng.random_range(-most..most));
        fill(sparse.as_flattened_mut(), 0.02);
        fill(dense.as_flattened_mut(), 0.4);
        fill(second.as_flattened_mut(), 0.15);
        Ok(Self(pages))
    }

    /// The weights of `network`.
    pub fn from(network: &Network) -> io::Result<Self> {
        let mut pages = Pages::<Parameters>::new(4)?;
        pages[0].load(network);
        Ok(Self(pages))
    }

    /// One step of size `rate`. `filled` is the share of the mean square that comes from data.
    #[inline(always)]
    fn step(
        &mut self,
        kernel: impl Vectors,
        minibatch: &[Sample<Inputs>],
        (rate, filled): (f32, f32),
    ) {
        let [weights, gradient, mean, square] = &mut *self.0 else {
            unreachable!("there are four")
        };
        let mut backward = [[0.0; FIRST]; SECOND];
        for (from, row) in weights.second.iter().enumerate() {
            for (to, &weight) in row.iter().enumerate() {
                backward[to][from] = weight;
            }
        }
        for sample in minibatch {
            weights.differentiate(kernel, &backward, sample, gradient);
        }
        let (kept, rate) = (1.0 - rate * DECAY, rate * filled.sqrt());
        let [weights, gradient, mean, square] =
            [weights, gradient, mean, square].map(Parameters::flat);
        for ((weight, slope), (mean, square)) in
            weights.iter_mut().zip(gradient).zip(mean.iter_mut().zip(square))
        {
            // The small constants keep unused weights' means clear of subnormal numbers, which are slow.
            *mean = MOMENTUM[0] * *mean + (1.0 - MOMENTUM[0]) * *slope + 1e-12;
            *square = MOMENTUM[1] * *square + (1.0 - MOMENTUM[1]) * (*slope * *slope + 1e-4);
            *weight = kept * *weight - rate * *mean / square.sqrt();
            *slope = 0.0;
        }
    }
}

impl Learner for Descent {
    type Inputs = Inputs;
    type Network = Network;

    fn inputs(size: Size, valued: &Valued, pivot: i32) -> Inputs {
        Inputs::new(Portable, size, valued, pivot)
    }

    fn outputs(network: &Network, inputs: &Inputs) -> [f32; OUTPUTS] {
        network.outputs(Portable, inputs)
    }

    fn store(&self, network: &mut Network) {
        self.0[0].store(network);
    }

    fn run(
        &mut self,
        batch: &Batch,
        samples: &mut [Sample<Inputs>],
        rng: &mut Pcg64,
    ) -> Result<(), TrainError> {
        let symmetries = Vec::from_iter(Symmetry::all());
        let (steps, mut done) = (EPOCHS * samples.len().div_ceil(MINIBATCH), 0);
        bytemuck::fill_zeroes(&mut self.0[1..]);
        for _ in 0..EPOCHS {
            batch.check_stop()?;
            samples.shuffle(rng);
            for minibatch in samples.chunks_mut(MINIBATCH) {
                for sample in minibatch.iter_mut() {
                    sample.inputs = sample.inputs.turned(symmetries[rng.random_range(0..8)]);
                }
                done += 1;
                // The steps start small, while the running means are short of data.
                let rate = RATE * (1.0 - done as f32 / steps as f32).min(done as f32 / 100.0);
                let filled = 1.0 - MOMENTUM[1].powi(done);
                with_kernel!(AnyKernel::fastest(), kernel => frame!(kernel, (&mut *self, &*minibatch, rate, filled), |this, minibatch, rate, filled| {
                    this.step(kernel, minibatch, (rate, filled))
                }));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::{game::naive, search::Predictor};

    fn samples() -> Vec<Sample<Inputs>> {
        let open = naive::positions(40, 13..=28).filter(|at| !at.is_over() && !at.must_pass());
        let sample = |at: crate::game::Position| {
            let inputs =
                Descent::inputs(at.size(), &Predictor::built_in(at.size()).valued(at.board()), 1);
            Sample {
                inputs,
                log_nodes: [inputs.prior[0] + 0.5, inputs.prior[1] - 0.4],
                weights: [0.3, 0.7],
                chance: 0.3,
            }
        };
        open.take(20).map(sample).collect()
    }

    fn descent() -> Descent {
        let mut rng = Pcg64::seed_from_u64(41);
        let mut descent = Descent::random(&mut rng).unwrap();
        descent.0[0].head.outputs.as_flattened_mut().fill_with(|| rng.random_range(-0.3..0.3));
        descent
    }

    #[test]
    fn the_stored_network_agrees_with_its_full_precision_twin_on_every_kernel() {
        let mut network = Pages::<Network>::new(1).unwrap();
        descent().store(&mut network[0]);
        let twin = Descent::from(&network[0]).unwrap();
        for sample in samples() {
            let expected = twin.0[0].forward(Portable, &sample.inputs).outputs;
            let portable = network[0].outputs(Portable, &sample.inputs);
            for ((rounded, full), prior) in portable.iter().zip(expected).zip(sample.inputs.prior) {
                assert!((rounded - full).abs() < 0.03 && full != prior, "{rounded} for {full}");
            }
            for kernel in AnyKernel::supported() {
                let outputs = with_kernel!(kernel, kernel => frame!(kernel, (&network[0], &sample.inputs, (), ()), |network, inputs, (), ()| {
                    network.outputs(kernel, inputs)
                }));
                assert_eq!(outputs, portable);
            }
        }
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        let mut descent = descent();
        let [weights, gradient, ..] = &mut *descent.0 else { panic!() };
        let backward =
            std::array::from_fn(|to| std::array::from_fn(|from| weights.second[from][to]));
        let samples = samples();
        samples
            .iter()
            .for_each(|sample| weights.differentiate(Portable, &backward, sample, gradient));
        let loss = |weights: &Parameters| -> f64 {
            let of = |sample: &Sample<Inputs>| {
                let outputs = weights.forward(Portable, &sample.inputs).outputs.map(f64::from);
                let of_cost = |answer: usize| {
                    let excess = f64::from(sample.log_nodes[answer]) - outputs[answer];
                    f64::from(sample.weights[answer]) * (excess.exp() - excess)
                };
                of_cost(0) + of_cost(1) + outputs[2].exp().ln_1p()
                    - f64::from(sample.chance) * outputs[2]
            };
            samples.iter().map(of).sum()
        };
        let before = loss(weights);
        let length: f32 = gradient.flat().iter().map(|slope| slope * slope).sum();
        for (weight, slope) in weights.flat().iter_mut().zip(gradient.flat()) {
            *weight -= 0.01 * *slope / length;
        }
        assert!((before - loss(weights) - 0.01).abs() < 0.001, "{before} to {}", loss(weights));
    }
}
