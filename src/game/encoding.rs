//! Positions and moves as numbers, in the order that pgx and OpenSpiel use: a1 is 0, b1 is 1, a2
//! is 8 and a pass is 64. A smaller board keeps that numbering from its own a1, so its rows are also
//! 8 apart.

use super::{Board, Color, Move, Position, Size, Square};

/// The bit at which a board of `size` has its a1 inside the solver's word.
fn origin(size: Size) -> u8 {
    9 * size.margin()
}

impl Position {
    /// The discs of the side to move and of its opponent, with a1 at bit 0, b1 at bit 1 and a2 at
    /// bit 8.
    ///
    /// ```
    /// use outflank::{Color, Position, Size};
    ///
    /// let start = Position::start(Size::Four);
    /// assert_eq!(start.bitboards(), (1 << 10 | 1 << 17, 1 << 9 | 1 << 18));
    /// assert_eq!(Position::from_bitboards(start.bitboards(), Size::Four, Color::Black), Some(start));
    /// ```
    pub fn bitboards(&self) -> (u64, u64) {
        let (Board { mover, opponent }, origin) = (self.board(), origin(self.size()));
        (mover >> origin, opponent >> origin)
    }

    /// The reverse of [`bitboards`](Self::bitboards). `None` if the discs overlap or lie off the board.
    pub fn from_bitboards((mover, opponent): (u64, u64), size: Size, side: Color) -> Option<Self> {
        let [mover, opponent] = [mover, opponent].map(|set| set.rotate_left(origin(size).into()));
        Self::from_board(Board { mover, opponent }, size, side)
    }
}

impl Move {
    /// The number of values that [`index`](Self::index) can have.
    pub const INDICES: usize = 65;

    /// Its number: 8 times the row plus the column, both from 0, or 64 for a pass. `None` for a
    /// square off a board of `size`.
    pub fn index(self, size: Size) -> Option<usize> {
        match self {
            Self::Pass => Some(64),
            Self::Place(square) if square.bit() & size.mask() == 0 => None,
            Self::Place(square) => Some((square.index() - origin(size)).into()),
        }
    }

    /// The reverse of [`index`](Self::index).
    pub fn from_index(index: usize, size: Size) -> Option<Self> {
        match u8::try_from(index).ok()? {
            64 => Some(Self::Pass),
            index => Square::new(size, index % 8, index / 8).map(Self::Place),
        }
    }
}

#[test]
fn numbers_follow_the_names_on_every_board() {
    for size in [Size::Four, Size::Six, Size::Eight] {
        let moves: Vec<_> =
            (0..300).filter_map(|i| Some((i, Move::from_index(i, size)?))).collect();
        assert_eq!(moves.len(), usize::from(size.squares()) + 1);
        for (index, turn) in moves {
            assert_eq!(turn.index(size), Some(index));
        }
        let name = |index| Move::from_index(index, size).unwrap().name(size);
        assert_eq!([0, 1, 8, 64].map(name), ["a1", "b1", "a2", "pass"]);
        for bit in 0..64 {
            let position = Position::from_bitboards((1 << bit, 0), size, Color::White);
            assert_eq!(position.is_some(), Move::from_index(bit, size).is_some());
            assert!(position.is_none_or(|position| position.bitboards() == (1 << bit, 0)));
        }
    }
}
