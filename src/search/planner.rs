//! Looking ahead for the cheapest proof: a best-first search over predicted costs.
//!
//! The planner grows a tree of questions whose leaves have the cost model's outlooks, and backs
//! those up. Each step goes where it may change the result most: into the dear parts of the
//! cheapest plan so far, and into the moves whose prices are close to that plan's. A thread keeps
//! its tree, so the choice at one node starts from what was seen for the nodes above it.

use super::{
    predictor::Predictor,
    tables::{Key, Tables},
};
use crate::{
    eval::{COSTS_MIN, Failures, Outlook},
    game::Board,
    kernel::with_kernel,
};

/// A move with no effort yet counts as having had this much, which favours depth over breadth.
const HEAD_START: f64 = 2.0;

/// The bytes of a node with a usual number of moves.
const NODE_BYTES: u64 = (size_of::<Node>() + 10 * size_of::<Edge>() + size_of::<u32>()) as u64;

/// A tree has room for at least this many nodes, however small the tables are, and at most this.
const CAPACITY: [u64; 2] = [1 << 8, 1 << 24];

/// A move, with its outlook for the side that makes it.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub outlook: Outlook,
    /// The nodes that have been added below it.
    effort: u32,
    pub square: u8,
    /// Whether there is nothing to learn by looking below it.
    is_closed: bool,
}

/// A question whose moves have been predicted. Its mover has at least one.
#[derive(Clone, Copy)]
struct Node {
    key: Key,
    board: Board,
    pivot: i32,
    /// Where its moves are among the tree's edges, by rising price.
    first: u32,
    len: u32,
    /// The nodes that have been added below it, and itself.
    effort: u32,
    /// The visit to the tree in which it last consulted the proof table.
    visit: u32,
    outlook: Outlook,
}

/// One thread's lookahead. Transpositions share a node.
#[derive(Clone)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// By hash, the last node that was added. It may be stale, so whoever reads it compares keys.
    index: Vec<u32>,
    capacity: usize,
    visit: u32,
}

impl Tree {
    /// An empty tree that will take up to about `bytes`.
    pub fn new(bytes: u64) -> Self {
        let capacity = (bytes / NODE_BYTES).clamp(CAPACITY[0], CAPACITY[1]) as usize;
        Self { nodes: Vec::new(), edges: Vec::new(), index: Vec::new(), capacity, visit: 0 }
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
    }

    fn slot(&self, key: &Key) -> usize {
        ((u128::from(key.hash) * self.index.len() as u128) >> 64) as usize
    }

    fn find(&self, key: &Key, pivot: i32) -> Option<usize> {
        let place = *self.index.get(self.slot(key))? as usize;
        self.nodes.get(place).filter(|node| node.key == *key && node.pivot == pivot).map(|_| place)
    }

    fn edges_of(&mut self, place: usize) -> &mut [Edge] {
        let Node { first, len, .. } = self.nodes[place];
        &mut self.edges[first as usize..][..len as usize]
    }

    /// Sorts the moves of a node, and sets its outlook from theirs.
    fn back_up(&mut self, place: usize) {
        let edges = self.edges_of(place);
        edges.sort_by(|a, b| a.outlook.price().total_cmp(&b.outlook.price()));
        let outlook = Outlook::of_ordered(edges.iter().map(|edge| edge.outlook));
        self.nodes[place].outlook = outlook;
    }

    /// The move of a node that has had the least effort for what depends on it.
    fn most_neglected(&mut self, place: usize) -> Option<usize> {
        let whole = self.nodes[place].outlook;
        let edges = self.edges_of(place);
        let (lowest_price, mut failures) = (edges[0].outlook.price(), Failures::default());
        let (mut best, mut highest) = (None, 0.0);
        for (i, edge) in edges.iter().enumerate() {
            let as_part = failures.chance() * edge.outlook.nodes;
            failures.then(edge.outlook.chance);
            let closeness = lowest_price / edge.outlook.price();
            let as_rival = whole.chance * whole.nodes * closeness * closeness;
            let neglect = as_part.max(as_rival) / (f64::from(edge.effort) + HEAD_START);
            if neglect > highest && !edge.is_closed {
                (best, highest) = (Some(i), neglect);
            }
        }
        best
    }
}

/// A thread's tree, with what it grows from.
pub(super) struct Planner<'a> {
    pub predictor: Predictor<'a>,
    tables: &'a Tables,
    tree: &'a mut Tree,
    /// The node that was last opened.
    root: usize,
    /// The nodes that it has added to the tree, and their moves.
    steps: u64,
    predictions: u64,
    reported: u64,
}

impl<'a> Planner<'a> {
    pub fn new(predictor: Predictor<'a>, tables: &'a Tables, tree: &'a mut Tree) -> Self {
        Self { predictor, tables, tree, root: 0, steps: 0, predictions: 0, reported: 0 }
    }

    /// The moves that have been predicted since the last call.
    pub fn take_nodes(&mut self) -> u64 {
        self.predictions - std::mem::replace(&mut self.reported, self.predictions)
    }

    /// The nodes that it has added to the tree, and the moves that it has predicted.
    pub fn totals(&self) -> (u64, u64) {
        (self.steps, self.predictions)
    }

    /// Makes the question at `pivot` about `board`, which has a legal move, the root of what
    /// follows, and returns its outlook.
    pub fn open(&mut self, board: Board, pivot: i32) -> Outlook {
        if self.tree.nodes.len() >= self.tree.capacity {
            self.tree.clear();
        }
        self.tree.visit = self.tree.visit.wrapping_add(1);
        self.root = self.node(board, pivot).0;
        self.tree.nodes[self.root].outlook
    }

