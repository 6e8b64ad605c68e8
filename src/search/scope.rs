//! Parts of a search that can be called off while the rest goes on.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

/// The work below a shared node, or on a move that has a budget. Scopes nest, and every thread that
/// works inside one stops when it, or one around it, is closed. A closed scope stays closed.
pub(super) struct Scope {
    outer: Option<Arc<Self>>,
    budget: u64,
    spent: AtomicU64,
    is_closed: AtomicBool,
}

impl Scope {
    /// A scope inside `outer` that closes once `budget` nodes have been charged to it.
    pub fn new(outer: Option<Arc<Self>>, budget: u64) -> Arc<Self> {
        Arc::new(Self { outer, budget, spent: 0.into(), is_closed: false.into() })
    }

    /// It and the scopes around it.
    #[inline(always)]
    fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |scope| scope.outer.as_deref())
    }

    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    /// Whether it, or a scope around it, is closed.
    #[inline(always)]
    pub fn is_pointless(&self) -> bool {
        self.outwards().any(|scope| scope.is_closed.load(Relaxed))
    }

    /// Whether it is `other` or lies inside it.
    pub fn is_within(&self, other: &Self) -> bool {
        self.outwards().any(|scope| std::ptr::eq(scope, other))
    }

    /// Counts `nodes` against its budget and those around it.
    pub fn charge(&self, nodes: u64) {
        for scope in self.outwards().filter(|scope| scope.budget != u64::MAX) {
            if scope.spent.fetch_add(nodes, Relaxed) + nodes >= scope.budget {
                scope.close();
            }
        }
    }
}

#[test]
fn a_spent_budget_closes_its_scope_and_those_inside_it_but_not_those_around_it() {
    let outer = Scope::new(None, 100);
    let middle = Scope::new(Some(outer.clone()), 10);
    let inner = Scope::new(Some(middle.clone()), u64::MAX);
    let pointless = || [&outer, &middle, &inner].map(|scope| scope.is_pointless());
    inner.charge(9);
    assert_eq!(pointless(), [false; 3]);
    inner.charge(1);
    assert_eq!(pointless(), [false, true, true]);
    outer.charge(90);
    assert_eq!(pointless(), [true; 3]);
    assert!(inner.is_within(&outer) && !outer.is_within(&inner));
}
