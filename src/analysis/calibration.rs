//! How far a search's score is from the truth: its lean, which is removed, and its error.
//!
//! `docs/analysis.md` says how the numbers were fitted, and `benches/openings` checks them. They
//! describe the built-in value weights, so new weights need new numbers.

use crate::game::{Position, Size};

/// The fitted numbers of one set of weights. Each list has an entry for every `STEP` empties.
struct Fit {
    /// The discs by which the evaluation favours the side to move.
    lean: &'static [f64],
    /// The error of the evaluation alone.
    error: &'static [f64],
}

const STEP: f64 = 6.0;

/// Training has balanced these weights, and the lean that is left is within the noise of measuring it.
const EIGHT: Fit =
    Fit { lean: &[0.0], error: &[6.0, 6.0, 8.1, 8.5, 7.3, 6.3, 5.3, 4.4, 3.5, 2.8, 2.2] };

/// 4x4 has no weights of its own.
const SIX: Fit =
    Fit { lean: &[0.4, 0.8, 0.95, 1.15, 1.1, 0.7], error: &[7.0, 7.0, 6.7, 6.4, 5.8, 4.5] };

/// The share of its error that a search keeps with each further ply.
const KEPT_PER_PLY: f64 = 0.97;

/// No search that ends in the evaluation is taken to err by less. Its scores come in steps of 2.
const LEAST_ERROR: f64 = 1.2;

/// The error of a selective search to the end of the game on each rung, as a share of that of a
/// search that ends `ENDGAME_SHORTFALL` plies before.
const ENDGAME_SHARES: [f64; 4] = [0.8, 0.5, 0.3, 0.15];
const ENDGAME_SHORTFALL: u32 = 12;

fn fit(size: Size) -> Fit {
    if size == Size::Eight { EIGHT } else { SIX }
}

/// The value of `list` at `empties`, on a straight line between its two nearest entries.
fn interpolate(list: &[f64], empties: u32) -> f64 {
    let place = f64::from(empties) / STEP;
    let at = |index: usize| list[index.min(list.len() - 1)];
    at(place as usize) * (1.0 - place.fract()) + at(place as usize + 1) * place.fract()
}

/// The discs by which a search of `depth` plies overrates `position`. The evaluation favours the
/// side that is to move where the search ends, which is the opponent after an odd number of plies.
pub(super) fn lean(position: &Position, depth: u32) -> f64 {
    match position.empties().saturating_sub(depth) {
        0 => 0.0,
        left if depth.is_multiple_of(2) => interpolate(fit(position.size()).lean, left),
        left => -interpolate(fit(position.size()).lean, left),
    }
}

/// The standard deviation, in discs, of a search of `depth` plies around the value of `position`.
/// `rung` says how little a search to the end of the game skips, from 0 to 3.
pub(crate) fn search_error(position: &Position, depth: u32, rung: u32) -> f64 {
    let empties = position.empties();
    let evaluation = interpolate(fit(position.size()).error, empties);
    let after = |plies: u32| (evaluation * KEPT_PER_PLY.powf(plies.into())).max(LEAST_ERROR);
    match depth < empties {
        true => after(depth),
        false => after(empties.saturating_sub(ENDGAME_SHORTFALL)) * ENDGAME_SHARES[rung as usize],
    }
}

#[test]
fn a_deeper_search_errs_less_and_plies_agree_on_the_lean() {
    for position in crate::game::naive::positions(31, 2..=60).take(300) {
        let plies = 0..position.empties();
        let errors = Vec::from_iter(plies.map(|depth| -search_error(&position, depth, 0)));
        assert!(errors.is_sorted() && errors[0] > -15.0, "{position}");
        for (_, child) in position.children().filter(|_| !position.must_pass()) {
            assert_eq!(lean(&position, 4), -lean(&child, 3), "{position}");
        }
    }
}
