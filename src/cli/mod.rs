//! The command line. Each folder imports only from those after it in this list: `commands`,
//! `render`, `flags`, `process`.

mod commands;
mod flags;
mod process;
mod render;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use commands::Command;
use flags::input;
use process::{progress, status::Status};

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

/// Runs the `outflank` command with this process's arguments, streams and signals.
pub fn run_command_line() -> ExitCode {
    let cli = Cli::parse_from(std::env::args_os().map(input::shield_board));
    progress::start_logging(cli.log_format);
    cli.command.run(Cli::command).unwrap_or_else(|error| Status::of_error(&error)).into()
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
