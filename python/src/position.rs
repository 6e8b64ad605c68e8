//! `outflank.Position`

use outflank::{Color, Move, Position, Size};
use pyo3::{
    exceptions::PyValueError,
    prelude::*,
    types::{PyByteArray, PyType},
};

pub fn bad_value(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

pub fn size(width: u8) -> PyResult<Size> {
    Size::from_width(width).ok_or_else(|| bad_value("the board sizes are 4, 6 and 8"))
}

pub fn side(name: &str) -> PyResult<Color> {
    match &*name.to_ascii_lowercase() {
        "black" => Ok(Color::Black),
        "white" => Ok(Color::White),
        _ => Err(bad_value("the sides are 'black' and 'white'")),
    }
}

pub fn from_bitboards(bitboards: (u64, u64), size: Size, side: Color) -> PyResult<Position> {
    Position::from_bitboards(bitboards, size, side)
        .ok_or_else(|| bad_value(format!("the discs overlap, or lie off the {size} board")))
}

/// The discs on a board, and the side to move. It is immutable, hashable and picklable.
///
/// `text` is "start", a board with its side to move, or a move list such as "f5d6c3". `size` is
/// the board of "start" and of a move list: 4, 6 or 8.
///
/// Squares are numbered as in pgx and OpenSpiel: a1 is 0, b1 is 1, a2 is 8, and a pass is 64.
#[pyclass(name = "Position", module = "outflank", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct PyPosition(pub Position);

#[pymethods]
impl PyPosition {
    #[new]
    #[pyo3(signature = (text = "start", size = 8))]
    fn new(text: &str, size: u8) -> PyResult<Self> {
        Position::parse(text, self::size(size)?).map(Self).map_err(bad_value)
    }

    /// The position whose side to move has the squares in `mover`, with a1 at bit 0.
    #[staticmethod]
    #[pyo3(signature = (mover, opponent, size = 8, side = "black"))]
    fn from_bitboards(mover: u64, opponent: u64, size: u8, side: &str) -> PyResult<Self> {
        from_bitboards((mover, opponent), self::size(size)?, self::side(side)?).map(Self)
    }

    /// The width of the board.
    #[getter]
    fn size(&self) -> u8 {
        self.0.size().width()
    }

    /// The side to move, "black" or "white".
    #[getter]
    fn side(&self) -> &'static str {
        if self.0.side() == Color::Black { "black" } else { "white" }
    }

    /// The number of empty squares.
    #[getter]
    fn empties(&self) -> u32 {
        self.0.empties()
    }

    /// The discs of the side to move, as a bitboard.
    #[getter]
    fn mover(&self) -> u64 {
        self.0.bitboards().0
    }

    /// The discs of the other side, as a bitboard.
    #[getter]
    fn opponent(&self) -> u64 {
        self.0.bitboards().1
    }

    /// Whether neither side can move.
    #[getter]
    fn is_over(&self) -> bool {
        self.0.is_over()
    }

    /// The score of the side to move if the game is over, and otherwise None.
    #[getter]
    fn final_score(&self) -> Option<i32> {
        self.0.final_score().map(|score| score.discs())
    }

    /// The names of the legal moves: only "pass" if that is forced, and none if the game is over.
    fn legal_moves(&self) -> Vec<String> {
        self.0.children().map(|(turn, _)| turn.name(self.0.size())).collect()
    }

    /// The numbers of the legal moves, in ascending order.
    fn legal_actions(&self) -> Vec<usize> {
        self.0.children().filter_map(|(turn, _)| turn.index(self.0.size())).collect()
    }

    /// The position after a move, given by its name or its number. ValueError if it is illegal.
    #[pyo3(signature = (turn, /))]
    fn play(&self, turn: &Bound<'_, PyAny>) -> PyResult<Self> {
        let size = self.0.size();
        let known = match turn.extract::<&str>() {
            Ok(name) => Move::from_name(name, size),
            Err(_) => {
                turn.extract::<i64>()?.try_into().ok().and_then(|i| Move::from_index(i, size))
            }
        };
        let known =
            known.ok_or_else(|| bad_value(format!("{turn} is no move on the {size} board")))?;
        let illegal = |why| bad_value(format!("{} is illegal: {why}", known.name(size)));
        self.0.play(known).map(Self).map_err(illegal)
    }

    /// A boolean array of shape (2, size, size): the mover's discs, then the opponent's.
    ///
    /// It is indexed by row and then column, so that `planes()[0, 4, 5]` is f5.
    fn planes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (side, width) = (self.0.side(), self.size());
        let plane = |color| self.0.cells().map(move |cell| u8::from(cell == Some(color)));
        let cells = PyByteArray::new(py, &Vec::from_iter(plane(side).chain(plane(side.other()))));
        py.import("numpy")?.call_method1("ndarray", ((2, width, width), "bool", cells))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Position('{}')", self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.0.to_string(),))
    }

    /// The board as a picture, which notebooks show.
    fn _repr_svg_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("outflank._picture")?.call_method1("svg", (this,))
    }
}
