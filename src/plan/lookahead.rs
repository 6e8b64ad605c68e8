//! Looking ahead for the cheapest proof: a best-first search over predicted costs.
//!
//! One loop grows the graph: select a move, expand the question below it, and back up. A *step* is
//! one expansion. Each goes where it may change the result most: into the dear parts of the cheapest
//! plan so far, and into the moves whose prices are close to that plan's. Any number of threads may
//! run the loop below one question at once.

use super::{
    Costs, Graph, Outlook,
    graph::Slot,
    node::{Edges, Next, Node, Question, Summary},
};
use crate::game::Board;

/// A move whose node has been displaced gets twice its earlier steps at once, so that it learns
/// something new, but no more than this. So a lookahead goes on deepening when its graph is full.
const REGROWTH_MAX: u32 = 256;

/// A lookahead gains little once it has filled its graph this many times.
const TURNOVERS: f64 = 8.0;

/// Which moves of a question to predict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Breadth {
    /// Where a few moves should suffice, the others may be left out.
    Contenders,
    All,
}

/// What the lookahead is told about single moves.
pub(crate) trait Source {
    /// The edges of those legal moves of `question` that are among `squares`, of which there is at
    /// least one, and the squares of any that it leaves out. It never leaves out all.
    fn predict(&mut self, question: Question, squares: u64, breadth: Breadth) -> (Edges, u64);

    /// The costs of the move of `question` that leads to `child`, if a proof settles it.
    fn proven(&self, question: Question, child: Board) -> Option<Costs>;
}

/// A spell of lookahead, during which each node looks for new proofs only once.
#[derive(Clone, Copy)]
pub(crate) struct Visit(u32);

/// What is known of the question that a lookahead starts from.
pub(crate) struct Root {
    /// By square and by rising price, for the side that makes them.
    pub moves: Vec<(u32, Outlook)>,
    /// The steps behind them.
    pub effort: u32,
    /// Whether there is nothing more to look at.
    pub is_closed: bool,
}

/// One thread's work on a [`Graph`].
pub(crate) struct Lookahead<'a, S> {
    graph: &'a Graph,
    pub source: S,
    /// Its steps: all of them, and those that the graph and the caller have been told of.
    steps: u64,
    ticked: u64,
    taken: u64,
}

impl<'a, S: Source> Lookahead<'a, S> {
    pub fn new(graph: &'a Graph, source: S) -> Self {
        Self { graph, source, steps: 0, ticked: 0, taken: 0 }
    }

    /// Its steps since the last call.
    pub fn take_steps(&mut self) -> u64 {
        self.steps - std::mem::replace(&mut self.taken, self.steps)
    }

    /// Begins a visit, in which proofs made since the last one are credited.
    pub fn visit(&mut self) -> Visit {
        Visit(self.graph.tick(self.steps - std::mem::replace(&mut self.ticked, self.steps)))
    }

    /// The steps below `question` beyond which most would go to growing displaced nodes again.
    pub fn useful_steps(&self, question: Question) -> f64 {
        TURNOVERS * self.graph.capacity(question) as f64
    }

    /// Takes in what has been seen below the moves of `question` from other roots.
    pub fn catch_up(&mut self, question: Question) {
        let slot = self.graph.slot(question);
        let edges = slot.with(|node| node.edges.clone()).unwrap_or_default();
        for edge in edges.iter().filter(|edge| !edge.is_closed()) {
            if let Some(below) = self.graph.slot(edge.below(question)).with(|node| node.summary()) {
                slot.with(|node| {
                    node.hear(edge.square, below, false);
                    node.back_up();
                });
            }
        }
    }

