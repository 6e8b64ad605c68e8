//! The *shape* of a position is its set of occupied squares, whoever has them.
//!
//! A move adds one square to the shape and a parent lacks one, whatever is flipped. So one probe for
//! a shape, which takes a few instructions, usually shows that such a relative is not stored.

use crate::game::{Board, Symmetry};

/// A set of squares under each symmetry, in the order of [`Symmetry::ALL`].
#[derive(Clone, Copy)]
pub(super) struct Shape([u64; 8]);

static SQUARES: [Shape; 64] = {
    let (mut all, mut at) = ([Shape([0; 8]); 64], 0);
    while at < 64 * 8 {
        all[at / 8].0[at % 8] = Symmetry::ALL[at % 8].of_set(1 << (at / 8));
        at += 1;
    }
    all
};

/// A position, turned so that its shape is least and then its mover's discs are. Two positions have
/// the same one exactly when they are symmetric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Form {
    /// The [id](Shape::id) of its shape.
    pub shape: u64,
    pub mover: u64,
}

/// `set` under each symmetry. Those that transpose come from one transposition.
#[inline]
fn images(set: u64) -> [u64; 8] {
    let mirror = |set| Symmetry::ALL[1].of_set(set);
    let turned = Symmetry::TRANSPOSITION.of_set(set);
    let (across, turned_across) = (mirror(set), mirror(turned));
    [
        set,
        across,
        set.swap_bytes(),
        across.swap_bytes(),
        turned,
        turned.swap_bytes(),
        turned_across,
        turned_across.swap_bytes(),
    ]
}

impl Shape {
    #[inline]
    pub fn of(board: Board) -> Self {
        Self(images(board.mover | board.opponent))
    }

    /// The shape with `square` added, or taken away.
    #[inline]
    pub fn toggled(&self, square: u32) -> Self {
        let square = &SQUARES[square as usize % 64].0;
        Self(std::array::from_fn(|at| self.0[at] ^ square[at]))
    }

    /// What it is known by in every orientation, and no other shape is: its least image, scrambled by
    /// steps that can be undone.
    #[inline]
    pub fn id(&self) -> u64 {
        let least = self.least();
        (least ^ least >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    #[inline]
    fn least(&self) -> u64 {
        let [a, b, c, d, e, f, g, h] = self.0;
        (a.min(b).min(c.min(d))).min(e.min(f).min(g.min(h)))
    }

    /// The form of the position with this shape in which the side to move has `mover`.
    #[inline]
    pub fn form(&self, mover: u64) -> Form {
        let (least, movers) = (self.least(), images(mover));
        let fitting = (0..8).map(|at| if self.0[at] == least { movers[at] } else { u64::MAX });
        Form { shape: self.id(), mover: fitting.fold(u64::MAX, u64::min) }
    }

    /// The symmetry that makes it least, unless there are several.
    pub fn orientation(&self) -> Option<Symmetry> {
        let least = self.least();
        let fitting = (0..8).fold(0_u8, |all, at| all | u8::from(self.0[at] == least) << at);
        fitting.is_power_of_two().then(|| Symmetry::ALL[fitting.trailing_zeros() as usize])
    }
}

impl Form {
    pub fn of(board: Board) -> Self {
        Shape::of(board).form(board.mover)
    }
}

#[test]
fn a_form_stands_for_the_images_of_one_position_and_no_other() {
    let mut owners = std::collections::BTreeMap::new();
    for position in crate::game::naive::positions(13, 0..=64).take(5000) {
        let board = position.board();
        assert_eq!(images(board.mover), Symmetry::ALL.map(|it| it.of_set(board.mover)));
        assert!(Symmetry::all().all(|it| Form::of(it.of_board(board)) == Form::of(board)));
        let canonical = position.canonical().0.board();
        assert_eq!(*owners.entry(Form::of(board)).or_insert(canonical), canonical);
    }
}
