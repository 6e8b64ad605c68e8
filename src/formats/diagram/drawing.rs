//! The lines of one diagram, and the position or game that they show.

use super::{
    caption::{legend, sides},
    row::{self, Cell, Row, WIDEST},
};
use crate::{
    formats::{
        board::{self, Side},
        entry::Item,
        fault::{Fault, fault},
        game::Game,
        lines::Line,
        single,
    },
    game::{Color, Move, Position, Size, Square},
};

#[derive(Default)]
pub(super) struct Drawing {
    pub sides: Vec<Side>,
    pub legend: Vec<(char, Color)>,
    rows: Vec<Row>,
    /// For each header, the offsets of its columns.
    headers: Vec<Vec<usize>>,
    /// Whether the side to move stands beside a row, so that no line need follow the last.
    has_side_beside: bool,
    /// Whether plain rules run between the rows, so that one below the last is no separator.
    has_rules: bool,
}

impl Drawing {
    /// Takes `line` if it is a part of this diagram.
    pub fn take(&mut self, line: &Line) -> bool {
        let text = line.content();
        let is_full = self.rows.first().is_some_and(|row| self.rows.len() >= row.cells.len());
        if is_full && line.is_after_gap || self.rows.len() > WIDEST {
            return false;
        }
        let beside = if let Some(columns) = row::header(line.indented()).or(row::header(text)) {
            if self.headers.len() == 2 {
                return false;
            }
            self.headers.push(columns);
            text.to_owned()
        } else if let Some(mut row) = self.row(line, is_full) {
            if is_full && (self.has_side_beside || matches!(row.number, Some(0 | 1))) {
                return false;
            }
            // A lone symbol beside a row is the side only on the last; elsewhere it is a stray cell.
            let (mut beside, is_last) = (row.beside.trim(), self.rows.len() + 1 == row.cells.len());
            if beside.trim_matches(row::is_gap).parse::<u8>().is_ok() {
                beside = "";
            } else if board::is_side(beside) && beside.len() == 1 && !is_last {
                row.cells.extend(std::mem::take(&mut beside).chars().map(|symbol| (symbol, 0)));
            }
            let beside = beside.to_owned();
            self.has_side_beside |= !sides(&beside).is_empty();
            self.rows.push(row);
            beside
        } else {
            self.has_rules |= !is_full && text.matches(['-', '=', '_']).count() > WIDEST;
            return single::is_rule(text)
                && (self.has_rules || text.contains(['+', '─', '━', '═']));
        };
        self.sides.extend(sides(&beside));
        self.legend.extend(legend(&beside));
        true
    }

    /// The reading of `line` as a row that fits the diagram, or else the one that shows its fault.
    fn row(&self, line: &Line, is_full: bool) -> Option<Row> {
        let columns = self.headers.first().filter(|columns| !columns.is_empty());
        let width = columns.map(Vec::len).or(self.rows.first().map(|row| row.cells.len()));
        let placed =
            columns.filter(|_| !is_full).and_then(|at| row::of_places(line.indented(), at));
        match placed.or_else(|| row::of_symbols(line.content())) {
            Some(row) if row.cells.len() >= width.unwrap_or(8) => Some(row),
            short => row::of_fields(line.indented(), width).or(short),
        }
    }

