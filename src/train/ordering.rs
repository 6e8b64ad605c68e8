//! Fitting the ordering tier to try first the move that makes a cutoff most cheaply.
//!
//! Each pair of moves is a logistic comparison, weighted by the nodes lost if the two are tried in
//! the wrong order.

use rand::seq::SliceRandom;

use super::{
    Batch, Fit, TrainError,
    folding::Folding,
    ordering_samples::{CutNode, Trial, cut_nodes, root},
    proofs,
    walk::Pool,
};
use crate::{
    eval::{
        FeatureMap, ORDERING_MAX, OrderingTerms, PATTERN_ORDERING_MIN, Tier, WeightTable, Weights,
    },
    game::{Board, Size, Symmetry},
    kernel::Portable,
};

const PASSES: usize = 3;

/// Units of cost for each unit of the logarithm of the odds.
const SCALE: f32 = 64.0;

/// The first rate of learning, which falls to zero.
const RATE: f32 = 0.012;

pub(super) fn fit(batch: &Batch, weights: &mut Weights) -> Result<Fit, TrainError> {
    let roots = batch.recipe.samples / 240 + 8;
    let (mut pool, mut held_pool) = Pool::pair(batch, 40 * roots)?;
    pool.proofs = proofs::lines(batch, "proofs", &pool, ORDERING_MAX, roots / 2)?;
    held_pool.proofs =
        proofs::lines(batch, "held proofs", &held_pool, ORDERING_MAX, roots / 60 + 2)?;
    let make = |purpose, pool, roots| {
        batch.make(purpose, roots, 100, |rng, roots| {
            let roots = Vec::from_iter((0..roots).map(|_| root(batch, pool, rng)));
            cut_nodes(batch, |bytes| batch.solver(bytes), &roots, ORDERING_MAX, rng)
        })
    };
    let (nodes, held) =
        (make("samples", &pool, roots)?, make("held samples", &held_pool, roots / 30 + 4)?);
    improve(batch, (nodes, &held), &mut weights.ordering_patterns, &mut weights.ordering)
}

/// Fits the tier with these `patterns` and `terms` to `nodes`, and measures it on `held`.
pub(super) fn improve(
    batch: &Batch,
    (mut nodes, held): (Vec<CutNode>, &[CutNode]),
    patterns: &mut [WeightTable; 4],
    terms: &mut [OrderingTerms; 17],
) -> Result<Fit, TrainError> {
    let mut model = Model::read(batch.recipe.size, Tier { patterns, terms }, &nodes);
    let before = model.waste(held);
    let mut rng = batch.rng("order", 0);
    let steps = (PASSES * nodes.len()) as f32;
    for pass in 0..PASSES {
        batch.check_stop()?;
        nodes.shuffle(&mut rng);
        for (i, node) in nodes.iter().enumerate() {
            model.step(node, RATE * (1.0 - (pass * nodes.len() + i) as f32 / steps));
        }
    }
    model.write(patterns, terms);
    let after = Model::read(batch.recipe.size, Tier { patterns, terms }, &nodes).waste(held);
    Ok(Fit {
        samples: nodes.len(),
        measure: "nodes over those of the cheapest move",
        before,
        after,
    })
}

/// The nodes saved by trying `first` before `second` rather than after it.
fn saving(first: Trial, second: Trial) -> f32 {
    let skipped = |cutter: Trial, other: Trial| if cutter.is_cutoff { other.nodes } else { 0.0 };
    skipped(first, second) - skipped(second, first)
}

/// The tier as real numbers: the pattern parameters, then 256 terms for each number of empties.
struct Model {
    size: Size,
    folding: Folding,
    parameters: Vec<f32>,
    terms_start: usize,
    /// For each square slot, the least of its images under symmetry.
    folded_squares: [usize; 128],
    /// By empties: the mean nodes of a move, which makes the levels weigh alike.
    typical_nodes: [f32; 17],
}

