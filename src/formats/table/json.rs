//! JSON objects as the rows of a table: one a line, indented, in an array, or inside one object.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{
    Cells, Columns, Row,
    names::{self, is_position_name, key},
};
use crate::formats::{
    fault::{Fault, fault},
    lines::{LONGEST, Line, Lines},
    single,
};

type Object = Map<String, Value>;

/// What comes between the objects of an array.
const PUNCTUATION: [char; 5] = ['[', ']', ',', ' ', '\t'];

/// The fields of a result record that hold objects.
pub(super) const NESTED: [&str; 3] = ["source", "columns", "estimate"];

/// Whether an object starts at `text`.
pub(in crate::formats) fn starts(text: &str) -> bool {
    let rest = text.trim_start_matches(PUNCTUATION).strip_prefix('{').map(str::trim_start);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('"'))
}

/// The rows of the object that starts at `line`. There is at least one.
pub(in crate::formats) fn read(line: Line, lines: &mut Lines) -> Vec<Result<Row, Fault>> {
    let object = text(line, lines).and_then(|text| {
        serde_json::from_str(&text)
            .map_err(|error| fault!("the JSON object that starts here is not valid: {error}"))
    });
    match object {
        Ok(object) => match inner_rows(&object) {
            rows if rows.is_empty() => vec![row(object, &mut None)],
            rows => rows.into_iter().map(|it| row(it, &mut None)).collect(),
        },
        Err(fault) => vec![Err(fault)],
    }
}

/// The row that has these `fields`. `known` are the columns of earlier rows with the same fields.
pub(super) fn row(
    fields: impl IntoIterator<Item = (String, Value)>,
    known: &mut Option<Arc<Columns>>,
) -> Result<Row, Fault> {
    let (mut names, mut cells) = (Vec::new(), Cells::default());
    for (name, value) in fields.into_iter().flat_map(flattened) {
        match &value {
            Value::String(text) => cells.push(text, text),
            Value::Null => cells.push("", ""),
            other => cells.push(&cell(other), &other.to_string()),
        }
        names.push(name);
    }
    let columns = match known.take().filter(|columns| columns.names == names) {
        Some(columns) => columns,
        None => Arc::new(
            Columns::new(&names, &cells.clean)
                .ok_or_else(|| fault!("the row has no `position`"))?,
        ),
    };
    Row::new(Arc::clone(known.insert(columns)), cells)
}

/// A field, or those inside it: a result record's are named as in a table, and Othello Quest nests
/// a game in `position`.
fn flattened((name, value): (String, Value)) -> Vec<(String, Value)> {
    match value {
        Value::Object(inner) if NESTED.contains(&&*name) => {
            inner.into_iter().map(|(field, value)| (format!("{name}.{field}"), value)).collect()
        }
        Value::Object(inner) if is_position_name(&name) => inner.into_iter().collect(),
        value => vec![(name, value)],
    }
}

/// A value as a cell. A move may be an object, with its time or its score.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(cell)).join(" "),
        Value::Object(fields) => {
            fields.get("m").or(fields.get("move")).map(cell).unwrap_or_default()
        }
        other => other.to_string(),
    }
}

/// The items of an array, or of an object whose keys number them, as pandas writes a column.
fn items(value: &Value) -> Option<Vec<&Value>> {
    let Value::Object(fields) = value else { return Some(value.as_array()?.iter().collect()) };
    let numbered = fields.iter().map(|(key, value)| Some((key.parse::<u64>().ok()?, value)));
    let mut numbered: Vec<_> = numbered.collect::<Option<_>>()?;
    numbered.sort_by_key(|it| it.0);
    Some(numbered.into_iter().map(|it| it.1).collect())
}

/// Whether `value`, in the field `name`, is one position or one game.
fn is_entry(name: &str, value: &Value) -> bool {
    match value {
        Value::String(text) => is_position_name(name) && single::is_entry(text.trim_matches('\'')),
        Value::Array(_) => names::MOVES.contains(&&*key(name)) && single::is_entry(&cell(value)),
        Value::Object(inner) => is_position_name(name) && is_row(inner),
        _ => false,
    }
}

