//! Who vouches for a bound. Facts hold a small number for each, so that all that one source
//! contributed can be found.

use std::fmt;

use prost::Message;

use crate::{
    store::{StoreError, Transaction, transaction::Table},
    system::terminal::printable,
};

const LAST_SOURCE: &[u8] = b"last-source";
pub(in crate::store) const SOURCE_INDEX: &[u8] = b"source/";

/// A source's number in one database, and whether its word rests on an import.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
// Without padding a record takes half the space, and a lookup copies dozens of them.
#[repr(Rust, packed)]
pub(crate) struct SourceId {
    pub(in crate::store) number: u64,
    is_imported: bool,
}

impl SourceId {
    /// The bound holds for every position, or the game is over.
    pub const RULES: Self = Self { number: 0, is_imported: false };
    /// The bound follows from the stored bounds of the position's children.
    pub const DERIVED: Self = Self::derived(false);

    pub(in crate::store) const fn derived(is_imported: bool) -> Self {
        Self { number: 1, is_imported }
    }

    pub(in crate::store) fn search(number: u64) -> Self {
        Self { number, is_imported: false }
    }

    pub fn is_derived(self) -> bool {
        self.number == Self::DERIVED.number
    }

    /// Whether it is a search or an import.
    pub fn is_outside(self) -> bool {
        self.number > Self::DERIVED.number
    }

    /// Whether its number is one of `numbers`, which are in order.
    pub(in crate::store) fn is_among(self, numbers: &[u64]) -> bool {
        numbers.binary_search(&{ self.number }).is_ok()
    }

    pub(in crate::store) fn is_worker(self) -> bool {
        self.is_outside() && !self.is_imported
    }

    /// Whether it is an import, or derived from one.
    pub fn is_imported(self) -> bool {
        self.is_imported
    }

    pub(in crate::store) fn encode(self, bytes: &mut Vec<u8>) {
        prost::encode_length_delimiter(self.number as usize, bytes).expect("a vector grows");
    }

    pub(in crate::store) fn decode(bytes: &mut &[u8], is_imported: bool) -> Option<Self> {
        let number = prost::decode_length_delimiter(bytes).ok()? as u64;
        (number > 0 || !is_imported).then_some(Self { number, is_imported })
    }
}

/// A source outside the database.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Message)]
pub(crate) struct Source {
    #[prost(enumeration = "Kind", tag = "1")]
    kind: i32,
    #[prost(string, tag = "2")]
    pub name: String,
    /// Empty for an import.
    #[prost(string, tag = "3")]
    pub build: String,
    /// The revocations of its name and its build that had been made when it spoke, in order. What it
    /// says after a revocation is thus the word of another source than what it said before.
    #[prost(fixed64, repeated, tag = "4")]
    pub(super) revocations: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration)]
enum Kind {
    Search = 1,
    Import = 2,
}

impl Source {
    /// A search by the worker called `name`, running the program `build`.
    pub fn worker(name: &str, build: &str) -> Self {
        let (name, build) = (name.to_owned(), build.to_owned());
        Self { kind: Kind::Search.into(), name, build, ..Self::default() }
    }

    pub fn import(name: &str) -> Self {
        Self { kind: Kind::Import.into(), ..Self::worker(name, "") }
    }

    pub fn is_import(&self) -> bool {
        self.kind == i32::from(Kind::Import)
    }

    pub(in crate::store) fn parse(record: &[u8]) -> Option<Self> {
        Self::decode(record).ok().and_then(Self::checked)
    }

    fn checked(self) -> Option<Self> {
        Kind::try_from(self.kind).is_ok().then_some(self)
    }

    fn index_key(&self) -> Vec<u8> {
        [SOURCE_INDEX, &self.encode_to_vec()].concat()
    }

    fn id(&self, number: u64) -> SourceId {
        SourceId { number, is_imported: self.is_import() }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, build) = (printable(&self.name), printable(&self.build));
        match self.is_import() {
            true => write!(f, "the import {name}"),
            false => write!(f, "the worker {name} (build {build})"),
        }
    }
}

impl Transaction<'_> {
    /// The number under which what `source` says now is stored.
    pub fn source_id(&mut self, source: &Source) -> Result<SourceId, StoreError> {
        let revocations = self.revocations_of_source(source)?;
        self.number_of_source(&Source { revocations, ..source.clone() })
    }

    /// The number of exactly `source`, which is given one if it is new.
    pub(in crate::store) fn number_of_source(
        &mut self,
        source: &Source,
    ) -> Result<SourceId, StoreError> {
        if let Some(known) = self.number(&source.index_key())? {
            return Ok(source.id(known));
        }
        let number = self.last_source()? + 1;
        self.add_source(number, source);
        Ok(source.id(number))
    }

    /// Makes `source` the newest, under `number`.
    pub(in crate::store) fn add_source(&mut self, number: u64, source: &Source) {
        self.set_number(LAST_SOURCE, number);
        self.set_number(&source.index_key(), number);
        self.write(Table::Sources, number.to_be_bytes().to_vec(), source.encode_to_vec());
    }

    /// Every source outside the database, the oldest first.
    pub fn sources(&self) -> Result<Vec<(SourceId, Source)>, StoreError> {
        let numbers = SourceId::DERIVED.number + 1..=self.last_source()?;
        numbers.map(|number| self.source(number).map(|found| (found.id(number), found))).collect()
    }

    /// The source in words, for a message.
    pub fn describe_source(&self, id: SourceId) -> String {
        match id.number {
            0 => "the rules".to_owned(),
            1 if id.is_imported => "the bounds of its moves, which rest on an import".to_owned(),
            1 => "the bounds of its moves".to_owned(),
            number => self.source(number).map_or(format!("source {number}"), |s| s.to_string()),
        }
    }

    pub(in crate::store) fn last_source(&self) -> Result<u64, StoreError> {
        Ok(self.number(LAST_SOURCE)?.unwrap_or(SourceId::DERIVED.number))
    }

    pub(in crate::store) fn source(&self, number: u64) -> Result<Source, StoreError> {
        self.read_message(Table::Sources, number.to_be_bytes().to_vec(), Source::checked)?
            .ok_or_else(|| StoreError::Damaged(format!("source {number}")))
    }
}
