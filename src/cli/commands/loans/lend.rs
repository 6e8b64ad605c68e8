//! `outflank jobs lend`

use std::{
    io::Write,
    path::PathBuf,
    time::{Duration, UNIX_EPOCH},
};

use anyhow::{Context, Result, bail};
use clap::ValueHint;
use serde_json::json;

use super::CommonArgs;
use crate::{
    cli::{
        flags::{advisor::parse_time, budget::parse_count},
        process::{
            progress,
            status::{Status, UsageError},
        },
        render::{output, rough},
    },
    rpc::{self, Client},
    runner::files,
    schedule::LoanTerms,
    store::JobId,
    system::writing::{replace_file, require_outside_database},
};

/// A kill costs the claim in hand, so claims take a few minutes of one core where the limits on
/// their number allow.
const CLAIM_NODES: u64 = 10_000_000_000;
const FEWEST_CLAIMS: u64 = 8;
const MOST_CLAIMS: u64 = 512;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The job's number
    job: JobId,

    /// Lend claims that should take about this many nodes in all, such as 1e11
    #[arg(long, value_name = "N", value_parser = parse_count)]
    nodes: u64,

    /// The most nodes that one claim should take [default: an eighth of --nodes, or less of a large loan]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    claim_nodes: Option<u64>,

    /// Give the claims to others if they are not back in this time
    #[arg(long, value_name = "DURATION", default_value = "24h", value_parser = parse_time)]
    expires: Duration,

    /// The file to write, which must be new
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: PathBuf,

    #[command(flatten)]
    pub(super) common: CommonArgs,
}

fn usual_claim(loan_nodes: u64) -> u64 {
    CLAIM_NODES.clamp(loan_nodes.div_ceil(MOST_CLAIMS), loan_nodes.div_ceil(FEWEST_CLAIMS))
}

pub(super) async fn run(client: &Client, args: &Args, is_json: bool) -> Result<Status> {
    let &Args { job, nodes, ref out, .. } = args;
    require_outside_database(out)?;
    if out.exists() {
        bail!(UsageError(format!(
            "{} exists, and may hold another loan; give a new name",
            out.display()
        )));
    }
    let terms = LoanTerms {
        job,
        loan: rpc::unique_number(),
        nodes,
        claim_nodes: args.claim_nodes.unwrap_or(usual_claim(nodes)),
        milliseconds: args.expires.as_millis().min(1 << 42) as u64,
    };
    // Nothing is reserved unless the file can be made.
    let unwritable = || format!("cannot write {}", out.display());
    tempfile::tempfile_in(std::path::absolute(out)?.parent().unwrap_or(out))
        .with_context(unwritable)?;
    let units = client.lend(terms).await?;
    let Some(first) = units.first() else {
        bail!(
            "job {job} has no claim to lend now: all that it is sure to need is with workers, lent, \
             or yet to be scouted by the connected workers. Try later, or with a larger --claim-nodes"
        );
    };
    let text = String::from_iter(units.iter().map(files::line));
    replace_file(out, |mut file| file.write_all(text.as_bytes())).with_context(unwritable)?;

    let predicted: u64 = units.iter().map(|it| it.predicted_nodes).sum();
    let scouts = units.iter().filter(|it| it.unit.scout_nodes > 0).count();
    let expires = UNIX_EPOCH + Duration::from_millis(first.expires.min(1 << 44));
    let (claims, expires) = (units.len(), humantime::format_rfc3339_seconds(expires).to_string());
    if scouts > 0 {
        progress::note(format_args!(
            "{scouts} of the claims are only to be estimated, so that the job can split them. \
             A worker beside the coordinator would spare you that journey"
        ));
    } else if predicted < nodes / 2 {
        progress::note(format_args!(
            "job {job} has no more to lend until some of its work is done"
        ));
    }
    match is_json {
        true => output::json(
            &json!({ "job": job, "claims": claims, "scouts": scouts, "nodes": predicted, "expires": expires }),
        ),
        false => output::line(format_args!(
            "{} has {claims} claims of job {job}, for about {} nodes. They are reserved until {expires}.",
            out.display(),
            rough::count(predicted as f64),
        )),
    }?;
    Ok(Status::Done)
}
