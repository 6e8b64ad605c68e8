//! `outflank db import` and `outflank db merge`

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, SyncSender},
};

use anyhow::{Result, bail};
use serde::Serialize;

use super::{LocalArgs, conclude};
use crate::{
    cli::{
        input::SizeArgs,
        output::count,
        progress,
        signals::Interrupt,
        status::{Status, UsageError},
    },
    formats::{self, BadEntry, Origin, Results, Row},
    store::{Importer, Intake, Proof, Source, Store},
};

/// The rows that are sorted and committed together.
const BATCH: usize = 1 << 20;

/// Add the bounds in CSV files, marked as imported
///
/// A file has the columns position,lower,upper and perhaps move, and may be compressed with zstd.
/// The files of the 2023 proof of 8x8 are read too, and only their proven rows are taken. A row that
/// contradicts the database is reported and left out. If it is interrupted, run it again.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank db import facts.csv.zst --db proofs.db
  outflank db import knowledge_*.csv --name takizawa --db proofs.db")]
pub(super) struct Args {
    /// A file, or - for standard input
    #[arg(value_name = "FILE", required = true, value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,

    /// The name of the source, by which `db revoke --import` finds it [default: each file's name]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,

    #[command(flatten)]
    board: SizeArgs,

    #[command(flatten)]
    place: LocalArgs,
}

/// Add the bounds of other databases, each with its source
///
/// A position that contradicts the database is reported and left out, with all that was derived
/// from it. Jobs stay behind. If it is interrupted, run it again.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank db merge laptop.db cluster.db --db all.db")]
pub(super) struct MergeArgs {
    /// A database to read
    #[arg(value_name = "OTHER", required = true, value_hint = clap::ValueHint::DirPath)]
    others: Vec<PathBuf>,

    #[command(flatten)]
    place: LocalArgs,
}

#[derive(Default, Serialize)]
struct Summary {
    #[serde(flatten)]
    intake: Intake,
    /// Rows that their file marks as estimates.
    unproven: u64,
    bad: u64,
    #[serde(skip)]
    has_failed: bool,
}

/// The rows of one or more files.
type Batch = Vec<(Source, Vec<(Origin, Proof)>)>;

/// Turns files into batches, on a thread of its own.
struct Reader {
    sender: SyncSender<Batch>,
    batch: Batch,
    rows: usize,
    summary: Summary,
}

impl Summary {
    fn refuse(&mut self, bad: &BadEntry) {
        progress::note(format_args!("error: {bad}"));
        self.bad += 1;
        self.has_failed |= bad.is_io();
    }

    fn conclude(&self, place: &LocalArgs) -> Result<Status> {
        let Intake { added, known, contradictions } = self.intake;
        let mut text = format!("{} added, {} known already", count(added), count(known));
        let rest =
            [(self.unproven, "not proven"), (contradictions, "contradicted"), (self.bad, "bad")];
        for (number, what) in rest.into_iter().filter(|&(number, _)| number > 0) {
            text += &format!(", {} {what} and left out", count(number));
        }
        conclude(place.output, self, text)?;
        Ok(match self.bad {
            _ if self.has_failed || contradictions > 0 => Status::Failed,
            0 => Status::Done,
            _ => Status::BadInput,
        })
    }
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let _interrupt = Interrupt::install()?;
    let store = Store::open(&args.place.db)?;
    let mut importer = Importer::new(&store)?;
    let (sender, batches) = mpsc::sync_channel(0);
    let (files, name, size) = (args.files.clone(), args.name.clone(), args.board.size);
    let reader = std::thread::spawn(move || {
        let mut reader = Reader { sender, batch: Vec::new(), rows: 0, summary: Summary::default() };
        for file in &files {
            let (input, source) = sources(file, name.as_deref());
            match Results::open(&input, size) {
                Ok(rows) => reader.read(rows, &source)?,
                Err(bad) => reader.summary.refuse(&bad),
            }
        }
        reader.send().map(|()| reader.summary)
    });
    let spinner = progress::spinner(|_| String::new());
    for batch in batches {
        let report = |origin: &_, error| progress::note(format_args!("error: {origin}: {error}"));
        importer.add(&batch, report)?;
        spinner.set_message(format!("{} positions added", count(importer.intake.added)));
    }
    let Ok(Some(summary)) = reader.join() else { bail!("the files could not be read to the end") };
    store.tidy(importer.intake.added)?;
    drop(spinner);
    Summary { intake: importer.intake, ..summary }.conclude(&args.place)
}

/// Where to read `file`, and on whose word its bounds are stored.
fn sources(file: &Path, name: Option<&str>) -> (formats::Source, Source) {
    let (input, own_name) = match file == "-" {
        true => (formats::Source::StandardInput, "standard input".into()),
        false => {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            (formats::Source::File(file.into()), name)
        }
    };
    (input, Source::import(name.unwrap_or(&own_name)))
}

impl Reader {
    /// Sends on the proven rows of one file, unless nobody takes them any more.
    fn read(&mut self, rows: Results, source: &Source) -> Option<()> {
        let mut proofs = Vec::new();
        for row in rows {
            match row {
                Ok((origin, Row::Proven(position, bounds, best))) => {
                    match Proof::imported(position, bounds, best) {
                        Ok(proof) => proofs.push((origin, proof)),
                        Err(cause) => self.summary.refuse(&origin.refuse(cause)),
                    }
                }
                Ok((_, Row::Unproven)) => self.summary.unproven += 1,
                Err(bad) => self.summary.refuse(&bad),
            }
            if self.rows + proofs.len() == BATCH {
                self.batch.push((source.clone(), std::mem::take(&mut proofs)));
                self.send()?;
            }
        }
        self.rows += proofs.len();
        self.batch.extend((!proofs.is_empty()).then(|| (source.clone(), proofs)));
        Some(())
    }

    fn send(&mut self) -> Option<()> {
        self.rows = 0;
        self.sender.send(std::mem::take(&mut self.batch)).ok()
    }
}

pub(super) fn merge(args: &MergeArgs) -> Result<Status> {
    let _interrupt = Interrupt::install()?;
    let own = args.place.db.canonicalize().ok();
    for other in &args.others {
        Store::require(other)?;
        if other.canonicalize().ok() == own {
            bail!(UsageError(format!("{} cannot be merged into itself", other.display())));
        }
    }
    let (store, mut summary) = (Store::open(&args.place.db)?, Summary::default());
    for other in &args.others {
        let report = |error| progress::note(format_args!("error: {}: {error}", other.display()));
        store.merge(&Store::open_to_read(other)?, &mut summary.intake, report)?;
    }
    store.tidy(summary.intake.added)?;
    summary.conclude(&args.place)
}
