//! `outflank perft`

use anyhow::Result;

use crate::{
    cli::{
        flags::input::SizeArgs,
        process::{progress, signals::Interrupt, status::Status},
        render::output::{self, OutputArgs},
    },
    game::{Position, perft},
};

/// Count the leaves of the game tree from the start, to check move generation
///
/// A pass is a ply, and a game that ends sooner is a leaf.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank perft 9")]
pub struct Args {
    /// The number of plies
    depth: u32,

    #[command(flatten)]
    board: SizeArgs,

    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    Interrupt::install()?;
    let depth = args.depth;
    let spinner = progress::spinner(move |_| format!("counting to depth {depth}"));
    let leaves = perft(&Position::start(args.board.size), depth);
    drop(spinner);
    if args.output.json {
        output::json(&serde_json::json!({ "depth": depth, "leaves": leaves }))?;
    } else {
        output::line(format_args!("{leaves} leaves at depth {depth}"))?;
    }
    Ok(Status::Done)
}
