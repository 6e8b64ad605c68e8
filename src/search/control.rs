//! Watching and stopping a search from outside.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Instant,
};

use super::Journal;

/// Counts a search's nodes and stops it, on request or when a budget is spent.
///
/// Clones share one state, and several searches may draw on it in turn.
#[derive(Clone, Debug)]
pub struct Control(Arc<State>);

#[derive(Debug)]
struct State {
    cancelled: AtomicBool,
    nodes: AtomicU64,
    budget: u64,
    deadline: Option<Instant>,
    /// The control that this one is a part of.
    parent: Option<Control>,
    journal: Option<Journal>,
}

impl Default for Control {
    fn default() -> Self {
        Self::with_budget(u64::MAX)
    }
}

impl Control {
    /// A control that stops the search soon after `nodes` nodes.
    pub fn with_budget(nodes: u64) -> Self {
        Self::new(nodes, None, None)
    }

    /// A control for a part of the search, which stops soon after `nodes` nodes of its own, at
    /// `deadline`, or when this one stops. Its nodes count here too.
    pub(crate) fn part(&self, nodes: u64, deadline: Option<Instant>) -> Self {
        Self::new(nodes, deadline, Some(self.clone()))
    }

    fn new(budget: u64, deadline: Option<Instant>, parent: Option<Self>) -> Self {
        let (cancelled, nodes, journal) = Default::default();
        Self(Arc::new(State { cancelled, nodes, budget, deadline, parent, journal }))
    }

    /// As [`with_budget`](Self::with_budget), for a search that writes to `journal`.
    #[cfg(feature = "worker")]
    pub(crate) fn with_journal(budget: u64, journal: Journal) -> Self {
        let (cancelled, nodes, deadline, parent) = Default::default();
        Self(Arc::new(State { cancelled, nodes, budget, deadline, parent, journal: Some(journal) }))
    }

    #[inline(always)]
    pub(crate) fn journal(&self) -> Option<&Journal> {
        self.0.journal.as_ref()
    }

    /// Its own state, and that of each control that it is a part of.
    fn states(&self) -> impl Iterator<Item = &State> {
        std::iter::successors(Some(&*self.0), |state| state.parent.as_ref().map(|above| &*above.0))
    }

    /// Stops the search within a few milliseconds.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.states().any(|state| state.cancelled.load(Relaxed))
    }

    /// Whether it was cancelled or its budget is spent.
    pub fn is_stopped(&self) -> bool {
        self.states().any(|state| {
            state.cancelled.load(Relaxed)
                || state.nodes.load(Relaxed) >= state.budget
                || state.deadline.is_some_and(|deadline| Instant::now() >= deadline)
        })
    }

    /// The nodes searched so far. It lags a running search by a few milliseconds.
    pub fn nodes(&self) -> u64 {
        self.0.nodes.load(Relaxed)
    }

    pub(super) fn add_nodes(&self, nodes: u64) {
        self.states().for_each(|state| _ = state.nodes.fetch_add(nodes, Relaxed));
    }
}

#[test]
fn a_part_counts_in_the_whole_and_stops_with_it_but_not_the_reverse() {
    let whole = Control::with_budget(100);
    let [first, second] = [60; 2].map(|nodes| whole.part(nodes, None));
    first.add_nodes(60);
    assert!(first.is_stopped() && !second.is_stopped() && !whole.is_stopped());
    assert!(whole.part(1, Some(Instant::now())).is_stopped());
    second.add_nodes(40);
    assert!(second.is_stopped() && !second.is_cancelled());
    assert_eq!((whole.nodes(), second.nodes()), (100, 40));
    whole.cancel();
    assert!(second.is_cancelled());
}
