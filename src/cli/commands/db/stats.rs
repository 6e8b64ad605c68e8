//! `outflank db stats`

use std::fmt::Write;

use anyhow::Result;
use bytesize::ByteSize;

use super::{EitherArgs, conclude};
use crate::{
    api::open,
    cli::{
        flags::database::Location,
        process::{signals::Interrupt, status::Status},
        render::output::count,
    },
    store::{Kinds, Stats},
    system::terminal::printable,
};

/// Count the positions by empties and kind of bound, and list the sources
///
/// It reads every position, and is safe beside a running coordinator.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank db stats --db proofs.db")]
pub(super) struct Args {
    #[command(flatten)]
    place: EitherArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let _interrupt = Interrupt::install()?;
    let stats = match args.place.location.choose()? {
        Location::Files(path) => open::to_read(&path)?.stats()?,
        Location::Coordinator(at) => at.ask(async |client| Ok(client.stats().await?))?,
    };
    conclude(args.place.output, &stats, tables(&stats)).map(|()| Status::Done)
}

fn tables(stats: &Stats) -> String {
    let line = |board: &str, empties: &str, cells: [String; 7]| {
        let cells = String::from_iter(cells.iter().map(|cell| format!(" {cell:>13}")));
        format!("{board:<5} {empties:>7}{cells}\n")
    };
    let cells = |kinds: Kinds| {
        let Kinds { positions, exact, lower_only, upper_only, both, disputed, imported } = kinds;
        [positions, exact, lower_only, upper_only, both, disputed, imported].map(count)
    };
    let names = ["positions", "exact", "lower only", "upper only", "both", "disputed", "imported"];
    let mut text = line("board", "empties", names.map(str::to_owned));
    for layer in &stats.layers {
        let board = format!("{0}x{0}", layer.size);
        text += &line(&board, &layer.empties.to_string(), cells(layer.kinds));
    }
    text += &line("all", "", cells(stats.all));
    let _ = write!(text, "\n{:>15} {:>11} {:>23}  source\n", "bounds", "units", "nodes");
    for source in &stats.sources {
        let (name, build) = (printable(&source.name), printable(&source.build));
        let what = match source.imported {
            true => format!("import {name}"),
            false => format!("worker {name}, build {build}"),
        };
        let [bounds, units, nodes] = [source.bounds, source.units, source.nodes].map(count);
        let barred = if source.barred { " (barred)" } else { "" };
        let _ = writeln!(text, "{bounds:>15} {units:>11} {nodes:>23}  {what}{barred}");
    }
    format!("{text}\n{} positions in {}", count(stats.all.positions), ByteSize(stats.bytes))
}
