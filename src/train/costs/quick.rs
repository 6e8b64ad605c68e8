//! Fitting a quick network to samples, one at a time, with Adagrad (Duchi and others, 2011).
//!
//! A sample touches 30 of its 100,000 rows, so each row has a step size of its own, which falls as
//! the row is used. Patterns that are mirror images share a row.

use std::array::from_fn;

use rand::{Rng, seq::SliceRandom};
use rand_pcg::Pcg64;

use super::{labels::Sample, learner::Learner};
use crate::{
    eval::{
        OUTPUTS, QuickInputs, QuickNetwork, Valued,
        network::{dot, rectified},
        quick::{COUNTS, LEVELS, OUTPUT_STEP, PATTERN_UNITS, STEP, UNITS},
    },
    game::Size,
    kernel::{AnyKernel, Kernel, Portable, frame, with_kernel},
    train::{Batch, TrainError, folding::Folding},
};

const EPOCHS: usize = 3;

/// The first step sizes of the rows and of the outputs' weights. They fall in a straight line to zero.
const ROW_RATE: f32 = 0.06;
const OUTPUT_RATE: f32 = 0.06;

/// The squared gradient that each row starts with, which keeps a rare one from fitting its few samples.
const CAUTION: f32 = 3.0;

/// The samples whose rows are fetched together.
const MINIBATCH: usize = 8;

/// Weights, and the sum of their squared gradients so far.
#[derive(Clone, Copy)]
struct Row<const N: usize> {
    weights: [f32; N],
    squares: f32,
}

impl<const N: usize> Row<N> {
    fn new(weights: [f32; N]) -> Self {
        Self { weights, squares: CAUTION }
    }

    /// One step against the first of `slopes`, whose squares sum to `square`.
    #[inline(always)]
    fn descend(&mut self, slopes: &[f32; UNITS], square: f32, rate: f32) {
        self.squares += square;
        let step = rate / self.squares.sqrt();
        for (weight, slope) in self.weights.iter_mut().zip(slopes) {
            *weight -= step * slope;
        }
    }
}

/// A quick network in full precision.
pub(super) struct QuickDescent {
    folding: Folding,
    patterns: Vec<Row<PATTERN_UNITS>>,
    counts: Vec<[Row<UNITS>; LEVELS]>,
    outputs: [Row<UNITS>; OUTPUTS],
}

impl QuickDescent {
    /// The weights of `network`. An untrained one gets small random weights that are linear in each count.
    pub fn new(network: &QuickNetwork, size: Size, rng: &mut Pcg64) -> Self {
        let folding = Folding::new(size, 1);
        let mut patterns = vec![Row::new([0.0; PATTERN_UNITS]); folding.len()];
        for (places, table) in folding.tables().zip(&network.patterns) {
            for (&place, steps) in places.iter().zip(table) {
                patterns[place as usize] = Row::new(steps.map(|steps| f32::from(steps) * STEP));
            }
        }
        let row = |steps: [i16; UNITS], step: f32| Row::new(steps.map(|it| f32::from(it) * step));
        let mut counts = Vec::from(network.counts.map(|rows| rows.map(|steps| row(steps, STEP))));
        let mut outputs = network.outputs.map(|steps| row(steps, OUTPUT_STEP));
        if !network.is_trained() {
            let mut random = |most: f32| from_fn::<_, UNITS, _>(|_| rng.random_range(-most..most));
            for (count, rows) in counts.iter_mut().enumerate() {
                // The last three counts are differences, and have their zero in the middle.
                let (slopes, middle) =
                    (random(0.02), if count < COUNTS - 3 { 5 } else { LEVELS / 2 });
                let at = |level: usize| slopes.map(|it| 0.02 + it * (level as f32 - middle as f32));
                *rows = from_fn(|level| Row::new(at(level)));
            }
            outputs = from_fn(|_| Row::new(random(0.2)));
        }
        Self { folding, patterns, counts, outputs }
    }

    /// The hidden units and the outputs for `inputs`, whose patterns have the rows at `places`.
    #[inline(always)]
    fn forward(
        &self,
        inputs: &QuickInputs,
        places: &[usize; 16],
    ) -> ([f32; UNITS], [f32; OUTPUTS]) {
        let (mut units, mut outputs) = ([0.0; UNITS], inputs.prior);
        for &place in places {
            add(&mut units, 1.0, &self.patterns[place].weights);
        }
        for (rows, &count) in self.counts.iter().zip(&inputs.counts) {
            add(&mut units, 1.0, &rows[usize::from(count) % LEVELS].weights);
        }
        let units = rectified(units);
        for (output, row) in outputs.iter_mut().zip(&self.outputs) {
            *output += dot(&units, &row.weights);
        }
        (units, outputs)
    }

