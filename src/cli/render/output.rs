//! Standard output. Every result goes through here, so that a closed pipe ends a command quietly.

use std::{
    borrow::Cow,
    fmt::Display,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::{
    cli::process::{
        progress,
        status::{ClosedPipe, UsageError},
    },
    system::terminal::harmless,
};

pub static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());

/// The `--json` flag.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct OutputArgs {
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
}

/// How result records are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Parquet,
}

/// The flags of a command that prints result records.
#[derive(Clone, Debug, clap::Args)]
pub struct RecordArgs {
    /// Print one JSON object a line, as --format json does
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// How to write the records [default: by the extension of --out, or else table]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// Write the records to this file, which appears only once it is complete
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    out: Option<PathBuf>,
}

impl RecordArgs {
    /// The file to write, or `None` for standard output.
    pub fn file(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| *path != Path::new("-"))
    }

    pub fn format(&self) -> Result<Format, UsageError> {
        let chosen = self.format.or(self.json.then_some(Format::Json));
        let (None, Some(path)) = (chosen, self.file()) else {
            return Ok(chosen.unwrap_or(Format::Table));
        };
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("txt") => Ok(Format::Table),
            Some("json" | "jsonl" | "ndjson") => Ok(Format::Json),
            Some("csv") => Ok(Format::Csv),
            Some("parquet" | "pq") => Ok(Format::Parquet),
            _ => Err(UsageError(format!(
                "--out {}: end the name with .csv, .parquet, .jsonl or .txt, or give --format",
                path.display()
            ))),
        }
    }

    /// The same flags for a use of the command that prints no records, unlike `with_records`.
    #[cfg(feature = "cluster")]
    pub fn without_records(&self, with_records: &str) -> Result<OutputArgs, UsageError> {
        match (self.file(), self.format) {
            (None, None | Some(Format::Table)) => Ok(OutputArgs { json: self.json }),
            (None, Some(Format::Json)) => Ok(OutputArgs { json: true }),
            _ => Err(UsageError(format!("--out, CSV and Parquet go only with {with_records}"))),
        }
    }
}

/// Prints `text` and a line end, at once and in one piece.
pub fn line(text: impl Display) -> Result<()> {
    bytes(format!("{text}\n").as_bytes())
}

/// Prints `bytes` at once. A terminal gets no command from them.
pub fn bytes(bytes: &[u8]) -> Result<()> {
    match *IS_TERMINAL {
        true => raw(harmless(&String::from_utf8_lossy(bytes)).as_bytes()),
        false => raw(bytes),
    }
}

/// Empties the screen, if standard output is one.
#[cfg(feature = "cluster")]
pub fn clear_screen() -> Result<()> {
    if *IS_TERMINAL { raw(b"\x1b[H\x1b[2J") } else { Ok(()) }
}

fn raw(bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut out = io::stdout().lock();
        out.write_all(bytes).and_then(|()| out.flush())
    };
    match if *IS_TERMINAL { progress::suspend(write) } else { write() } {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints `value` as one line of JSON.
pub fn json(value: &impl Serialize) -> Result<()> {
    line(json_text(value)?)
}

/// `value` as JSON that is safe on a terminal even by way of a pipe or a file.
pub fn json_text(value: &impl Serialize) -> Result<String> {
    let mut bytes = Vec::with_capacity(1024);
    serde_json::to_writer(&mut bytes, value)?;
    let text = String::from_utf8(bytes)?;
    Ok(if let Cow::Owned(escaped) = harmless(&text) { escaped } else { text })
}

/// A count with its thousands marked: `1,234,567`.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// A speed in three or four figures, such as `41.2M`, or `-` if no time was measured.
pub fn rate(count: u64, seconds: f64) -> String {
    match count as f64 / seconds {
        rate if !rate.is_finite() => "-".to_owned(),
        rate if rate >= 1e9 => format!("{:.2}G", rate / 1e9),
        rate if rate >= 1e6 => format!("{:.1}M", rate / 1e6),
        rate if rate >= 1e3 => format!("{:.1}k", rate / 1e3),
        rate => format!("{rate:.0}"),
    }
}
