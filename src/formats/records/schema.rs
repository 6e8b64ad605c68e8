//! The columns of a table of result records, and their types.

use serde_json::Value;

use crate::formats::Provenance;
use Kind::{Count, Flag, Line, Moves, Real, Small, Text};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Count,
    /// A number of discs or squares.
    Small,
    Real,
    /// A record may leave it out to mean `false`.
    Flag,
    Text,
    /// A list of moves' names.
    Line,
    /// A list of objects, each with a `move` and its `lower` and `upper` bounds.
    Moves,
}

/// Names and kinds. A dot leads into a nested object.
pub(super) type Columns = &'static [(&'static str, Kind)];

/// The columns of every table of results.
pub(super) const RESULTS: Columns = &[
    ("id", Count),
    ("position", Text),
    ("empties", Small),
    ("lower", Small),
    ("upper", Small),
    ("value", Small),
    ("move", Text),
    ("settled", Flag),
    ("alpha", Small),
    ("beta", Small),
    ("line", Line),
    ("moves", Moves),
    ("imported", Flag),
    ("nodes", Count),
    ("seconds", Real),
];

/// The columns of a table of a review's moves.
pub(super) const MOVES: Columns = &[
    ("id", Count),
    ("number", Small),
    ("side", Text),
    ("move", Text),
    ("best", Text),
    ("loss", Count),
    ("estimated_loss", Count),
    ("loss_error", Real),
    ("mistake", Flag),
    ("better", Text),
    ("turning_point", Text),
    ("played.lower", Small),
    ("played.upper", Small),
    ("played.estimate.score", Small),
    ("position", Text),
    ("empties", Small),
    ("lower", Small),
    ("upper", Small),
    ("value", Small),
    ("imported", Flag),
];

/// The columns that follow either.
const SOURCE: Columns = &[
    ("source.file", Text),
    ("source.line", Count),
    ("source.game", Count),
    ("source.black", Text),
    ("source.white", Text),
    ("source.event", Text),
    ("source.date", Text),
];

/// The columns of some commands: those of a field that the first record has, even as `null`.
const SOMETIMES: Columns = &[
    ("total_nodes", Count),
    ("estimate.score", Small),
    ("estimate.move", Text),
    ("estimate.depth", Small),
    ("estimate.confidence", Real),
    ("estimate.error", Real),
    ("games.wins", Count),
    ("games.draws", Count),
    ("games.losses", Count),
    ("nodes_spent", Count),
    ("nodes_left", Real),
    ("nodes_left_low", Real),
    ("nodes_left_high", Real),
    ("workers", Count),
];

/// Those of puzzles.
const PUZZLES: Columns = &[("number", Small), ("played", Text), ("solutions", Line)];

/// The last column, for what has no column of its own.
const OTHER: &str = "other";

pub(super) struct Schema {
    pub columns: Vec<(String, Kind)>,
}

impl Kind {
    fn holds(self, value: &Value) -> bool {
        match self {
            Count => value.is_u64(),
            Small => value.as_i64().is_some_and(|number| i8::try_from(number).is_ok()),
            Real => value.is_number(),
            Flag => value.is_boolean(),
            Text => value.is_string(),
            Line | Moves => value.is_array(),
        }
    }
}

impl Schema {
    /// The columns of a table whose `first` record has `provenance`.
    pub fn new(own: Columns, first: &Value, provenance: Option<&Provenance>) -> Self {
        let is_present =
            |name: &str| name.split('.').next().is_some_and(|it| first.get(it).is_some());
        let sometimes = SOMETIMES.iter().filter(|(name, _)| is_present(name));
        let puzzles = PUZZLES.iter().filter(|_| is_present("solutions"));
        let fields = own.iter().chain(SOURCE).chain(sometimes).chain(puzzles);
        let carried = provenance.iter().flat_map(|provenance| &provenance.columns);
        let columns = fields
            .map(|&(name, kind)| (name.to_owned(), kind))
            .chain(carried.map(|(name, _)| (format!("columns.{name}"), Text)))
            .chain([(OTHER.to_owned(), Text)]);
        Self { columns: columns.collect() }
    }

    /// A value of its kind, or `null`, for each column.
    pub fn row(&self, mut record: Value) -> Vec<Value> {
        let named = &self.columns[..self.columns.len() - 1];
        let mut row = Vec::with_capacity(self.columns.len());
        row.extend(named.iter().map(|(name, kind)| {
            // The name of a carried column may have dots of its own.
            let depth = if name.starts_with("columns.") { 2 } else { usize::MAX };
            let field = name.splitn(depth, '.').try_fold(&mut record, |it, key| it.get_mut(key));
            let absent = if *kind == Flag { false.into() } else { Value::Null };
            field.filter(|value| kind.holds(value)).map_or(absent, Value::take)
        }));
        row.push(leftovers(record).into());
        row
    }
}

/// The fields of `object` that are not `null`, as JSON, if there are any.
pub(super) fn leftovers(mut object: Value) -> Option<String> {
    fn prune(value: &mut Value) -> bool {
        match value {
            Value::Object(fields) => {
                fields.retain(|_, field| prune(field));
                !fields.is_empty()
            }
            other => !other.is_null(),
        }
    }
    prune(&mut object).then(|| object.to_string())
}
