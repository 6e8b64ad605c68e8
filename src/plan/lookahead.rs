//! Looking ahead for the cheapest proof: a best-first search over predicted costs.
//!
//! One loop grows the graph: select a move, expand the question below it, and back up. A *step* is
//! one expansion. Each goes where it may change the result most: into the dear parts of the cheapest
//! plan so far, and into the moves whose prices are close to that plan's. Any number of threads may
//! run the loop below one question at once.

use super::{
    Graph, Outlook,
    node::{Edge, Next, Node, Question, Summary},
};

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
    fn predict(&self, question: Question, squares: u64, breadth: Breadth) -> (Vec<Edge>, u64);

    /// The outlook of the move to `square`, if a proof settles it.
    fn proven(&self, question: Question, square: u8) -> Option<Outlook>;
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
        let open = |node: &mut Node| {
            let open = node.edges.iter().filter(|edge| !edge.is_closed());
            Vec::from_iter(open.map(|edge| edge.square))
        };
        for square in self.graph.with(question, open).unwrap_or_default() {
            let (child, has_passed) = question.after(square);
            if let Some(below) = self.graph.with(child, |node| node.summary()) {
                self.graph.with(question, |node| {
                    node.hear(square, seen_from_above(below, has_passed), false);
                    node.back_up();
                });
            }
        }
    }

    /// The moves of `question` as they now look. With [`Breadth::All`] it is every legal one.
    pub fn root(&mut self, question: Question, breadth: Breadth, visit: Visit) -> Root {
        let read = |node: &mut Node| {
            let Summary { effort, is_closed, .. } = node.summary();
            let moves = node.edges.iter().map(|edge| (edge.square.into(), edge.outlook()));
            (Root { moves: moves.collect(), effort, is_closed }, node.hidden)
        };
        loop {
            let (root, hidden) = self.enter(question, breadth, visit, read).0;
            if breadth == Breadth::Contenders || hidden == 0 {
                return root;
            }
            self.widen(question, hidden);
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
        let start = self.steps;
        let (mut summary, is_new) =
            self.enter(question, Breadth::Contenders, visit, |node| node.summary());
        let again = if is_new { before.saturating_mul(2).min(REGROWTH_MAX) } else { 0 };
        let end = start + u64::from(steps.max(again));
        while self.steps < end {
            let left = (end - self.steps) as u32;
            // The node may be displaced at any time. What is known of it then still goes up.
            let Some(next) = self.graph.with(question, |node| node.select(left)) else { break };
            let updated = match next {
                Next::Nothing => return (Summary { is_closed: true, ..summary }, is_new),
                Next::Widen(hidden) => self.widen(question, hidden),
                Next::Below { square, steps, before } => {
                    let ((child, has_passed), start) = (question.after(square), self.steps);
                    let (below, is_new) = self.descend(child, steps, before, visit);
                    self.graph.with(question, |node| {
                        node.effort = node.effort.saturating_add((self.steps - start) as u32);
                        node.hear(square, seen_from_above(below, has_passed), is_new);
                        node.back_up();
                        node.summary()
                    })
                }
            };
            summary = updated.unwrap_or(summary);
        }
        (summary, is_new)
    }

    /// Calls `read` on the node of `question`, up to date with the proofs, and says whether it is new.
    fn enter<T>(
        &mut self,
        question: Question,
        breadth: Breadth,
        Visit(visit): Visit,
        read: impl Fn(&mut Node) -> T,
    ) -> (T, bool) {
        let known = self.graph.with(question, |node| {
            if std::mem::replace(&mut node.visit, visit) != visit {
                self.credit(node);
            }
            read(node)
        });
        if let Some(known) = known {
            return (known, false);
        }
        let (edges, hidden) = self.source.predict(question, u64::MAX, breadth);
        let mut node = Node::new(question, edges, hidden, visit);
        let result = read(&mut node);
        self.graph.insert(node);
        self.steps += 1;
        (result, true)
    }

    /// Makes free those moves of `node` that have been proved.
    fn credit(&self, node: &mut Node) {
        let mut is_changed = false;
        for edge in node.edges.iter_mut().filter(|edge| edge.outlook().nodes > 0.0) {
            if let Some(outlook) = self.source.proven(node.question, edge.square) {
                (*edge, is_changed) = (Edge::new(edge.square, outlook, true), true);
            }
        }
        if is_changed {
            node.back_up();
        }
    }

    fn widen(&mut self, question: Question, hidden: u64) -> Option<Summary> {
        let (edges, _) = self.source.predict(question, hidden, Breadth::All);
        self.steps += 1;
        self.graph.with(question, |node| {
            node.widen(&edges);
            node.summary()
        })
    }
}

/// The summary of the question after a move, for the side that made the move.
fn seen_from_above(below: Summary, has_passed: bool) -> Summary {
    if has_passed { below } else { Summary { outlook: below.outlook.opposite(), ..below } }
}
