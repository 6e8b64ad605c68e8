//! A position drawn in text.

use std::fmt::Write;

use crate::game::{Color, Position};

/// The board with its coordinates and the side to move, in a form that is also valid input.
pub(crate) fn diagram(position: &Position) -> String {
    let width = usize::from(position.size().width());
    let mut text = String::from(" ");
    text.extend(('a'..).take(width).flat_map(|column| [' ', column]));
    let cells: Vec<_> = position.cells().collect();
    for (number, row) in (1..).zip(cells.chunks(width)) {
        let _ = write!(text, "\n{number}");
        text.extend(row.iter().flat_map(|cell| [' ', cell.map_or('-', Color::symbol)]));
    }
    let (side, empties) = (position.side(), position.empties());
    let state = if position.is_over() { ", game over" } else { "" };
    format!("{text}\n{side:?} to move ({}), {empties} empties{state}\n", side.symbol())
}
