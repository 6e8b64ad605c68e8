//! From the totals of a few passes to one price and its interval.

/// The standard deviation of the logarithm of a real cost around the passes' mean, besides their
/// own spread: at the top of a proof, and for each ply that is sampled below it. `docs/proofs.md`
/// says what they are fitted to.
const SHARED_ERROR: f64 = 0.5;
const ERROR_PER_PLY: f64 = 0.009;
/// The same for a cost that is only predicted, because the deadline came first.
const PREDICTION_ERROR: f64 = 1.2;
/// The standard deviations on each side of an interval that holds nine real costs in ten.
const DEVIATIONS: f64 = 1.645;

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

    /// The factor to each end of the interval, after `plies` and with a share that is only `predicted`.
    pub fn reach(&self, plies: u32, predicted: f64) -> f64 {
        let shared = SHARED_ERROR + ERROR_PER_PLY * f64::from(plies);
        let own = self.spread / (self.count - 1.0);
        (DEVIATIONS * (own + shared.powi(2) + (PREDICTION_ERROR * predicted).powi(2)).sqrt()).exp()
    }
}

#[test]
fn one_dear_pass_counts_in_full_and_widens_the_interval() {
    let [even, uneven] = [[8.0; 4], [8.0, 8.0, 8.0, 80.0]].map(|it| Totals::of(it.into_iter()));
    assert_eq!((even.mean, uneven.mean), (8.0, 26.0));
    assert!(uneven.reach(10, 0.0) > even.reach(10, 0.0));
}
