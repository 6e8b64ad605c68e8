//! Nodes of real proof trees, with what each of their moves would cost.

use rand::Rng;
use rand_pcg::Pcg64;

use super::{Batch, TrainError, walk::Pool};
use crate::{
    eval::{ORDERING_MAX, ORDERING_MIN},
    game::{Board, Goal, Move, Position},
    search::{Control, Solver},
};

/// The empties of the positions whose proofs are sampled.
const ROOT_EMPTIES: std::ops::RangeInclusive<u32> = ORDERING_MAX + 3..=ORDERING_MAX + 4;

/// A move, and the search that it would start.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub square: u8,
    pub is_cutoff: bool,
    pub nodes: f32,
}

/// A position where some move passes the pivot, and there is a choice.
pub(super) struct CutNode {
    pub board: Board,
    pub trials: Vec<Trial>,
}

/// A board from a game of `pool`, and a pivot.
pub(super) fn root(batch: &Batch, pool: &Pool, rng: &mut Pcg64) -> (Board, i32) {
    let empties = rng.random_range(ROOT_EMPTIES);
    let board = pool.sample(rng, empties);
    // Most thresholds are near the value, as in a search for it, and some leave a wide margin.
    let widest = if rng.random_ratio(1, 3) { 24 } else { 4 };
    let slack = rng.random_range(0..=widest);
    (board, ((batch.shallow_eval().value(board, 4).discs() - slack) & !1) - 1)
}

/// The cut nodes with up to `empties` in a random part of the proofs of `roots`, which are boards
/// with pivots. Each solver comes from `solver`, which is given the bytes of its tables.
pub(super) fn cut_nodes(
    batch: &Batch,
    solver: impl Fn(u64) -> Result<Solver, TrainError>,
    roots: &[(Board, i32)],
    empties: u32,
    rng: &mut Pcg64,
) -> Result<Vec<CutNode>, TrainError> {
    let mut sampler = Sampler {
        prover: solver(1 << 22)?,
        meters: (0..=empties).map(|_| solver(1 << 12)).collect::<Result<_, _>>()?,
        control: Control::default(),
        found: Vec::new(),
    };
    for &(board, pivot) in roots {
        sampler.at_least(rng, &batch.position(board), pivot + 1);
    }
    Ok(sampler.found)
}

struct Sampler {
    /// Chooses the moves of the proof.
    prover: Solver,
    /// One for each number of empties, so that no cost is hidden by what the level above stored.
    meters: Vec<Solver>,
    control: Control,
    found: Vec<CutNode>,
}

impl Sampler {
    /// Samples the proof that `position` is worth at least `threshold`, or the proof that it is not.
    fn at_least(&mut self, rng: &mut Pcg64, position: &Position, threshold: i32) {
        if position.empties() < ORDERING_MIN || threshold <= -i32::from(position.size().squares()) {
            return;
        }
        let solution = self.prover.solve(position, Goal::at_least(threshold), &self.control);
        if solution.bounds.lower().discs() < threshold {
            return self.every_move_fails(rng, position, threshold);
        }
        if (position.empties() as usize) < self.meters.len() && position.children().count() > 1 {
            self.measure(position, threshold);
        }
        if let Some(child) = solution.best.and_then(|turn| position.play(turn).ok()) {
            self.every_move_fails(rng, &child, 2 - threshold);
        }
    }

    fn every_move_fails(&mut self, rng: &mut Pcg64, position: &Position, threshold: i32) {
        // Low levels have many more nodes than they need.
        let share = if position.empties() > ORDERING_MAX - 2 { 0.8 } else { 0.3 };
        for (_, child) in position.children() {
            if rng.random_bool(share) {
                self.at_least(rng, &child, 2 - threshold);
            }
        }
    }

    fn measure(&mut self, position: &Position, threshold: i32) {
        let meter = &mut self.meters[position.empties() as usize];
        let trials = position.children().filter_map(|(turn, child)| {
            let Move::Place(square) = turn else { return None };
            let solution = meter.solve(&child, Goal::at_most(-threshold), &self.control);
            let is_cutoff = solution.bounds.upper().discs() <= -threshold;
            Some(Trial { square: square.index(), is_cutoff, nodes: solution.nodes.max(1) as f32 })
        });
        let trials = Vec::from_iter(trials);
        // A move that passes the pivot by its stable discs is found whatever the order.
        if !trials.iter().any(|trial| trial.is_cutoff && trial.nodes == 1.0) {
            self.found.push(CutNode { board: position.board(), trials });
        }
    }
}
