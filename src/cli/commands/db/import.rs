//! `outflank db import` and `outflank db merge`

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use super::{LocalArgs, conclude};
use crate::{
    api::import::{ImportEvent, Imported, import_files},
    cli::{
        flags::{access::ClientArgs, input::TextArgs},
        process::{
            progress, runtime,
            signals::Interrupt,
            status::{Status, UsageError},
        },
        render::output::count,
    },
    formats::{BadEntry, Header, Layout},
    rpc::Address,
    store::{Intake, Store},
    system::terminal::printable,
};

/// Add the bounds in CSV, JSON or Parquet tables, or in certificates, marked as imported
///
/// A header or --columns must name position, lower and upper, and may name move. zstd is unpacked.
/// The files of the 2023 proof of 8x8 are read too, and only their proven rows are taken. A row that
/// contradicts the database is reported and opens a dispute, which `db revoke` can end. If it is interrupted, run it again.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank db import facts.csv.zst --db proofs.db
  outflank db import bare.csv --columns position,lower,upper --db proofs.db
  outflank db import knowledge_*.csv --name takizawa --db proofs.db")]
pub(super) struct Args {
    /// A file, or - for standard input
    #[arg(value_name = "FILE", required = true, value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,

    /// The name of the source, by which `db revoke --import` finds it [default: each file's name]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,

    /// The columns of files whose own header names no bounds, such as position,lower,upper,move
    #[arg(long, value_name = "NAMES")]
    columns: Option<Header>,

    #[command(flatten)]
    text: TextArgs,

    #[command(flatten)]
    place: LocalArgs,
}

/// Add the bounds of other databases, each with its source
///
/// What either database has revoked is withdrawn or left out. A position that contradicts the
/// database is reported and opens a dispute. Jobs stay behind. If it is interrupted, run it again.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank db merge laptop.db cluster.db --db all.db")]
pub(super) struct MergeArgs {
    /// A database to read
    #[arg(value_name = "OTHER", required = true, value_hint = clap::ValueHint::DirPath)]
    others: Vec<PathBuf>,

    /// Merge into this running coordinator's database in place of --db
    #[arg(long, value_name = "ADDR")]
    coordinator: Option<Address>,

    /// Take every bound at once, where the coordinator would have its workers audit a share
    #[arg(long)]
    trust: bool,

    #[command(flatten)]
    place: LocalArgs,

    #[command(flatten)]
    access: ClientArgs,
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

impl Summary {
    fn refuse(&mut self, bad: &BadEntry) {
        progress::note(format_args!("error: {bad}"));
        self.bad += 1;
        self.has_failed |= bad.is_io();
    }

    fn conclude(&self, place: &LocalArgs) -> Result<Status> {
        let Intake { added, known, contradictions, revoked, audited, revocations } = self.intake;
        let mut text = format!("{} added, {} known already", count(added), count(known));
        let rest = [
            (audited, "waiting for audits"),
            (contradictions, "contradicted and in dispute"),
            (revoked, "revoked and left out"),
            (self.unproven, "not proven and left out"),
            (self.bad, "bad and left out"),
            (revocations, "revocations taken over"),
        ];
        for (number, what) in rest.into_iter().filter(|&(number, _)| number > 0) {
            text += &format!(", {} {what}", count(number));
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
    let (spinner, mut summary) = (progress::spinner(|_| String::new()), Summary::default());
    let show = |event| match event {
        ImportEvent::Read(rows) => spinner.set_message(format!("{} rows read", count(rows))),
        ImportEvent::Storing(rows) => spinner.set_message(format!("storing {} rows", count(rows))),
        ImportEvent::Certificate(caveat) => tracing::warn!("{caveat}"),
        ImportEvent::Bad(bad) => summary.refuse(&bad),
        ImportEvent::Contradicted(None, error) => progress::note(format_args!("error: {error}")),
        ImportEvent::Contradicted(Some((file, line)), error) => {
            let name = printable(&args.files[file].to_string_lossy());
            progress::note(format_args!("error: {name}, line {line}: {error}"));
        }
    };
    let layout = Layout { options: args.text.options(), columns: args.columns.clone() };
    let Imported { intake, unproven } =
        import_files(&store, &args.files, args.name.as_deref(), layout, show)?;
    drop(spinner);
    Summary { intake, unproven, ..summary }.conclude(&args.place)
}

pub(super) fn merge(args: &MergeArgs) -> Result<Status> {
    let _interrupt = Interrupt::install()?;
    if (args.coordinator.is_some() || args.access.joins())
        && let Some(address) = args.access.coordinator(args.coordinator.as_ref())?
    {
        return merge_remotely(args, &address);
    }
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

fn merge_remotely(args: &MergeArgs, address: &Address) -> Result<Status> {
    args.others.iter().try_for_each(|other| Store::require(other))?;
    let mut summary = Summary::default();
    runtime::block_on(async {
        let (client, runtime) = (args.access.client(address)?, tokio::runtime::Handle::current());
        for other in &args.others {
            let (store, name) = (Store::open_to_read(other)?, other.display());
            let report = |error| progress::note(format_args!("error: {name}: {error}"));
            let deliver = |parcel| anyhow::Ok(runtime.block_on(client.merge(parcel, args.trust))?);
            tokio::task::block_in_place(|| store.send(&mut summary.intake, report, deliver))?;
            if !store.transaction().books()?.is_empty() {
                progress::note(format_args!("warning: {name}: books are merged only with --db"));
            }
        }
        Ok(())
    })?;
    summary.conclude(&args.place)
}
