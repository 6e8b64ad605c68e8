//! Who vouches for a bound. Facts hold a small number for each, so that all that one source
//! contributed can be found.

use prost::Message;

use super::{Ledger, StoreError, ledger::Table};

const LAST_SOURCE: &[u8] = b"last-source";
const SOURCE_INDEX: &[u8] = b"source/";

/// A source's number in one database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SourceId(u64);

impl SourceId {
    /// The bound holds for every position, or the game is over.
    pub const RULES: Self = Self(0);
    /// The bound follows from the stored bounds of the position's children.
    pub const DERIVED: Self = Self(1);

    pub(super) fn encode(self, bytes: &mut Vec<u8>) {
        prost::encode_length_delimiter(self.0 as usize, bytes).expect("a vector grows as needed");
    }

    pub(super) fn decode(bytes: &mut &[u8]) -> Option<Self> {
        prost::decode_length_delimiter(bytes).ok().map(|number| Self(number as u64))
    }
}

/// A source outside the database.
#[derive(Clone, PartialEq, Eq, Message)]
pub(crate) struct Source {
    #[prost(enumeration = "Kind", tag = "1")]
    kind: i32,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(string, tag = "3")]
    build: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration)]
enum Kind {
    Search = 1,
    Import = 2,
}

impl Source {
    /// A search by the worker called `name`, running the program `build`.
    pub fn worker(name: &str, build: &str) -> Self {
        Self { kind: Kind::Search.into(), name: name.to_owned(), build: build.to_owned() }
    }

    #[cfg(test)]
    pub fn import(name: &str) -> Self {
        Self { kind: Kind::Import.into(), ..Self::worker(name, "") }
    }

    fn describe(self) -> Option<String> {
        Some(match Kind::try_from(self.kind).ok()? {
            Kind::Search => format!("the worker {} (build {})", self.name, self.build),
            Kind::Import => format!("the import {}", self.name),
        })
    }
}

impl Ledger<'_> {
    /// The number of `source`, which is given one if it is new.
    pub fn source_id(&mut self, source: &Source) -> Result<SourceId, StoreError> {
        let record = source.encode_to_vec();
        let index = [SOURCE_INDEX, &record].concat();
        if let Some(known) = self.number(&index)? {
            return Ok(SourceId(known));
        }
        let number = self.number(LAST_SOURCE)?.unwrap_or(SourceId::DERIVED.0) + 1;
        self.set_number(LAST_SOURCE, number);
        self.set_number(&index, number);
        self.write(Table::Sources, number.to_be_bytes().to_vec(), record);
        Ok(SourceId(number))
    }

    /// Whether the source, which is outside the database, is an import rather than a search.
    pub fn is_import(&self, SourceId(number): SourceId) -> Result<bool, StoreError> {
        let kind = |source: Source| Kind::try_from(source.kind).ok();
        let kind = self.read_message(Table::Sources, number.to_be_bytes().to_vec(), kind)?;
        Ok(kind.ok_or_else(|| StoreError::Damaged(format!("source {number}")))? == Kind::Import)
    }

    /// The source in words, for a message.
    pub fn describe_source(&self, id: SourceId) -> String {
        match id {
            SourceId::RULES => "the rules".to_owned(),
            SourceId::DERIVED => "the bounds of its moves".to_owned(),
            SourceId(number) => self
                .read_message(Table::Sources, number.to_be_bytes().to_vec(), Source::describe)
                .ok()
                .flatten()
                .unwrap_or_else(|| format!("source {number}")),
        }
    }
}
