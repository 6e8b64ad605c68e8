//! The lookahead over a made-up source, beside a plain recursion.

use std::{collections::HashSet, thread};

use super::*;
use crate::game::{Board, Size, bits, naive};

/// Moves from this many empties are leaves.
const LEAF: u32 = 9;

/// Outlooks that follow from a board's bits, and the boards that are proven lost for their movers.
#[derive(Default)]
struct MadeUp {
    lost: HashSet<Board>,
}

fn made_up(board: Board) -> Costs {
    let [a, b] = [board.mover, board.opponent].map(|discs| (discs % 997 + 1) as f64);
    Costs::new([100.0 + a, 100.0 + b], a / b, 0.0)
}

fn child(Question { board, .. }: Question, square: u32) -> Board {
    board.after(square, board.flips(square))
}

impl Source for &MadeUp {
    fn predict(&mut self, question: Question, squares: u64, breadth: Breadth) -> (Edges, u64) {
        let mut hidden = question.board.moves(question.size) & squares;
        let count = if breadth == Breadth::All { 64 } else { 2 };
        let edges = Edges::from_iter(bits(hidden).take(count).map(|square| {
            hidden ^= 1 << square;
            let child = child(question, square);
            let turn = (square, question.board.flips(square), child.moves(question.size));
            Edge::new(turn, made_up(child), is_leaf(question, child))
        }));
        (edges, hidden)
    }

    fn proven(&self, _: Question, child: Board) -> Option<Costs> {
        self.lost.contains(&child).then(|| Costs::settled(true, 64))
    }
}

fn is_leaf(question: Question, child: Board) -> bool {
    let is_over = child.moves(question.size) | child.passed().moves(question.size) == 0;
    question.empties() <= LEAF || is_over
}

/// A source that hides no move.
struct Whole<'a>(&'a MadeUp);

impl Source for Whole<'_> {
    fn predict(&mut self, question: Question, squares: u64, _: Breadth) -> (Edges, u64) {
        self.0.predict(question, squares, Breadth::All)
    }

    fn proven(&self, _: Question, _: Board) -> Option<Costs> {
        None
    }
}

fn questions() -> impl Iterator<Item = Question> {
    let open = naive::positions(60, LEAF + 3..=LEAF + 3);
    let open = open.filter(|at| at.size() == Size::Eight && at.children().count() > 3);
    open.map(|at| Question { board: at.board(), size: at.size(), pivot: 1 })
}

fn recursion(question: Question) -> Outlook {
    let of_move = |square: u32| {
        let board = child(question, square);
        if is_leaf(question, board) {
            made_up(board).into()
        } else if board.moves(question.size) == 0 {
            recursion(Question { board: board.passed(), ..question })
        } else {
            recursion(Question { board, pivot: -question.pivot, ..question }).opposite()
        }
    };
    Outlook::of_moves(&mut Vec::from_iter(bits(question.board.moves(question.size)).map(of_move)))
}

#[test]
fn an_exhaustive_lookahead_backs_up_what_a_plain_recursion_does_with_any_threads() {
    let source = MadeUp::default();
    for (question, threads) in questions().zip([1, 1, 1, 2, 4, 8]) {
        // The room for small questions follows the threads, and none may be displaced here.
        let graph = Graph::new(1 << 26, 256);
        let mut lookahead = Lookahead::new(&graph, Whole(&source));
        let visit = lookahead.visit();
        thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| {
                    Lookahead::new(&graph, Whole(&source)).grow(question, 1 << 20, visit)
                });
            }
        });
        let root = lookahead.root(question, Breadth::All, visit);
        let (found, expected) = (back_up(&root.moves), recursion(question));
        assert!(
            root.is_closed && (found.nodes / expected.nodes - 1.0).abs() < 1e-6,
            "{found:?} {expected:?}"
        );
        assert!((found.chance - expected.chance).abs() < 1e-6, "{found:?} {expected:?}");
    }
}

#[test]
fn hidden_moves_appear_once_each_when_all_are_asked_for() {
    let (source, graph) = (MadeUp::default(), Graph::new(0, 1));
    let mut lookahead = Lookahead::new(&graph, &source);
    for question in questions().take(20) {
        let visit = lookahead.visit();
        assert_eq!(lookahead.root(question, Breadth::Contenders, visit).moves.len(), 2);
        let all = lookahead.root(question, Breadth::All, visit).moves;
        let mut squares = Vec::from_iter(all.iter().map(|&(square, _)| square));
        squares.sort_unstable();
        assert_eq!(squares, Vec::from_iter(bits(question.board.moves(question.size))));
        assert_eq!(lookahead.take_steps(), 2);
    }
}

#[test]
fn another_thread_finds_the_graph_and_credits_what_has_been_proved_since() {
    let (question, graph) = (questions().next().unwrap(), Graph::new(1 << 20, 2));
    let mut source = MadeUp::default();
    let mut first = Lookahead::new(&graph, &source);
    let visit = first.visit();
    first.grow(question, 10, visit);
    let before = first.root(question, Breadth::All, visit);
    let &(last, _) = before.moves.last().unwrap();

    source.lost.insert(child(question, last));
    let mut second = Lookahead::new(&graph, &source);
    let visit = second.visit();
    let after = second.root(question, Breadth::All, visit);
    assert_eq!(after.moves[0], (last, Outlook::settled(true, 64)));
    assert_eq!((after.effort, second.take_steps()), (before.effort, 0));
}
