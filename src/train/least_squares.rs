//! Linear regression, for every small model that the project fits.

use std::array::from_fn;

/// A pivot this small means that a term follows from the others.
const LEAST_PIVOT: f64 = 1e-6;

/// The coefficients that best give each sample's outcome from its terms, by elimination on the
/// normal equations. `None` if the samples do not fix them all.
pub(crate) fn least_squares<const N: usize>(
    samples: impl IntoIterator<Item = ([f64; N], f64)>,
) -> Option<[f64; N]> {
    let mut rows = [([0.0; N], 0.0); N];
    for (terms, outcome) in samples {
        for (row, weight) in rows.iter_mut().zip(terms) {
            *row = (from_fn(|j| row.0[j] + weight * terms[j]), row.1 + weight * outcome);
        }
    }
    for i in 0..N {
        let scale = Some(rows[i].0[i]).filter(|&scale| scale > LEAST_PIVOT)?;
        let pivot = (rows[i].0.map(|sum| sum / scale), rows[i].1 / scale);
        rows = rows.map(|(row, outcome)| {
            (from_fn(|j| row[j] - row[i] * pivot.0[j]), outcome - row[i] * pivot.1)
        });
        rows[i] = pivot;
    }
    Some(rows.map(|row| row.1))
}

#[test]
fn a_law_is_recovered_through_noise_unless_the_samples_leave_it_open() {
    let law = [3.0, -0.5, 0.01];
    let sample = |x: f64, noise: f64| ([1.0, x, x * x], 3.0 - 0.5 * x + 0.01 * x * x + noise);
    let samples = (0..50).map(f64::from).flat_map(|x| [sample(x, 1.0), sample(x, -1.0)]);
    let fitted = least_squares(samples).unwrap();
    assert!(fitted.iter().zip(law).all(|(a, b)| (a - b).abs() < 1e-6), "{fitted:?}");
    assert_eq!(least_squares([sample(1.0, 0.0), sample(2.0, 0.0)].repeat(5)), None);
}
