//! The result record as JSON, which the command line and the HTTP API share.

use serde::Serialize;

use super::Analysis;
use crate::{
    formats::{Entry, Provenance},
    game::{Bounds, Goal, Move, Position},
};

/// The result for one entry.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record<'a> {
    pub id: u64,
    /// In the user's orientation and colours, as the analysis is.
    pub position: Position,
    pub analysis: &'a Analysis,
    pub seconds: f64,
    /// Whether the analysis answers what was asked.
    pub is_settled: bool,
    /// The entry's own goal, if it has one.
    pub window: Option<Goal>,
    /// All the search that a database has ever charged to the position.
    pub total_nodes: Option<u64>,
    pub provenance: Option<&'a Provenance>,
}

#[derive(Serialize)]
struct Json<'a> {
    id: u64,
    position: String,
    empties: u32,
    lower: i32,
    upper: i32,
    value: Option<i32>,
    r#move: Option<&'static str>,
    settled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    alpha: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    beta: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<MoveJson>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    imported: bool,
    nodes: u64,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_nodes: Option<u64>,
    #[serde(flatten)]
    provenance: Option<&'a Provenance>,
}

#[derive(Serialize)]
struct MoveJson {
    r#move: &'static str,
    lower: i32,
    upper: i32,
}

impl<'a> Record<'a> {
    /// The record for a question about the exact value, which took no time.
    pub fn new(id: u64, position: Position, analysis: &'a Analysis) -> Self {
        let is_settled = analysis.bounds.value().is_some();
        Self {
            id,
            position,
            analysis,
            seconds: 0.0,
            is_settled,
            window: None,
            total_nodes: analysis.total_nodes,
            provenance: None,
        }
    }

    /// As [`new`](Self::new), with all that `entry` says of itself.
    pub fn of_entry(entry: &'a Entry, analysis: &'a Analysis) -> Self {
        let record = Self::new(entry.id, entry.position, analysis);
        Self { window: entry.goal, provenance: Some(&entry.provenance), ..record }
    }

    /// The record with the further `fields` of a struct.
    pub fn with<F: Serialize>(self, fields: F) -> impl Serialize {
        #[derive(Serialize)]
        struct Extended<'a, F> {
            #[serde(flatten)]
            record: Record<'a>,
            #[serde(flatten)]
            fields: F,
        }
        Extended { record: self, fields }
    }

    /// The name of a move on this record's board.
    pub fn name(&self, turn: Move) -> String {
        turn.name(self.position.size())
    }

    pub fn names(&self, line: &[Move]) -> Vec<String> {
        line.iter().map(|&turn| self.name(turn)).collect()
    }
}

impl Serialize for Record<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Analysis { bounds, best, line, moves, nodes, is_imported, .. } = self.analysis;
        let scored = |&(turn, bounds): &(Move, Bounds)| MoveJson {
            r#move: turn.label(self.position.size()),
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
            r#move: best.map(|best| best.label(self.position.size())),
            settled: self.is_settled,
            alpha: self.window.map(Goal::alpha),
            beta: self.window.map(Goal::beta),
            line: line.as_deref().map(|line| self.names(line)),
            moves: moves.as_ref().map(|moves| moves.iter().map(scored).collect()),
            imported: *is_imported,
            nodes: *nodes,
            seconds: to_the_microsecond(self.seconds),
            total_nodes: self.total_nodes,
            provenance: self.provenance,
        };
        json.serialize(serializer)
    }
}

pub(super) fn to_the_microsecond(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}
