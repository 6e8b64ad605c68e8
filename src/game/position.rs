//! A position as a player sees it: discs, colours and the size of the board.

use std::fmt;

use super::{Board, Move, Score, Size, Square, Symmetry, bits};

/// A side. Black moves first and is written `X`; White is written `O`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Color {
    /// `X`.
    Black,
    /// `O`.
    White,
}

impl Color {
    /// The other side.
    pub fn other(self) -> Self {
        match self {
            Self::Black => Self::White,
            Self::White => Self::Black,
        }
    }

    /// `X` or `O`.
    pub fn symbol(self) -> char {
        match self {
            Self::Black => 'X',
            Self::White => 'O',
        }
    }
}

/// Why a move cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// Neither side can move.
    #[error("the game is over")]
    GameOver,
    /// The square holds a disc or is off the board.
    #[error("the square is not empty")]
    NotEmpty,
    /// A disc there would outflank nothing.
    #[error("it flips no disc")]
    NoFlip,
    /// A pass, though a disc can be placed.
    #[error("a player who can move may not pass")]
    NeedlessPass,
}

/// The discs on a board and the side to move. It need not be reachable from the start.
///
/// It is displayed as cells of `X`, `O` and `-` in reading order, a space, and the side to move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    board: Board,
    size: Size,
    side: Color,
}

impl Position {
    /// The start of a game.
    pub fn start(size: Size) -> Self {
        let board = Board { mover: 0x0000_0008_1000_0000, opponent: 0x0000_0010_0800_0000 };
        Self { board, size, side: Color::Black }
    }

    /// The position with `cells` in reading order, if there are 16, 36 or 64 of them.
    pub fn from_cells(cells: &[Option<Color>], side: Color) -> Option<Self> {
        let size = [Size::Four, Size::Six, Size::Eight]
            .into_iter()
            .find(|size| usize::from(size.squares()) == cells.len())?;
        let discs_of = |color: Color| -> u64 {
            Square::all_of(size.mask())
                .zip(cells)
                .filter(|&(_, &cell)| cell == Some(color))
                .fold(0, |set, (square, _)| set | square.bit())
        };
        let board = Board { mover: discs_of(side), opponent: discs_of(side.other()) };
        Some(Self { board, size, side })
    }

    /// The position with `board`, unless its discs overlap or lie off a board of `size`.
    pub(crate) fn from_board(board: Board, size: Size, side: Color) -> Option<Self> {
        let stray =
            (board.mover & board.opponent) | ((board.mover | board.opponent) & !size.mask());
        (stray == 0).then_some(Self { board, size, side })
    }

    /// The discs, as the side to move sees them.
    pub(crate) fn board(&self) -> Board {
        self.board
    }

    /// The size of the board.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The side to move.
    pub fn side(&self) -> Color {
        self.side
    }

    /// The number of empty squares.
    pub fn empties(&self) -> u32 {
        self.board.empty(self.size).count_ones()
    }

