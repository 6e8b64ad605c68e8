//! The clients' messages on the wire: jobs, answers and status.

use std::time::Duration;

use super::{
    Invalid,
    game::{bounds_of, move_name, optional_move, play},
    list, required, to_wire, wire,
};
use crate::{
    analysis::{Analysis, Question, Record},
    game::{Bounds, Goal, Move, Position},
    plan::NodeRange,
    schedule::{JobActivity, JobStatus, Status, Waiting, WorkerStatus},
    store::{
        Budget, Effort, Job, JobId, JobState, Moment, Order, Problem, StoreError, Submission,
        Transaction,
    },
    work::MAX_NAME_BYTES,
};

/// The most questions in one job.
pub(crate) const MAX_QUESTIONS: usize = 2_000_000;

/// The most bytes in the annotation of a question.
pub(crate) const MAX_ANNOTATION: usize = 8 << 10;

/// The most positions in one query.
pub(crate) const MAX_QUERY: usize = 4096;

/// What a job has to say to one of its questions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct JobResult {
    pub id: u64,
    pub position: Position,
    pub analysis: Analysis,
    /// `None` from a coordinator that does not say.
    pub goal: Option<Goal>,
    /// The search so far.
    pub effort: Effort,
    /// Whether the job has counted it as answered.
    pub is_answered: bool,
    /// Whether the analysis answers the question, whichever job has proved it.
    pub is_settled: bool,
    /// What the submitter gave with the question.
    pub annotation: Vec<u8>,
}

impl JobResult {
    /// That of the entry at `index` of `job`.
    pub fn read(txn: &Transaction, job: JobId, index: u64) -> Result<Self, StoreError> {
        let entry = txn.entry(job, index)?;
        let Problem { position, question } = entry.problem;
        let effort = entry.effort.unwrap_or(entry.spent);
        let analysis = Analysis { nodes: effort.nodes, ..txn.answer_with_cost(&entry.problem)? };
        Ok(Self {
            id: entry.id,
            position,
            goal: Some(question.goal),
            effort,
            is_answered: entry.effort.is_some(),
            is_settled: analysis.answers(question),
            analysis,
            annotation: txn.annotation(job, index)?,
        })
    }

    /// Its result record. A job does not keep where a goal came from, so any but the exact value
    /// is shown as a window.
    pub fn record(&self) -> Record<'_> {
        Record {
            seconds: self.effort.time.as_secs_f64(),
            is_settled: self.is_settled,
            window: self.goal.filter(|&goal| goal != Goal::EXACT),
            ..Record::new(self.id, self.position, &self.analysis)
        }
    }
}

/// A deadline travels as the time that is left, so that the two ends' clocks need not agree.
impl From<Budget> for wire::Budget {
    fn from(budget: Budget) -> Self {
        let Budget { max_nodes, entry_nodes, deadline, .. } = budget;
        let milliseconds = deadline.map(|deadline| deadline.saturating_sub(Budget::now()));
        let order = match budget.order() {
            Order::Input => wire::Order::Input,
            Order::Cheapest => wire::Order::Cheapest,
        };
        Self { max_nodes, entry_nodes, milliseconds, order: order.into() }
    }
}

impl TryFrom<wire::Budget> for Budget {
    type Error = Invalid;

    fn try_from(budget: wire::Budget) -> Result<Self, Invalid> {
        let wire::Budget { max_nodes, entry_nodes, milliseconds, order } = budget;
        let order = match wire::Order::try_from(order) {
            Ok(wire::Order::Input) => Order::Input,
            Ok(wire::Order::Cheapest) => Order::Cheapest,
            Err(_) => return Err(Invalid(format!("{order} is not an order"))),
        };
        let deadline = milliseconds.map(Duration::from_millis).map(Self::deadline_in);
        Ok(Self { max_nodes, entry_nodes, deadline, order: order.into() })
    }
}

impl From<(u64, Problem)> for wire::Question {
    fn from((id, Problem { position, question }): (u64, Problem)) -> Self {
        let Question { goal, all_moves, line } = question;
        let (position, goal) = (Some(position.into()), Some(goal.into()));
        Self { id, position, goal, all_moves, line, annotation: Vec::new() }
    }
}

impl TryFrom<wire::Question> for (u64, Problem) {
    type Error = Invalid;

    fn try_from(question: wire::Question) -> Result<Self, Invalid> {
        let wire::Question { id, position, goal, all_moves, line, annotation } = question;
        if annotation.len() > MAX_ANNOTATION {
            return Err(Invalid(format!("`annotation` has more than {MAX_ANNOTATION} bytes")));
        }
        let question = Question { goal: required(goal, "goal")?, all_moves, line };
        Ok((id, Problem { position: required(position, "position")?, question }))
    }
}

impl TryFrom<wire::SubmitRequest> for Submission {
    type Error = Invalid;

