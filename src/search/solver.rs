//! The solver that users hold: it owns the tables, and starts the threads for each search.

use std::{io, num::NonZeroUsize, sync::Arc, thread};

use super::{
    Control, Effort, Estimate, Outlook, Plan, Predictor, Solution,
    limits::SPLIT_MIN,
    planner::Tree,
    searcher::Searcher,
    selective::CERTAINTY,
    tables::{Cache, Draft, Key, Tables},
    team::Team,
};
use crate::{
    eval::{CostModel, Model, Weights},
    game::{Board, Bounds, Goal, Move, Position, Size},
    kernel::{AnyKernel, Kernel, KernelChoice, Pages, with_kernel},
};

/// The planners' trees may grow to the size of the tables over this.
const TREE_SHARE: u64 = 8;

/// The resources of a [`Solver`]. They change how long an answer takes, never the answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SolverOptions {
    /// Threads that cooperate on each position. With one, node counts and moves are repeatable.
    pub threads: NonZeroUsize,
    /// Bytes for the tables that those threads share.
    pub hash_bytes: u64,
    /// The instructions to use.
    pub kernel: KernelChoice,
}

impl Default for SolverOptions {
    fn default() -> Self {
        let threads = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Self { threads, hash_bytes: 512 << 20, kernel: KernelChoice::Auto }
    }
}

/// Why a [`Solver`] cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SolverError {
    /// The CPU lacks the kernel's instructions.
    #[error("this CPU cannot run the {0} kernel; leave the choice to `auto`")]
    UnsupportedKernel(KernelChoice),
    /// The system refused the memory for the tables.
    #[error("cannot allocate the tables; ask for a smaller hash size or fewer threads")]
    OutOfMemory(#[from] io::Error),
}

/// Proves bounds on positions, and keeps its tables from one to the next.
///
/// ```
/// use outflank::{Control, Goal, Position, Size, Solver, SolverOptions};
///
/// let mut solver = Solver::new(&SolverOptions::default())?;
/// let solution = solver.solve(&Position::start(Size::Four), Goal::EXACT, &Control::default());
/// assert_eq!(solution.bounds.value().map(|score| score.discs()), Some(-10));
/// # Ok::<(), outflank::SolverError>(())
/// ```
pub struct Solver {
    kernel: AnyKernel,
    tables: Tables,
    /// One for each thread, side by side so that they share huge pages.
    caches: Pages<Cache>,
    /// One for each thread.
    trees: Vec<Tree>,
    /// In place of the built-in ones.
    weights: Option<Arc<Pages<Weights>>>,
    costs: Option<Arc<Pages<CostModel>>>,
    nodes_this_generation: u64,
}

