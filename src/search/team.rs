//! What the threads of one search share: the order to stop, and the nodes that are open to help.

use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError,
    atomic::{
        AtomicBool, AtomicU64, AtomicUsize,
        Ordering::{Acquire, Relaxed, Release},
    },
};

use super::{Control, Journal, scope::Scope, tables::Draft};
use crate::{eval::Eval, game::Board, kernel::Children, plan::Visit};

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    // A panic stops the team and is raised again by its scope, so nothing read here is ever used.
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The question that a shared node asks of each of its moves.
#[derive(Clone, Copy)]
pub(super) enum Task {
    Prove { pivot: i32 },
    Guess { pivot: Eval, draft: Draft },
    Look { pivot: i32, steps: u32, visit: Visit },
}

/// A move of a shared node.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub square: u32,
    pub board: Board,
    pub replies: u64,
}

impl Branch {
    /// The move to child `i`.
    #[inline(always)]
    pub fn of(children: &Children<64>, i: usize) -> Self {
        Self { square: children.square(i), board: children.board(i), replies: children.replies(i) }
    }
}

/// The moves of a shared node that have been searched. Values are in the units of its task.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// The highest value so far, and its move.
    pub best: Option<(i32, u32)>,
    pub finished: usize,
    pub has_cutoff: bool,
}

/// A node whose moves any thread may take.
pub(super) struct Split {
    pub task: Task,
    /// It is closed when a move passes the pivot.
    pub scope: Arc<Scope>,
    branches: Vec<Branch>,
    /// Idle threads join the open node with the highest appeal.
    appeal: usize,
    next: AtomicUsize,
    /// Threads inside it, not counting its owner.
    helpers: AtomicUsize,
    tally: Mutex<Tally>,
}

impl Split {
    /// A shared node whose owner is working within `outer`.
    pub fn new(
        task: Task,
        outer: Option<Arc<Scope>>,
        branches: Vec<Branch>,
        appeal: usize,
    ) -> Self {
        let (next, helpers, tally) = Default::default();
        Self { task, scope: Scope::new(outer, u64::MAX), branches, appeal, next, helpers, tally }
    }

    fn is_open(&self) -> bool {
        self.next.load(Relaxed) < self.branches.len() && !self.scope.is_pointless()
    }

    /// A move that no thread has taken.
    pub fn take(&self) -> Option<Branch> {
        self.branches.get(self.next.fetch_add(1, Relaxed)).copied()
    }

    /// Records the value of the move to `square`, and whether it passed the pivot.
    pub fn record(&self, value: i32, square: u32, is_cutoff: bool) {
        let mut tally = lock(&self.tally);
        tally.best = tally.best.max(Some((value, square)));
        tally.finished += 1;
        if is_cutoff {
            tally.has_cutoff = true;
            self.scope.close();
        }
    }

    /// The best value and its move, if one passed the pivot or every move has been searched.
    pub fn result(&self) -> Option<(i32, u32)> {
        let tally = lock(&self.tally);
        tally.best.filter(|_| tally.has_cutoff || tally.finished == self.branches.len())
    }

    pub fn has_helpers(&self) -> bool {
        self.helpers.load(Acquire) > 0
    }

    /// Ends a stay that began with [`Team::join`].
    pub fn leave(&self) {
        self.helpers.fetch_sub(1, Release);
    }
}

/// The shared nodes that one thread owns, outermost first, on a cache line of their own.
#[derive(Default)]
#[repr(align(128))]
struct Seat {
    /// The length of `splits`, to be read without the lock.
    count: AtomicUsize,
    splits: Mutex<Vec<Arc<Split>>>,
}

/// The threads of one search.
pub(super) struct Team<'a> {
    control: &'a Control,
    /// The nodes of this search alone: the control may count others too.
    nodes: AtomicU64,
    node_limit: u64,
    stopped: AtomicBool,
    seats: Vec<Seat>,
}

impl<'a> Team<'a> {
    /// A team of `threads` that stops with `control`, or after `nodes` of its own.
    pub fn new(control: &'a Control, nodes: u64, threads: usize) -> Self {
        Self {
            control,
            nodes: 0.into(),
            node_limit: nodes,
            stopped: control.is_stopped().into(),
            seats: (0..threads).map(|_| Seat::default()).collect(),
        }
    }

    /// Where nodes of `empties` are noted, if anybody is watching them.
    #[inline(always)]
    pub fn journal(&self, empties: u32) -> Option<&'a Journal> {
        self.control.journal().filter(|journal| journal.covers(empties))
    }

    pub fn size(&self) -> usize {
        self.seats.len()
    }

    #[inline(always)]
    pub fn is_alone(&self) -> bool {
        self.seats.len() == 1
    }

    #[inline(always)]
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// Stops the team when the result is dropped, even by a panic.
    pub fn stop_on_drop(&self) -> impl Drop {
        struct Guard<'a>(&'a AtomicBool);
        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                self.0.store(true, Relaxed);
            }
        }
        Guard(&self.stopped)
    }

    /// The nodes reported so far.
    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// Counts `nodes`, and stops the team if they were its last.
    pub fn add_nodes(&self, nodes: u64) {
        self.control.add_nodes(nodes);
        let total = self.nodes.fetch_add(nodes, Relaxed) + nodes;
        if self.control.is_stopped() || total >= self.node_limit {
            self.stopped.store(true, Relaxed);
        }
    }

    /// Opens `split` to the other threads.
    pub fn publish(&self, seat: usize, split: Arc<Split>) {
        let mut splits = lock(&self.seats[seat].splits);
        splits.push(split);
        self.seats[seat].count.store(splits.len(), Relaxed);
    }

    /// Closes the node that `seat` published last. No thread joins it after this.
    pub fn withdraw(&self, seat: usize) {
        let mut splits = lock(&self.seats[seat].splits);
        splits.pop();
        self.seats[seat].count.store(splits.len(), Relaxed);
    }

    /// Joins the most appealing open node, among those below `within` if that is given.
    pub fn join(&self, within: Option<&Split>) -> Option<Arc<Split>> {
        let suits = |split: &&Arc<Split>| {
            split.is_open() && within.is_none_or(|above| split.scope.is_within(&above.scope))
        };
        // A thread that has helpers already is less likely to have enough work for another.
        let appeal = |split: &&Arc<Split>| split.appeal.saturating_sub(split.helpers.load(Relaxed));
        let offers =
            self.seats.iter().filter(|seat| seat.count.load(Relaxed) > 0).filter_map(|seat| {
                let splits = seat.splits.try_lock().ok()?;
                Some((splits.iter().filter(suits).map(|split| appeal(&split)).max()?, seat))
            });
        let (_, seat) = offers.max_by_key(|&(appeal, _)| appeal)?;
        // Joining under the owner's lock keeps it from missing a helper as it withdraws the node.
        let splits = lock(&seat.splits);
        let split = splits.iter().filter(suits).max_by_key(appeal)?;
        split.helpers.fetch_add(1, Relaxed);
        Some(Arc::clone(split))
    }
}
