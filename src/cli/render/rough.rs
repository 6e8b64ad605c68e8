//! Predictions as people read them.

use std::time::Duration;

use indicatif::HumanDuration;

use super::output;

const SECONDS_PER_YEAR: f64 = 365.25 * 24.0 * 3600.0;
const TWO_YEARS: f64 = 2.0 * SECONDS_PER_YEAR;

pub fn count(count: f64) -> String {
    match count < 1e6 {
        true => output::count(count.ceil() as u64),
        false => format!("{count:.1e}"),
    }
}

/// A forecast with its interval.
#[cfg(feature = "cluster")]
pub fn nodes(range: crate::plan::NodeRange) -> String {
    let [nodes, low, high] = [range.nodes, range.low, range.high].map(count);
    format!("about {nodes} nodes ({low} to {high})")
}

pub fn time(seconds: f64) -> String {
    match seconds {
        ..90.0 => format!("{seconds:.1} seconds"),
        ..TWO_YEARS => HumanDuration(Duration::from_secs_f64(seconds)).to_string(),
        _ => format!("{} years", count(seconds / SECONDS_PER_YEAR)),
    }
}
