//! `outflank jobs lend`, `jobs return` and `jobs recall`

mod lend;
mod take_back;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use serde_json::json;

use crate::{
    cli::{
        flags::coordinator::CoordinatorArgs,
        process::{runtime, status::Status},
        render::output::{self, OutputArgs},
    },
    rpc::Client,
    store::JobId,
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Reserve claims of a job, and write them to a file for `worker --offline`
    #[command(after_help = "Example:\n  outflank jobs lend 1 --nodes 1e11 --out loan.jsonl")]
    Lend(lend::Args),

    /// Hand in the results of `worker --offline`, and wait for their audits
    ///
    /// It is safe to run again, and to give it the file of a run that has not finished.
    #[command(after_help = "Example:\n  outflank jobs return results.jsonl")]
    Return {
        /// Files that `worker --offline` has written
        #[arg(required = true, value_hint = ValueHint::FilePath)]
        results: Vec<PathBuf>,

        #[command(flatten)]
        common: CommonArgs,
    },

    /// Give a job's lent claims to other workers; results that come back later still count
    Recall {
        /// The job's number
        job: JobId,

        #[command(flatten)]
        common: CommonArgs,
    },
}

#[derive(clap::Args)]
pub(in crate::cli) struct CommonArgs {
    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    remote: CoordinatorArgs,
}

impl Command {
    pub fn run(&self) -> Result<Status> {
        let (Self::Lend(lend::Args { common, .. })
        | Self::Return { common, .. }
        | Self::Recall { common, .. }) = self;
        runtime::run(async {
            let (client, is_json) = (&common.remote.client()?, common.output.json);
            match self {
                Self::Lend(args) => lend::run(client, args, is_json).await,
                Self::Return { results, .. } => take_back::run(client, results, is_json).await,
                Self::Recall { job, .. } => recall(client, *job, is_json).await,
            }
        })
    }
}

async fn recall(client: &Client, job: JobId, is_json: bool) -> Result<Status> {
    let claims = client.recall(job).await?;
    match is_json {
        true => output::json(&json!({ "job": job, "claims": claims })),
        false => {
            output::line(format_args!("{claims} lent claims of job {job} are free for others"))
        }
    }?;
    Ok(Status::Done)
}
