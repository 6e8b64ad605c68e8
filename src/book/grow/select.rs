//! The two ways of choosing the next leaf to expand.

use super::graph::{Edge, Graph, Node, NodeId};

/// The discs of bonus in Monte Carlo tree search, before the factor that shrinks with visits.
const EXPLORATION: f32 = 3.0;

/// In drop-out expansion, the plies that a line is made to wait for each disc that a move of it
/// loses: a move by the opponent, and one by the side that plays from the book. Lincke has that side
/// play only best moves. A high price does nearly the same, and goes on when those are solved.
const OPPONENT_PRICE: f32 = 1.0;
const OWN_PRICE: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Monte Carlo tree search by upper confidence bounds, with a search in place of the playout.
    Mcts,
    /// The leaf that is soonest reached by an opponent who wants to leave the book cheaply.
    Dropout,
}

/// What the methods know about the leaves below a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Priorities {
    /// One more than the expansions at and below it, each counted once for each way to it.
    visits: f32,
    /// The mean of the scores that those found, for its side to move.
    mean: f32,
    /// The price of the cheapest leaf that is free to expand, if the book's side is to move and if
    /// the opponent is. It is infinite if there is none.
    prices: [f32; 2],
}

/// Who is to move after `edge`, if `role` is before it: 0 is the book's side and 1 the opponent.
fn role_after(edge: Edge, role: usize) -> usize {
    if edge.sign < 0.0 { 1 - role } else { role }
}

/// The price of the cheapest leaf beyond `edge` of `node`, where `role` is to move.
fn price(graph: &Graph, node: &Node, edge: Edge, role: usize) -> f32 {
    let loss = (node.score.discs - graph.worth(edge)) as f32;
    let beyond = graph[edge.child].priorities.prices[role_after(edge, role)];
    1.0 + [OWN_PRICE, OPPONENT_PRICE][role] * loss + beyond
}

/// How much `edge` of `node` deserves a visit. Its worth is taken halfway between the mean, which is
/// steady, and the minimax score, which is quick to see a refutation.
fn upper_bound(graph: &Graph, node: &Node, edge: Edge) -> f32 {
    let Priorities { visits, mean, .. } = graph[edge.child].priorities;
    let worth = (edge.sign * mean + graph.worth(edge) as f32) / 2.0;
    worth + EXPLORATION * (node.priorities.visits.ln() / visits).sqrt()
}

impl Priorities {
    pub fn of_leaf(node: &Node) -> Self {
        let price = if node.is_busy || node.is_solved() { f32::INFINITY } else { 0.0 };
        Self { visits: 1.0, mean: node.score.discs as f32, prices: [price; 2] }
    }

    /// Those of `node`, whose children's are up to date.
    pub fn of(graph: &Graph, node: &Node) -> Self {
        if node.edges.is_empty() || node.is_solved() {
            return Self::of_leaf(node);
        }
        let (mut visits, mut sum) = (1.0, node.score.discs as f32);
        for edge in &node.edges {
            let child = graph[edge.child].priorities;
            // A move that has had no second look was scored, but not chosen.
            let chosen = child.visits - 1.0;
            (visits, sum) = (visits + chosen, sum + chosen * edge.sign * child.mean);
        }
        let cheapest = |role| {
            node.edges.iter().map(|&it| price(graph, node, it, role)).fold(f32::INFINITY, f32::min)
        };
        Self { visits: visits + 1.0, mean: sum / visits, prices: [0, 1].map(cheapest) }
    }
}

impl Method {
    /// The leaf below `root` to expand on its `turn`, unless all are solved or busy.
    pub(super) fn leaf(self, graph: &Graph, root: NodeId, turn: u64) -> Option<NodeId> {
        let is_open = |id: NodeId| graph[id].priorities.prices[0].is_finite();
        // The book is for both colours, which take turns.
        let (mut id, mut role) = (is_open(root).then_some(root)?, (turn % 2) as usize);
        loop {
            let node = &graph[id];
            let merit = |edge: Edge| match self {
                Self::Mcts => upper_bound(graph, node, edge),
                Self::Dropout => -price(graph, node, edge, role),
            };
            let open = node.edges.iter().copied().filter(|edge| is_open(edge.child));
            let Some(edge) = open.max_by(|&a, &b| merit(a).total_cmp(&merit(b))) else {
                return Some(id);
            };
            (id, role) = (edge.child, role_after(edge, role));
        }
    }
}
