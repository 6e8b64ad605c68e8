//! Jobs and their histories as tables.

use super::{output, rough};
use crate::{
    schedule::JobStatus,
    server::{MomentJson, describe_goal},
    store::{JobId, Moment},
};

/// The most rows in the table of a history.
const MOST_MOMENTS: usize = 40;

/// Jobs for people.
pub fn table(jobs: &[JobStatus]) -> String {
    let row = |[id, state, priority, answered, bounds, units, nodes]: [&str; 7]| {
        format!(
            "{id:>6} {state:<9} {priority:>8} {answered:>15} {bounds:>8} {units:>11} {nodes:>21}"
        )
    };
    let mut lines = vec![row(["job", "state", "priority", "answered", "bounds", "units", "nodes"])];
    for status @ JobStatus { id, job, bounds, .. } in jobs {
        lines.push(row([
            &id.to_string(),
            &job.state().to_string(),
            &job.priority.to_string(),
            &format!("{}/{}", job.answered, job.entries),
            &bounds.map_or("-".to_owned(), |bounds| bounds.to_string()),
            &output::count(job.units),
            &output::count(job.nodes),
        ]));
        lines.extend(details(status).iter().map(|text| format!("{:>6} {text}", "")));
        lines.extend((!job.failure.is_empty()).then(|| format!("{:>6} {}", "", job.failure)));
        lines.extend(job.is_out_of_budget.then(|| format!("{:>6} its budget ran out", "")));
    }
    if jobs.is_empty() { "no jobs".to_owned() } else { lines.join("\n") }
}

/// What an unfinished job is asking, and how it is doing.
fn details(status: &JobStatus) -> Vec<String> {
    let (mut lines, activity) = (Vec::new(), status.activity);
    if let Some((id, problem)) = activity.question.filter(|_| !status.job.state().is_final()) {
        let (position, goal) = (problem.position, describe_goal(problem.question.goal));
        lines.push(format!("entry {id}, for {:?}: {goal}: {position}", position.side()));
    }
    if status.job.left().nodes > 0.0 {
        let ratio = status.job.latest.cost_ratio;
        let ratio =
            ratio.map(|it| format!("; finished parts took {it:.2} times their predicted cost"));
        lines.push(format!(
            "to go: {}{}",
            rough::nodes(status.job.left()),
            ratio.unwrap_or_default()
        ));
    }
    lines.extend(activity.waiting.map(|waiting| format!("waiting: {}", waiting.reason())));
    if activity.workers > 0 {
        let (percent, left) =
            ((status.progress() * 100.0).floor(), time_left(status.seconds_left()));
        lines.push(format!(
            "about {percent}% done; workers: {}; time left: {left}",
            activity.workers
        ));
    }
    lines
}

/// A predicted time for people.
pub fn time_left(seconds: Option<f64>) -> String {
    seconds.map_or("-".to_owned(), |seconds| {
        std::time::Duration::try_from_secs_f64(seconds.ceil())
            .map_or("ages".to_owned(), |left| format!("roughly {}", indicatif::HumanDuration(left)))
    })
}

/// The forecasts of `job`, or if there are many, evenly spaced ones with the first and the last.
pub fn history(job: JobId, moments: &[Moment]) -> String {
    let row = |[time, spent, left, low, high, total, ratio]: [&str; 7]| {
        format!("{time:<24} {spent:>8} {left:>8} {low:>8} {high:>8} {total:>8} {ratio:>14}")
    };
    let mut lines = vec![row(["time", "spent", "left", "low", "high", "total", "real/predicted"])];
    let shown = moments.len().min(MOST_MOMENTS);
    for place in 0..shown {
        let moment = moments[place * (moments.len() - 1) / (shown - 1).max(1)];
        let (spent, left) = (moment.nodes as f64, moment.left);
        let [spent, left, low, high, total] =
            [spent, left.nodes, left.low, left.high, spent + left.nodes].map(rough::count);
        let ratio = moment.cost_ratio.map_or("-".to_owned(), |ratio| format!("{ratio:.2}"));
        let time = MomentJson::new(job, moment).time;
        lines.push(row([&time, &spent, &left, &low, &high, &total, &ratio]));
    }
    lines.join("\n")
}