impl Model {
    fn read(size: Size, tier: Tier, nodes: &[CutNode]) -> Self {
        let folding = Folding::new(size, 1);
        let mut parameters = folding.read(tier.patterns);
        let terms_start = parameters.len();
        let terms = tier.terms.iter().flat_map(|terms| [terms.replies, terms.squares]);
        parameters.extend(terms.flatten().map(f32::from));

        let least_image = |square: usize| {
            Symmetry::all().map(|s| s.of_set(1_u64 << square)).fold(u64::MAX, u64::min)
        };
        let folded_squares = std::array::from_fn(|slot| {
            least_image(slot % 64).trailing_zeros() as usize + slot / 64 * 64
        });
        let mut sums = [(1.0, 1.0); 17];
        for node in nodes {
            let (sum, count) = &mut sums[node.board.empty(size).count_ones() as usize];
            *sum += node.trials.iter().map(|trial| f64::from(trial.nodes)).sum::<f64>();
            *count += node.trials.len() as f64;
        }
        let typical_nodes = sums.map(|(sum, count)| (sum / count) as f32);
        Self { size, folding, parameters, terms_start, folded_squares, typical_nodes }
    }

    /// The parameters whose sum is the cost of the move to `square`.
    fn places(&self, board: Board, square: u32) -> impl Iterator<Item = usize> + Clone + use<> {
        let empties = board.empty(self.size).count_ones();
        let child = board.after(square, board.flips(square));
        let terms = self.terms_start + 256 * empties as usize;
        let replies = OrderingTerms::reply_slot(child.moves(self.size), self.size);
        let square =
            self.folded_squares[OrderingTerms::square_slot(square, board.odd_quadrants(self.size))];
        let patterns = (empties >= PATTERN_ORDERING_MIN).then(|| {
            self.folding
                .parameters(0, &FeatureMap::for_size(self.size).corners().of(Portable, child))
        });
        [terms + replies, terms + 128 + square].into_iter().chain(patterns.into_iter().flatten())
    }

    fn cost(&self, places: impl Iterator<Item = usize>) -> f32 {
        places.map(|at| self.parameters[at]).sum()
    }

    fn step(&mut self, node: &CutNode, rate: f32) {
        let typical = self.typical_nodes[node.board.empty(self.size).count_ones() as usize];
        let places = node.trials.iter().map(|trial| self.places(node.board, trial.square.into()));
        let moves: Vec<_> = places.map(|places| (self.cost(places.clone()), places)).collect();
        for (&trial, (cost, places)) in node.trials.iter().zip(&moves) {
            let mut push = 0.0;
            for (&other, (other_cost, _)) in node.trials.iter().zip(&moves) {
                let stake = (saving(other, trial) / typical).clamp(-4.0, 4.0);
                // The model's belief in the wrong order. A square root stands in for the
                // exponential, whose last digit differs between platforms.
                let lead = (other_cost - cost) * stake.signum() / (2.0 * SCALE);
                push += stake * (0.5 + 0.5 * lead / (1.0 + lead * lead).sqrt());
            }
            let change = rate * SCALE * push / (node.trials.len() as f32).sqrt();
            places.clone().for_each(|at| self.parameters[at] += change);
        }
    }

    /// The nodes that its order spends on `nodes`, over those of the cheapest cutoffs.
    fn waste(&self, nodes: &[CutNode]) -> f64 {
        let (mut spent, mut least) = (0.0, 0.0);
        for node in nodes {
            let typical = self.typical_nodes[node.board.empty(self.size).count_ones() as usize];
            let cost = |trial: &Trial| self.cost(self.places(node.board, trial.square.into()));
            let mut order = node.trials.clone();
            order.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
            let tried = order.iter().take_while(|trial| !trial.is_cutoff).count() + 1;
            let cutoffs = order.iter().filter(|trial| trial.is_cutoff);
            spent +=
                f64::from(order.iter().take(tried).map(|trial| trial.nodes).sum::<f32>() / typical);
            least += f64::from(cutoffs.map(|trial| trial.nodes).fold(f32::MAX, f32::min) / typical);
        }
        spent / least
    }

    fn write(&self, patterns: &mut [WeightTable; 4], terms: &mut [OrderingTerms; 17]) {
        self.folding.write(&self.parameters, patterns);
        for (terms, fitted) in terms.iter_mut().zip(self.parameters[self.terms_start..].chunks(256))
        {
            terms.replies = std::array::from_fn(|slot| fitted[slot].round() as i16);
            terms.squares = self.folded_squares.map(|slot| fitted[128 + slot].round() as i16);
        }
    }
}
