//! `outflank book show`

use std::time::Instant;

use anyhow::Result;

use super::ExistingArgs;
use crate::{
    analysis::Survey,
    cli::{analyze, input::InputArgs, output::RecordArgs, report::Report, status::Status},
    store::Store,
};

/// Show each move's proven bounds, estimate and games, without a search
///
/// It is safe beside a running coordinator or `book grow`.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  outflank book show f5d6c3 --db proofs.db")]
pub(super) struct Args {
    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    database: ExistingArgs,

    #[command(flatten)]
    output: RecordArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let store = Store::open_to_read(&args.database.db)?;
    let mut report = Report::open(&args.input, &args.output)?;
    for entry in args.input.entries() {
        let (entry, started) = match entry {
            Ok(entry) => (entry, Instant::now()),
            Err(bad) => {
                report.bad(&bad)?;
                continue;
            }
        };
        match Survey::recall(&store.transaction(), &entry.position) {
            Ok(survey) => analyze::print(&mut report, &entry, &survey, started)?,
            Err(error) => report.error(entry.id, error, Status::Failed)?,
        }
    }
    report.finish()
}
