//! Fits the coefficients of `model` to real searches. It takes minutes, so it runs only on request:
//! `cargo test --release --lib schedule::fit -- --ignored --nocapture`.

use std::num::NonZeroUsize;

use rand::{Rng, SeedableRng, seq::IteratorRandom};
use rand_pcg::Pcg64;

use super::model::{COST_TERMS, ERROR_TERMS, Model, OVERRUN_REST, Shape, dot};
use crate::{
    game::{Goal, Position, Size},
    search::{Control, Solver, SolverOptions, glance},
    train::least_squares,
};

/// Claims are sampled if their predicted cost is in this range, and stopped at `BUDGET`.
const COSTS: std::ops::Range<f64> = 5e4..5e6;
const BUDGET: u64 = 60_000_000;

/// Terms, each with the value that was observed.
type Samples<const N: usize> = Vec<([f64; N], f64)>;

/// A position like those in a proof: a fair game, then good moves by one side against any by the other.
fn sample(rng: &mut Pcg64, size: Size, empties: u32) -> Option<Position> {
    let mut position = Position::start(size);
    let (opening, walk) = (position.empties() - 4, rng.random_range(0..=24));
    let prover = rng.random_range(0..2);
    while position.empties() > empties {
        let left = position.empties();
        let is_random = left > opening || (left <= empties + walk && left % 2 != prover);
        let children = position.children().map(|(_, child)| child);
        position = match is_random {
            true => children.choose(rng)?,
            false => {
                children.min_by_key(|child| glance(child) + child.children().count() as i32)?
            }
        };
    }
    (position.children().count() > 1).then_some(position)
}

/// The terms of a claim and the logarithm of the nodes that it took.
fn cost_samples(solver: &mut Solver, size: Size, count: usize) -> Samples<COST_TERMS> {
    let (model, mut rng, mut samples) = (Model::default(), Pcg64::seed_from_u64(1), Vec::new());
    while samples.len() < count {
        let empties = rng.random_range(14..=u32::from(size.squares()) * 4 / 5);
        let Some(position) = sample(&mut rng, size, empties) else { continue };
        let (shape, first_look) = (Shape::of(&position), glance(&position));
        let centre = if rng.random_ratio(1, 3) { first_look } else { 0 };
        let threshold = (centre + rng.random_range(-8..=8)) & !1;
        let predicted = model.nodes(shape, f64::from(first_look - threshold + 1));
        // Cheap claims are plentiful, and matter least.
        if COSTS.contains(&predicted) && rng.random_bool((predicted / COSTS.end).sqrt()) {
            solver.clear();
            let discs =
                solver.estimate(&position, predicted as u64 / 256, &Control::default()).discs;
            let goal = Goal::at_least(threshold);
            let solution = solver.solve(&position, goal, &Control::with_budget(BUDGET));
            let rest = if goal.is_settled_by(solution.bounds) { 1.0 } else { OVERRUN_REST };
            let terms = shape.cost_terms(f64::from(discs - threshold + 1));
            samples.push((terms, (solution.nodes.max(1000) as f64 * rest).ln()));
        }
    }
    samples
}

/// The terms of an estimate and the standard deviation that its error suggests.
fn error_samples(solver: &mut Solver, size: Size, count: usize) -> Samples<ERROR_TERMS> {
    let (mut rng, control, mut samples) = (Pcg64::seed_from_u64(2), Control::default(), Vec::new());
    for _ in 0..count {
        let empties = rng.random_range(16..=23);
        let Some(position) = sample(&mut rng, size, empties) else { continue };
        solver.clear();
        let efforts = (8..empties - 2).step_by(3).map(|bits| 1 << bits);
        let estimates =
            efforts.map(|effort| (effort, solver.estimate(&position, effort, &control).discs));
        let estimates = Vec::from_iter(estimates);
        let value = solver.solve(&position, Goal::EXACT, &control).bounds.lower().discs();
        samples.extend(estimates.into_iter().map(|(effort, discs)| {
            let deviation = f64::from((discs - value).abs()) * std::f64::consts::FRAC_PI_2.sqrt();
            (Shape::of(&position).error_terms(effort), deviation)
        }));
    }
    samples
}

fn regress<const N: usize>(samples: &[([f64; N], f64)]) -> [f64; N] {
    least_squares(samples.iter().copied()).expect("the samples are varied")
}

#[test]
#[ignore = "takes minutes"]
fn the_built_in_coefficients_suit_this_solver() {
    let (threads, hash_bytes) = (NonZeroUsize::MIN, 32 << 20);
    let options = SolverOptions { threads, hash_bytes, ..SolverOptions::default() };
    let mut solver = Solver::new(&options).unwrap();
    let drifts = [(Size::Six, 250, 60), (Size::Eight, 500, 80)].map(|(size, claims, positions)| {
        let samples = cost_samples(&mut solver, size, claims);
        let mut cost = regress(&samples);
        let squares = samples.iter().map(|&(terms, log)| (log - dot(terms, cost)).powi(2));
        let spread = (squares.sum::<f64>() / claims as f64).sqrt();
        // From the typical cost to the mean one: the predictions must add up to what was spent.
        let spent = samples.iter().map(|(_, log)| log.exp()).sum::<f64>();
        let drift =
            |of| spent / samples.iter().map(|&(terms, _)| dot(terms, of).exp()).sum::<f64>();
        cost[0] += drift(cost).ln();
        let error = regress(&error_samples(&mut solver, size, positions));
        println!("{size:?}: Fit {{ cost: {cost:.5?}, error: {error:.3?} }}, spread {spread:.2}");
        drift(Shape::of(&Position::start(size)).fit().cost)
    });
    assert!(drifts.iter().all(|drift| (0.5..2.0).contains(drift)), "{drifts:?}");
}