    fn try_from(request: wire::SubmitRequest) -> Result<Self, Invalid> {
        if request.request_id.len() > MAX_NAME_BYTES {
            return Err(Invalid(format!("`request_id` has more than {MAX_NAME_BYTES} bytes")));
        }
        let problems = list(request.questions, MAX_QUESTIONS, "questions")?;
        let budget = request.budget.unwrap_or_default().try_into()?;
        Ok(Self { request: request.request_id, priority: request.priority, budget, problems })
    }
}

impl From<JobState> for wire::JobState {
    fn from(state: JobState) -> Self {
        match state {
            JobState::Running => Self::Running,
            JobState::Paused => Self::Paused,
            JobState::Done => Self::Done,
            JobState::Cancelled => Self::Cancelled,
            JobState::Failed => Self::Failed,
        }
    }
}

pub(crate) fn job_state(number: i32) -> Result<JobState, Invalid> {
    match wire::JobState::try_from(number) {
        Ok(wire::JobState::Running) => Ok(JobState::Running),
        Ok(wire::JobState::Paused) => Ok(JobState::Paused),
        Ok(wire::JobState::Done) => Ok(JobState::Done),
        Ok(wire::JobState::Cancelled) => Ok(JobState::Cancelled),
        Ok(wire::JobState::Failed) => Ok(JobState::Failed),
        Ok(wire::JobState::Unspecified) | Err(_) => {
            Err(Invalid(format!("{number} is not the state of a job")))
        }
    }
}

const WAITING: [(Waiting, wire::Waiting); 6] = [
    (Waiting::NoWorkers, wire::Waiting::NoWorkers),
    (Waiting::Audits, wire::Waiting::Audits),
    (Waiting::Priority, wire::Waiting::Priority),
    (Waiting::SetAside, wire::Waiting::SetAside),
    (Waiting::Dispute, wire::Waiting::Dispute),
    (Waiting::Lent, wire::Waiting::Lent),
];

impl From<JobStatus> for wire::Job {
    fn from(JobStatus { id, job, bounds, estimate, activity }: JobStatus) -> Self {
        let waiting = WAITING.iter().find(|(ours, _)| Some(*ours) == activity.waiting);
        Self {
            nodes_left: job.left().nodes,
            forecast: Some(job.latest.into()),
            question: activity.question.map(Into::into),
            workers: activity.workers,
            nodes_per_second: activity.nodes_per_second,
            waiting: waiting.map_or(0, |&(_, theirs)| theirs.into()),
            id,
            state: wire::JobState::from(job.state()).into(),
            priority: job.priority,
            questions: job.entries,
            answered: job.answered,
            units: job.units,
            nodes: job.nodes,
            bounds: bounds.map(Into::into),
            failure: job.failure,
            proved: job.proved,
            estimate,
            budget: Some(job.budget.into()),
            out_of_budget: job.is_out_of_budget,
        }
    }
}

impl TryFrom<wire::Job> for JobStatus {
    type Error = Invalid;

    fn try_from(mut status: wire::Job) -> Result<Self, Invalid> {
        let activity = JobActivity {
            question: status.question.take().map(TryInto::try_into).transpose()?,
            workers: status.workers,
            nodes_per_second: status.nodes_per_second,
            waiting: WAITING.iter().find(|(_, theirs)| *theirs == status.waiting()).map(|it| it.0),
        };
        let wire::Job { id, priority, questions, answered, units, nodes, failure, .. } = status;
        let state = job_state(status.state)?.into();
        let job = Job {
            state,
            priority,
            entries: questions,
            answered,
            units,
            nodes,
            failure: failure.replace(char::is_control, " "),
            proved: status.proved,
            first_open: 0,
            budget: status.budget.unwrap_or_default().try_into()?,
            is_out_of_budget: status.out_of_budget,
            latest: status.forecast.unwrap_or_default().try_into()?,
            measured: Default::default(),
        };
        let bounds = status.bounds.map(Bounds::try_from).transpose()?;
        Ok(Self { id, job, bounds, estimate: status.estimate, activity })
    }
}

impl From<NodeRange> for wire::NodeRange {
    fn from(NodeRange { nodes, low, high }: NodeRange) -> Self {
        Self { nodes, low, high }
    }
}

impl TryFrom<wire::NodeRange> for NodeRange {
    type Error = Invalid;

    fn try_from(wire::NodeRange { nodes, low, high }: wire::NodeRange) -> Result<Self, Invalid> {
        let range = [0.0, low, nodes, high].is_sorted().then_some(Self { nodes, low, high });
        range.ok_or_else(|| Invalid(format!("a forecast is {nodes} nodes, from {low} to {high}")))
    }
}

impl From<Moment> for wire::Moment {
    fn from(Moment { date, nodes, left, cost_ratio }: Moment) -> Self {
        Self { date, nodes, left: Some(left.into()), cost_ratio }
    }
}

impl TryFrom<wire::Moment> for Moment {
    type Error = Invalid;

    fn try_from(moment: wire::Moment) -> Result<Self, Invalid> {
        let wire::Moment { date, nodes, left, cost_ratio } = moment;
        Ok(Self { date, nodes, left: left.unwrap_or_default().try_into()?, cost_ratio })
    }
}

