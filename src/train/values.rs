//! Fitting one phase of the evaluation by least squares.

use std::ops::RangeInclusive;

use rand::{Rng, seq::SliceRandom};

use super::{Batch, Fit, TrainError, folding::Folding, proofs, walk::Pool};
use crate::{
    eval::{Eval, FeatureMap, GROUPS, PHASE_SPAN, ValueTerms, Weights},
    game::Board,
    kernel::Portable,
    search::ShallowEval,
};

/// The most empties that are labelled by solving. Beyond, searches into the phase before do it.
const EXACT_MAX: u32 = 12;

/// The samples for each path down a proof.
const SAMPLES_PER_PROOF: usize = 120;

/// Passes of stochastic gradient descent. Few, at a small rate that falls to zero, so that the
/// weights of rare contents stay near those of the phase before.
const PASSES: usize = 4;

struct Sample {
    board: Board,
    label: Eval,
}

/// Fits `phase`, and copies it to the later ones, which start from it and play with it until then.
pub(super) fn fit(batch: &Batch, phase: usize, weights: &mut Weights) -> Result<Fit, TrainError> {
    let first = phase as u32 * PHASE_SPAN + 1;
    let span = first..=first + PHASE_SPAN - 1;
    // Searches spend their evaluations in the middle phases.
    let count = match first {
        ..=4 => batch.recipe.samples / 5,
        5..=24 => batch.recipe.samples,
        25..=32 => batch.recipe.samples / 2,
        33..=40 => batch.recipe.samples / 4,
        _ => batch.recipe.samples / 10,
    };
    let (mut pool, mut held_pool) = Pool::pair(batch, count)?;
    let lines = count / SAMPLES_PER_PROOF;
    pool.proofs = proofs::lines(batch, "proofs", &pool, first, lines)?;
    held_pool.proofs = proofs::lines(batch, "held proofs", &held_pool, first, lines / 20)?;
    let held = label(batch, "held samples", &held_pool, &span, count / 50 + 1)?;
    let mut samples = label(batch, "samples", &pool, &span, count)?;

    let mut model = Model::read(batch, weights, phase);
    let mut rng = batch.rng("order", 0);
    let (rate, steps) = (if first < 9 { 0.008 } else { 0.003 }, (PASSES * count) as f32);
    for pass in 0..PASSES {
        batch.check_stop()?;
        samples.shuffle(&mut rng);
        for (i, sample) in samples.iter().enumerate() {
            model.step(sample, rate * (1.0 - (pass * count + i) as f32 / steps));
        }
    }
    model.write(weights, phase, &span);

    let error = |shallow_eval: ShallowEval| {
        let squares =
            held.iter().map(|s| f64::from((shallow_eval.value(s.board, 0) - s.label).0).powi(2));
        (squares.sum::<f64>() / held.len() as f64).sqrt() / f64::from(Eval::DISC)
    };
    let (before, after) =
        (error(batch.shallow_eval()), error(ShallowEval::new(weights, batch.recipe.size)));
    Ok(Fit { samples: count, measure: "root mean square error in discs", before, after })
}

fn label(
    batch: &Batch,
    purpose: &str,
    pool: &Pool,
    span: &RangeInclusive<u32>,
    count: usize,
) -> Result<Vec<Sample>, TrainError> {
    batch.make(purpose, count, 5000, |rng, count| {
        let (mut solver, shallow_eval) = (batch.solver(1 << 18)?, batch.shallow_eval());
        let sample = |_| {
            let empties = rng.random_range(span.clone());
            let board = pool.sample(rng, empties);
            let label = if empties <= EXACT_MAX {
                batch.exact(&mut solver, board)
            } else {
                // Searches of even and of odd depth lean in opposite directions. Both must end in
                // a phase that has been fitted.
                let depth = (empties + 1 - span.start()).max(PHASE_SPAN - 1);
                Eval(
                    (shallow_eval.value(board, depth) + shallow_eval.value(board, depth + 1)).0 / 2,
                )
            };
            Sample { board, label }
        };
        Ok((0..count).map(sample).collect())
    })
}

/// One phase's weights as real numbers, in eighths of a disc.
struct Model<'a> {
    batch: &'a Batch<'a>,
    map: &'static FeatureMap,
    folding: Folding,
    patterns: Vec<f32>,
    /// By empties: the worth of the mover's moves and of the opponent's.
    terms: Vec<[[f32; 32]; 2]>,
}

impl<'a> Model<'a> {
    fn read(batch: &'a Batch, weights: &Weights, phase: usize) -> Self {
        let folding = Folding::new(batch.recipe.size, GROUPS);
        let real =
            |terms: &ValueTerms| [terms.own_moves, terms.other_moves].map(|row| row.map(f32::from));
        Self {
            batch,
            map: FeatureMap::for_size(batch.recipe.size),
            patterns: folding.read(weights.patterns[phase].as_flattened()),
            terms: weights.terms.iter().map(real).collect(),
            folding,
        }
    }

    fn step(&mut self, sample: &Sample, rate: f32) {
        let (board, size) = (sample.board, self.batch.recipe.size);
        let features = self.map.of(Portable, board);
        let places: [_; GROUPS] = std::array::from_fn(|i| self.folding.parameters(i, &features[i]));
        let [own, other] = &mut self.terms[board.empty(size).count_ones() as usize];
        let own = &mut own[ValueTerms::slot(board.moves(size))];
        let other = &mut other[ValueTerms::slot(board.passed().moves(size))];

        let sum =
            *own + *other + places.as_flattened().iter().map(|&at| self.patterns[at]).sum::<f32>();
        // The evaluation is clamped, so overshooting the highest score is no error.
        let limit = f32::from(size.squares()) * 8.0;
        let change = rate * (sample.label.0 as f32 / 2.0 - sum.clamp(-limit, limit));
        *own += change;
        *other += change;
        for &at in places.as_flattened() {
            self.patterns[at] += change;
        }
    }

    fn write(&self, weights: &mut Weights, phase: usize, span: &RangeInclusive<u32>) {
        for later in &mut weights.patterns[phase..] {
            self.folding.write(&self.patterns, later.as_flattened_mut());
        }
        let first = *span.start() as usize;
        for (i, terms) in weights.terms[first..].iter_mut().enumerate() {
            let rounded = self.terms[first + i % PHASE_SPAN as usize]
                .map(|row| row.map(|term| term.round() as i16));
            [terms.own_moves, terms.other_moves] = rounded;
        }
    }
}
