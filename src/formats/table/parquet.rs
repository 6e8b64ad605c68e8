//! The rows of a Parquet file. Its columns of text, numbers and flags mean what a CSV file's do.

use std::io::{self, Read};

use arrow_array::{
    Array, RecordBatch,
    cast::AsArray,
    downcast_integer_array,
    types::{Float32Type, Float64Type},
};
use arrow_schema::DataType;
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
    },
    basic::Compression,
};
use serde_json::Value;

use super::json;
use crate::formats::{
    ReadOptions,
    entry::{Found, Item, Place},
    fault::{Fault, fault},
};

fn damaged(cause: impl std::fmt::Display) -> Fault {
    fault!("the Parquet file is cut off or damaged ({})", cause.to_string().escape_debug())
}

/// The entries of `input`, up to the first fault in the file itself.
pub(in crate::formats) fn rows<R: Read>(
    mut input: R,
    options: ReadOptions,
) -> Result<impl Iterator<Item = Found> + use<R>, Fault> {
    // A Parquet file is read from its end, which a pipe does not allow.
    let mut copy = tempfile::tempfile().map_err(|error| Fault::Io(error.to_string()))?;
    io::copy(&mut input, &mut copy)?;
    // Without the writer's own Arrow types, all text has one type.
    let plain = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let file =
        ParquetRecordBatchReaderBuilder::try_new_with_options(copy, plain).map_err(damaged)?;
    let mut chunks = file.metadata().row_groups().iter().flat_map(|group| group.columns());
    if !chunks
        .all(|it| matches!(it.compression(), Compression::UNCOMPRESSED | Compression::ZSTD(_)))
    {
        return Err(fault!("of Parquet's compressions only zstd is read; save the file with that"));
    }
    let fields = file.schema().fields().iter().enumerate();
    let flat = fields.filter(|(_, field)| is_read(field.data_type())).map(|(index, _)| index);
    let flat = ProjectionMask::roots(file.parquet_schema(), flat);
    let mut batches = file.with_projection(flat).build().map_err(damaged)?;
    let mut has_failed = false;
    let items = std::iter::from_fn(move || {
        let batch = (!has_failed).then(|| batches.next())??;
        has_failed = batch.is_err();
        Some(batch.map_or_else(|cause| vec![Err(damaged(cause))], |batch| items(&batch, options)))
    });
    Ok((1..).map(Place::Row).zip(items.flatten()))
}

fn items(batch: &RecordBatch, options: ReadOptions) -> Vec<Result<Item, Fault>> {
    let item = |row| {
        let cells: Vec<_> = batch.columns().iter().map(|column| cell(column, row)).collect();
        let names = batch.schema_ref().fields().iter().map(|field| field.name().clone());
        json::row(names.zip(&cells), options)
            .unwrap_or_else(|| Err(fault!("the row has no `position`")))
    };
    (0..batch.num_rows()).map(item).collect()
}

fn is_read(kind: &DataType) -> bool {
    use DataType::{Boolean, Float32, Float64, Utf8};
    kind.is_integer() || matches!(kind, Utf8 | Boolean | Float32 | Float64)
}

fn cell(column: &dyn Array, row: usize) -> Value {
    if column.is_null(row) {
        return Value::Null;
    }
    downcast_integer_array!(
        column => column.value(row).into(),
        DataType::Utf8 => column.as_string::<i32>().value(row).into(),
        DataType::Boolean => column.as_boolean().value(row).into(),
        DataType::Float32 => column.as_primitive::<Float32Type>().value(row).into(),
        DataType::Float64 => column.as_primitive::<Float64Type>().value(row).into(),
        _ => Value::Null,
    )
}