pub(crate) fn answer_to_wire(position: Position, analysis: Analysis) -> wire::Answer {
    let name = |turn| move_name(&position, Some(turn));
    let scored = |(turn, bounds): (Move, Bounds)| wire::MoveBounds {
        r#move: name(turn),
        bounds: Some(bounds.into()),
    };
    wire::Answer {
        position: Some(position.into()),
        bounds: Some(analysis.bounds.into()),
        imported: analysis.is_imported,
        total_nodes: analysis.total_nodes,
        r#move: move_name(&position, analysis.best),
        moves: analysis
            .moves
            .map(|all| wire::MoveList { moves: all.into_iter().map(scored).collect() }),
        line: analysis.line.map(|line| wire::Line { moves: line.into_iter().map(name).collect() }),
    }
}

impl TryFrom<wire::Answer> for (Position, Analysis) {
    type Error = Invalid;

    fn try_from(answer: wire::Answer) -> Result<Self, Invalid> {
        let position = required(answer.position, "position")?;
        let scored = |item: wire::MoveBounds| {
            Ok((play(&position, &item.r#move)?.0, bounds_of(&position, item.bounds)?))
        };
        let mut reached = position;
        let step = |name: String| {
            let turn;
            (turn, reached) = play(&reached, &name)?;
            Ok(turn)
        };
        let analysis = Analysis {
            is_imported: answer.imported,
            total_nodes: answer.total_nodes,
            bounds: bounds_of(&position, answer.bounds)?,
            best: optional_move(&position, &answer.r#move)?,
            moves: answer
                .moves
                .map(|all| all.moves.into_iter().map(scored).collect())
                .transpose()?,
            line: answer.line.map(|line| line.moves.into_iter().map(step).collect()).transpose()?,
            nodes: 0,
        };
        Ok((position, analysis))
    }
}

impl From<JobResult> for wire::QuestionResult {
    fn from(result: JobResult) -> Self {
        let JobResult { id, position, analysis, goal, effort, is_answered, is_settled, annotation } =
            result;
        let Effort { nodes, time } = effort;
        let answer = Some(answer_to_wire(position, analysis));
        Self {
            id,
            answer,
            answered: is_answered,
            settled: is_settled,
            goal: goal.map(Into::into),
            nodes,
            microseconds: time.as_micros() as u64,
            annotation,
        }
    }
}

impl TryFrom<wire::QuestionResult> for JobResult {
    type Error = Invalid;

    fn try_from(result: wire::QuestionResult) -> Result<Self, Invalid> {
        let wire::QuestionResult {
            id,
            answer,
            answered,
            nodes,
            microseconds,
            goal,
            settled,
            annotation,
        } = result;
        let (position, analysis) = required(answer, "answer")?;
        Ok(Self {
            id,
            position,
            analysis: Analysis { nodes, ..analysis },
            goal: goal.map(Goal::try_from).transpose()?,
            effort: Effort { nodes, time: Duration::from_micros(microseconds) },
            is_answered: answered,
            is_settled: answered || settled,
            annotation,
        })
    }
}

impl From<WorkerStatus> for wire::WorkerStatus {
    fn from(status: WorkerStatus) -> Self {
        let WorkerStatus { worker, held, units, nodes, nodes_per_second, silence } = status;
        let silent_milliseconds = silence.map(|time| time.as_millis() as u64);
        Self {
            worker: Some(worker.into()),
            held,
            units,
            nodes,
            nodes_per_second,
            silent_milliseconds,
        }
    }
}

impl TryFrom<wire::WorkerStatus> for WorkerStatus {
    type Error = Invalid;

    fn try_from(status: wire::WorkerStatus) -> Result<Self, Invalid> {
        let wire::WorkerStatus { worker, held, units, nodes, nodes_per_second, .. } = status;
        let silence = status.silent_milliseconds.map(Duration::from_millis);
        Ok(Self {
            worker: required(worker, "worker")?,
            held,
            units,
            nodes,
            nodes_per_second,
            silence,
        })
    }
}

impl From<Status> for wire::GetStatusResponse {
    fn from(status: Status) -> Self {
        let nodes_left = status.left().nodes;
        let Status { workers, lost, jobs, ready_units, audits, disputes, set_aside } = status;
        let (workers, jobs, set_aside) = (to_wire(workers), to_wire(jobs), to_wire(set_aside));
        Self {
            workers,
            lost: to_wire(lost),
            jobs,
            ready_units,
            nodes_left,
            audits,
            disputes,
            set_aside,
        }
    }
}

impl TryFrom<wire::GetStatusResponse> for Status {
    type Error = Invalid;

    fn try_from(status: wire::GetStatusResponse) -> Result<Self, Invalid> {
        Ok(Self {
            workers: list(status.workers, usize::MAX, "workers")?,
            lost: list(status.lost, usize::MAX, "lost")?,
            jobs: list(status.jobs, usize::MAX, "jobs")?,
            ready_units: status.ready_units,
            audits: status.audits,
            disputes: status.disputes,
            set_aside: list(status.set_aside, usize::MAX, "set_aside")?,
        })
    }
}
