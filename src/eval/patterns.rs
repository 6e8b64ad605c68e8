//! The groups of squares whose contents the evaluation weighs.

use crate::game::{Move, Size, Symmetry};

/// Vectors of 16 patterns. The first, around the corners and edges, is also the ordering tier's.
pub(crate) const GROUPS: usize = 3;

/// The shape of each weight table. A shape with eight images stands twice, for four of them each.
const EIGHT: [&str; 4 * GROUPS] = [
    "b2 a1 b1 c1 d1 e1 f1 g1 h1 g2",
    "c3 c2 b3 c1 a3 b2 b1 a2 a1",
    "e2 d2 c2 e1 d1 c1 b2 a2 b1 a1",
    "e2 d2 c2 e1 d1 c1 b2 a2 b1 a1",
    "a2 b2 c2 d2 e2 f2 g2 h2",
    "a3 b3 c3 d3 e3 f3 g3 h3",
    "a4 b4 c4 d4 e4 f4 g4 h4",
    "c2 d2 e2 f2 c1 d1 e1 f1 a1 h1",
    "d4 e5 c3 f6 b2 g7 b1 a2 a1 h8",
    "e4 d3 f5 c2 g6 b1 h7 a1 h8",
    "e3 f4 d2 g5 c1 h6 b1 h7",
    "f3 e2 g4 d1 h5 c1 h6",
];

const SIX: [&str; 4 * GROUPS] = [
    "c2 d2 b2 e2 a1 b1 c1 d1 e1 f1",
    "c3 c2 b3 c1 a3 b2 b1 a2 a1",
    "e2 d2 c2 e1 d1 c1 b2 a2 b1 a1",
    "e2 d2 c2 e1 d1 c1 b2 a2 b1 a1",
    "b3 c3 d3 e3 a2 b2 c2 d2 e2 f2",
    "c4 d4 a3 b3 c3 d3 e3 f3",
    "c3 d3 b2 c2 d2 e2 b1 c1 d1 e1",
    "b2 e1 a5 d1 a4 c1 a3 b1 a2 a1",
    "c3 d4 b2 e5 b1 a2 c2 b3 a1 f6",
    "d3 c2 e4 b1 f5 a1 f6 e2",
    "d2 e3 c1 f4 b1 f5 d1 f3",
    "c3 c2 b3 b2 d2 b4 d1 a4 c1 a3",
];

/// A shape, as bit numbers. The first square is the least significant digit of an index.
pub(crate) struct Shape {
    /// Its four places on the board.
    pub images: [Vec<u32>; 4],
    /// Where each digit goes when a symmetry maps the shape onto itself; in place if none does.
    pub mirror: Vec<usize>,
    /// Whether it has the same weights as the shape before it.
    pub repeats: bool,
}

/// The shapes of a board, one for each weight table. 4x4 needs no evaluation and has none.
pub(crate) fn shapes(size: Size) -> Vec<Shape> {
    let names: &[&str] = match size {
        Size::Eight => &EIGHT,
        Size::Six => &SIX,
        Size::Four => &[],
    };
    (0..names.len()).map(|i| shape(names[i], size, i > 0 && names[i] == names[i - 1])).collect()
}

fn shape(names: &str, size: Size, repeats: bool) -> Shape {
    let set = |squares: &[u32]| squares.iter().fold(0_u64, |set, square| set | 1 << square);
    let mut images: Vec<Vec<u32>> = Vec::new();
    let mut mirror = None;
    for symmetry in Symmetry::all() {
        let image: Vec<u32> = names
            .split(' ')
            .map(|name| match Move::from_name(name, size).map(|turn| symmetry.of_move(turn)) {
                Some(Move::Place(square)) => square.index().into(),
                _ => panic!("{name} is not a square"),
            })
            .collect();
        if images.first().is_some_and(|first| set(first) == set(&image)) {
            let place = |square| images[0].iter().position(|other| other == square);
            mirror = image.iter().map(place).collect();
        }
        if images.iter().all(|other| set(other) != set(&image)) {
            images.push(image);
        }
    }
    let first = if repeats { 4 } else { 0 };
    Shape {
        mirror: mirror.unwrap_or_else(|| (0..images[0].len()).collect()),
        images: std::array::from_fn(|i| images[first + i].clone()),
        repeats,
    }
}
