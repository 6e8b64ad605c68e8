//! What searches cost, how far estimates err, and how a move's value follows from its position's.

use std::{f64::consts::TAU, sync::LazyLock};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    eval::{Model as _, Weights},
    game::{Move, Position},
    search::ShallowEval,
};

/// What `outflank simulate fit` printed for the command in `docs/simulation.md`.
pub(super) static FITTED: LazyLock<Model> = LazyLock::new(|| {
    serde_json::from_str(include_str!("model.json")).expect("the built-in model is well formed")
});

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Model {
    /// The logarithm of a claim's nodes, by [`cost_terms`].
    pub cost: Regression,
    /// The standard error of an estimate in discs, by [`error_terms`].
    pub error: Regression,
    /// The value of the position after a move, by [`child_terms`].
    pub child: Regression,
}

/// A linear fit, and the standard deviation of what it leaves unexplained.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Regression {
    pub coefficients: Vec<f64>,
    pub spread: f64,
    pub samples: usize,
}

impl Regression {
    pub fn mean(&self, terms: &[f64]) -> f64 {
        terms.iter().zip(&self.coefficients).map(|(term, coefficient)| term * coefficient).sum()
    }

    /// The outcome that lies `deviations` from the mean.
    pub fn draw(&self, terms: &[f64], deviations: f64) -> f64 {
        self.mean(terms) + self.spread * deviations
    }
}

/// For deciding on which side of an odd number the value lies, if it is `margin` above it.
pub(super) fn cost_terms(position: &Position, margin: i32) -> [f64; 7] {
    if let Ok(passed) = position.play(Move::Pass) {
        return cost_terms(&passed, -margin);
    }
    let board = position.board();
    let mut moves = [board, board.passed()].map(|side| side.moves(position.size()).count_ones());
    if margin < 0 {
        moves.reverse();
    }
    let [prover, defender] = moves.map(|moves| f64::from(moves).ln_1p());
    let (empties, lead) = (f64::from(position.empties()), f64::from(margin.abs()));
    [1.0, empties, lead, lead.sqrt(), prover, defender, f64::from(margin > 0)]
}

/// A proof doubles with about each empty, so the second term is the share of the game that an
/// estimate of `effort` nodes does not see.
pub(super) fn error_terms(position: &Position, effort: u64) -> [f64; 2] {
    [1.0, (1.0 - (effort.max(1) as f64).log2() / f64::from(position.empties().max(1))).max(0.0)]
}

/// From the value of the position before the move, and the [`evaluation`] before and after it.
pub(super) fn child_terms(value: i32, before: i32, after: i32) -> [f64; 4] {
    [1, value, before, after].map(f64::from)
}

/// The static evaluation in discs.
pub(super) fn evaluation(position: &Position) -> i32 {
    let size = position.size();
    ShallowEval::new(Weights::built_in(size), size).value(position.board(), 0).discs()
}

/// The source of all that is random about one position, whatever its orientation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Luck(u64);

/// The independent things that are drawn for a position.
#[derive(Clone, Copy)]
pub(super) enum Draw {
    Value,
    Error,
    LowerCost,
    UpperCost,
}

impl Luck {
    pub fn of(position: &Position, seed: u64) -> Self {
        let board = position.canonical().0.board();
        let bytes = [board.mover, board.opponent].map(u64::to_le_bytes);
        Self(xxh3_64_with_seed(bytes.as_flattened(), seed))
    }

    /// A standard normal number, by the method of Box and Muller.
    pub fn normal(self, draw: Draw) -> f64 {
        let bits = xxh3_64_with_seed(&self.0.to_le_bytes(), draw as u64);
        let [first, second] =
            [bits >> 32, bits].map(|half| (f64::from(half as u32) + 0.5) / 2_f64.powi(32));
        (-2.0 * first.ln()).sqrt() * (TAU * second).cos()
    }
}
