//! The command line: arguments and output, one file a command, and the pieces that they share.

mod advisor;
mod analyze;
mod bench;
mod bench_table;
mod budget;
#[cfg(feature = "cluster")]
mod cluster;
mod completions;
mod destination;
mod engine;
mod goal;
mod input;
mod judge;
mod leaf_list;
mod memory;
mod output;
mod peer;
mod perft;
mod progress;
mod puzzles;
mod record;
mod report;
mod resources;
mod review;
mod review_table;
mod rough;
mod signals;
mod solve;
mod status;
mod summary_table;
mod survey_table;
mod train;
mod verdict;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use status::Status;

/// An exact Othello solver and position database.
#[derive(Parser)]
#[command(
    name = "outflank",
    version,
    max_term_width = 100,
    after_help = "\
A score is the final disc difference for the side to move; empty squares go to the winner.

Example:
  outflank solve start --size 4 --line

Exit status: 0 done, 1 failed, 2 bad usage or input, 3 a budget left some entries unsettled,
130 stopped by a signal."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// How logs and errors are written to standard error
    #[arg(long, global = true, value_name = "FORMAT", env = "OUTFLANK_LOG_FORMAT")]
    #[arg(default_value = "text", display_order = 100)]
    log_format: progress::LogFormat,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Args),
    Analyze(analyze::Args),
    Review(review::Args),
    Puzzles(puzzles::Args),
    Engine(engine::Args),
    Bench(bench::Args),
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    Cluster(Box<cluster::Command>),
    Verify(verify::Args),
    Perft(perft::Args),
    Train(train::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<Status> {
        match self {
            Self::Solve(args) => solve::run(&args),
            Self::Analyze(args) => analyze::run(&args),
            Self::Review(args) => review::run(&args),
            Self::Puzzles(args) => puzzles::run(&args),
            Self::Engine(args) => engine::run(&args),
            Self::Bench(args) => bench::run(&args),
            #[cfg(feature = "cluster")]
            Self::Cluster(command) => command.run(),
            Self::Verify(args) => verify::run(&args),
            Self::Perft(args) => perft::run(&args),
            Self::Train(args) => train::run(&args),
            Self::Completions(args) => completions::run(&args, Cli::command()),
        }
    }
}

/// Runs the `outflank` command with this process's arguments, streams and signals.
pub fn run_command_line() -> ExitCode {
    let cli = Cli::parse_from(std::env::args_os().map(input::shield_board));
    progress::start_logging(cli.log_format);
    cli.command.run().unwrap_or_else(|error| Status::of_error(&error)).into()
}

#[test]
fn every_command_is_well_formed_and_has_an_example() {
    let cli = Cli::command();
    for command in cli.get_subcommands() {
        let help = command.clone().render_long_help().to_string();
        assert!(help.contains("  outflank "), "{} has no example", command.get_name());
    }
    cli.debug_assert();
}
