//! Outcomes packed as bytes, which `outflank/_results.py` views as arrays.

use outflank::{Color, Move, Outcome};
use pyo3::{prelude::*, types::PyByteArray};

/// In place of a score or a move that there is none of. It is neither.
const MISSING: i8 = i8::MIN;

#[derive(Default)]
pub struct Rows {
    /// A record of `ROW` for each outcome.
    rows: Vec<u8>,
    /// For each outcome that lists its moves, the lower bound of every move and then the upper one.
    moves: Vec<u8>,
    /// The outcomes that have a line, by their places.
    lines: Vec<(usize, Vec<String>)>,
    count: usize,
}

pub type Packed<'py> =
    (Bound<'py, PyByteArray>, Bound<'py, PyByteArray>, Vec<(usize, Vec<String>)>);

impl Rows {
    pub fn push(&mut self, outcome: Outcome) {
        let (position, bounds) = (outcome.position, outcome.bounds);
        let (size, (mover, opponent)) = (position.size(), position.bitboards());
        let words = [mover, opponent, outcome.nodes, outcome.seconds.to_bits()];
        self.rows.extend(words.map(u64::to_le_bytes).as_flattened());
        let action = outcome.best.and_then(|best| best.index(size));
        self.rows.extend([
            bounds.lower().discs() as u8,
            bounds.upper().discs() as u8,
            action.map_or(MISSING as u8, |index| index as u8),
            size.width(),
            (position.side() == Color::White).into(),
            outcome.is_settled.into(),
            outcome.is_imported.into(),
            outcome.moves.is_some().into(),
        ]);
        if let Some(moves) = outcome.moves {
            let mut edges = [[MISSING as u8; Move::INDICES]; 2];
            for (turn, bounds) in moves {
                let index = turn.index(size).expect("a legal move is on the board");
                edges[0][index] = bounds.lower().discs() as u8;
                edges[1][index] = bounds.upper().discs() as u8;
            }
            self.moves.extend(edges.as_flattened());
        }
        if let Some(line) = outcome.line {
            self.lines.push((self.count, line.iter().map(|turn| turn.name(size)).collect()));
        }
        self.count += 1;
    }

    pub fn pack(self, py: Python<'_>) -> Packed<'_> {
        (PyByteArray::new(py, &self.rows), PyByteArray::new(py, &self.moves), self.lines)
    }
}
