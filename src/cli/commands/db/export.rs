//! `outflank db export`

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::{LocalArgs, conclude};
use crate::{
    api::open,
    cli::{
        process::{
            progress,
            signals::Interrupt,
            status::{ClosedPipe, Status},
        },
        render::output::{self, count},
    },
    formats::{BYTE_ORDER_MARK, Exporter, Form, Listed},
    search::Control,
    store::{PendingResult, SourceId, Store},
    system::{
        terminal::printable,
        writing::{replace_file, require_outside_database},
    },
};

/// Write every stored position as CSV or OBF
///
/// Positions are in their canonical orientation, with X to move. A disputed position is reported
/// and left out. It is safe beside a running coordinator.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank db export --db proofs.db --out facts.csv.zst
  outflank db export --db proofs.db --format obf")]
pub(super) struct Args {
    #[command(flatten)]
    place: LocalArgs,

    /// The file to write, compressed if its name ends in .zst [default: standard output]
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    out: Option<PathBuf>,

    /// [default: obf for a file named .obf or .obf.zst, else csv]
    #[arg(long)]
    format: Option<Form>,

    /// Print instead the results that wait for an audit, which are no facts, as JSON
    #[arg(long, conflicts_with_all = ["out", "format"])]
    pending: bool,
}

/// The positions that were written, and those that were left out.
type Tally = (u64, u64);

pub(super) fn run(args: &Args) -> Result<Status> {
    let interrupt = Interrupt::install()?;
    let (store, control) = (open::to_read(&args.place.db)?, interrupt.control());
    if args.pending {
        return print_pending(&store);
    }
    let status = |(_, disputed): Tally| if disputed == 0 { Status::Done } else { Status::Failed };
    let Some(path) = args.out.as_deref().filter(|path| path.as_os_str() != "-") else {
        let written = export(&store, args.format.unwrap_or(Form::Csv), io::stdout(), control);
        return written.map(status).map_err(|error| match error.downcast_ref::<io::Error>() {
            Some(cause) if cause.kind() == io::ErrorKind::BrokenPipe => ClosedPipe.into(),
            _ => error,
        });
    };
    require_outside_database(path)?;
    let written = interrupt.defer(|| write_file(&store, args.format, path, control));
    if control.is_cancelled() {
        return Ok(Status::Interrupted);
    }
    let tally = written.with_context(|| format!("cannot write {}", path.display()))?;
    let json = json!({ "positions": tally.0, "disputed": tally.1 });
    let text = format!("{} positions written to {}", count(tally.0), path.display());
    conclude(args.place.output, &json, text).map(|()| status(tally))
}

fn print_pending(store: &Store) -> Result<Status> {
    for PendingResult { proof, worker, .. } in store.transaction().pending_results()? {
        let (position, bounds) = (proof.position().to_string(), proof.bounds());
        let (lower, upper) = (bounds.lower().discs(), bounds.upper().discs());
        output::json(
            &json!({ "position": position, "lower": lower, "upper": upper, "worker": worker }),
        )?;
    }
    Ok(Status::Done)
}

fn write_file(store: &Store, form: Option<Form>, path: &Path, control: &Control) -> Result<Tally> {
    let name = path.to_string_lossy().to_lowercase();
    let plain = name.strip_suffix(".zst").or(name.strip_suffix(".zstd"));
    let by_name = if plain.unwrap_or(&name).ends_with(".obf") { Form::Obf } else { Form::Csv };
    let form = form.unwrap_or(by_name);
    replace_file(path, |mut file| {
        if plain.is_none() {
            let sources = store.transaction().sources()?;
            if form == Form::Csv && sources.into_iter().any(|(_, it)| !it.name.is_ascii()) {
                file.write_all(BYTE_ORDER_MARK)?;
            }
            return export(store, form, file, control);
        }
        let mut packed = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
        packed.include_checksum(true)?;
        let tally = export(store, form, &mut packed, control)?;
        packed.finish()?;
        Ok(tally)
    })
}

fn export(store: &Store, form: Form, out: impl Write, control: &Control) -> Result<Tally> {
    let txn = store.transaction();
    let labels = BTreeMap::from_iter(txn.sources()?.into_iter().map(|(id, source)| {
        let kind = if source.is_import() { "import" } else { "search" };
        (id, format!("{kind}:{}", printable(&source.name)))
    }));
    let label = |source: SourceId| match labels.get(&source) {
        Some(label) => label,
        None if source.is_derived() => "derived",
        None => "",
    };
    let (mut exporter, mut tally) = (Exporter::new(form, out)?, (0, 0));
    for found in store.records() {
        if control.is_cancelled() {
            bail!("stopped");
        }
        let (position, record) = found?;
        match txn.trusted(&position, record) {
            Ok(fact) => {
                let (bounds, best, is_imported) = (fact.bounds, fact.best, fact.is_imported());
                let sources = [fact.lower_source, fact.upper_source].map(label);
                exporter.write(&Listed { position, bounds, best, is_imported, sources })?;
                tally.0 += 1;
            }
            Err(dispute) => {
                progress::note(format_args!("error: {dispute}"));
                tally.1 += 1;
            }
        }
    }
    exporter.finish()?;
    Ok(tally)
}
