//! `outflank completions`

use anyhow::Result;
use clap_complete::Shell;

use crate::cli::{process::status::Status, render::output};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  outflank completions bash > ~/.local/share/bash-completion/completions/outflank")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub(super) fn run(args: &Args, mut command: clap::Command) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "outflank", &mut script);
    output::line(String::from_utf8(script)?.trim_end())?;
    Ok(Status::Done)
}
