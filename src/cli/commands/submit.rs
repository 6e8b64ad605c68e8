//! `outflank submit`

use anyhow::{Result, bail};

use crate::cli::{
    flags::{coordinator::CoordinatorArgs, goal::GoalArgs, input::InputArgs},
    process::{
        runtime,
        status::{Status, UsageError},
    },
    render::{
        batch::{Batch, JobBudgetArgs},
        output::{self, RecordArgs},
        report::Report,
    },
};

/// Queue a job on a coordinator, and print its number as {"job": N}
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank submit games.pgn --empties 28 --coordinator 127.0.0.1:7464
  outflank submit problems.obf --wait --check")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Also prove a line of perfect play to the end of the game, and so the exact value
    #[arg(long)]
    line: bool,

    #[command(flatten)]
    remote: CoordinatorArgs,

    /// Jobs of higher priority get workers first
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    priority: i32,

    /// Print the results instead, as they come; the job goes on if this command is stopped
    #[arg(long)]
    wait: bool,

    /// Make no second job if this ID has been submitted before with the same questions and budget
    #[arg(long, value_name = "ID")]
    request_id: Option<String>,

    #[command(flatten)]
    output: RecordArgs,

    #[command(flatten)]
    goal: GoalArgs,

    #[command(flatten)]
    budget: JobBudgetArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    if args.input.check && !args.wait {
        bail!(UsageError("--check needs --wait, or there are no results to check".to_owned()));
    }
    if !args.wait {
        args.output.without_records("--wait")?;
    }
    let budget = args.budget.start();
    runtime::run(async {
        let (mut client, mut report) =
            (args.remote.client()?, Report::open(&args.input, &args.output)?);
        let (mut batch, job) = Batch::read(&args.input, &args.goal, args.line)?;
        if let Some(mut job) = job {
            (job.priority, job.budget) = (args.priority, budget);
            job.request = match &args.request_id {
                Some(id) => {
                    let digest = job.digest(&format!("{id}{}", args.budget.name()))?;
                    format!("submit-{:032x}", digest.digest128())
                }
                None => crate::rpc::new_request(),
            };
            if args.wait {
                // A coordinator that has answered once is worth waiting for; a wrong address is not.
                client.jobs(u64::MAX).await?;
                client = client.patient();
            }
            let job = client.upload(&job).await?;
            if args.wait {
                tracing::info!("waiting for job {job}");
                batch.follow(&client, job, &mut report).await?;
            } else {
                output::json(&serde_json::json!({ "job": job }))?;
            }
        }
        batch.finish(&mut report)?;
        report.finish_within_budget()
    })
}
