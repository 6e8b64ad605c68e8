//! Result records as the rows of a CSV or Parquet table.
//!
//! A row is made from the record's JSON, so a command that adds a field needs no code here. Rows
//! stream, and so the first record fixes the columns: whatever a record holds beyond them goes to
//! the column `other`, as JSON.

mod csv;
#[cfg(feature = "parquet")]
mod parquet;
mod schema;

use std::io;

use serde::Serialize;

use super::Provenance;
use crate::game::Position;
use schema::{Columns, MOVES, RESULTS, Schema};

/// Turns records into the bytes of one file. It does no I/O itself.
pub(crate) struct RecordEncoder {
    /// Known from the first record on.
    schema: Option<Schema>,
    /// The columns that it has whatever its records are.
    columns: Columns,
    format: Format,
}

enum Format {
    Csv,
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::Encoder>),
}

impl RecordEncoder {
    pub fn csv() -> Self {
        Self { schema: None, columns: RESULTS, format: Format::Csv }
    }

    #[cfg(feature = "parquet")]
    pub fn parquet() -> Self {
        Self { schema: None, columns: RESULTS, format: Format::Parquet(Box::default()) }
    }

    /// Makes it a table of a review's moves, in place of results.
    pub fn hold_moves(&mut self) {
        self.columns = MOVES;
    }

    pub fn is_csv(&self) -> bool {
        matches!(self.format, Format::Csv)
    }

    /// Adds the `record` of `position`, and returns the next bytes of the file, if any are ready.
    #[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
    pub fn push(
        &mut self,
        record: &impl Serialize,
        position: &Position,
        provenance: Option<&Provenance>,
    ) -> io::Result<Vec<u8>> {
        let (record, is_first) = (serde_json::to_value(record)?, self.schema.is_none());
        let schema =
            self.schema.get_or_insert_with(|| Schema::new(self.columns, &record, provenance));
        let row = schema.row(record);
        match &mut self.format {
            Format::Csv if is_first => {
                Ok([csv::header(schema)?, csv::line(schema, &row)?].concat())
            }
            Format::Csv => csv::line(schema, &row),
            #[cfg(feature = "parquet")]
            Format::Parquet(encoder) => {
                encoder.push(schema, *position, row).map_err(io::Error::other)
            }
        }
    }

    /// The rest of the file.
    pub fn finish(self) -> io::Result<Vec<u8>> {
        let is_empty = self.schema.is_none();
        let schema = self
            .schema
            .unwrap_or_else(|| Schema::new(self.columns, &serde_json::Value::Null, None));
        match self.format {
            Format::Csv if is_empty => csv::header(&schema),
            Format::Csv => Ok(Vec::new()),
            #[cfg(feature = "parquet")]
            Format::Parquet(encoder) => encoder.finish(&schema).map_err(io::Error::other),
        }
    }
}
