//! JSON objects as the rows of a table: one a line, indented, or in an array.

use serde_json::{Map, Value};

use super::Columns;
use crate::formats::{
    ReadOptions,
    entry::Item,
    fault::{Fault, fault},
    lines::{LONGEST, Line, Lines},
    single,
};

/// What comes between the objects of an array.
const PUNCTUATION: [char; 5] = ['[', ']', ',', ' ', '\t'];

/// Whether an object starts at `text`.
pub(in crate::formats) fn starts(text: &str) -> bool {
    let rest = text.trim_start_matches(PUNCTUATION).strip_prefix('{').map(str::trim_start);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('"'))
}

/// Reads the object that starts at `line`.
pub(in crate::formats) fn read(
    line: Line,
    lines: &mut Lines,
    options: ReadOptions,
) -> Result<Item, Fault> {
    let object: Map<_, _> = serde_json::from_str(&object(line, lines)?)
        .map_err(|error| fault!("the JSON object that starts here is not valid: {error}"))?;
    if object.contains_key("startPos") {
        return single::parse(&cell(&Value::Object(object)), options.size);
    }
    row(flattened(&object), options).ok_or_else(|| fault!("the JSON object has no `position`"))?
}

/// The entry of a row that has these `fields`, unless none of them holds one.
pub(super) fn row<'a>(
    fields: impl IntoIterator<Item = (String, &'a Value)>,
    options: ReadOptions,
) -> Option<Result<Item, Fault>> {
    let (names, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    let cells: Vec<_> = values.iter().map(|value| cell(value)).collect();
    let columns = Columns::new(&names, &cells)?;
    let verbatim = values.iter().map(|value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    });
    Some(columns.item(&cells, options).map(|mut item| {
        item.game.provenance = columns.labels.provenance(&Vec::from_iter(verbatim));
        item
    }))
}

/// The fields of `object`, with those inside a result record's `source` and `columns` named as in
/// a table.
fn flattened(object: &Map<String, Value>) -> Vec<(String, &Value)> {
    let mut fields = Vec::new();
    for (name, value) in object {
        match value.as_object().filter(|_| name == "source" || name == "columns") {
            Some(inner) => fields.extend(inner.iter().map(|(k, v)| (format!("{name}.{k}"), v))),
            None => fields.push((name.clone(), value)),
        }
    }
    fields
}

/// The text of the object that starts at `line`, up to its closing brace.
fn object(mut line: Line, lines: &mut Lines) -> Result<String, Fault> {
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
        // An object that is cut off must not swallow the lines below it.
        let is_inner = text.ends_with("[\n") || text.ends_with("},\n");
        let goes_on =
            |next: &Line| text.len() < LONGEST && (is_inner || !next.indented().starts_with("{\""));
        line = lines
            .next_if(goes_on)
            .ok_or_else(|| fault!("the JSON object is cut off, or over the limit of 1 MiB"))?;
    }
}

/// A value as a cell. Othello Quest nests a game as `{"startPos", "moves": [{"m"}]}`.
fn cell(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().map(cell).collect(),
        Value::Object(fields) => ["startPos", "moves", "m", "move"]
            .iter()
            .flat_map(|key| fields.get(*key))
            .map(cell)
            .collect(),
        other => vec![other.to_string()],
    };
    parts.join(" ").trim().to_owned()
}
