//! `outflank identity`

use std::path::PathBuf;

use anyhow::Result;

use crate::{
    cli::{
        flags::access,
        process::status::{Status, UsageError},
        render::output,
    },
    rpc::{ClientAccess, Tls},
};

/// Print the TLS certificate that a server shows to the holder of a token
///
/// Outflank's own commands need only the token. Other programs, such as Prometheus or curl, must
/// trust this certificate and ask for the server name on its first line. Neither is secret.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  outflank identity --token-file reader-token >server.pem")]
pub(in crate::cli) struct Args {
    /// The file with the token [default: OUTFLANK_TOKEN]
    #[arg(long, value_name = "FILE", env = "OUTFLANK_TOKEN_FILE")]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    token_file: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let tokens = access::tokens(args.token_file.as_ref())?;
    let access = ClientAccess::new(tokens.as_ref(), Tls::default(), false)?;
    let missing = || UsageError("give a token with --token-file or OUTFLANK_TOKEN".to_owned());
    let identity = access.server_identity().ok_or_else(missing)?;
    output::line(format_args!("{}\n{}", identity.name, identity.pem().trim_end()))?;
    Ok(Status::Done)
}
