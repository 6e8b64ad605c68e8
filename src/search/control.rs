//! Watching and stopping a search from outside.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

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
}

impl Default for Control {
    fn default() -> Self {
        Self::with_budget(u64::MAX)
    }
}

impl Control {
    /// A control that stops the search soon after `nodes` nodes.
    pub fn with_budget(nodes: u64) -> Self {
        Self(Arc::new(State { cancelled: false.into(), nodes: 0.into(), budget: nodes }))
    }

    /// Stops the search within a few milliseconds.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// Whether it was cancelled or its budget is spent.
    pub fn is_stopped(&self) -> bool {
        self.is_cancelled() || self.nodes() >= self.0.budget
    }

    /// The nodes searched so far. It lags a running search by a few milliseconds.
    pub fn nodes(&self) -> u64 {
        self.0.nodes.load(Relaxed)
    }

    pub(super) fn add_nodes(&self, nodes: u64) {
        self.0.nodes.fetch_add(nodes, Relaxed);
    }
}
