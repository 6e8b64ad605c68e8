//! Solve: the value of a position, a perfect line and every move, as far as the time allows.
//!
//! A coordinator gives the work to its workers as a job. If they are not done in a moment, it also
//! searches by itself, so that a visitor gets an answer even when no worker is free.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use serde_json::{Value, json, to_value};

use super::{
    App,
    error::ApiError,
    lane::{Search, Sharing},
    progress::Progress,
};
use crate::{
    analysis::{Advisor, Analysis, Question, Record, analyse},
    game::{Goal, Position},
    rpc,
    search::Control,
    server::{Api, JobJson, ServiceError},
    store::{self, JobId, JobState, Problem, Submission},
};

const HEAD_START: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(200);

/// Decides whether a visitor's job goes before those of the default priority. Somebody is waiting,
/// so it should. But after each that does, the workers are left to their proofs for as long again.
#[derive(Default)]
pub(super) struct Precedence(Mutex<Option<(Instant, Duration)>>);

impl Precedence {
    /// Takes the right to go first for `time`, unless another job has it or had it too recently.
    fn claim(&self, now: Instant, time: Duration) -> bool {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_free = last.is_none_or(|(start, length)| (now - start) / 2 >= length);
        if is_free {
            *last = Some((now, time));
        }
        is_free
    }

    /// The job that has the right has ended.
    fn release(&self, now: Instant) {
        if let Some((start, length)) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            *length = now - *start;
        }
    }
}

/// The latest jobs that stand for a visitor's Solve.
#[derive(Default)]
pub(super) struct Visitors(Mutex<VecDeque<JobId>>);

impl Visitors {
    const MOST: usize = 4096;

    fn add(&self, job: JobId) {
        let mut jobs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        jobs.push_front(job);
        jobs.truncate(Self::MOST);
    }

    pub fn has(&self, job: JobId) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains(&job)
    }
}

/// Counts the nodes of a search's turns while they run.
#[derive(Clone, Default)]
struct Meter(Arc<Mutex<Vec<Control>>>);

impl Meter {
    fn watch(&self, control: &Control) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(control.clone());
    }

    fn nodes(&self) -> u64 {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().map(Control::nodes).sum()
    }
}

/// Gives the record of `position` after the search.
pub(super) async fn solve(
    app: Arc<App>,
    mut search: Search,
    position: Position,
    all_moves: bool,
    time: Duration,
    progress: Progress,
) -> Result<Value, ApiError> {
    let (started, meter, stop) = (Instant::now(), Meter::default(), search.stop.clone());
    // The value goes first, since the time may not be enough for the rest.
    let mut questions = vec![Question { goal: Goal::EXACT, all_moves: false, line: true }];
    questions.extend(all_moves.then_some(Question { goal: Goal::EXACT, all_moves, line: false }));
    let is_first = app.precedence.claim(started, time);
    let job = match app.backend.coordinator() {
        Some(api) => Some((api, submit(api, position, &questions, time, is_first).await?)),
        None => None,
    };
    job.inspect(|(_, id)| app.visitors.add(*id));

    let head_start = job.map_or(Duration::ZERO, |_| HEAD_START.min(time / 4));
    let mut here = std::pin::pin!(async {
        stop.run_until_cancelled(tokio::time::sleep(head_start)).await;
        let (app, meter) = (Arc::clone(&app), meter.clone());
        tokio::task::spawn_blocking(move || {
            search_here(&app, &mut search, &position, &questions, time - head_start, &meter)
        })
        .await?
    });
    let mut running = Value::Null;
    let is_saved = loop {
        if let Ok(ended) = tokio::time::timeout(TICK, &mut here).await {
            break ended;
        }
        let mut nodes = meter.nodes();
        if let Some((api, id)) = job {
            match api.job(id).await {
                Ok(status) if !status.job.state().is_final() => {
                    (running, nodes) = (json!(JobJson::from(&status)), nodes + status.job.nodes);
                }
                Ok(status) if status.job.is_out_of_budget => {}
                Err(ServiceError::Busy) => {}
                _ => stop.cancel(),
            }
        }
        let seconds = started.elapsed().as_secs_f64();
        progress.report(json!({ "seconds": seconds, "nodes": nodes, "job": running }));
    };

    let mut nodes = meter.nodes();
    if is_first {
        app.precedence.release(Instant::now());
    }
    if let Some((api, id)) = job {
        nodes += match api.set_state(id, JobState::Cancelled).await {
            Err(ServiceError::Ended(..)) => api.job(id).await?.job.nodes,
            status => status?.job.nodes,
        };
    }
    let (is_saved, seconds) = (is_saved?, started.elapsed().as_secs_f64());
    let analysis = Analysis { nodes, ..app.backend.answer(position, true).await? };
    let mut reply = to_value(Record { seconds, ..Record::new(1, position, &analysis) })?;
    reply["saved"] = is_saved.into();
    if !running.is_null() {
        reply["job"] = running;
    }
    Ok(reply)
}

async fn submit(
    api: &Api,
    position: Position,
    questions: &[Question],
    time: Duration,
    is_first: bool,
) -> Result<JobId, ServiceError> {
    let problems = questions.iter().map(|&question| Problem { position, question });
    // The deadline ends the job even if this process is killed first.
    let deadline = Some(store::Budget::deadline_in(time));
    let job = Submission {
        request: format!("explorer-{:016x}", rpc::unique_number()),
        priority: if is_first { 1 } else { -1 },
        budget: store::Budget { deadline, ..store::Budget::default() },
        problems: (1..).zip(problems).collect(),
    };
    api.submit(job).await
}

/// Searches in this process for `time`, not counting its waits for a turn. Tells whether all that
/// it proved is saved. It blocks.
fn search_here(
    app: &App,
    search: &mut Search,
    position: &Position,
    questions: &[Question],
    time: Duration,
    meter: &Meter,
) -> Result<bool, ApiError> {
    let (mut used, mut is_saved) = (Duration::ZERO, true);
    loop {
        let left = time.saturating_sub(used);
        let turn = search.turn(left, Sharing::Yield, |Advisor { solver, book }, limits| {
            limits.enforce(|control| {
                meter.watch(control);
                questions.iter().try_for_each(|&question| {
                    let prove = |at: &Position, goal| book.prove(solver, at, goal, control);
                    analyse(position, question, prove).map(drop)
                })
            })
        });
        let turn = match turn {
            Err(error) if error.is_unavailable() && search.stop.is_cancelled() => break,
            Err(error) => return app.backend.investigate(position).and(Err(error)),
            Ok(turn) => turn,
        };
        (used, is_saved) = (used + turn.time, turn.is_saved);
        if !turn.has_yielded {
            break;
        }
    }
    app.speed.measure(meter.nodes(), used);
    Ok(is_saved)
}

#[test]
fn visitors_go_first_for_at_most_half_of_the_time() {
    let (precedence, start) = (Precedence::default(), Instant::now());
    let claim = |at| precedence.claim(start + Duration::from_secs(at), Duration::from_secs(10));
    assert_eq!([0, 5, 19, 20].map(claim), [true, false, false, true]);
    precedence.release(start + Duration::from_secs(22));
    assert_eq!([23, 24].map(claim), [false, true]);
}