fn is_row(object: &Object) -> bool {
    object.iter().any(|(name, value)| is_entry(name, value))
}

/// The rows inside `object`, if it is a table and no row itself.
fn inner_rows(object: &Object) -> Vec<Object> {
    if is_row(object) {
        return Vec::new();
    }
    let is_plain = |value: &Value| value.as_str().is_some_and(single::is_unmistakable);
    let lists = Vec::from_iter(object.iter().filter_map(|(name, it)| Some((name, items(it)?))));
    let is_column = |(name, cells): &&(&String, Vec<&Value>)| {
        cells.iter().any(|cell| is_plain(cell) || !cell.is_object() && is_entry(name, cell))
    };
    let mut rows = Vec::new();
    if let Some(length) = lists.iter().filter(is_column).map(|it| it.1.len()).max() {
        // Each list is a column.
        let columns =
            Vec::from_iter(lists.iter().filter(|it| is_column(it) || it.1.len() == length));
        let cell =
            |cells: &[&Value], at: usize| cells.get(at).map_or(Value::Null, |&it| it.clone());
        let row = |at| columns.iter().map(|it| (it.0.clone(), cell(&it.1, at))).collect();
        rows.extend((0..length).map(row));
    } else {
        let holds_entry = |it: &Object| is_row(it) || it.values().any(is_plain);
        let as_row = |it: &Value| it.as_object().cloned().unwrap_or_default();
        for value in object.values() {
            match (value, items(value)) {
                (_, Some(list)) if list.iter().filter_map(|it| it.as_object()).any(holds_entry) => {
                    rows.extend(list.into_iter().map(as_row));
                }
                (Value::Object(inner), _) if is_row(inner) => rows.push(inner.clone()),
                (Value::Object(inner), _) => rows.extend(inner_rows(inner)),
                _ => {}
            }
        }
    }
    // A side to move beside the rows is that of those which state none.
    let is_side = |name: &String| names::SIDE.contains(&&*key(name));
    if let Some((name, side)) = object.iter().find(|it| is_side(it.0) && it.1.is_string()) {
        let side = Value::from(String::from_iter(cell(side).chars().take(20)));
        for row in rows.iter_mut().filter(|row| !row.keys().any(is_side)) {
            row.insert(key(name), side.clone());
        }
    }
    rows
}

/// The text of the object that starts at `line`, up to its closing brace.
fn text(line: Line, lines: &mut Lines) -> Result<String, Fault> {
    let mut line = line.into_written(starts);
    line.skip(line.text().find('{').unwrap_or_default());
    let (mut text, mut depth, mut in_string, mut is_escaped) = (String::new(), 0, false, false);
    loop {
        let end = line.text().bytes().position(|byte| {
            match (std::mem::take(&mut is_escaped), byte) {
                (false, b'\\') => is_escaped = true,
                (false, b'"') => in_string = !in_string,
                (false, b'{') if !in_string => depth += 1,
                (false, b'}') if !in_string => depth -= 1,
                _ => {}
            }
            depth == 0
        });
        if let Some(end) = end {
            text += &line.text()[..=end];
            line.skip(end + 1);
            lines.put_back(line);
            return Ok(text);
        }
        text.extend([line.text().trim_end(), "\n"]);
        if text.len() > LONGEST {
            // The rest of it would be read as so many broken entries.
            lines.stop();
            return Err(fault!(
                "the JSON object is longer than the limit of 1 MiB; write a row to a line; \
                 reading stops here"
            ));
        }
        // An object that is cut off must not swallow the lines below it.
        let is_inner = text.ends_with("[\n") || text.ends_with("},\n");
        let next = lines.next_if(|next| is_inner || !next.indented().starts_with("{\""));
        line = next.ok_or_else(|| fault!("the JSON object is cut off"))?.into_written(|_| true);
    }
}
