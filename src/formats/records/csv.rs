//! Rows as lines of CSV that a spreadsheet can open.

use std::{borrow::Cow, io};

use serde_json::Value;

use super::schema::{Kind, Schema};
use crate::formats::spreadsheet::guarded;

pub(super) fn header(schema: &Schema) -> io::Result<Vec<u8>> {
    join(schema.columns.iter().map(|(name, _)| name.into()))
}

pub(super) fn line(schema: &Schema, row: &[Value]) -> io::Result<Vec<u8>> {
    join(schema.columns.iter().zip(row).map(|((_, kind), value)| match value {
        Value::Null => "".into(),
        Value::String(text) => guarded(text),
        Value::Array(moves) if *kind == Kind::Line => {
            Vec::from_iter(moves.iter().filter_map(Value::as_str)).join(" ").into()
        }
        other => other.to_string().into(),
    }))
}

fn join<'a>(cells: impl Iterator<Item = Cow<'a, str>>) -> io::Result<Vec<u8>> {
    let mut line = csv::WriterBuilder::new().buffer_capacity(512).from_writer(Vec::new());
    cells.into_iter().try_for_each(|cell| line.write_field(&*cell))?;
    line.write_record(None::<&[u8]>)?;
    line.into_inner().map_err(csv::IntoInnerError::into_error)
}
