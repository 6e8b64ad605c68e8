//! Rows as a Parquet file, with three more columns for machine learning: the two bitboards, and the
//! value of every move in a list of fixed length.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, FixedSizeListArray, Float64Array, Int8Array, RecordBatch, StringArray,
    UInt64Array,
    builder::{Int8Builder, ListBuilder, StringBuilder, StructBuilder},
    types::Int8Type,
};
use arrow_schema::{DataType, Field};
use parquet::{
    arrow::ArrowWriter,
    basic::{Compression, ZstdLevel},
    errors::Result,
    file::properties::{WriterProperties, WriterPropertiesBuilder},
};
use serde_json::Value;

use super::schema::{Kind, Schema, leftovers};
use crate::game::{Move, Position};

/// Rows wait as JSON values until there are this many.
const BATCH_ROWS: usize = 1024;
/// A group of rows is held in memory, encoded, until it is complete.
const GROUP_ROWS: usize = 32 * BATCH_ROWS;

/// The columns whose values hardly repeat, so that a dictionary would only cost time.
const DISTINCT: [&str; 5] = ["id", "position", "mover", "opponent", "source.line"];

#[derive(Default)]
pub(super) struct Encoder {
    waiting: Vec<(Position, Vec<Value>)>,
    /// Its output is taken away as it appears.
    writer: Option<ArrowWriter<Vec<u8>>>,
}

impl Encoder {
    pub fn push(
        &mut self,
        schema: &Schema,
        position: Position,
        row: Vec<Value>,
    ) -> Result<Vec<u8>> {
        self.waiting.push((position, row));
        if self.waiting.len() < BATCH_ROWS {
            return Ok(Vec::new());
        }
        let writer = self.write(schema)?;
        Ok(std::mem::take(self.writer.insert(writer).inner_mut()))
    }

    pub fn finish(mut self, schema: &Schema) -> Result<Vec<u8>> {
        self.write(schema)?.into_inner()
    }

    /// Takes the writer, or makes it, and gives it the waiting rows.
    fn write(&mut self, schema: &Schema) -> Result<ArrowWriter<Vec<u8>>> {
        let batch = batch(schema, &std::mem::take(&mut self.waiting))?;
        let mut writer = match self.writer.take() {
            Some(writer) => writer,
            None => {
                let plain = |all: WriterPropertiesBuilder, name: &str| {
                    all.set_column_dictionary_enabled(name.into(), false)
                };
                let properties = DISTINCT
                    .into_iter()
                    .fold(WriterProperties::builder(), plain)
                    .set_compression(Compression::ZSTD(ZstdLevel::default()))
                    .set_max_row_group_row_count(Some(GROUP_ROWS));
                ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build()))?
            }
        };
        writer.write(&batch).map(|()| writer)
    }
}

fn batch(schema: &Schema, rows: &[(Position, Vec<Value>)]) -> Result<RecordBatch> {
    let mut columns: Vec<(&str, ArrayRef)> = Vec::new();
    for (index, (name, kind)) in schema.columns.iter().enumerate() {
        columns.push((name, array(*kind, rows.iter().map(|(_, row)| &row[index]))));
        if name == "position" {
            let (movers, opponents): (Vec<_>, Vec<_>) =
                rows.iter().map(|(position, _)| position.bitboards()).unzip();
            columns.push(("mover", Arc::new(UInt64Array::from(movers))));
            columns.push(("opponent", Arc::new(UInt64Array::from(opponents))));
        } else if *kind == Kind::Moves {
            // The list itself is never null, since pyarrow cannot read such a column.
            let lists = rows.iter().map(|(position, row)| Some(move_values(position, &row[index])));
            let length = Move::INDICES as i32;
            let lists = FixedSizeListArray::from_iter_primitive::<Int8Type, _, _>(lists, length);
            columns.push(("move_values", Arc::new(lists)));
        }
    }
    let nullable = columns.into_iter().map(|(name, array)| (name, array, true));
    Ok(RecordBatch::try_from_iter_with_nullable(nullable)?)
}

fn small(value: &Value) -> Option<i8> {
    value.as_i64()?.try_into().ok()
}

fn array<'a>(kind: Kind, cells: impl Iterator<Item = &'a Value>) -> ArrayRef {
    match kind {
        Kind::Count => Arc::new(UInt64Array::from_iter(cells.map(Value::as_u64))),
        Kind::Small => Arc::new(Int8Array::from_iter(cells.map(small))),
        Kind::Real => Arc::new(Float64Array::from_iter(cells.map(Value::as_f64))),
        Kind::Flag => Arc::new(BooleanArray::from(Vec::from_iter(cells.map(Value::as_bool)))),
        Kind::Text => Arc::new(StringArray::from_iter(cells.map(Value::as_str))),
        Kind::Line => {
            let mut lines = ListBuilder::new(StringBuilder::new());
            lines.extend(cells.map(|line| Some(line.as_array()?.iter().map(Value::as_str))));
            Arc::new(lines.finish())
        }
        Kind::Moves => moves(cells),
    }
}

/// Lists of `{move, lower, upper, other}`, where `other` has a move's further fields as JSON.
fn moves<'a>(cells: impl Iterator<Item = &'a Value>) -> ArrayRef {
    const FIELDS: [(&str, DataType); 4] = [
        ("move", DataType::Utf8),
        ("lower", DataType::Int8),
        ("upper", DataType::Int8),
        ("other", DataType::Utf8),
    ];
    const TYPED: &str = "the builder was made with these types";
    let fields = FIELDS.map(|(name, kind)| Field::new(name, kind, true));
    let mut lists = ListBuilder::new(StructBuilder::from_fields(Vec::from(fields), 0));
    for cell in cells {
        for mut turn in cell.as_array().into_iter().flatten().cloned() {
            let [name, lower, upper] = ["move", "lower", "upper"]
                .map(|field| turn.get_mut(field).map(Value::take).unwrap_or_default());
            let item = lists.values();
            item.field_builder::<StringBuilder>(0).expect(TYPED).append_option(name.as_str());
            item.field_builder::<Int8Builder>(1).expect(TYPED).append_option(small(&lower));
            item.field_builder::<Int8Builder>(2).expect(TYPED).append_option(small(&upper));
            item.field_builder::<StringBuilder>(3).expect(TYPED).append_option(leftovers(turn));
            item.append(true);
        }
        lists.append(cell.is_array());
    }
    Arc::new(lists.finish())
}

/// The exact value of each of `moves` at its index. A move that has only bounds has none.
fn move_values(position: &Position, moves: &Value) -> [Option<i8>; Move::INDICES] {
    let (mut values, size) = ([None; Move::INDICES], position.size());
    for turn in moves.as_array().into_iter().flatten() {
        let played = turn["move"].as_str().and_then(|name| Move::from_name(name, size));
        if let Some(index) = played.and_then(|played| played.index(size))
            && turn["lower"] == turn["upper"]
        {
            values[index] = small(&turn["lower"]);
        }
    }
    values
}
