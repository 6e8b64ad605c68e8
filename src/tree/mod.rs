//! A proof as it stands: for each move, whether it is decided, needed or being worked on.
//!
//! It is read from the stored facts, hints and costs, so it is the same for a stopped database as
//! for a running one, except for the workers. Only its bounds are proven. Which moves are needed,
//! and what they will cost, follows the scheduler's latest stored choices and may change.

mod json;
mod outlook;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use serde::Serialize;

use crate::{
    analysis::Analysis,
    game::{Bounds, Goal, Move, Position},
    plan::NodeRange,
    store::{Problem, StoreError, Transaction},
};
use outlook::Prospect;

pub(crate) const DEFAULT_DEPTH: u32 = 2;
pub(crate) const MAX_DEPTH: u32 = 6;

/// No position is expanded once a tree has this many moves.
const MOST_BRANCHES: usize = 10_000;

/// The number of workers at or below each canonical position.
pub(crate) type Activity = HashMap<Position, u32>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tree {
    pub position: Position,
    /// What is proven about the root, without its moves.
    pub analysis: Analysis,
    pub is_settled: bool,
    pub work: Work,
    /// The root's `nodes_left` with its interval. If a job asks this question, it is that job's.
    pub left: NodeRange,
    pub branches: Vec<Branch>,
    /// The moves down to where the work is.
    pub trying: Vec<Move>,
}

/// A move. Its bounds and its estimate are for the side that makes it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Branch {
    pub turn: Move,
    pub bounds: Bounds,
    pub state: State,
    pub work: Work,
    pub branches: Vec<Self>,
    /// Whether it has branches that are not shown.
    pub has_more: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Work {
    /// The likely score, unless the value is proven.
    pub estimate: Option<i32>,
    pub nodes_spent: u64,
    /// For a move, its share of what is left of the position above it.
    pub nodes_left: f64,
    pub workers: u32,
}

/// The part that a move has in the question about its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    /// It reaches the score that is asked for.
    Proven,
    Working,
    /// It is needed, and has no worker.
    Waiting,
    /// It cannot reach that score, or cannot beat the best move.
    Refuted,
    Unneeded,
}

/// The proof of `problem`, `depth` moves deep.
pub(crate) fn read(
    txn: &Transaction,
    problem: &Problem,
    depth: u32,
    activity: &Activity,
) -> Result<Tree, StoreError> {
    let Problem { position, question } = *problem;
    let answer = txn.answer(problem)?;
    let root = Prospect::read(txn, position, answer.bounds)?;
    let mut reader = Reader { txn, activity, room: MOST_BRANCHES };
    let mut rows = reader.rows(&root, question.goal, question.all_moves)?;
    let is_settled = answer.answers(question);
    let predicted = match root.is_split() || question.all_moves {
        true => rows.iter().map(|row| row.branch.work.nodes_left).sum(),
        false => root.nodes_left(question.goal),
    };
    let left = if is_settled { NodeRange::default() } else { forecast(txn, problem, predicted)? };
    let work = Work { nodes_left: left.nodes, ..reader.work(&root)? };
    let trying = if is_settled || !(root.is_split() || question.all_moves) {
        Vec::new()
    } else {
        reader.trying(&rows)?
    };
    rows.truncate(if depth == 0 { 0 } else { rows.len() });
    let branches = reader.expand(rows, depth.min(MAX_DEPTH), left.nodes)?;
    let analysis = Analysis { moves: None, ..answer };
    Ok(Tree { position, analysis, is_settled, work, left, branches, trying })
}

/// The forecast of the job that asks `problem`. Failing that, it is the `predicted` nodes with the
/// correction of the foremost job on that board, of whose proof it may be a part.
fn forecast(txn: &Transaction, problem: &Problem, predicted: f64) -> Result<NodeRange, StoreError> {
    let jobs = txn.forecast_jobs()?;
    if let Some((_, job)) = txn.job_asking(&jobs, &[*problem])? {
        return Ok(job.left());
    }
    let mut correction = None;
    for (id, job) in jobs.iter().filter(|_| predicted > 0.0) {
        if txn.entry(*id, 0)?.problem.position.size() == problem.position.size() {
            correction = job.measured.correction;
            break;
        }
    }
    let nodes = predicted * correction.unwrap_or(1.0);
    Ok(NodeRange::around(nodes, NodeRange::MODEL_ERROR).map(|nodes| nodes.round().abs()))
}

/// A branch that is not expanded yet, and the question that it puts to the other side.
struct Row {
    branch: Branch,
    child: Prospect,
    goal: Goal,
}

