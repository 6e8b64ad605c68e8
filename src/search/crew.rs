//! Some of a solver's threads, at work on one position.

use std::{ops::RangeInclusive, thread};

use super::{
    Control, Effort, Estimate, Predictor, Solution,
    limits::SPLIT_MIN,
    planned::Outlay,
    searcher::Searcher,
    tables::{Cache, Draft, Key, Tables},
    team::Team,
};
use crate::{
    eval::{CostModel, Model, Weights},
    game::{Board, Bounds, Goal, Move, Position, Size},
    kernel::{AnyKernel, Kernel, Portable, with_kernel},
    plan::{Graph, Plan},
};

/// What a search borrows from a [`Solver`](super::Solver): the shared tables and graph, and a
/// cache for each thread that it may start.
pub(crate) struct Crew<'a> {
    pub(super) kernel: AnyKernel,
    pub(super) tables: &'a Tables,
    pub(super) caches: &'a mut [Cache],
    pub(super) graph: &'a Graph,
    pub(super) weights: Option<&'a Weights>,
    pub(super) costs: Option<&'a CostModel>,
}

/// What the first thread of a team does while the others help.
pub(super) enum Job<'a> {
    Solve(Goal, &'a mut Solution),
    Estimate(u64, &'a mut Estimate),
    /// Looking ahead at a pivot.
    Plan(i32, Effort, &'a mut Option<Plan>),
    /// One selective search, around a guess at the value.
    Guess(Draft, i32, &'a mut Option<Estimate>),
}

impl Crew<'_> {
    /// A crew of one for each of its threads, so that each can search a position of its own.
    pub fn split(self) -> Vec<Self> {
        let Self { kernel, tables, caches, graph, weights, costs } = self;
        let alone = |caches| Self { kernel, tables, caches, graph, weights, costs };
        caches.chunks_mut(1).map(alone).collect()
    }

    /// Whether it should be given back, so that the tables can start a new generation.
    pub fn is_due(&self) -> bool {
        self.tables.is_due()
    }

    /// Searches until `goal` is settled or `control` says to stop.
    pub fn solve(&mut self, position: &Position, goal: Goal, control: &Control) -> Solution {
        if position.must_pass() {
            return across_pass(position, |passed| self.solve(passed, -goal, control));
        }
        let mut solution = known(self.tables, position);
        if !goal.is_settled_by(solution.bounds) {
            solution.nodes = self.run(position, control, u64::MAX, Job::Solve(goal, &mut solution));
        }
        with_any_move_if_all_are_equal(position, solution)
    }

    /// Does `job` with at most about `limit` nodes, and returns those that it took.
    pub(super) fn run(
        &mut self,
        position: &Position,
        control: &Control,
        limit: u64,
        job: Job,
    ) -> u64 {
        // Starting threads costs more than a small position does.
        let useful = match job {
            Job::Plan(_, effort, _) => effort.useful_threads(),
            _ => 1 << position.empties().saturating_sub(SPLIT_MIN - 1).min(16),
        };
        let team = Team::new(control, limit, self.caches.len().min(useful));
        let board = position.board();
        with_kernel!(self.kernel, kernel => match position.size() {
            // 4x4 takes microseconds with any kernel, and each copy of the search slows the build.
            Size::Four => self.lead::<_, 4>(Portable, &team, board, job),
            Size::Six => self.lead::<_, 6>(kernel, &team, board, job),
            Size::Eight => self.lead::<_, 8>(kernel, &team, board, job),
        });
        self.tables.count(team.nodes());
        team.nodes()
    }

    fn lead<K: Kernel, const WIDTH: u8>(&mut self, kernel: K, team: &Team, board: Board, job: Job) {
        let size = Searcher::<K, WIDTH>::SIZE;
        let weights = self.weights.unwrap_or_else(|| Weights::built_in(size));
        let predictor = Predictor { kernel: self.kernel, size, weights, costs: self.costs };
        let is_wide = |open: RangeInclusive<i32>| open.end() - open.start() > 2;
        let for_value =
            matches!(&job, Job::Solve(goal, known) if is_wide(goal.open_thresholds(known.bounds)));
        let outlay = Outlay::of(size, board.empty(size).count_ones(), for_value);
        let shared = (self.tables, self.graph);
        let mut searchers = (0..team.size()).zip(&mut *self.caches).map(|(seat, cache)| {
            Searcher::<K, WIDTH>::new(kernel, predictor, shared, cache, team, seat, outlay)
        });
        let mut leader = searchers.next().expect("a solver has a thread");
        thread::scope(|scope| {
            let _dismissal = team.stop_on_drop();
            for mut helper in searchers {
                let started =
                    thread::Builder::new().name("search".into()).spawn_scoped(scope, move || {
                        let _dismissal = team.stop_on_drop();
                        helper.help_while(None, || !team.is_stopped());
                        helper.report_nodes();
                    });
                if let Err(error) = started {
                    tracing::warn!(%error, "searching with fewer threads");
                    break;
                }
            }
            // A stop is no error: the job's result holds what was found before it.
            let _ = match job {
                Job::Solve(goal, solution) => leader.solve(board, goal, solution),
                Job::Estimate(nodes, estimate) => leader.estimate(board, nodes, estimate),
                Job::Plan(pivot, effort, plan) => {
                    *plan = Some(leader.plan(board, pivot, effort));
                    Ok(())
                }
                Job::Guess(draft, guess, estimate) => {
                    let squares = Searcher::<K, WIDTH>::SQUARES;
                    leader.close_in(board, guess, (2 - squares, squares), draft).map(
                        |(discs, best)| {
                            *estimate = Some(Estimate { discs, best: Move::placing(best) });
                        },
                    )
                }
            };
            leader.report_nodes();
        });
    }
}

/// What the table holds about `position`, without a search.
pub(super) fn known(tables: &Tables, position: &Position) -> Solution {
    if position.must_pass() {
        return across_pass(position, |passed| known(tables, passed));
    }
    let bounds = position.final_score().map_or(Bounds::unknown(position.size()), Bounds::exact);
    let mut solution = Solution::proven(bounds, None, 0);
    if let Some(proof) = tables.proofs.get(&Key::new(position.board(), position.size())) {
        solution.raise(proof.lower, Move::placing(proof.square));
        solution.cap(proof.upper);
    }
    with_any_move_if_all_are_equal(position, solution)
}

/// The solution of a position that must pass, from that of the position after the pass.
fn across_pass(position: &Position, solve: impl FnOnce(&Position) -> Solution) -> Solution {
    let passed = solve(&position.play(Move::Pass).expect("the pass is forced"));
    Solution { bounds: -passed.bounds, best: Some(Move::Pass), ..passed }
}

/// Where the value is the lowest score no move is proven on its own, but every move reaches it.
fn with_any_move_if_all_are_equal(position: &Position, mut solution: Solution) -> Solution {
    if solution.best.is_none() && solution.bounds.value().is_some() {
        solution.best = position.children().next().map(|(turn, _)| turn);
    }
    solution
}
