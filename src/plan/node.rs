//! One question of the lookahead with its moves, and the choice of where to look next.

use super::{Failures, Outlook, is_likely};
use crate::game::{Board, Size};

/// A move with no effort yet counts as having had this many steps, which favours depth over breadth.
const HEAD_START: f64 = 2.0;

/// A move that has had many steps gets this fraction of them more at once, which spares most walks
/// down to it.
const STRIDE_DIVISOR: u32 = 4;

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
    pub fn empties(self) -> u32 {
        self.board.empty(self.size).count_ones()
    }

    /// The board after the move to `square`.
    pub fn child(self, square: u8) -> Board {
        self.board.after(square.into(), self.board.flips(square.into()))
    }

    /// The question after the move to `square`, which does not end the game, and whether the other
    /// side has had to pass.
    pub(super) fn after(self, square: u8) -> (Self, bool) {
        let board = self.child(square);
        match board.moves(self.size) {
            0 => (Self { board: board.passed(), ..self }, true),
            _ => (Self { board, pivot: -self.pivot, ..self }, false),
        }
    }
}

/// A move, with its outlook for the side that makes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    outlook: Outlook,
    /// That of `outlook`, which every choice and every sort reads.
    price: f64,
    /// The steps that have gone below it, or are on their way there in some thread.
    effort: u32,
    pub square: u8,
    /// Whether there is nothing to learn by looking below it.
    is_closed: bool,
}

impl Edge {
    /// One that has not been looked below. If it `is_leaf`, or is settled, it never will be.
    pub fn new(square: u8, outlook: Outlook, is_leaf: bool) -> Self {
        let is_closed = is_leaf || outlook.nodes == 0.0;
        Self { outlook, price: outlook.price(), effort: 0, square, is_closed }
    }

    pub fn outlook(&self) -> Outlook {
        self.outlook
    }

    pub(super) fn is_closed(&self) -> bool {
        self.is_closed
    }
}

/// What a node tells the one above it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub outlook: Outlook,
    pub effort: u32,
    pub is_closed: bool,
}

/// What to do next at a node.
pub(super) enum Next {
    /// Spend `steps` below a move that has had `before`.
    Below {
        square: u8,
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
    pub edges: Vec<Edge>,
    /// The squares of the moves that were left out, since the others should suffice.
    pub hidden: u64,
    /// The steps that have been spent on it and below it.
    pub effort: u32,
    /// When it last took in what has been proved.
    pub visit: u32,
    outlook: Outlook,
}

impl Node {
    pub fn new(question: Question, edges: Vec<Edge>, hidden: u64, visit: u32) -> Self {
        let outlook = edges[0].outlook;
        let mut node = Self { question, edges, hidden, effort: 1, visit, outlook };
        node.back_up();
        node
    }

    pub fn summary(&self) -> Summary {
        let is_closed = self.edges.iter().all(|edge| edge.is_closed) && !self.is_too_narrow();
        Summary { outlook: self.outlook, effort: self.effort, is_closed }
    }

    /// Sorts the moves, and sets the outlook from theirs.
    pub fn back_up(&mut self) {
        self.edges.sort_unstable_by(|a, b| a.price.total_cmp(&b.price));
        // A no has to refute the hidden moves too. Each is taken to be like the last of the others.
        let last = self.edges[self.edges.len() - 1].outlook;
        let rest = (self.hidden != 0).then(|| {
            let nodes = last.by_answer()[1] * f64::from(self.hidden.count_ones());
            Outlook { nodes, chance: 0.0, no_over_yes: 1.0, ..last }
        });
        self.outlook = Outlook::of_ordered(self.edges.iter().map(Edge::outlook).chain(rest));
    }

    fn is_too_narrow(&self) -> bool {
        self.hidden != 0 && (self.effort >= WIDEN_AFTER || !is_likely(self.outlook.chance))
    }

    /// Where some of `steps` should go: to the move that has had the least effort for what depends
    /// on it. They count for it at once, so that other threads choose otherwise.
    pub fn select(&mut self, steps: u32) -> Next {
        if self.is_too_narrow() {
            return Next::Widen(self.hidden);
        }
        let stake = self.outlook.chance * self.outlook.nodes;
        let (lowest_price, mut failures) = (self.edges[0].price, Failures::default());
        let (mut best, mut highest) = (None, 0.0);
        for edge in &mut self.edges {
            let as_part = failures.chance() * edge.outlook.nodes;
            failures.then(edge.outlook.chance);
            let closeness = lowest_price / edge.price;
            let as_rival = stake * closeness * closeness;
            let neglect = as_part.max(as_rival) / (f64::from(edge.effort) + HEAD_START);
            if neglect > highest && !edge.is_closed {
                (best, highest) = (Some(edge), neglect);
            }
        }
        let Some(edge) = best else { return Next::Nothing };
        let (before, steps) = (edge.effort, (edge.effort / STRIDE_DIVISOR).clamp(1, steps));
        edge.effort = before.saturating_add(steps);
        Next::Below { square: edge.square, steps, before }
    }

    /// Takes in what lies `below` the move to `square`, for the side that makes it. If that node
    /// `is_new`, any earlier effort there is lost. The caller backs up.
    pub fn hear(&mut self, square: u8, below: Summary, is_new: bool) {
        let Summary { outlook, effort, is_closed } = below;
        // Another thread may have found the move settled in the meantime.
        let edge = self.edges.iter_mut().find(|edge| edge.square == square && !edge.is_closed);
        if let Some(edge) = edge {
            let effort = if is_new { effort } else { effort.max(edge.effort) };
            *edge = Edge { effort, ..Edge::new(square, outlook, is_closed) };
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