struct Reader<'a> {
    txn: &'a Transaction<'a>,
    activity: &'a Activity,
    /// The branches that may still be added.
    room: usize,
}

impl Reader<'_> {
    fn work(&self, prospect: &Prospect) -> Result<Work, StoreError> {
        Ok(Work {
            estimate: prospect.bounds.value().is_none().then_some(prospect.estimate),
            nodes_spent: self.txn.total_nodes(&prospect.position)?,
            nodes_left: 0.0,
            workers: self.activity.get(&prospect.position.canonical().0).copied().unwrap_or(0),
        })
    }

    /// The moves of `parent`, those that matter most first.
    fn rows(&self, parent: &Prospect, goal: Goal, all_moves: bool) -> Result<Vec<Row>, StoreError> {
        let answer = self.txn.answer(&Problem::lookup(parent.position, false))?;
        let mut moves = Vec::new();
        for &(turn, bounds) in answer.moves.iter().flatten() {
            let next = parent.position.play(turn).expect("an answer has only legal moves");
            moves.push((turn, Prospect::read(self.txn, next, -bounds)?));
        }
        let plan = parent.plan(goal, answer.best, &moves);
        moves.sort_by_key(|(turn, child)| (Some(*turn) != plan.favourite, child.estimate));
        let mut rows: Vec<Row> = Vec::new();
        for (turn, child) in moves {
            let bounds = -child.bounds;
            let (goal, mut state) =
                if all_moves { outlook::on_its_own(goal, bounds) } else { plan.part(turn, bounds) };
            let mut work = self.work(&child)?;
            work.estimate = work.estimate.map(|score| -score);
            // Of moves that are alike by symmetry, the first stands for all.
            let canonical = child.position.canonical().0;
            let is_twin = rows.iter().any(|row| row.child.position.canonical().0 == canonical);
            if is_twin {
                (work.nodes_spent, work.workers) = (0, 0);
            }
            state = match state {
                State::Proven | State::Refuted => state,
                _ if is_twin => State::Unneeded,
                _ if work.workers > 0 => State::Working,
                _ => state,
            };
            if matches!(state, State::Working | State::Waiting) {
                work.nodes_left = child.nodes_left(-goal);
            }
            let has_more = child.is_split() && !is_twin;
            let branch = Branch { turn, bounds, state, work, branches: Vec::new(), has_more };
            rows.push(Row { branch, child, goal: -goal });
        }
        rows.sort_by_key(|row| row.branch.state);
        Ok(rows)
    }

    /// The moves below `row`, unless there are none to show or one of them is disputed.
    fn rows_below(&self, row: &Row) -> Result<Vec<Row>, StoreError> {
        match row.branch.has_more.then(|| self.rows(&row.child, row.goal, false)) {
            Some(Err(error)) if error.is_contradiction() => Ok(Vec::new()),
            rows => Ok(rows.transpose()?.unwrap_or_default()),
        }
    }

    /// The branches of `rows`, which are the first of `depth` levels and share the nodes that are `left`.
    fn expand(&mut self, rows: Vec<Row>, depth: u32, left: f64) -> Result<Vec<Branch>, StoreError> {
        let predicted = rows.iter().map(|row| row.branch.work.nodes_left).sum::<f64>();
        self.room = self.room.saturating_sub(rows.len());
        let branch = |mut row: Row| {
            row.branch.work.nodes_left *= left / predicted.max(1.0);
            if depth > 1 && self.room > 0 {
                let mut below = self.rows_below(&row)?;
                // Nothing is needed below a move that is not needed itself.
                for Row { branch, .. } in &mut below {
                    if row.branch.state == State::Unneeded && branch.state == State::Waiting {
                        (branch.state, branch.work.nodes_left) = (State::Unneeded, 0.0);
                    }
                }
                (row.branch.branches, row.branch.has_more) =
                    (self.expand(below, depth - 1, row.branch.work.nodes_left)?, false);
            }
            Ok(row.branch)
        };
        rows.into_iter().map(branch).collect()
    }

    /// The line through the open move that has the most workers, or else has taken the most.
    fn trying(&self, rows: &[Row]) -> Result<Vec<Move>, StoreError> {
        let is_open = |row: &&Row| matches!(row.branch.state, State::Working | State::Waiting);
        let weight = |row: &&Row| (row.branch.work.workers, row.branch.work.nodes_spent);
        let Some(row) = rows.iter().rev().filter(is_open).max_by_key(weight) else {
            return Ok(Vec::new());
        };
        Ok([vec![row.branch.turn], self.trying(&self.rows_below(row)?)?].concat())
    }
}
