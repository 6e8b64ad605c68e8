//! `outflank engine`

use std::{
    hash::{BuildHasher, RandomState},
    io,
    time::Duration,
};

use anyhow::Result;

use crate::{
    analysis::{Level, Strength},
    cli::{
        flags::{
            advisor::{Access, AdvisorArgs, parse_time},
            input::SizeArgs,
        },
        process::{signals::Interrupt, status::Status},
    },
    engine::{self, EngineError, Protocol, Settings},
};

/// Serve a graphical program or a referee over standard input and output
///
/// It plays from the proofs and books of its database, which any number of engines can share with a
/// coordinator. It writes there only when NBoard asks it to learn a game.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank engine --protocol nboard --time 10s
  outflank engine --protocol nboard --level 3
  outflank engine --protocol gtp --size 6 --db 6x6.db")]
pub struct Args {
    /// The language of the controlling program
    #[arg(long, ignore_case = true)]
    protocol: ProtocolName,

    /// The longest search for a move or a hint
    #[arg(long, value_name = "DURATION", default_value = "2s", value_parser = parse_time)]
    time: Duration,

    /// The longest search for a move that keeps a result which the database has proven
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = parse_time)]
    proof_time: Duration,

    /// The strength of its moves, from a beginner's to its best; hints are always its best [default: 10]
    #[arg(long, value_name = "1..10", value_parser = parse_level)]
    level: Option<Level>,

    /// Vary its games; the same seed repeats them [default: random with --level, else no variety]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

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

fn parse_level(text: &str) -> Result<Level, &'static str> {
    text.parse().ok().and_then(Level::new).ok_or("the levels are 1 to 10")
}

pub(super) fn run(args: &Args) -> Result<Status> {
    Interrupt::install()?;
    let protocol = match args.protocol {
        ProtocolName::Nboard => Protocol::NBoard,
        ProtocolName::Gtp => Protocol::Gtp,
    };
    let strength = (args.level.is_some() || args.seed.is_some()).then(|| Strength {
        level: args.level.unwrap_or(Level::FULL),
        seed: args.seed.unwrap_or_else(|| RandomState::new().hash_one(())),
    });
    let Args { time, proof_time, .. } = *args;
    let settings = Settings { size: args.board.size, time, proof_time, strength };
    args.advisor.with(Access::Read, |advisor| {
        match engine::serve(protocol, advisor, settings, io::stdin(), &mut io::stdout()) {
            Err(EngineError::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => {}
            ended => ended?,
        }
        Ok(Status::Done)
    })
}
