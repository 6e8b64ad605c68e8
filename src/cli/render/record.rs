//! The result record, for people.

use std::fmt::Write;

use super::output;
pub(crate) use crate::analysis::Record;
use crate::analysis::{Analysis, diagram};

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
        let Analysis { bounds, best, line, moves, nodes, is_imported, .. } = self.analysis;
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
        if !self.is_settled {
            text.push_str("  unsettled");
        }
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
        let Analysis { bounds, best, line, moves, nodes, is_imported, .. } = self.analysis;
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
        if let Some(total) = self.total_nodes.filter(|total| total > nodes) {
            field("Total", &format!("{} nodes in all runs", output::count(total)));
        }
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
}
