//! `outflank status`

use std::time::Duration;

use anyhow::Result;

use crate::{
    api::open,
    cli::{
        flags::coordinator::{CoordinatorArgs, StoredArgs},
        process::{runtime, status::Status as Exit},
        render::{
            job_table,
            output::{self, OutputArgs},
            rough,
        },
    },
    schedule::Status,
    server::status_json,
    system::terminal::printable,
};

const REFRESH: Duration = Duration::from_secs(1);

/// Show a coordinator's workers, units, speed and unfinished jobs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank status --coordinator 127.0.0.1:7464 --watch
  outflank status --db 8x8.db")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    remote: CoordinatorArgs,

    #[command(flatten)]
    stored: StoredArgs,

    /// Show it again every second
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    runtime::run(async {
        let mut client = None;
        loop {
            let status = match args.stored.path() {
                Some(path) => Status::stored(&open::to_read(path)?.transaction())?,
                None => {
                    // A coordinator that has answered once is worth waiting for.
                    let asked = client.take().map_or_else(|| args.remote.client(), Ok)?;
                    client = Some(asked.patient());
                    asked.status().await?
                }
            };
            if args.watch && !args.output.json {
                output::clear_screen()?;
            }
            match args.output.json {
                true => output::json(&status_json(&status))?,
                false => output::line(as_text(&status))?,
            }
            if !args.watch {
                return Ok(Exit::Done);
            }
            tokio::time::sleep(REFRESH).await;
        }
    })
}

fn as_text(status: &Status) -> String {
    let speed = |nodes_per_second| output::rate(nodes_per_second, 1.0);
    let left = job_table::time_left(status.seconds_left());
    let leased: u64 = status.workers.iter().map(|worker| worker.held).sum();
    let mut lines = vec![
        format!("Workers    {}", status.workers.len()),
        format!("Units      {} leased, {} ready", leased, status.ready_units),
        format!("Speed      {} nodes/s", speed(status.nodes_per_second())),
        format!("Time left  {left}"),
    ];
    if status.left().nodes > 0.0 {
        lines.push(format!("To go      {}", rough::nodes(status.left())));
    }
    if status.audits > 0 {
        lines.push(format!("Audits     {} open, each for a worker of another name", status.audits));
    }
    if status.disputes > 0 {
        lines.push(format!("Disputes   {} positions have bounds that cross", status.disputes));
    }
    lines.extend(status.set_aside.iter().map(|position| format!("Set aside  {position}")));
    for (label, workers) in [("Silent", &status.workers), ("Lost", &status.lost)] {
        lines.extend(workers.iter().filter_map(|it| {
            let time = humantime::format_duration(Duration::from_secs(it.silence?.as_secs()));
            Some(format!("{label:<11}{}, last heard {time} ago", printable(&it.worker.name)))
        }));
    }
    if !status.jobs.is_empty() {
        lines.extend([String::new(), job_table::table(&status.jobs)]);
    }
    let row = |[threads, leased, units, speed, name]: [&str; 5]| {
        format!("{threads:>7} {leased:>6} {units:>11} {speed:>8}  {name}")
    };
    if !status.workers.is_empty() {
        lines.extend([String::new(), row(["threads", "leased", "units", "nodes/s", "worker"])]);
    }
    lines.extend(status.workers.iter().map(|status| {
        row([
            &status.worker.threads.to_string(),
            &status.held.to_string(),
            &output::count(status.units),
            &speed(status.nodes_per_second),
            &printable(&format!("{} ({})", status.worker.name, status.worker.build)),
        ])
    }));
    lines.join("\n")
}
