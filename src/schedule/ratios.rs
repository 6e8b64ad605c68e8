//! How many times its predicted cost a part of a proof really takes.
//!
//! A *part* is a claim that is sure to be needed if the claim above it is: an entry, or one of the
//! replies that must all be refuted. A large part is not followed to its end, which may be months
//! away. It is measured until it is split into smaller parts, and those are measured in their turn.
//! So the ratio at each level of the game follows from the one below it, as in Chen's stratified
//! estimate of a tree's size.

use crate::store::{Measurements, Stratum};

/// A level has the parts of this many numbers of empties, which is a move by each side.
const EMPTIES_PER_LEVEL: u32 = 2;

/// Below this level the cost model is fitted to real searches, so splitting reveals no drift.
const FIRST_DRIFTING_LEVEL: usize = 14;

/// Before anything is measured, the predictions count as having come true for so many units, and
/// for so many parts at each level.
const PRIOR_UNITS: f64 = 2.0;
const PRIOR_PARTS: f64 = 6.0;

/// The variance of one measurement over the square of its mean: of a unit's cost, and of what a
/// part turns into when it is split.
const UNIT_VARIANCE: f64 = 1.5;
const SPLIT_VARIANCE: f64 = 0.3;

/// What became of one part.
pub(super) struct Outcome {
    pub empties: u32,
    /// Whether it was predicted to fit in a unit.
    pub is_unit: bool,
    /// Its nodes, as shares of the size from which a part counts in full.
    pub sums: Stratum,
}

impl Outcome {
    pub fn add_to(&self, measured: &mut Measurements) {
        let level = level(self.empties);
        measured.levels.resize(measured.levels.len().max(level + 1), Stratum::default());
        let units = self.is_unit.then_some(&mut measured.units);
        for stratum in units.into_iter().chain([&mut measured.levels[level]]) {
            stratum.predicted += self.sums.predicted;
            stratum.spent += self.sums.spent;
            stratum.passed_on += self.sums.passed_on;
        }
    }
}

fn level(empties: u32) -> usize {
    (empties / EMPTIES_PER_LEVEL) as usize
}

/// Real over predicted cost, and the standard deviation of its logarithm.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ratio {
    pub mean: f64,
    pub error: f64,
}

/// The ratio for an untouched part at each level.
pub(super) struct Ratios(Vec<Ratio>);

impl Ratios {
    pub fn of(measured: &Measurements) -> Self {
        let Stratum { predicted, spent, passed_on } = measured.units;
        let units = f64::from(predicted) + PRIOR_UNITS;
        let mut mean = (f64::from(spent + passed_on) + PRIOR_UNITS) / units;
        let mut variance = UNIT_VARIANCE / units;
        // Once units have been measured, nothing below the lowest of them is in question.
        let lowest = measured.levels.iter().position(|level| level.predicted > 0.0);
        let first = lowest.filter(|_| predicted > 0.0).unwrap_or(0).max(FIRST_DRIFTING_LEVEL);
        let ratio = |level: usize| {
            let sums = measured.levels.get(level).copied().unwrap_or_default();
            let parts = f64::from(sums.predicted) + PRIOR_PARTS;
            mean =
                (f64::from(sums.spent) + (f64::from(sums.passed_on) + PRIOR_PARTS) * mean) / parts;
            variance += if level >= first { SPLIT_VARIANCE / parts } else { 0.0 };
            Ratio { mean, error: variance.sqrt() }
        };
        Self((0..=level(64)).map(ratio).collect())
    }

    pub fn at(&self, empties: u32) -> Ratio {
        self.0[level(empties)]
    }
}

/// Real over predicted cost of the parts that were given out as units, once those add up to one of
/// full size. One that overran counts with what it was then predicted to need.
pub(super) fn of_finished(measured: &Measurements) -> Option<f64> {
    let Stratum { predicted, spent, passed_on } = measured.units;
    (predicted >= 1.0).then(|| f64::from((spent + passed_on) / predicted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_splitting_reveals_compounds_with_what_units_take_and_the_error_falls() {
        let mut measured = Measurements::default();
        let unmeasured = Ratios::of(&measured).at(50);
        assert_eq!((unmeasured.mean, of_finished(&measured)), (1.0, None));
        for _ in 0..2000 {
            // Units at 36 empties take half of their price, and each split above them adds a tenth.
            let sums = Stratum { predicted: 1.0, spent: 0.5, passed_on: 0.0 };
            Outcome { empties: 36, is_unit: true, sums }.add_to(&mut measured);
            for empties in (38..=50).step_by(2) {
                let sums = Stratum { predicted: 1.0, spent: 0.0, passed_on: 1.1 };
                Outcome { empties, is_unit: false, sums }.add_to(&mut measured);
            }
        }
        let Ratio { mean, error } = Ratios::of(&measured).at(50);
        assert!((mean / (0.5 * 1.1_f64.powi(7)) - 1.0).abs() < 0.01, "{mean}");
        assert!(error < 0.05 && unmeasured.error > 1.0, "{error} {unmeasured:?}");
        assert_eq!(of_finished(&measured), Some(0.5));
    }
}