    /// The moves of `question` as they now look. With [`Breadth::All`] it is every legal one.
    pub fn root(&mut self, question: Question, breadth: Breadth, visit: Visit) -> Root {
        let read = |node: &mut Node| {
            let Summary { effort, is_closed, .. } = node.summary();
            let moves = node.edges.iter().map(|edge| (edge.square.into(), edge.costs().into()));
            (Root { moves: moves.collect(), effort, is_closed }, node.hidden)
        };
        let slot = self.graph.slot(question);
        loop {
            let (root, hidden) = self.enter(&slot, breadth, visit, |node, _| read(node)).0;
            if breadth == Breadth::Contenders || hidden == 0 {
                return root;
            }
            let edges = self.predict(question, hidden, Breadth::All).0;
            slot.with(|node| node.widen(&edges));
        }
    }

    /// Spends about `steps` below `question`, or fewer if there is nothing more to look at.
    pub fn grow(&mut self, question: Question, steps: u32, visit: Visit) {
        self.descend(question, steps, 0, visit);
    }

    /// Spends `steps` on `question`, which has had `before`, and says whether its node is new.
    fn descend(
        &mut self,
        question: Question,
        steps: u32,
        before: u32,
        visit: Visit,
    ) -> (Summary, bool) {
        let (slot, start) = (self.graph.slot(question), self.steps);
        // What a node has to say, and what to do with the steps that are left, if any.
        let turn =
            |node: &mut Node, left: u32| (node.summary(), (left > 0).then(|| node.select(left)));
        let with_regrowth = steps.max(before.saturating_mul(2).min(REGROWTH_MAX));
        let ((mut summary, mut next), is_new) =
            self.enter(&slot, Breadth::Contenders, visit, |node, is_new| {
                turn(node, if is_new { with_regrowth.saturating_sub(1) } else { steps })
            });
        let end = start + u64::from(if is_new { with_regrowth } else { steps });
        while let Some(action) = next.take() {
            let now = match action {
                Next::Nothing => return (Summary { is_closed: true, ..summary }, is_new),
                Next::Widen(hidden) => {
                    let edges = self.predict(question, hidden, Breadth::All).0;
                    slot.with(|node| {
                        node.widen(&edges);
                        turn(node, end.saturating_sub(self.steps) as u32)
                    })
                }
                Next::Below { square, question, steps, before } => {
                    let start = self.steps;
                    let (below, is_new) = self.descend(question, steps, before, visit);
                    slot.with(|node| {
                        node.effort = node.effort.saturating_add((self.steps - start) as u32);
                        node.hear(square, below, is_new);
                        node.back_up();
                        turn(node, end.saturating_sub(self.steps) as u32)
                    })
                }
            };
            // The node may be displaced at any time. What is known of it then still goes up.
            (summary, next) = now.unwrap_or((summary, None));
        }
        (summary, is_new)
    }

    /// Calls `read` on the node of `slot`, up to date with the proofs. Both learn whether it is new.
    #[inline(always)]
    fn enter<T>(
        &mut self,
        slot: &Slot,
        breadth: Breadth,
        Visit(visit): Visit,
        read: impl Fn(&mut Node, bool) -> T,
    ) -> (T, bool) {
        let known = slot.with(|node| {
            if std::mem::replace(&mut node.visit, visit) != visit {
                self.credit(node);
            }
            read(node, false)
        });
        if let Some(known) = known {
            return (known, false);
        }
        let moves = self.predict(slot.question, u64::MAX, breadth);
        let mut node = Node::new(slot.question, moves, visit);
        let result = read(&mut node, true);
        slot.insert(node);
        (result, true)
    }

    /// One step.
    #[inline(always)]
    fn predict(&mut self, question: Question, squares: u64, breadth: Breadth) -> (Edges, u64) {
        self.steps += 1;
        self.source.predict(question, squares, breadth)
    }

    /// Makes free those moves of `node` that have been proved.
    fn credit(&self, node: &mut Node) {
        let mut is_changed = false;
        for edge in node.edges.iter_mut().filter(|edge| !edge.costs().is_settled()) {
            if let Some(costs) = self.source.proven(node.question, edge.child(node.question)) {
                edge.settle(costs);
                is_changed = true;
            }
        }
        if is_changed {
            node.back_up();
        }
    }
}