/// What the first thread of a team does while the others help.
enum Job<'a> {
    Solve(Goal, &'a mut Solution),
    Estimate(u64, &'a mut Estimate),
    /// Looking ahead at a pivot.
    Plan(i32, Effort, &'a mut Option<Plan>),
    /// One selective search, around a guess at the value.
    Guess(Draft, i32, &'a mut Option<Estimate>),
}

impl Solver {
    /// A solver with empty tables.
    ///
    /// # Errors
    /// If the CPU cannot run the kernel, or the tables cannot be allocated.
    pub fn new(options: &SolverOptions) -> Result<Self, SolverError> {
        let tree_bytes = options.hash_bytes / TREE_SHARE / options.threads.get() as u64;
        Ok(Self {
            kernel: AnyKernel::new(options.kernel)
                .ok_or(SolverError::UnsupportedKernel(options.kernel))?,
            tables: Tables::new(options.hash_bytes)?,
            caches: Pages::new(options.threads.get())?,
            trees: vec![Tree::new(tree_bytes); options.threads.get()],
            weights: None,
            costs: None,
            nodes_this_generation: 0,
        })
    }

    /// The same solver with other `weights`, for boards of every size.
    pub(crate) fn with_weights(self, weights: Arc<Pages<Weights>>) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// The same solver with another cost model, for boards of every size.
    pub(crate) fn with_costs(self, costs: Arc<Pages<CostModel>>) -> Self {
        Self { costs: Some(costs), ..self }
    }

    /// The kernel in use; never [`KernelChoice::Auto`].
    pub fn kernel(&self) -> KernelChoice {
        self.kernel.choice()
    }

    /// Forgets every earlier search.
    pub fn clear(&mut self) {
        self.tables.clear();
        self.caches.clear();
        self.trees.iter_mut().for_each(Tree::clear);
        self.nodes_this_generation = 0;
    }

    /// Searches until `goal` is settled or `control` says to stop.
    pub fn solve(&mut self, position: &Position, goal: Goal, control: &Control) -> Solution {
        if position.must_pass() {
            return across_pass(position, |passed| self.solve(passed, -goal, control));
        }
        let mut solution = self.known(position);
        if !goal.is_settled_by(solution.bounds) {
            solution.nodes = self.run(position, control, u64::MAX, Job::Solve(goal, &mut solution));
        }
        with_any_move_if_all_are_equal(position, solution)
    }

    /// What the table holds about `position`, without a search.
    pub(crate) fn known(&self, position: &Position) -> Solution {
        if position.must_pass() {
            return across_pass(position, |passed| self.known(passed));
        }
        let bounds = position.final_score().map_or(Bounds::unknown(position.size()), Bounds::exact);
        let mut solution = Solution::proven(bounds, None, 0);
        if let Some(proof) = self.tables.proofs.get(&Key::new(position.board(), position.size())) {
            solution.raise(proof.lower, Move::placing(proof.square));
            solution.cap(proof.upper);
        }
        with_any_move_if_all_are_equal(position, solution)
    }

    /// An opinion of `position` after about `nodes` nodes of search.
    pub(crate) fn estimate(
        &mut self,
        position: &Position,
        nodes: u64,
        control: &Control,
    ) -> Estimate {
        if let Some(score) = position.final_score() {
            return Estimate { discs: score.discs(), best: None };
        }
        if let Ok(passed) = position.play(Move::Pass) {
            return Estimate {
                discs: -self.estimate(&passed, nodes, control).discs,
                best: Some(Move::Pass),
            };
        }
        let first = position.children().next().map(|(turn, _)| turn);
        let mut estimate = Estimate { discs: 0, best: first };
        // The first iteration must end, or there would be no opinion at all.
        let limit = nodes.saturating_mul(2).max(100_000);
        self.run(position, control, limit, Job::Estimate(nodes, &mut estimate));
        estimate
    }

    /// An opinion of `position` by one selective search of `depth` plies, which starts from the
    /// score `guess`. Higher rungs, up to 3, skip less. `None` if it is stopped.
    pub(crate) fn estimate_at(
        &mut self,
        position: &Position,
        (depth, rung): (u32, u32),
        guess: i32,
        control: &Control,
    ) -> Option<Estimate> {
        if let Some(score) = position.final_score() {
            return Some(Estimate { discs: score.discs(), best: None });
        }
        if let Ok(passed) = position.play(Move::Pass) {
            let discs = -self.estimate_at(&passed, (depth, rung), -guess, control)?.discs;
            return Some(Estimate { discs, best: Some(Move::Pass) });
        }
        let draft = Draft { depth: depth.clamp(1, position.empties().min(63)), rung };
        let mut estimate = None;
        self.run(position, control, u64::MAX, Job::Guess(draft, guess, &mut estimate));
        estimate
    }

    /// How to settle whether `position` is worth at least `threshold`, after looking ahead for as
    /// long as a search of `nodes` takes. It credits what the table has proved.
    pub(crate) fn plan(
        &mut self,
        position: &Position,
        threshold: i32,
        nodes: u64,
        control: &Control,
    ) -> Plan {
        self.plan_with(position, threshold, Effort::Nodes(nodes as f64), control)
    }

    /// As [`plan`](Self::plan), with any `effort`.
    pub(crate) fn plan_with(
        &mut self,
        position: &Position,
        threshold: i32,
        effort: Effort,
        control: &Control,
    ) -> Plan {
        let pivot = (threshold - 1) | 1;
        if let Some(score) = position.final_score() {
            let outlook = Outlook::settled(score.discs() > pivot, score.discs());
            return Plan { outlook, moves: Vec::new(), effort: 0.0 };
        }
        if let Ok(passed) = position.play(Move::Pass) {
            let plan = self.plan_with(&passed, 1 - pivot, effort, control);
            let outlook = plan.outlook.opposite();
            return Plan { outlook, moves: vec![(Move::Pass, outlook)], ..plan };
        }
        let mut plan = None;
        self.run(position, control, u64::MAX, Job::Plan(pivot, effort, &mut plan));
        plan.expect("even a stopped search has a plan")
    }

    /// How sure a selective search on `rung` is of each branch that it skips, from 0 to 1.
    pub(crate) fn confidence(rung: u32) -> f64 {
        CERTAINTY[rung as usize]
    }

    /// What the last selective search of `position` left in the table: a likely bound, which may
    /// be far from the value, and the move that looked good.
    #[cfg(feature = "cluster")]
    pub(crate) fn hint(&self, position: &Position) -> Option<Estimate> {
        if let Ok(passed) = position.play(Move::Pass) {
            return Some(Estimate { discs: -self.hint(&passed)?.discs, best: Some(Move::Pass) });
        }
        let hint = self
            .tables
            .hints
            .get(&Key::new(position.board(), position.size()))
            .filter(|_| !position.is_over())?;
        Some(Estimate { discs: hint.value.even_discs(), best: Move::placing(hint.square) })
    }

    /// Does `job` with at most about `limit` nodes, and returns those that it took.
    fn run(&mut self, position: &Position, control: &Control, limit: u64, job: Job) -> u64 {
        // A generation lasts until the search has stored about a table's worth of positions.
        if self.nodes_this_generation / 128 > self.tables.proofs.capacity() {
            self.tables.grow_older();
            self.nodes_this_generation = 0;
        }
        // Starting threads costs more than a small position does.
        let useful = match job {
            Job::Plan(..) => 1,
            _ => 1 << position.empties().saturating_sub(SPLIT_MIN - 1).min(16),
        };
        let team = Team::new(control, limit, self.caches.len().min(useful));
        let board = position.board();
        with_kernel!(self.kernel, kernel => match position.size() {
            Size::Four => self.lead::<_, 4>(kernel, &team, board, job),
            Size::Six => self.lead::<_, 6>(kernel, &team, board, job),
            Size::Eight => self.lead::<_, 8>(kernel, &team, board, job),
        });
        self.nodes_this_generation += team.nodes();
        team.nodes()
    }

    fn lead<K: Kernel, const WIDTH: u8>(&mut self, kernel: K, team: &Team, board: Board, job: Job) {
        let size = Searcher::<K, WIDTH>::SIZE;
        let weights = self.weights.as_ref().map_or_else(|| Weights::built_in(size), |own| &own[0]);
        let costs = self.costs.as_ref().map(|own| &own[0]);
        let predictor = Predictor { kernel: self.kernel, size, weights, costs };
        let memories = self.caches.iter_mut().zip(&mut self.trees);
        let mut searchers = (0..team.size()).zip(memories).map(|(seat, memory)| {
            Searcher::<K, WIDTH>::new(kernel, predictor, &self.tables, memory, team, seat)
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