    /// The nodes that the tree has had below the root.
    pub fn effort(&self) -> u32 {
        self.tree.nodes[self.root].effort
    }

    /// The most effort that a root can have.
    pub fn capacity(&self) -> u32 {
        self.tree.capacity as u32
    }

    /// Makes room for `steps` more nodes, if need be by starting afresh from the root.
    pub fn reserve(&mut self, steps: u32) {
        if self.tree.nodes.len() + steps as usize > self.tree.capacity {
            let Node { board, pivot, .. } = self.tree.nodes[self.root];
            self.tree.clear();
            self.open(board, pivot);
        }
    }

    /// The root's moves, by rising price.
    pub fn moves(&mut self) -> &[Edge] {
        self.tree.edges_of(self.root)
    }

    /// Adds up to `steps` nodes below the root. It is `false` if there is no room or nothing to add.
    pub fn grow(&mut self, steps: u32) -> bool {
        let room = self.tree.capacity.saturating_sub(self.tree.nodes.len());
        room > 0 && self.grow_below(self.root, steps.min(room as u32))
    }

    /// Spends `steps` below a node, and says whether more could be.
    fn grow_below(&mut self, place: usize, mut steps: u32) -> bool {
        while steps > 0 {
            let Some(i) = self.tree.most_neglected(place) else { return false };
            let Node { board, pivot, .. } = self.tree.nodes[place];
            let Edge { square, effort, .. } = self.tree.edges_of(place)[i];
            // A large subtree takes many steps at once, which spares most walks down to it.
            let share = (effort / 4).clamp(1, steps);
            let child = board.after(square.into(), board.flips(square.into()));
            let must_pass = child.moves(self.predictor.size) == 0;
            let (below, is_new) =
                if must_pass { self.node(child.passed(), pivot) } else { self.node(child, -pivot) };
            let is_closed = !self.grow_below(below, share - u32::from(is_new));
            let Node { outlook, effort: known, .. } = self.tree.nodes[below];
            let outlook = if must_pass { outlook } else { outlook.opposite() };
            let effort = known.max(effort.saturating_add(share));
            self.tree.edges_of(place)[i] = Edge { outlook, effort, square, is_closed };
            self.tree.back_up(place);
            self.tree.nodes[place].effort = self.tree.nodes[place].effort.saturating_add(share);
            steps -= share;
        }
        true
    }

    /// The place of a question's node, up to date with the proof table, and whether it is new.
    fn node(&mut self, board: Board, pivot: i32) -> (usize, bool) {
        let key = Key::new(board, self.predictor.size);
        let Some(place) = self.tree.find(&key, pivot) else {
            return (self.add(key, board, pivot), true);
        };
        if self.tree.nodes[place].visit != self.tree.visit {
            self.refresh(place);
        }
        (place, false)
    }

    fn add(&mut self, key: Key, board: Board, pivot: i32) -> usize {
        let (size, tables, tree) = (self.predictor.size, self.tables, &mut *self.tree);
        let first = tree.edges.len();
        let is_leaf = board.empty(size).count_ones() <= COSTS_MIN + 1;
        let (kernel, mut keys) = (self.predictor.kernel, [key; 64]);
        self.predictor.for_each_move(board, pivot, &mut |square, child, outlook| {
            let key = &mut keys[(tree.edges.len() - first) % 64];
            *key = Key::new(child, size);
            with_kernel!(kernel, kernel => tables.proofs.prefetch(kernel, key));
            let is_closed = is_leaf || outlook.nodes == 0.0;
            tree.edges.push(Edge { outlook, effort: 0, square: square as u8, is_closed });
        });
        for (edge, key) in tree.edges[first..].iter_mut().zip(&keys) {
            credit_proof(edge, tables, key, pivot);
        }
        let (place, len) = (tree.nodes.len(), (tree.edges.len() - first) as u32);
        let (outlook, visit) = (tree.edges[first].outlook, tree.visit);
        let first = first as u32;
        tree.nodes.push(Node { key, board, pivot, first, len, effort: 1, visit, outlook });
        tree.index.resize(2 * tree.capacity, 0);
        let slot = tree.slot(&key);
        tree.index[slot] = place as u32;
        tree.back_up(place);
        self.steps += 1;
        self.predictions += u64::from(len);
        place
    }

    /// Takes in what has been proved, or seen from other roots, about the moves of a node.
    fn refresh(&mut self, place: usize) {
        let Node { board, pivot, first, len, .. } = self.tree.nodes[place];
        for i in first as usize..(first + len) as usize {
            let mut edge = self.tree.edges[i];
            let child = board.after(edge.square.into(), board.flips(edge.square.into()));
            let key = Key::new(child, self.predictor.size);
            if let Some(below) = self.tree.find(&key, -pivot).filter(|_| !edge.is_closed) {
                let below = &self.tree.nodes[below];
                (edge.outlook, edge.effort) = (below.outlook.opposite(), below.effort);
            }
            credit_proof(&mut edge, self.tables, &key, pivot);
            self.tree.edges[i] = edge;
        }
        self.tree.nodes[place].visit = self.tree.visit;
        self.tree.back_up(place);
    }
}

/// Makes a move free if the table settles it. `child` is the board that it leads to.
fn credit_proof(edge: &mut Edge, tables: &Tables, child: &Key, pivot: i32) {
    if let Some(bound) = tables.proofs.get(child).and_then(|proof| proof.answer(-pivot)) {
        (edge.outlook, edge.is_closed) = (Outlook::settled(-bound > pivot, -bound), true);
    }
}
