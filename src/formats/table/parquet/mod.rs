//! The rows of a Parquet file. Its columns mean what a JSON object's fields do.

mod pages;

use std::{
    io::{self, Read},
    iter,
    sync::Arc,
};

use arrow_array::{
    Array, RecordBatch,
    cast::AsArray,
    downcast_integer_array,
    types::{Decimal128Type, Float32Type, Float64Type},
};
use arrow_schema::{DataType, FieldRef, Fields, Schema};
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{
            ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
            ParquetRecordBatchReaderBuilder,
        },
    },
    basic::{Compression, Encoding},
    errors::ParquetError,
    file::reader::Length,
};
use serde_json::Value;

use super::{PlacedRow, json};
use crate::formats::{
    entry::Place,
    fault::{Fault, fault},
    lines::LONGEST,
    stream::Allowance,
};
use pages::Pages;

/// The rows that are decoded together.
const BATCH: usize = 64;
/// What a value that is no text counts as, in bytes.
const VALUE_BYTES: usize = 2;

fn damaged(cause: impl std::fmt::Display) -> Fault {
    fault!("the Parquet file is cut off or damaged ({})", cause.to_string().escape_debug())
}

/// The rows of `input`, up to the first fault in the file itself.
pub(in crate::formats) fn rows<R: Read>(
    mut input: R,
) -> Result<impl Iterator<Item = PlacedRow> + use<R>, Fault> {
    // A Parquet file is read from its end, which a pipe does not allow.
    let mut copy = tempfile::tempfile().map_err(|error| Fault::Io(error.to_string()))?;
    io::copy(&mut input, &mut copy)?;
    let pages = Pages::new(copy);
    let mut batches = open(&pages)?;
    let (mut batch, mut next) = (None::<RecordBatch>, 0);
    let (mut allowance, mut columns) = (Allowance::default(), None);
    let mut fields = move || -> Result<Option<Vec<_>>, Fault> {
        while batch.as_ref().is_none_or(|batch| next == batch.num_rows()) {
            pages.start_batch();
            let Some(read) = batches.next() else { return Ok(None) };
            (batch, next) =
                (Some(read.map_err(|cause| pages.fault().unwrap_or(damaged(cause)))?), 0);
        }
        let (batch, mut left) = (batch.as_ref().expect("it has a row"), LONGEST);
        let fields = record(batch.schema_ref().fields(), batch.columns(), next, &mut left)
            .ok_or_else(|| {
                fault!("the row is longer than the limit of 1 MiB; reading stops here")
            })?;
        next += 1;
        allowance.spend((LONGEST - left) as u64, 1, pages.len())?;
        Ok(Some(fields))
    };
    let mut has_failed = false;
    let rows = iter::from_fn(move || {
        let fields = (!has_failed).then(&mut fields)?.transpose()?;
        has_failed = fields.is_err();
        Some(fields.and_then(|fields| json::row(fields, &mut columns)))
    });
    Ok((1..).map(Place::Row).zip(rows))
}

fn open(pages: &Pages) -> Result<ParquetRecordBatchReader, Fault> {
    // Without the writer's own Arrow types, all text has one type.
    let plain = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let found = ArrowReaderMetadata::load(pages.file(), plain).map_err(damaged)?;
    let (metadata, mut batch) = (found.metadata(), BATCH);
    for group in metadata.row_groups() {
        // A file that owns up to its size is refused before any of it is read.
        let [bytes, rows] = [group.total_byte_size(), group.num_rows()].map(i64::unsigned_abs);
        Allowance::default().spend(bytes, rows, pages.len())?;
        for chunk in group.columns() {
            use Compression::{SNAPPY, UNCOMPRESSED, ZSTD};
            if !matches!(chunk.compression(), UNCOMPRESSED | SNAPPY | ZSTD(_)) {
                return Err(fault!(
                    "save the Parquet file with snappy or zstd; others are not read"
                ));
            }
            // Each row of this encoding may repeat a page's worth of the one before.
            if chunk.encodings().any(|encoding| encoding == Encoding::DELTA_BYTE_ARRAY) {
                batch = 1;
            }
        }
    }
    let fields = found.schema().fields();
    // Our records' `move_values` only repeat their `moves`, in 65 cells.
    let wanted = (0..fields.len()).filter(|&at| fields[at].name() != "move_values");
    let wanted = ProjectionMask::roots(found.parquet_schema(), wanted);
    let viewed = Arc::new(Schema::new(Fields::from_iter(fields.iter().map(viewed))));
    let options = ArrowReaderOptions::new().with_schema(viewed);
    let reader = || -> Result<_, ParquetError> {
        let metadata = ArrowReaderMetadata::try_new(Arc::clone(metadata), options)?;
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(pages.clone(), metadata);
        builder.with_projection(wanted).with_batch_size(batch).build()
    };
    reader().map_err(damaged)
}

/// `field` with its text left in the file's pages, so that a value which repeats is held once.
fn viewed(field: &FieldRef) -> FieldRef {
    let kind = match field.data_type() {
        DataType::Utf8 => DataType::Utf8View,
        DataType::Binary => DataType::BinaryView,
        DataType::List(item) => DataType::List(viewed(item)),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(viewed).collect()),
        DataType::Map(entries, is_sorted) => DataType::Map(viewed(entries), *is_sorted),
        other => other.clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(kind))
}

/// The named values of `row`, unless they take more bytes than are `left`.
fn record(
    fields: &Fields,
    columns: &[Arc<dyn Array>],
    row: usize,
    left: &mut usize,
) -> Option<Vec<(String, Value)>> {
    let named = fields.iter().zip(columns);
    named.map(|(field, it)| Some((field.name().clone(), value(it, row, left)?))).collect()
}

fn value(column: &dyn Array, row: usize, left: &mut usize) -> Option<Value> {
    *left = left.checked_sub(VALUE_BYTES)?;
    if column.is_null(row) {
        return Some(Value::Null);
    }
    let mut text = |bytes: &[u8]| {
        *left = left.checked_sub(bytes.len())?;
        Some(Value::from(String::from_utf8_lossy(bytes)))
    };
    Some(downcast_integer_array!(
        column => column.value(row).into(),
        DataType::Utf8View => text(column.as_string_view().value(row).as_bytes())?,
        DataType::BinaryView => text(column.as_binary_view().value(row))?,
        DataType::Boolean => column.as_boolean().value(row).into(),
        DataType::Float32 => column.as_primitive::<Float32Type>().value(row).into(),
        DataType::Float64 => column.as_primitive::<Float64Type>().value(row).into(),
        DataType::List(_) => {
            let items = column.as_list::<i32>().value(row);
            (0..items.len()).map(|at| value(&items, at, left)).collect::<Option<_>>()?
        }
        DataType::Struct(fields) => {
            Value::from_iter(record(fields, column.as_struct().columns(), row, left)?)
        }
        DataType::Decimal128(_, scale) => {
            let digits = column.as_primitive::<Decimal128Type>().value(row);
            (digits as f64 / 10_f64.powi((*scale).into())).into()
        }
        _ => Value::Null,
    ))
}
