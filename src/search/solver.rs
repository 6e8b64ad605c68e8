//! The solver that users hold: it owns the tables, and lends them to a crew for each search.

use std::{io, num::NonZeroUsize, sync::Arc, thread};

use super::{
    Control, Effort, Estimate, Solution,
    crew::{Crew, Job},
    selective::CERTAINTY,
    tables::{Cache, Draft, Tables},
};
use crate::{
    eval::{CostModel, Weights},
    game::{Goal, Move, Position, Size},
    kernel::{AnyKernel, KernelChoice, Pages},
    plan::{Graph, Outlook, Plan},
};

/// The nominal size of the lookahead's graph is that of the tables over this. A full one takes
/// about twice its nominal size.
const GRAPH_SHARE: u64 = 8;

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
    /// Only [`sharing`](Self::sharing) gives them a second owner.
    tables: Arc<Tables>,
    /// One for each thread, side by side so that they share huge pages.
    caches: Pages<Cache>,
    graph: Graph,
    /// In place of the built-in ones.
    weights: Option<Arc<Pages<Weights>>>,
    costs: Option<Arc<Pages<CostModel>>>,
}

impl Solver {
    /// A solver with empty tables.
    ///
    /// # Errors
    /// If the CPU cannot run the kernel, or the tables cannot be allocated.
    pub fn new(options: &SolverOptions) -> Result<Self, SolverError> {
        Ok(Self::sharing(options, 1)?.remove(0))
    }

    /// `count` solvers with `options` that pool their memory, so that each finds what the others
    /// have proved and looked at. Several cannot check each other, and may not be cleared.
    pub(crate) fn sharing(options: &SolverOptions, count: usize) -> Result<Vec<Self>, SolverError> {
        let kernel =
            AnyKernel::new(options.kernel).ok_or(SolverError::UnsupportedKernel(options.kernel))?;
        let (bytes, threads) =
            (options.hash_bytes.saturating_mul(count as u64), options.threads.get());
        // The tables come before the graphs, since only they can refuse a size.
        let tables = Arc::new(Tables::new(bytes)?);
        let solver = |graph| {
            let (tables, caches) = (tables.clone(), Pages::new(threads)?);
            Ok(Self { kernel, tables, caches, graph, weights: None, costs: None })
        };
        Graph::sharing(bytes / GRAPH_SHARE, threads, count).map(solver).collect()
    }

    /// The same solver with the room for lookahead that one with tables of `hash_bytes` has.
    #[cfg(feature = "cluster")]
    pub(crate) fn with_lookahead_of(self, hash_bytes: u64) -> Self {
        Self { graph: Graph::new(hash_bytes / GRAPH_SHARE, self.threads()), ..self }
    }

    /// The same solver with other `weights`, for boards of every size.
    pub(crate) fn with_weights(self, weights: Arc<Pages<Weights>>) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// The same solver with another cost model, for boards of every size.
    pub(crate) fn with_costs(self, costs: Arc<Pages<CostModel>>) -> Self {
        Self { costs: Some(costs), ..self }
    }

    /// Unpacks the built-in models, which searches otherwise do when they first need them. Call it
    /// before `fork` if another thread may be searching, or the child could wait for it for ever.
    pub fn load_models() {
        for size in [Size::Four, Size::Six, Size::Eight] {
            super::outlook(&Position::start(size), 0);
        }
    }

    /// The kernel in use; never [`KernelChoice::Auto`].
    pub fn kernel(&self) -> KernelChoice {
        self.kernel.choice()
    }

    /// Forgets every earlier search.
    pub fn clear(&mut self) {
        Arc::get_mut(&mut self.tables).expect("shared tables are never cleared").clear();
        self.caches.clear();
        self.graph.clear();
    }

    /// Searches until `goal` is settled or `control` says to stop.
    pub fn solve(&mut self, position: &Position, goal: Goal, control: &Control) -> Solution {
        self.crew().solve(position, goal, control)
    }

    /// What the table holds about `position`, without a search.
    #[cfg(any(test, feature = "worker"))]
    pub(crate) fn known(&self, position: &Position) -> Solution {
        super::crew::known(&self.tables, position)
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
        self.crew().run(position, control, limit, Job::Estimate(nodes, &mut estimate));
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
        self.crew().run(position, control, u64::MAX, Job::Guess(draft, guess, &mut estimate));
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
            return Plan { outlook, moves: Vec::new(), effort: 0 };
        }
        if let Ok(passed) = position.play(Move::Pass) {
            let plan = self.plan_with(&passed, 1 - pivot, effort, control);
            let outlook = plan.outlook.opposite();
            return Plan { outlook, moves: vec![(Move::Pass, outlook)], ..plan };
        }
        let mut plan = None;
        self.crew().run(position, control, u64::MAX, Job::Plan(pivot, effort, &mut plan));
        plan.expect("even a stopped search has a plan")
    }

    /// How sure a selective search on `rung` is of each branch that it skips, from 0 to 1.
    pub(crate) fn confidence(rung: u32) -> f64 {
        CERTAINTY[rung as usize]
    }

    /// What the last selective search of `position` left in the table: a likely bound, which may
    /// be far from the value, and the move that looked good.
    #[cfg(feature = "worker")]
    pub(crate) fn hint(&self, position: &Position) -> Option<Estimate> {
        if let Ok(passed) = position.play(Move::Pass) {
            return Some(Estimate { discs: -self.hint(&passed)?.discs, best: Some(Move::Pass) });
        }
        let hint = self
            .tables
            .hints
            .get(&super::tables::Key::new(position.board(), position.size()))
            .filter(|_| !position.is_over())?;
        Some(Estimate { discs: hint.value.even_discs(), best: Move::placing(hint.square) })
    }

    /// The threads that it may use.
    pub(crate) fn threads(&self) -> usize {
        self.caches.len()
    }

    /// All its threads, ready to search.
    pub(crate) fn crew(&mut self) -> Crew<'_> {
        self.tables.grow_older();
        Crew {
            kernel: self.kernel,
            tables: &self.tables,
            caches: &mut self.caches,
            graph: &self.graph,
            weights: self.weights.as_ref().map(|own| &own[0]),
            costs: self.costs.as_ref().map(|own| &own[0]),
        }
    }
}

#[test]
fn tables_that_no_machine_has_room_for_are_an_error() {
    let options = SolverOptions { hash_bytes: 1 << 62, ..Default::default() };
    assert!(matches!(Solver::new(&options), Err(SolverError::OutOfMemory(_))));
}

#[test]
fn solvers_that_share_their_memory_find_each_others_proofs_and_lookahead() {
    let options =
        SolverOptions { threads: NonZeroUsize::MIN, hash_bytes: 1 << 22, ..Default::default() };
    let small = crate::game::naive::positions(1, 16..=16).find(|it| it.size() == Size::Eight);
    let (small, large) = (small.unwrap(), "f5d6c3d3c4f4f6f3e6e7d7c5".parse().unwrap());
    let efforts = Solver::sharing(&options, 2).unwrap().into_iter().map(|mut solver| {
        let control = Control::default();
        solver.plan(&large, -30, 100_000, &control);
        (control.nodes(), solver.solve(&small, Goal::EXACT, &Control::default()))
    });
    let [(looked, first), (looked_again, second)] = Vec::from_iter(efforts)[..] else { panic!() };
    assert!(looked > 90_000 && first.nodes > 0 && first.bounds == second.bounds);
    assert_eq!((looked_again, second.nodes), (0, 0));
}
