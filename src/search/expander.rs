//! What the lookahead is told about a question's moves: predictions, and the table's proofs.
//!
//! A prover needs one move of many, and the network costs several times what the order of
//! `ranking` does. So it is asked about the moves in that order, until some should suffice.

use super::{
    predictor::Predictor,
    queue::Queue,
    ranking::static_cost,
    shallow::Shallow,
    tables::{Key, Tables},
};
use crate::{
    eval::{COSTS_MIN, Eval},
    game::Board,
    kernel::{Children, Kernel, frame, with_kernel},
    plan::{Breadth, Edge, Failures, Outlook, Question, Source, is_likely},
};

/// Once some moves should suffice, another is predicted only if its static cost is within this of
/// the lowest, and there are fewer than so many.
const CONTENDER_WINDOW: i32 = 200;
const CONTENDERS_MAX: usize = 4;

pub(super) struct Expander<'a> {
    pub predictor: Predictor<'a>,
    pub tables: &'a Tables,
}

impl Source for Expander<'_> {
    fn predict(&self, question: Question, squares: u64, breadth: Breadth) -> (Vec<Edge>, u64) {
        with_kernel!(self.predictor.kernel, kernel => frame!(kernel, (self, question, squares, breadth), |this, question, squares, breadth| {
            this.edges(kernel, question, squares, breadth)
        }))
    }

    fn proven(&self, question: Question, square: u8) -> Option<Outlook> {
        self.settled(question.child(square), question)
    }
}

impl Expander<'_> {
    /// The outlook of the move to `child`, if the table settles it.
    #[inline(always)]
    fn settled(&self, child: Board, Question { size, pivot, .. }: Question) -> Option<Outlook> {
        let bound = -self.tables.proofs.get(&Key::new(child, size))?.answer(-pivot)?;
        Some(Outlook::settled(bound > pivot, bound))
    }

    #[inline(always)]
    fn edges<K: Kernel>(
        &self,
        kernel: K,
        question: Question,
        squares: u64,
        breadth: Breadth,
    ) -> (Vec<Edge>, u64) {
        let Question { board, size, pivot } = question;
        let mut shallow = Shallow::new(kernel, self.predictor.weights, size);
        let node = shallow.node(board, kernel.moves(board, size));
        let (mut hidden, mut children) = (node.moves & squares, Children::<64>::new());
        kernel.expand(board, hidden, size, &mut children);
        for i in 0..children.len() {
            self.tables.proofs.prefetch(kernel, &Key::new(children.board(i), size));
        }
        let (mut queue, mut scores) = (Queue::<64>::new(), [(Eval(0), 0); 64]);
        let mut lowest = i32::MAX;
        for i in 0..children.len() {
            let child = shallow.child(&node, &children, i);
            let value = shallow.evaluate(&child);
            let cost = static_cost(&child, -value, Eval::pivot_at(pivot), size);
            (scores[i % 64], lowest) = ((value, cost), lowest.min(cost));
            queue.push(i, cost);
        }

        let is_leaf = question.empties() <= COSTS_MIN + 1;
        let (mut edges, mut failures) = (Vec::with_capacity(CONTENDERS_MAX), Failures::default());
        for i in queue {
            let ((value, cost), child) = (scores[i % 64], children.board(i));
            let is_spare = breadth == Breadth::Contenders
                && is_likely(1.0 - failures.chance())
                && (edges.len() >= CONTENDERS_MAX || cost > lowest + CONTENDER_WINDOW);
            let outlook = match self.settled(child, question) {
                Some(outlook) => outlook,
                None if is_spare => continue,
                None => {
                    let child = (child, children.replies(i));
                    self.predictor.of_valued(kernel, child, value, -pivot).opposite()
                }
            };
            failures.then(outlook.chance);
            hidden ^= 1 << children.square(i);
            edges.push(Edge::new(children.square(i) as u8, outlook, is_leaf));
        }
        (edges, hidden)
    }
}
