//! What a run may spend.

use std::time::Duration;

use super::advisor::parse_time;
use crate::batch::SearchBudget;

pub const HEADING: &str = "Budget (none by default; exit status 3 if it runs out)";

/// The limits of `solve`, `prove` and `submit`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args)]
pub struct LimitArgs {
    /// Stop after about this many nodes in all, such as 20000000 or 2e7
    #[arg(long, value_name = "N", help_heading = HEADING, allow_negative_numbers = true, value_parser = parse_count)]
    pub max_nodes: Option<u64>,

    /// Stop after this long, such as 90s or 2h
    #[arg(long, value_name = "DURATION", help_heading = HEADING, value_parser = parse_time)]
    pub time: Option<Duration>,

    /// Give up an entry after about this many nodes
    #[arg(long, value_name = "N", help_heading = HEADING, allow_negative_numbers = true, value_parser = parse_count)]
    pub entry_nodes: Option<u64>,
}

impl LimitArgs {
    pub fn budget(&self) -> SearchBudget {
        let Self { max_nodes, time, entry_nodes } = *self;
        SearchBudget { max_nodes, entry_nodes, time }
    }
}

/// Reads a count of nodes such as `20000000` or `2e7`.
pub fn parse_count(text: &str) -> Result<u64, &'static str> {
    let is_count = |count: &f64| (1.0..=1e19).contains(count) && count.fract() == 0.0;
    let count = text.trim().parse().ok().filter(is_count).map(|count| count as u64);
    count.ok_or("give a whole number from 1 to 1e19, such as 20000000 or 2e7")
}

#[test]
fn counts_are_whole_and_may_have_an_exponent() {
    for text in ["25000000", "2.5e7", "25E6", "2.5e+07", " 25000000.0"] {
        assert_eq!(parse_count(text), Ok(25_000_000), "{text}");
    }
    for text in ["", "0", "-5", "1.5", "1e-3", "2e19", "inf", "NaN", "20M", "1,000"] {
        assert!(parse_count(text).is_err(), "{text}");
    }
}
