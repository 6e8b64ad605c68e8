//! From the totals of a few passes to one price and its interval.

use crate::plan::NodeRange;

/// The standard deviation of the logarithm of a real cost around the passes' mean, besides their
/// own spread: at the top of a proof, and for each ply that is sampled below it. `docs/proofs.md`
/// says what they are fitted to.
const SHARED_ERROR: f64 = 0.5;
const ERROR_PER_PLY: f64 = 0.009;

/// What some passes have each made of one proof.
pub(super) struct Totals {
    pub mean: f64,
    /// Their variance over the square of their mean.
    spread: f64,
    count: f64,
}

impl Totals {
    pub fn of(totals: impl Iterator<Item = f64> + Clone) -> Self {
        let count = totals.clone().count() as f64;
        let mean = totals.clone().sum::<f64>() / count;
        let squares = totals.map(|total| (total / mean - 1.0).powi(2)).sum::<f64>();
        Self { mean, spread: if mean > 0.0 { squares / count } else { 0.0 }, count }
    }

    /// The standard deviation of its logarithm, after `plies` and with a share that is only `predicted`.
    pub fn error(&self, plies: u32, predicted: f64) -> f64 {
        let shared = SHARED_ERROR + ERROR_PER_PLY * f64::from(plies);
        let own = self.spread / (self.count - 1.0);
        (own + shared.powi(2) + (NodeRange::MODEL_ERROR * predicted).powi(2)).sqrt()
    }
}

#[test]
fn one_dear_pass_counts_in_full_and_widens_the_interval() {
    let [even, uneven] = [[8.0; 4], [8.0, 8.0, 8.0, 80.0]].map(|it| Totals::of(it.into_iter()));
    assert_eq!((even.mean, uneven.mean), (8.0, 26.0));
    assert!(uneven.error(10, 0.0) > even.error(10, 0.0));
}
