//! Standard output. Every result goes through here, so that a closed pipe ends a command quietly.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    sync::LazyLock,
};

use anyhow::{Context, Result};
use serde::Serialize;

use super::progress;

static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());

/// The `--json` flag.
#[derive(Clone, Copy, Debug, clap::Args)]
pub(super) struct OutputArgs {
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
}

/// Nobody reads standard output any more.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub(super) struct ClosedPipe;

/// Prints `text` and a line end, at once and in one piece.
pub(super) fn line(text: impl Display) -> Result<()> {
    let text = format!("{text}\n");
    let write = || io::stdout().write_all(text.as_bytes());
    match if *IS_TERMINAL { progress::suspend(write) } else { write() } {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints `value` as one line of JSON.
pub(super) fn json(value: &impl Serialize) -> Result<()> {
    line(serde_json::to_string(value)?)
}

/// A count with its thousands marked: `1,234,567`.
pub(super) fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// A speed in three or four figures, such as `41.2M`, or `-` if no time was measured.
pub(super) fn rate(count: u64, seconds: f64) -> String {
    match count as f64 / seconds {
        rate if !rate.is_finite() => "-".to_owned(),
        rate if rate >= 1e9 => format!("{:.2}G", rate / 1e9),
        rate if rate >= 1e6 => format!("{:.1}M", rate / 1e6),
        rate if rate >= 1e3 => format!("{:.1}k", rate / 1e3),
        rate => format!("{rate:.0}"),
    }
}
