//! `outflank jobs return`

use std::{cmp::Reverse, collections::BTreeMap, path::PathBuf, time::Duration};

use anyhow::Result;
use serde::Serialize;

use crate::{
    cli::{
        process::{progress, status::Status},
        render::output,
    },
    rpc::{self, Client, OfflineResult, RpcError},
    runner::files,
    system::terminal::printable,
    work::{LoanId, MAX_HELD, Receipt, Report, WorkerInfo},
};

const AUDIT_POLL: Duration = Duration::from_millis(250);

/// What has become of one worker's results on one loan.
#[derive(Default, Serialize)]
struct Summary {
    worker: String,
    new: u64,
    repeated: u64,
    stale: u64,
    disputes: u64,
    outstanding: u64,
    expired: bool,
    audited: bool,
    audits: u64,
    doubted: u64,
}

/// Returns every sound result in `paths`, whatever is wrong with the others.
pub(super) async fn run(client: &Client, paths: &[PathBuf], is_json: bool) -> Result<Status> {
    let (mut groups, mut status) = (BTreeMap::<_, Vec<Report>>::new(), Status::Done);
    let mut complain = |outcome: Status, cause: String| {
        progress::note(format_args!("error: {}", printable(&cause)));
        status = status.max(outcome);
    };
    for path in paths {
        let name = path.display();
        match files::read::<OfflineResult>(path) {
            Err(cause) => complain(Status::BadInput, format!("{name}: {cause}")),
            Ok(files::Contents { items, faults }) => {
                if let Some((line, fault)) = faults.first() {
                    let (bad, sound) = (faults.len(), items.len());
                    complain(
                        Status::BadInput,
                        format!(
                            "{name}: line {line}: {fault}. Lines left out: {bad}; sound results: {sound}"
                        ),
                    );
                } else if items.is_empty() {
                    complain(Status::BadInput, format!("{name}: it is empty"));
                }
                for OfflineResult { loan, worker, build, report } in items {
                    groups.entry((loan, worker, build)).or_default().push(report);
                }
            }
        }
    }
    let session = rpc::unique_number().max(1);
    for ((loan, name, build), reports) in groups {
        let worker = WorkerInfo { session, name, build, threads: 0 };
        match deliver(client, loan, &worker, reports).await {
            Err(RpcError::BadJob(cause)) => {
                complain(Status::BadInput, format!("{}: {cause}", worker.name))
            }
            Err(RpcError::Refused(cause)) => complain(
                Status::Failed,
                format!("the results of {} do not count: {cause}", worker.name),
            ),
            summary => {
                let summary = summary?;
                if is_json { output::json(&summary) } else { output::line(describe(&summary)) }?;
                if let against @ 1.. = summary.disputes + summary.doubted {
                    complain(
                        Status::Failed,
                        format!(
                            "another worker contradicts {against} results of {}. Nothing rests on them, and a worker of a third name will decide",
                            worker.name
                        ),
                    );
                }
            }
        }
    }
    Ok(status)
}

/// Sends `reports`, and waits for those of their audits that the connected workers can do.
async fn deliver(
    client: &Client,
    loan: LoanId,
    worker: &WorkerInfo,
    mut reports: Vec<Report>,
) -> Result<Summary, RpcError> {
    // The audits of the largest earn the credit that spares the rest.
    reports.sort_by_key(|report| Reverse(report.unit.claim.position.empties()));
    let mut summary = Summary::default();
    let (mut client, mut has_waited) = (client.clone(), false);
    loop {
        let sent = Vec::from_iter(reports.drain(..reports.len().min(MAX_HELD)));
        let receipt: Receipt = client.take_back(loan, worker, &sent).await?;
        client = client.patient();
        summary = Summary {
            worker: receipt.worker,
            new: summary.new + receipt.new,
            repeated: summary.repeated + receipt.repeated,
            stale: summary.stale + receipt.stale,
            disputes: summary.disputes + receipt.disputes,
            outstanding: receipt.outstanding,
            expired: receipt.has_expired,
            audited: summary.audited || receipt.is_audited,
            audits: receipt.audits,
            doubted: receipt.audits_doubted,
        };
        reports.splice(..0, sent.into_iter().filter(|it| receipt.deferred.contains(&it.unit.id)));
        if reports.is_empty() && receipt.audits_moving == 0 {
            return Ok(summary);
        } else if reports.is_empty() || !receipt.deferred.is_empty() {
            if !std::mem::replace(&mut has_waited, true) {
                tracing::info!(
                    "waiting for other workers to audit {}; if you stop this, run it again",
                    printable(&summary.worker)
                );
            }
            tokio::time::sleep(AUDIT_POLL).await;
        }
    }
}

fn describe(summary: &Summary) -> String {
    let Summary { new, repeated, stale, outstanding, audits, .. } = *summary;
    let place = if summary.expired { "are free for others" } else { "stay reserved" };
    let remarks = [
        (repeated > 0, format!("{repeated} had been returned before")),
        (stale > 0, format!("{stale} are stale: others had settled their claims")),
        (summary.expired, "the loan had expired or been ended".to_owned()),
        (
            outstanding > 0,
            format!("{outstanding} claims of the loan have no result yet, and {place}"),
        ),
        (audits > 0, format!("{audits} wait for an audit by a worker of another name")),
        (
            new > 0 && !summary.audited,
            "none was audited: audits are off, or no other worker is connected".to_owned(),
        ),
    ];
    let remarks =
        remarks.into_iter().filter(|remark| remark.0).map(|remark| format!("\n  {}", remark.1));
    format!("{}: {new} new results{}", printable(&summary.worker), String::from_iter(remarks))
}