    /// The cells in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Option<Color>> + use<> {
        let Self { board, size, side } = *self;
        Square::all_of(size.mask()).map(move |square| {
            if board.mover & square.bit() != 0 {
                Some(side)
            } else {
                (board.opponent & square.bit() != 0).then_some(side.other())
            }
        })
    }

    /// Whether neither side can move.
    pub fn is_over(&self) -> bool {
        self.board.moves(self.size) == 0 && self.board.passed().moves(self.size) == 0
    }

    /// Whether the side to move cannot place a disc, though its opponent can.
    pub fn must_pass(&self) -> bool {
        self.board.moves(self.size) == 0 && self.board.passed().moves(self.size) != 0
    }

    /// The score of the side to move, if the game is over.
    pub fn final_score(&self) -> Option<Score> {
        Score::new(self.board.final_score(self.size)).filter(|_| self.is_over())
    }

    /// Each legal move in reading order, with the position that it leads to: only a pass if one
    /// is forced, and nothing if the game is over.
    pub fn children(&self) -> impl Iterator<Item = (Move, Self)> + use<> {
        let parent = *self;
        let pass = self.must_pass().then(|| (Move::Pass, self.next(self.board.passed())));
        Square::all_of(self.board.moves(self.size))
            .map(move |square| (Move::Place(square), parent.place(square)))
            .chain(pass)
    }

    /// The position after `turn`.
    ///
    /// # Errors
    /// If the move is not legal here.
    pub fn play(&self, turn: Move) -> Result<Self, IllegalMove> {
        if let Move::Place(square) = turn
            && self.board.empty(self.size) & square.bit() != 0
            && let flips @ 1.. = self.board.flips(square.index().into())
        {
            return Ok(self.next(self.board.after(square.index().into(), flips)));
        }
        match turn {
            _ if self.is_over() => Err(IllegalMove::GameOver),
            Move::Pass if self.must_pass() => Ok(self.next(self.board.passed())),
            Move::Pass => Err(IllegalMove::NeedlessPass),
            Move::Place(square) if self.board.empty(self.size) & square.bit() == 0 => {
                Err(IllegalMove::NotEmpty)
            }
            Move::Place(_) => Err(IllegalMove::NoFlip),
        }
    }

    /// The one position, with Black to move, that stands for all reflections, rotations and
    /// colourings of this one, and the symmetry that takes this one's squares to it.
    ///
    /// It is the least (mover, opponent) pair of the eight. Databases depend on that choice.
    pub(crate) fn canonical(&self) -> (Self, Symmetry) {
        // The opponent's discs seldom have a say, so they are moved only where the mover's tie.
        let movers = Symmetry::ALL.map(|symmetry| symmetry.of_set(self.board.mover));
        let mover = movers.into_iter().fold(u64::MAX, u64::min);
        let (opponent, symmetry) = Symmetry::all()
            .zip(movers)
            .filter(|&(_, image)| image == mover)
            .map(|(symmetry, _)| (symmetry.of_set(self.board.opponent), symmetry))
            .min()
            .expect("there are eight symmetries");
        let board = Board { mover, opponent };
        (Self { board, size: self.size, side: Color::Black }, symmetry)
    }

    /// The position after a disc on `square`, which must be a legal move.
    pub(crate) fn place(&self, square: Square) -> Self {
        let index = square.index().into();
        self.next(self.board.after(index, self.board.flips(index)))
    }

    fn next(&self, board: Board) -> Self {
        Self { board, size: self.size, side: self.side.other() }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Board { mover, opponent }, squares) = (self.board, usize::from(self.size.squares()));
        let symbols = [b'-', self.side.symbol() as u8, self.side.other().symbol() as u8, b'-'];
        let mut text = [b' '; 66];
        for (cell, square) in text.iter_mut().zip(bits(self.size.mask())) {
            *cell = symbols[(mover >> square & 1 | (opponent >> square & 1) << 1) as usize];
        }
        text[squares + 1] = symbols[1];
        f.write_str(str::from_utf8(&text[..squares + 2]).expect("the symbols are ASCII"))
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Position({self})")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::game::naive::{self, Grid};

    #[test]
    fn moves_flips_and_endings_match_the_array_board() {
        for position in naive::positions(1, 0..=64).take(3000) {
            let grid = Grid::from(&position);
            let children: Vec<_> = position.children().collect();
            let expected: Vec<_> =
                grid.children().iter().map(|(turn, grid)| (*turn, grid.position())).collect();
            assert_eq!(children, expected, "{position}");
            let score = children.is_empty().then(|| grid.final_score());
            assert_eq!(position.final_score().map(Score::discs), score, "{position}");
            for turn in Square::all_of(u64::MAX).map(Move::Place).chain([Move::Pass]) {
                let child = children.iter().find(|child| child.0 == turn).map(|child| child.1);
                assert_eq!(position.play(turn).ok(), child, "{position}");
            }
        }
    }

    #[test]
    fn a_move_survives_the_trip_to_the_canonical_position_and_back() {
        for position in naive::positions(2, 0..=64).take(1000) {
            let (canonical, symmetry) = position.canonical();
            let images = Symmetry::all().map(|it| (it.of_board(position.board), it));
            assert_eq!(images.min(), Some((canonical.board, symmetry)));
            for (turn, child) in position.children() {
                let image = symmetry.of_move(turn);
                assert_eq!(canonical.play(image).unwrap().canonical().0, child.canonical().0);
                assert_eq!(symmetry.inverse().of_move(image), turn);
                assert_eq!(Move::from_name(&turn.name(position.size), position.size), Some(turn));
            }
        }
    }

    #[test]
    fn positions_up_to_symmetry_have_the_published_counts() {
        let mut layer = BTreeSet::from([Position::start(Size::Eight)]);
        for expected in [1, 3, 14, 60, 322, 1773, 10649] {
            let children = layer.iter().flat_map(Position::children);
            layer = children.map(|(_, child)| child.canonical().0).collect();
            assert_eq!(layer.len(), expected);
        }
    }
}
