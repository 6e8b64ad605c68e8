//! Jobs and status as JSON, the same on the command line and over HTTP.

use std::time::{Duration, UNIX_EPOCH};

use serde::Serialize;
use serde_json::json;

use crate::{
    game::Goal,
    plan::{LeftJson, NodeRange},
    schedule::{JobStatus, Status, Waiting, WorkerStatus},
    store::{JobId, Moment, Problem},
};

/// The end of the year 9999, in milliseconds since 1970. No later date can be written.
const LAST_DATE: u64 = 253_402_300_799_999;

#[derive(Serialize)]
pub(crate) struct JobJson<'a> {
    job: JobId,
    state: String,
    priority: i32,
    positions: u64,
    answered: u64,
    units: u64,
    proved: u64,
    nodes: u64,
    #[serde(flatten)]
    left: LeftJson,
    cost_ratio: Option<f64>,
    lower: Option<i32>,
    upper: Option<i32>,
    likely: Option<i32>,
    /// The entry that the three fields above are about.
    question: Option<serde_json::Value>,
    progress: f64,
    workers: u64,
    nodes_per_second: u64,
    seconds_left: Option<f64>,
    waiting: Option<Waiting>,
    waiting_reason: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    out_of_budget: bool,
    #[serde(skip_serializing_if = "str::is_empty")]
    error: &'a str,
}

impl<'a> From<&'a JobStatus> for JobJson<'a> {
    fn from(status: &'a JobStatus) -> Self {
        let JobStatus { id, job, bounds, estimate, activity } = status;
        Self {
            job: *id,
            state: job.state().to_string(),
            priority: job.priority,
            positions: job.entries,
            answered: job.answered,
            units: job.units,
            proved: job.proved,
            nodes: job.nodes,
            left: job.left().into(),
            cost_ratio: job.latest.cost_ratio,
            lower: bounds.map(|bounds| bounds.lower().discs()),
            upper: bounds.map(|bounds| bounds.upper().discs()),
            likely: *estimate,
            question: activity.question.map(question_json),
            progress: (status.progress() * 1e6).floor() / 1e6,
            workers: activity.workers,
            nodes_per_second: activity.nodes_per_second,
            seconds_left: status.seconds_left().map(f64::ceil),
            waiting: activity.waiting,
            waiting_reason: activity.waiting.map(Waiting::reason),
            out_of_budget: job.is_out_of_budget,
            error: &job.failure,
        }
    }
}

/// One record of a job's history.
#[derive(Serialize)]
pub(crate) struct MomentJson {
    job: JobId,
    pub time: String,
    nodes: u64,
    #[serde(flatten)]
    left: LeftJson,
    cost_ratio: Option<f64>,
}

impl MomentJson {
    pub fn new(job: JobId, Moment { date, nodes, left, cost_ratio }: Moment) -> Self {
        let time = UNIX_EPOCH + Duration::from_millis(date.min(LAST_DATE));
        let time = humantime::format_rfc3339_millis(time).to_string();
        Self { job, time, nodes, left: left.into(), cost_ratio }
    }
}

/// `goal` in words.
pub(crate) fn describe_goal(goal: Goal) -> String {
    match (goal.alpha(), goal.beta()) {
        _ if goal == Goal::EXACT => "exact value".to_owned(),
        _ if goal == Goal::WIN_DRAW_LOSS => "win, draw or loss".to_owned(),
        (alpha, beta) if beta > alpha + 1 => format!("between {alpha:+} and {beta:+}"),
        (alpha, _) if alpha % 2 == 0 => format!("at most {alpha:+}"),
        (_, beta) => format!("at least {beta:+}"),
    }
}

fn question_json((id, Problem { position, question }): (u64, Problem)) -> serde_json::Value {
    json!({
        "id": id,
        "position": position.to_string(),
        "side": format!("{:?}", position.side()).to_lowercase(),
        "goal": describe_goal(question.goal),
        "alpha": question.goal.alpha(),
        "beta": question.goal.beta(),
        "all_moves": question.all_moves,
        "line": question.line,
    })
}

pub(crate) fn status_json(status: &Status) -> serde_json::Value {
    let worker = |status: &WorkerStatus| {
        json!({
            "name": status.worker.name,
            "build": status.worker.build,
            "threads": status.worker.threads,
            "leased": status.held,
            "units": status.units,
            "nodes": status.nodes,
            "nodes_per_second": status.nodes_per_second,
            "silent": status.silence.is_some(),
            "seconds_silent": status.silence.map_or(0, |time| time.as_secs()),
        })
    };
    let leased: u64 = status.workers.iter().map(|worker| worker.held).sum();
    let NodeRange { nodes, low, high } = status.left();
    json!({
        "nodes_left": nodes,
        "nodes_left_low": low,
        "nodes_left_high": high,
        "workers": Vec::from_iter(status.workers.iter().map(worker)),
        "lost": Vec::from_iter(status.lost.iter().map(worker)),
        "jobs": Vec::from_iter(status.jobs.iter().map(JobJson::from)),
        "units": { "ready": status.ready_units, "leased": leased },
        "audits": status.audits,
        "disputes": status.disputes,
        "set_aside": Vec::from_iter(status.set_aside.iter().map(ToString::to_string)),
        "nodes_per_second": status.nodes_per_second(),
        "seconds_left": status.seconds_left().map(f64::ceil),
    })
}