    /// One step on `sample`, with this `share` of the first step size.
    #[inline(always)]
    fn step(&mut self, sample: &Sample<QuickInputs>, places: &[usize; 16], share: f32) {
        let (units, outputs) = self.forward(&sample.inputs, places);
        let (mut slopes, length) = ([0.0; UNITS], dot(&units, &units));
        for (row, slope) in self.outputs.iter_mut().zip(sample.slopes(outputs)) {
            add(&mut slopes, slope, &row.weights);
            let mut gradient = [0.0; UNITS];
            add(&mut gradient, slope, &units);
            row.descend(&gradient, slope * slope * length, share * OUTPUT_RATE);
        }
        for (slope, unit) in slopes.iter_mut().zip(units) {
            *slope = if unit > 0.0 { *slope } else { 0.0 };
        }
        let square = dot(&slopes, &slopes);
        for &place in places {
            self.patterns[place].descend(&slopes, square, share * ROW_RATE);
        }
        for (rows, &count) in self.counts.iter_mut().zip(&sample.inputs.counts) {
            rows[usize::from(count) % LEVELS].descend(&slopes, square, share * ROW_RATE);
        }
    }

    #[inline(always)]
    fn steps(&mut self, kernel: impl Kernel, minibatch: &[Sample<QuickInputs>], share: f32) {
        let mut places = [[0; 16]; MINIBATCH];
        for (places, sample) in places.iter_mut().zip(minibatch) {
            *places = self.folding.parameters(0, &sample.inputs.corners);
            for &place in &*places {
                kernel.prefetch(&self.patterns[place]);
            }
        }
        for (places, sample) in places.iter().zip(minibatch) {
            self.step(sample, places, share);
        }
    }
}

impl Learner for QuickDescent {
    type Inputs = QuickInputs;
    type Network = QuickNetwork;

    fn inputs(size: Size, valued: &Valued, pivot: i32) -> QuickInputs {
        QuickInputs::new(size, valued, pivot)
    }

    fn outputs(network: &QuickNetwork, inputs: &QuickInputs) -> [f32; OUTPUTS] {
        network.outputs(Portable, inputs)
    }

    fn run(
        &mut self,
        batch: &Batch,
        samples: &mut [Sample<QuickInputs>],
        rng: &mut Pcg64,
    ) -> Result<(), TrainError> {
        let (steps, mut done) = (EPOCHS * samples.len().div_ceil(MINIBATCH), 0);
        for _ in 0..EPOCHS {
            batch.check_stop()?;
            samples.shuffle(rng);
            for minibatch in samples.chunks(MINIBATCH) {
                let share = 1.0 - done as f32 / steps as f32;
                done += 1;
                with_kernel!(AnyKernel::fastest(), kernel => frame!(kernel, (&mut *self, minibatch, share, ()), |this, minibatch, share, ()| {
                    this.steps(kernel, minibatch, share)
                }));
            }
        }
        Ok(())
    }

    fn store(&self, network: &mut QuickNetwork) {
        for (places, table) in self.folding.tables().zip(&mut network.patterns) {
            for (&place, steps) in places.iter().zip(table) {
                *steps = self.patterns[place as usize].weights.map(|it| (it / STEP).round() as i8);
            }
        }
        let steps = |row: Row<UNITS>, step: f32| row.weights.map(|it| (it / step).round() as i16);
        network.counts = from_fn(|count| self.counts[count].map(|row| steps(row, STEP)));
        network.outputs = self.outputs.map(|row| steps(row, OUTPUT_STEP));
        network.is_trained[0] = 1;
    }
}

/// Adds `factor` times `terms` to as many of `sums`.
#[inline(always)]
fn add<const N: usize>(sums: &mut [f32; UNITS], factor: f32, terms: &[f32; N]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

#[test]
fn the_stored_network_agrees_with_its_full_precision_twin_on_every_kernel() {
    use rand::SeedableRng;

    use crate::{game::naive, kernel::Pages, search::Predictor};

    let (size, mut rng) = (Size::Eight, Pcg64::seed_from_u64(42));
    let mut network = Pages::<QuickNetwork>::new(1).unwrap();
    let mut descent = QuickDescent::new(&network[0], size, &mut rng);
    for row in &mut descent.patterns {
        row.weights.fill_with(|| rng.random_range(-0.5..0.5));
    }
    descent.store(&mut network[0]);
    let twin = QuickDescent::new(&network[0], size, &mut rng);
    let open = naive::positions(42, 9..=40).filter(|at| at.size() == size && !at.is_over());
    for position in open.take(200) {
        let inputs = QuickInputs::new(size, &Predictor::built_in(size).valued(position.board()), 1);
        let expected = twin.forward(&inputs, &twin.folding.parameters(0, &inputs.corners)).1;
        assert_ne!(expected, inputs.prior);
        for any in AnyKernel::supported() {
            let found = with_kernel!(any, kernel => network[0].outputs(kernel, &inputs));
            for (found, expected) in found.into_iter().zip(expected) {
                assert!((found - expected).abs() < 1e-3, "{found} for {expected}");
            }
        }
    }
}
