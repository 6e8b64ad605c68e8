//! What the lookahead is told about a question's moves: predictions, and the table's proofs.
//!
//! A prover needs one move of many. So the cost model is first asked about those that the order of
//! `ranking` puts near the top, and about the others only if those may not suffice.

use super::{
    predictor::Predictor,
    ranking::static_cost,
    shallow::Shallow,
    tables::{Key, Tables},
};
use crate::{
    eval::{COSTS_MIN, Eval, Valued},
    game::{Board, Size, bits},
    kernel::{Children, Kernel, frame},
    plan::{Breadth, Costs, Edge, Edges, Failures, Question, Source, is_likely},
};

/// A move contends if its static cost is within this of the lowest, and fewer than so many others
/// are before it.
const CONTENDER_WINDOW: i32 = 200;
const CONTENDERS_MAX: usize = 3;

/// The moves of a question with at most this many empties are not looked below.
const LEAF_MAX: u32 = 12;
const _: () = assert!(LEAF_MAX > COSTS_MIN);

pub(super) struct Expander<'a, K, const WIDTH: u8> {
    pub predictor: Predictor<'a>,
    shallow: Shallow<'a, K>,
    tables: &'a Tables,
    /// Room for a question's children, which takes as long to clear as to fill. Most searches are
    /// too small to need it.
    room: Option<Box<(Children<64>, [Valued; 64])>>,
}

impl<K: Kernel, const WIDTH: u8> Source for Expander<'_, K, WIDTH> {
    #[inline(always)]
    fn predict(&mut self, question: Question, squares: u64, breadth: Breadth) -> (Edges, u64) {
        frame!(
            self.shallow.kernel,
            (self, &question, squares, breadth),
            |this, question, squares, breadth| { this.edges(question, squares, breadth) }
        )
    }

    #[inline(always)]
    fn proven(&self, question: Question, child: Board) -> Option<Costs> {
        settled(self.tables, Key::new(child, Self::SIZE), question.pivot)
    }
}

/// The costs of the move to the board of `key`, if the table settles it at `pivot`.
#[inline(always)]
fn settled(tables: &Tables, key: Key, pivot: i32) -> Option<Costs> {
    let bound = -tables.proofs.get(&key)?.answer(-pivot)?;
    Some(Costs::settled(bound > pivot, bound))
}

impl<'a, K: Kernel, const WIDTH: u8> Expander<'a, K, WIDTH> {
    const SIZE: Size = Size::from_width(WIDTH).expect("a width of 4, 6 or 8");

    pub fn new(kernel: K, predictor: Predictor<'a>, tables: &'a Tables) -> Self {
        let shallow = Shallow::new(kernel, predictor.weights, Self::SIZE);
        Self { predictor, shallow, tables, room: None }
    }

    #[inline(always)]
    fn edges(&mut self, question: &Question, squares: u64, breadth: Breadth) -> (Edges, u64) {
        let Self { predictor, shallow, tables, room } = self;
        let (Question { board, pivot, .. }, kernel, size) = (*question, shallow.kernel, Self::SIZE);
        shallow.size = size;
        let (children, valued) =
            &mut **room.get_or_insert_with(|| Box::new((Children::new(), [Valued::default(); 64])));
        let node = shallow.node(board, kernel.moves(board, size));
        let mut hidden = node.moves & squares;
        kernel.expand(board, hidden, size, children);

        // Each rank is a static cost above a place, and `least` has the lowest few in order.
        let (mut ranks, mut least) = ([0; 64], [i32::MAX; CONTENDERS_MAX]);
        for i in 0..children.len() {
            tables.proofs.prefetch(kernel, &Key::new(children.board(i), size));
            let child = shallow.child(&node, children, i);
            valued[i % 64] = shallow.valued(&child);
            let cost = static_cost(&child, -valued[i % 64].value, Eval::pivot_at(pivot), size);
            let mut rank = cost << 6 | i as i32;
            ranks[i % 64] = rank;
            for least in &mut least {
                (*least, rank) = (rank.min(*least), rank.max(*least));
            }
        }
        let last = least[CONTENDERS_MAX - 1].min(least[0] + (CONTENDER_WINDOW << 6));
        let contenders = match breadth {
            Breadth::Contenders
                if valued[least[0] as usize % 64].value < Eval::pivot_at(-pivot) =>
            {
                (0..children.len()).fold(0, |all, i| all | u64::from(ranks[i % 64] <= last) << i)
            }
            _ => children.places(),
        };

        let is_leaf = question.empties() <= LEAF_MAX;
        let (mut edges, mut failures) = (Edges::new(), Failures::default());
        for places in [contenders, children.places() ^ contenders] {
            let is_spare = is_likely(1.0 - failures.chance());
            for i in bits(places).map(|i| i as usize % 64) {
                let (child, square) = (&valued[i], children.square(i));
                let costs = match settled(tables, Key::new(child.board, size), pivot) {
                    Some(costs) => costs,
                    None if is_spare => continue,
                    None => predictor.of_valued_inline(kernel, size, child, -pivot).opposite(),
                };
                failures.then_at_odds(costs.odds);
                hidden ^= 1 << square;
                let flips = board.opponent ^ child.board.mover;
                edges.push(Edge::new((square, flips, child.moves[0]), costs, is_leaf));
            }
        }
        (edges, hidden)
    }
}