    /// What it shows. `side` is to move if it says nothing else.
    pub fn finish(mut self, side: Option<Side>) -> Result<Item, Fault> {
        let height = self.rows.len();
        let width = self.rows.first().map_or(0, |row| row.cells.len());
        let odd = (1..).zip(self.rows.iter().map(|row| row.cells.len())).find(|row| row.1 != width);
        if let Some((row, count)) = odd {
            return Err(fault!(
                "row {row} of the diagram has {count} cells, and row 1 has {width}"
            ));
        } else if height < 2 {
            return Err(fault!("this is too little for a board, which has 64 cells (or 36 or 16)"));
        } else if height != width {
            return Err(fault!(
                "the diagram has {height} rows of {width} cells, so it is no board"
            ));
        }
        let size = Size::from_width(width as u8).ok_or_else(|| board::unsupported_size(width))?;
        if self.headers.iter().any(Vec::is_empty) {
            return Err(fault!("the diagram's columns run backwards; put column a on the left"));
        }
        if self.rows[0].number > Some(1) {
            self.rows.reverse();
        }
        let mut numbers = (usize::from(self.rows[0].number != Some(0))..).zip(&self.rows);
        if numbers.any(|(expected, row)| row.number.is_some_and(|n| n != expected)) {
            return Err(fault!("the diagram's rows are not numbered in order"));
        }
        let cells: Vec<_> = self.rows.iter().flat_map(|row| row.cells.iter().copied()).collect();
        if cells.iter().any(|&(_, number)| number > 0) {
            return game(&cells, size).map(Into::into);
        }
        self.position(&self.symbols(&cells)?, side).map(|position| Item::board(position, None))
    }

    /// The symbols of `cells`. Blanks are empty squares only if nothing else is, and if they are
    /// not all at the ends of rows, as they would be had the spaces been squeezed out.
    fn symbols(&self, cells: &[Cell]) -> Result<Vec<char>, Fault> {
        let is_spaced = |row: &Row| row.cells.windows(2).any(|c| c[0].0 == ' ' && c[1].0 != ' ');
        if let Some(index) = self.rows.iter().position(|row| row.cells.contains(&(' ', 0)))
            && (cells.iter().any(|cell| board::cell(cell.0) == Some(None))
                || !self.rows.iter().any(is_spaced))
        {
            let number = index + 1;
            return Err(fault!(
                "row {number} of the diagram is ambiguous: a blank there may be an empty square \
                 or a lost cell; write - for each empty square"
            ));
        }
        Ok(cells.iter().map(|&(symbol, _)| if symbol == ' ' { '-' } else { symbol }).collect())
    }

    fn position(&self, symbols: &[char], side: Option<Side>) -> Result<Position, Fault> {
        let legend = self.legend.iter().filter(|(symbol, _)| symbols.contains(symbol));
        let mut swaps = legend.map(|&(symbol, color)| board::cell(symbol) != Some(Some(color)));
        let is_swapped = swaps.next().unwrap_or(false);
        if swaps.any(|other| other != is_swapped) {
            return Err(fault!("the diagram's legend is ambiguous: it gives Black both symbols"));
        }
        // The board is read by the usual meaning of its symbols, and changes colours afterwards.
        let usual = |side: Side| match side {
            Side::Named(color) if is_swapped => Side::Named(color.other()),
            side => side,
        };
        let side = self.sides.first().copied().or(side).map(usual).ok_or_else(|| {
            fault!("no side to move: add `Black to move` or `White to move`, or give --side")
        })?;
        if self.sides.iter().any(|&other| usual(other).color() != side.color()) {
            return Err(fault!("the diagram gives both sides as the one to move"));
        }
        let read = board::assemble(symbols, side)?;
        let swapped = Position::from_board(read.board(), read.size(), read.side().other());
        Ok(swapped.filter(|_| is_swapped).unwrap_or(read))
    }
}

/// The game from the start whose moves are numbered in `cells`.
fn game(cells: &[Cell], size: Size) -> Result<Game, Fault> {
    if cells.iter().filter(|cell| board::cell(cell.0).flatten().is_some()).count() > 4 {
        return Err(fault!("the grid has move numbers, and more discs than the four of the start"));
    }
    let mut moves: Vec<_> = cells.iter().map(|cell| cell.1).zip(0..).filter(|m| m.0 > 0).collect();
    moves.sort_unstable();
    let mut game = Game::new(Position::start(size));
    for (expected, (number, index)) in (1..).zip(moves) {
        let square = Square::new(size, index % size.width(), index / size.width());
        let square = square.filter(|_| number == expected).ok_or_else(|| {
            fault!("the grid needs exactly one square numbered {}", expected.min(number))
        })?;
        game.play(Move::Place(square))?;
    }
    Ok(game)
}
