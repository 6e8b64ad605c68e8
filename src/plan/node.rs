//! One question of the lookahead with its moves, and the choice of where to look next.

use smallvec::SmallVec;

use super::{Costs, Failures, backup::lesser, is_likely};
use crate::game::{Board, Size};

/// A move with no effort yet counts as having had this many steps, which favours depth over breadth.
const HEAD_START: f64 = 2.0;

/// The steps below a node after which the moves that were left out are predicted too.
const WIDEN_AFTER: u32 = 16;

/// Is `board`, whose mover has a legal move, worth more than the odd `pivot`?
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Question {
    pub board: Board,
    pub size: Size,
    pub pivot: i32,
}

impl Question {
    #[inline(always)]
    pub fn empties(self) -> u32 {
        self.board.empty(self.size).count_ones()
    }
}

/// A move, with its costs for the side that makes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    costs: Costs,
    /// That of `costs`, which every choice and every sort reads.
    price: f64,
    flips: u64,
    /// The steps that have gone below it, or are on their way there in some thread.
    effort: u32,
    pub square: u8,
    /// Whether the other side then has no move.
    forces_pass: bool,
    /// Whether there is nothing to learn by looking below it.
    is_closed: bool,
}

/// The moves of a node. Most have few, and need no memory of their own.
pub(crate) type Edges = SmallVec<[Edge; 4]>;

impl Edge {
    /// The move to `square` that makes `flips` and leaves `replies`, which has not been looked below.
    /// If it `is_leaf`, or is settled, it never will be.
    #[inline(always)]
    pub fn new((square, flips, replies): (u32, u64, u64), costs: Costs, is_leaf: bool) -> Self {
        Self {
            costs,
            price: costs.price(),
            flips,
            effort: 0,
            square: square as u8,
            forces_pass: replies == 0,
            is_closed: is_leaf || costs.is_settled(),
        }
    }

    pub fn costs(&self) -> Costs {
        self.costs
    }

    pub(super) fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// The board that it leads to from that of `question`.
    pub(super) fn child(&self, question: Question) -> Board {
        question.board.after(self.square.into(), self.flips)
    }

    /// The question that it leads to, if it does not end the game.
    pub(super) fn below(&self, question: Question) -> Question {
        match self.forces_pass {
            true => Question { board: self.child(question).passed(), ..question },
            false => Question { board: self.child(question), pivot: -question.pivot, ..question },
        }
    }

    /// Takes in the `costs` that a proof has left it with.
    pub(super) fn settle(&mut self, costs: Costs) {
        (self.costs, self.price, self.is_closed) = (costs, costs.price(), true);
    }
}

/// What a node tells the one above it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub costs: Costs,
    pub effort: u32,
    pub is_closed: bool,
}

/// What to do next at a node.
pub(super) enum Next {
    /// Spend `steps` on the `question` below a move that has had `before`.
    Below {
        square: u8,
        question: Question,
        steps: u32,
        before: u32,
    },
    /// Predict the moves to these squares.
    Widen(u64),
    Nothing,
}

/// A question, some or all of whose moves have been predicted.
pub(super) struct Node {
    pub question: Question,
    /// By rising price. There is at least one.
    pub edges: Edges,
    /// The squares of the moves that were left out, since the others should suffice.
    pub hidden: u64,
    /// The steps that have been spent on it and below it.
    pub effort: u32,
    /// When it last took in what has been proved.
    pub visit: u32,
    costs: Costs,
}

impl Node {
    pub fn new(question: Question, (edges, hidden): (Edges, u64), visit: u32) -> Self {
        let costs = edges[0].costs;
        let mut node = Self { question, edges, hidden, effort: 1, visit, costs };
        node.back_up();
        node
    }

    pub fn summary(&self) -> Summary {
        let is_closed = self.edges.iter().all(|edge| edge.is_closed) && !self.is_too_narrow();
        Summary { costs: self.costs, effort: self.effort, is_closed }
    }

    /// Sorts the moves, and sets the costs from theirs.
    pub fn back_up(&mut self) {
        let edges = &mut self.edges[..];
        // No price is negative, so their bits are in the same order.
        edges.sort_unstable_by_key(|edge| edge.price.to_bits());
        // A no has to refute the hidden moves too. Each is taken to be like the last of the others.
        let last = edges[edges.len() - 1].costs;
        let if_no = last.if_no * f64::from(self.hidden.count_ones());
        let rest = Costs { if_no, odds: 0.0, ..last };
        self.costs = Costs::of_ordered(edges.iter().map(Edge::costs).chain([rest]));
    }

    fn is_too_narrow(&self) -> bool {
        self.hidden != 0 && (self.effort >= WIDEN_AFTER || !is_likely(self.costs.chance()))
    }

    /// Where some of `steps` should go: to the move that has had the least effort for what depends
    /// on it. They count for it at once, so that other threads choose otherwise.
    pub fn select(&mut self, steps: u32) -> Next {
        if self.is_too_narrow() {
            return Next::Widen(self.hidden);
        }
        let stake = self.costs.chance() * self.costs.nodes();
        let (lowest_price, mut failures) = (self.edges[0].price, Failures::default());
        let (mut best, mut highest) = (None, 0.0);
        for edge in &mut self.edges {
            let as_part = failures.chance() * edge.costs.nodes();
            failures.then_at_odds(edge.costs.odds);
            let closeness = lowest_price / edge.price;
            let as_rival = stake * closeness * closeness;
            let neglect = -lesser(-as_rival, -as_part) / (f64::from(edge.effort) + HEAD_START);
            if neglect > highest && !edge.is_closed {
                (best, highest) = (Some(edge), neglect);
            }
        }
        let Some(edge) = best else { return Next::Nothing };
        let before = edge.effort;
        // Doubling its steps at once spares most walks down to it.
        let steps = before.max(1).min(steps);
        edge.effort = before.saturating_add(steps);
        Next::Below { square: edge.square, question: edge.below(self.question), steps, before }
    }

    /// Takes in what lies `below` the move to `square`. If that node `is_new`, any earlier effort
    /// there is lost. The caller backs up.
    pub fn hear(&mut self, square: u8, below: Summary, is_new: bool) {
        // Another thread may have found the move settled in the meantime.
        let edge = self.edges.iter_mut().find(|edge| edge.square == square && !edge.is_closed);
        if let Some(edge) = edge {
            edge.costs = if edge.forces_pass { below.costs } else { below.costs.opposite() };
            edge.effort = if is_new { below.effort } else { below.effort.max(edge.effort) };
            (edge.price, edge.is_closed) = (edge.costs.price(), below.is_closed);
        }
    }

    /// Adds `edges` for all the hidden moves, unless another thread has.
    pub fn widen(&mut self, edges: &[Edge]) {
        let hidden = self.hidden;
        for edge in edges.iter().filter(|edge| hidden >> edge.square & 1 != 0) {
            self.edges.push(*edge);
            self.hidden ^= 1 << edge.square;
        }
        self.effort = self.effort.saturating_add(1);
        self.back_up();
    }
}
