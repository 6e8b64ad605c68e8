//! Growing a book: choose a leaf of its graph, search each of that leaf's moves, and back the
//! scores up. Every thread does that in turn, on its own leaf.
//!
//! All that the methods need follows from the scores in the book, so either can go on from where
//! any earlier growth stopped.

mod graph;
mod select;

use std::{
    num::NonZeroUsize,
    sync::{Condvar, Mutex, MutexGuard},
    thread,
    time::{Duration, Instant},
};

use super::searcher::Searcher;
use crate::{
    game::Position,
    search::{Control, Solver, SolverError, SolverOptions},
    store::{BookInfo, BookKind, Store, StoreError, StoredScore, past_pass},
};
use graph::{Graph, NodeId};
pub(crate) use select::Method;

/// The time between two saves, and so the most work that a crash loses.
const SAVE_EVERY: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);

/// What to grow.
#[derive(Clone, Copy)]
pub(crate) struct Growth<'a> {
    pub name: &'a str,
    /// The positions to grow from, which take turns.
    pub roots: &'a [Position],
    pub method: Method,
    /// The plies that a promising leaf is searched to.
    pub depth: u32,
    /// The most leaves to expand.
    pub expansions: u64,
}

/// How a growth stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Grown {
    pub positions: u64,
    /// Those that this growth has added.
    pub added: u64,
    pub expansions: u64,
    /// Whether every line from every root has reached a solved position.
    pub is_complete: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum GrowError {
    #[error("the book `{0}` was imported, so it cannot grow; choose another --name")]
    Imported(String),
    #[error(transparent)]
    Solver(#[from] SolverError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// The graph, and whose turn it is.
struct State {
    graph: Graph,
    roots: Vec<NodeId>,
    /// The leaves that have been taken, and those of them that are still being searched.
    taken: u64,
    busy: u64,
}

struct Shared<'a> {
    growth: Growth<'a>,
    state: Mutex<State>,
    /// Signalled when a thread gives its leaf back.
    returned: Condvar,
}

impl Shared<'_> {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no thread panics")
    }

    /// Takes the next leaf, and waits for one if others have them all. `None` when none is left.
    fn take(&self) -> Option<(NodeId, MutexGuard<'_, State>)> {
        let mut state = self.lock();
        while state.taken < self.growth.expansions {
            let (count, turn) = (state.roots.len() as u64, state.taken);
            let mut roots = (0..count).map(|step| state.roots[((turn + step) % count) as usize]);
            let leaf =
                roots.find_map(|root| self.growth.method.leaf(&state.graph, root, turn / count));
            if let Some(leaf) = leaf {
                state.graph.set_busy(leaf, true);
                (state.taken, state.busy) = (turn + 1, state.busy + 1);
                return Some((leaf, state));
            } else if state.busy == 0 {
                break;
            }
            state = self.returned.wait(state).expect("no thread panics");
        }
        None
    }

    /// Expands leaves until there is none or the search is stopped.
    fn work(&self, mut searcher: Searcher) -> Result<(), StoreError> {
        while !searcher.control.is_stopped() {
            let Some((leaf, state)) = self.take() else { break };
            let (new, best_known) = state.graph.new_children(leaf);
            drop(state);
            let found = searcher.children(&new, best_known);
            let mut state = self.lock();
            match &found {
                Ok(Some(scores)) => state.graph.expand(leaf, scores),
                _ => {
                    state.graph.set_busy(leaf, false);
                    state.taken -= 1;
                }
            }
            state.busy -= 1;
            self.returned.notify_all();
            found?;
        }
        Ok(())
    }
}

/// Grows a book until `control` stops it, with a solver for each of the threads in `options`.
/// `progress` is told how it stands several times a second.
pub(crate) fn grow(
    store: &Store,
    growth: Growth,
    options: &SolverOptions,
    control: &Control,
    progress: impl Fn(Grown),
) -> Result<Grown, GrowError> {
    let found = store.transaction().books()?.into_iter().find(|book| book.name == growth.name);
    let mut book = found.unwrap_or_else(|| BookInfo::new(growth.name, BookKind::Grown));
    if book.kind() != BookKind::Grown {
        return Err(GrowError::Imported(book.name));
    }
    let hash_bytes = options.hash_bytes / options.threads.get() as u64;
    let each = SolverOptions { threads: NonZeroUsize::MIN, hash_bytes, ..options.clone() };
    let solvers = (0..options.threads.get()).map(|_| Solver::new(&each));
    let mut solvers = solvers.collect::<Result<Vec<_>, _>>()?;

    let mut graph = Graph::load(store.book_scores(&book))?;
    let (before, depth, mut roots) = (graph.len(), growth.depth, Vec::new());
    for root in growth.roots.iter().map(|root| past_pass(root).0.canonical().0) {
        // A root's own score lasts only until it is expanded, so the least search will do.
        let control = &Control::default();
        let score =
            Searcher { store, solver: &mut solvers[0], depth, control }.first_look(&root)?;
        roots.push(graph.add(root, score));
    }
    let state = Mutex::new(State { graph, roots, taken: 0, busy: 0 });
    let shared = &Shared { growth, state, returned: Condvar::new() };
    let standing = || {
        let State { graph, roots, taken, busy } = &*shared.lock();
        let (positions, is_complete) = (graph.len(), roots.iter().all(|&it| graph[it].is_solved()));
        Grown { positions, added: positions - before, expansions: taken - busy, is_complete }
    };
    let mut save = || {
        let mut state = shared.lock();
        let changed: Vec<(Position, StoredScore)> = state.graph.take_changes();
        (book.positions, book.depth) = (state.graph.len(), depth);
        drop(state);
        store.save_growth(&book, changed)
    };

    // A failure in one thread stops the others, and leaves the caller's control as it was.
    let control = &control.part(u64::MAX, None);
    let worked = thread::scope(|scope| {
        let workers = Vec::from_iter(solvers.iter_mut().map(|solver| {
            let searcher = Searcher { store, solver, depth, control };
            scope.spawn(move || shared.work(searcher).inspect_err(|_| control.cancel()))
        }));
        let mut saved = Instant::now();
        while !workers.iter().all(thread::ScopedJoinHandle::is_finished) {
            thread::sleep(POLL);
            progress(standing());
            if saved.elapsed() >= SAVE_EVERY {
                save().inspect_err(|_| control.cancel())?;
                saved = Instant::now();
            }
        }
        workers.into_iter().try_for_each(|worker| worker.join().expect("no thread panics"))
    });
    save().and(worked)?;
    Ok(standing())
}
