//! `outflank engine`

use std::{io, time::Duration};

use anyhow::Result;

use super::{
    advisor::{Access, AdvisorArgs, parse_time},
    input::SizeArgs,
    signals::Interrupt,
    status::Status,
};
use crate::engine::{self, EngineError, Protocol, Settings};

/// Serve a graphical program or a referee over standard input and output
///
/// It only reads its database, so any number of engines can share one with a coordinator.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank engine --protocol nboard --time 10s
  outflank engine --protocol gtp --size 6 --db 6x6.db")]
pub(super) struct Args {
    /// The language of the controlling program
    #[arg(long, ignore_case = true)]
    protocol: ProtocolName,

    /// The longest search for a move or a hint
    #[arg(long, value_name = "DURATION", default_value = "2s", value_parser = parse_time)]
    time: Duration,

    /// The longest search for a move that keeps a result which the database has proven
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = parse_time)]
    proof_time: Duration,

    #[command(flatten)]
    board: SizeArgs,

    #[command(flatten)]
    advisor: AdvisorArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProtocolName {
    Nboard,
    Gtp,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    Interrupt::install()?;
    let protocol = match args.protocol {
        ProtocolName::Nboard => Protocol::NBoard,
        ProtocolName::Gtp => Protocol::Gtp,
    };
    let settings = Settings { size: args.board.size, time: args.time, proof_time: args.proof_time };
    args.advisor.with(Access::Read, |advisor| {
        match engine::serve(protocol, advisor, settings, io::stdin(), &mut io::stdout()) {
            Err(EngineError::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => {}
            ended => ended?,
        }
        Ok(Status::Done)
    })
}
