//! Searches of a few plies that end in the evaluation. They use no table and prove nothing.

use super::queue::Queue;
use crate::{
    eval::{Eval, FeatureMap, Features, Valued, Weights},
    game::{Board, Size, bits},
    kernel::{Children, Kernel, frame},
};

/// A board with what the evaluation needs to know about it.
pub(super) struct Node {
    pub board: Board,
    pub moves: u64,
    features: Features,
}

/// The evaluation, and shallow searches over it.
pub(super) struct Shallow<'a, K> {
    pub kernel: K,
    pub weights: &'a Weights,
    pub map: &'static FeatureMap,
    pub size: Size,
    nodes: u64,
}

impl<'a, K: Kernel> Shallow<'a, K> {
    pub fn new(kernel: K, weights: &'a Weights, size: Size) -> Self {
        Self { kernel, weights, map: FeatureMap::for_size(size), size, nodes: 0 }
    }

    /// The nodes searched since the last call.
    #[inline(always)]
    pub fn take_nodes(&mut self) -> u64 {
        std::mem::take(&mut self.nodes)
    }

    #[inline(always)]
    pub fn node(&self, board: Board, moves: u64) -> Node {
        Node { board, moves, features: self.map.of(self.kernel, board) }
    }

    /// Child `i` of `parent`.
    #[inline(always)]
    pub fn child<const N: usize>(&self, parent: &Node, children: &Children<N>, i: usize) -> Node {
        let board = children.board(i);
        let flips = parent.board.opponent ^ board.mover;
        let features = self.map.after(self.kernel, &parent.features, children.square(i), flips);
        Node { board, moves: children.replies(i), features }
    }

    #[inline(always)]
    pub fn evaluate(&mut self, node: &Node) -> Eval {
        self.valued(node).value
    }

    /// What the cost model needs to know about `node`.
    #[inline(always)]
    pub fn valued(&mut self, &Node { board, moves, ref features }: &Node) -> Valued {
        self.nodes += 1;
        let moves = [moves, self.kernel.moves(board.passed(), self.size)];
        let value = self.weights.evaluate(self.size, board, features, moves);
        Valued { board, moves, corners: features[0], value }
    }

    /// Fail-soft alpha-beta of `depth` placements, between odd pivots that may be equal.
    #[inline(always)]
    pub fn search(&mut self, node: &Node, depth: u32, alpha: Eval, beta: Eval) -> Eval {
        match depth {
            0 => self.evaluate(node),
            _ if node.moves == 0 => self.passed(node, depth, (alpha, beta)),
            1 => self.one_ply(node, beta),
            _ => self.deeper(node, depth, (alpha, beta)),
        }
    }

    #[cold]
    fn passed(&mut self, node: &Node, depth: u32, window: (Eval, Eval)) -> Eval {
        frame!(self.kernel, (self, node, depth, window), |this, node, depth, (alpha, beta)| {
            this.nodes += 1;
            let board = node.board.passed();
            let moves = this.kernel.moves(board, this.size);
            if moves == 0 {
                return Eval::from_discs(node.board.final_score(this.size));
            }
            let next =
                Node { board, moves, features: this.map.passed(this.kernel, &node.features) };
            -this.search(&next, depth, -beta, -alpha)
        })
    }

    #[inline(always)]
    fn one_ply(&mut self, node: &Node, beta: Eval) -> Eval {
        frame!(self.kernel, (self, node, beta, ()), |this, node, beta, ()| {
            this.nodes += 1;
            let corners = node.moves & this.size.corners();
            let mut best = -Eval::INFINITY;
            for square in bits(corners).chain(bits(node.moves ^ corners)) {
                let flips = this.kernel.flips(node.board, square);
                let board = node.board.after(square, flips);
                let features = this.map.after(this.kernel, &node.features, square, flips);
                let moves = this.kernel.moves(board, this.size);
                best = best.max(-this.evaluate(&Node { board, moves, features }));
                if best > beta {
                    break;
                }
            }
            best
        })
    }

    /// Principal-variation search, ordered by mobility at two plies and by the evaluation above.
    #[inline(always)]
    fn deeper(&mut self, node: &Node, depth: u32, window: (Eval, Eval)) -> Eval {
        frame!(self.kernel, (self, node, depth, window), |this, node, depth, (mut alpha, beta)| {
            this.nodes += 1;
            let mut children = Children::<64>::new();
            this.kernel.expand(node.board, node.moves, this.size, &mut children);
            let mut queue = Queue::<64>::new();
            for i in 0..children.len() {
                let replies = children.replies(i);
                let mobility = (replies.count_ones()
                    + 2 * (replies & this.size.corners()).count_ones())
                    as i32;
                let value =
                    if depth > 2 { this.evaluate(&this.child(node, &children, i)).0 } else { 0 };
                queue.push(i, value + 8 * mobility);
            }

            let mut best = -Eval::INFINITY;
            for i in queue {
                let child = this.child(node, &children, i);
                let scout = depth > 2 && best > -Eval::INFINITY && alpha < beta;
                let mut value =
                    -this.search(&child, depth - 1, if scout { -alpha } else { -beta }, -alpha);
                if scout && alpha < value && value < beta {
                    value = -this.search(&child, depth - 1, -beta, Eval(1) - value);
                }
                best = best.max(value);
                if value > beta {
                    break;
                }
                alpha = alpha.max(value + Eval(1));
            }
            best
        })
    }
}
