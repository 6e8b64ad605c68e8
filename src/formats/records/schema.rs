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

/// The columns of every table. A dot leads into a nested object.
const ALWAYS: &[(&str, Kind)] = &[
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
    ("source.file", Text),
    ("source.line", Count),
    ("source.game", Count),
    ("source.black", Text),
    ("source.white", Text),
    ("source.event", Text),
    ("source.date", Text),
];

/// The columns of some commands: those of a field that the first record has, even as `null`.
const SOMETIMES: &[(&str, Kind)] = &[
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
    ("workers", Count),
];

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
    pub fn new(first: &Value, provenance: Option<&Provenance>) -> Self {
        let is_present =
            |name: &str| name.split('.').next().is_some_and(|it| first.get(it).is_some());
        let fields = ALWAYS.iter().chain(SOMETIMES.iter().filter(|(name, _)| is_present(name)));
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
            let field = match name.split_once('.') {
                Some((outer, inner)) => record.get_mut(outer).and_then(|it| it.get_mut(inner)),
                None => record.get_mut(name),
            };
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
