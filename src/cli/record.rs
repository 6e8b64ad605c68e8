//! The result record, as JSON and for people.

use std::fmt::Write;

use serde::Serialize;

use super::output;
use crate::{
    analysis::Analysis,
    game::{Bounds, Color, Move, Position},
};

/// The result for one entry.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record<'a> {
    pub id: u64,
    /// In the user's orientation and colours, as the analysis is.
    pub position: Position,
    pub analysis: &'a Analysis,
    pub seconds: f64,
}

#[derive(Serialize)]
struct Json {
    id: u64,
    position: String,
    empties: u32,
    lower: i32,
    upper: i32,
    value: Option<i32>,
    r#move: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<MoveJson>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    imported: bool,
    nodes: u64,
    seconds: f64,
}

#[derive(Serialize)]
struct MoveJson {
    r#move: String,
    lower: i32,
    upper: i32,
}

impl Serialize for Record<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Analysis { bounds, best, line, moves, nodes, is_imported } = self.analysis;
        let scored = |&(turn, bounds): &(Move, Bounds)| MoveJson {
            r#move: self.name(turn),
            lower: bounds.lower().discs(),
            upper: bounds.upper().discs(),
        };
        let json = Json {
            id: self.id,
            position: self.position.to_string(),
            empties: self.position.empties(),
            lower: bounds.lower().discs(),
            upper: bounds.upper().discs(),
            value: bounds.value().map(|value| value.discs()),
            r#move: best.map(|best| self.name(best)),
            line: line.as_deref().map(|line| self.names(line)),
            moves: moves.as_ref().map(|moves| moves.iter().map(scored).collect()),
            imported: *is_imported,
            nodes: *nodes,
            seconds: (self.seconds * 1e6).round() / 1e6,
        };
        json.serialize(serializer)
    }
}

/// One line of the table. Rows are printed as they come, so the widths are fixed.
fn columns([id, empties, side, value, best, nodes, seconds, rate]: [&str; 8]) -> String {
    format!(
        "{id:>6} {empties:>7} {side:>5} {value:>8} {best:>4} {nodes:>17} {seconds:>9} {rate:>8}"
    )
}

impl Record<'_> {
    /// The line above the [`row`](Self::row)s.
    pub fn heading() -> String {
        columns(["#", "empties", "side", "value", "move", "nodes", "seconds", "nodes/s"])
    }

    /// A row of the table, with the moves and the line below it if there are any.
    pub fn row(&self) -> String {
        let Analysis { bounds, best, line, moves, nodes, is_imported } = self.analysis;
        let mut text = columns([
            &self.id.to_string(),
            &self.position.empties().to_string(),
            &format!("{:?}", self.position.side()),
            &bounds.to_string(),
            &best.map_or("-".to_owned(), |best| self.name(best)),
            &output::count(*nodes),
            &format!("{:.3}", self.seconds),
            &output::rate(*nodes, self.seconds),
        ]);
        if *is_imported {
            text.push_str("  imported");
        }
        for &(turn, bounds) in moves.iter().flatten() {
            let row = columns(["", "", "", &bounds.to_string(), &self.name(turn), "", "", ""]);
            let _ = write!(text, "\n{}", row.trim_end());
        }
        if let Some(line) = line.as_ref().filter(|line| !line.is_empty()) {
            let _ = write!(text, "\n{:>14} {}", "line", self.names(line).join(" "));
        }
        text
    }

    /// The board as a diagram, and below it everything that is known.
    pub fn page(&self) -> String {
        let Analysis { bounds, best, line, moves, nodes, is_imported } = self.analysis;
        let mut text = diagram(&self.position);
        let mut field = |name: &str, value: &str| {
            let _ = write!(text, "\n{name:<7}{value}");
        };
        field("Value", &format!("{bounds}{}", self.verdict()));
        if let Some(best) = best {
            field("Move", &self.name(*best));
        }
        if let Some(line) = line.as_ref().filter(|line| !line.is_empty()) {
            field("Line", &self.names(line).join(" "));
        }
        for (index, &(turn, bounds)) in moves.iter().flatten().enumerate() {
            field(
                if index == 0 { "Moves" } else { "" },
                &format!("{} {bounds:>8}", self.name(turn)),
            );
        }
        if *is_imported {
            field("Source", "rests on imported values");
        }
        let (count, rate) = (output::count(*nodes), output::rate(*nodes, self.seconds));
        field("Nodes", &format!("{count} in {:.3} s ({rate}/s)", self.seconds));
        text
    }

    fn verdict(&self) -> String {
        let (bounds, side) = (self.analysis.bounds, self.position.side());
        match (bounds.lower().discs(), bounds.upper().discs()) {
            (1.., _) => format!(" ({side:?} wins)"),
            (_, ..0) => format!(" ({:?} wins)", side.other()),
            (0, 0) => " (a draw)".to_owned(),
            _ => String::new(),
        }
    }

    fn name(&self, turn: Move) -> String {
        turn.name(self.position.size())
    }

    fn names(&self, line: &[Move]) -> Vec<String> {
        line.iter().map(|&turn| self.name(turn)).collect()
    }
}

/// The board with its coordinates and the side to move, in a form that is also valid input.
fn diagram(position: &Position) -> String {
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
