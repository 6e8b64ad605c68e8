//! Lookups that prove what is not known, in this process or through a coordinator.
//!
//! Such a lookup may stop at a *promise*: the most that an earlier position of the game was proven
//! to give the side to move. A position's own lower bound is no guide to that. Below a leaf of a
//! proof the database holds nothing, or a weaker bound left by another search, whose move may throw
//! away what the leaf promised.

use crate::{
    analysis::{Analysis, Question},
    game::{Bounds, Goal, Position},
    rpc::{self, Client, JobResult, RpcError},
    search::{Control, Solver},
    store::{Effort, JobId, Problem, StoreError, Submission, archive::Archive},
};

/// Up to this many empties the exact value takes seconds, and is proved whatever was promised.
const EXACT_EMPTIES: u32 = 24;

/// A problem, and the earlier positions of its game if keeping their promise will do instead.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub problem: Problem,
    pub earlier: &'a [Position],
}

impl Query<'_> {
    /// The positions whose bounds [`promise`](Self::promise) needs.
    fn promising(&self) -> &[Position] {
        if self.problem.position.empties() > EXACT_EMPTIES { self.earlier } else { &[] }
    }

    /// The promise, if there is one, given the `bounds` of those positions. The side to move still
    /// gets that much unless it has made a mistake since.
    fn promise(&self, bounds: impl IntoIterator<Item = Bounds>) -> Option<Goal> {
        let position = self.problem.position;
        let for_mover =
            |(before, bounds): (&Position, Bounds)| match before.side() == position.side() {
                true => bounds.lower(),
                false => -bounds.upper(),
            };
        let most = self.promising().iter().zip(bounds).map(for_mover).max()?;
        (most > Bounds::unknown(position.size()).lower()).then(|| Goal::at_least(most.discs()))
    }

    /// Proves the promise into `archive` or, if there is none or it is broken, the problem. Returns
    /// the nodes that this took.
    pub fn solve(
        &self,
        archive: &mut Archive,
        solver: &mut Solver,
        control: &Control,
    ) -> Result<u64, StoreError> {
        let known = |before| Ok(archive.transaction().solution(before)?.bounds);
        let known: Result<Vec<_>, StoreError> = self.promising().iter().map(known).collect();
        let (Problem { position, question }, promise, mut nodes) =
            (self.problem, self.promise(known?), 0);
        for goal in promise.into_iter().chain([question.goal]) {
            let found =
                archive.analyse(solver, &position, Question { goal, ..question }, control)?;
            nodes += found.nodes;
            let is_for_play = keeps(found.bounds, promise) || archive.is_temporary();
            if is_for_play && found.best.is_none() {
                nodes += archive.find_move(solver, &position, found.bounds.lower(), control)?;
            }
            if keeps(found.bounds, promise) || control.is_cancelled() {
                break;
            }
        }
        Ok(nodes)
    }
}

/// Whether there is a `promise`, and `bounds` keep it.
fn keeps(bounds: Bounds, promise: Option<Goal>) -> bool {
    promise.is_some_and(|goal| bounds.lower().discs() >= goal.beta())
}

/// As [`Query::solve`] for each of `queries`, by a coordinator's workers. `wait` waits for a job and
/// gives its results. Returns each position's answer, with the search that was spent on it.
pub(crate) async fn solve_remotely<E: From<RpcError>>(
    client: &Client,
    queries: &[Query<'_>],
    wait: impl AsyncFn(JobId) -> Result<Vec<JobResult>, E>,
) -> Result<Vec<(Analysis, Effort)>, E> {
    let positions = Vec::from_iter(queries.iter().map(|query| query.problem.position));
    let line = queries.iter().any(|query| query.problem.question.line);
    let mut answers = client.query(&positions, line).await?;
    let (mut efforts, mut promises) = (vec![Effort::default(); queries.len()], Vec::new());
    for query in queries {
        let earlier = query.promising();
        let known =
            if earlier.is_empty() { Vec::new() } else { client.query(earlier, false).await? };
        promises.push(query.promise(known.iter().map(|answer| answer.bounds)));
    }
    // First the promises, then the full question wherever one turns out to be broken.
    for is_first in [true, false] {
        let open = promises.iter().enumerate().filter_map(|(index, &promise)| {
            let (mut problem, answer) = (queries[index].problem, &answers[index]);
            problem.question.goal = promise.filter(|_| is_first).unwrap_or(problem.question.goal);
            let is_open = !keeps(answer.bounds, promise) && !answer.answers(problem.question)
                || is_first && answer.best.is_none() && !problem.position.is_over();
            is_open.then_some((index as u64, problem))
        });
        let job = Submission {
            request: rpc::new_request(),
            problems: open.collect(),
            ..Submission::default()
        };
        if job.problems.is_empty() {
            continue;
        }
        for JobResult { id, effort, .. } in wait(client.submit(&job).await?).await? {
            if let Some(total) = efforts.get_mut(id as usize) {
                *total =
                    Effort { nodes: total.nodes + effort.nodes, time: total.time + effort.time };
            }
        }
        answers = client.query(&positions, line).await?;
    }
    Ok(answers.into_iter().zip(efforts).collect())
}
