//! Sources whose word is no longer taken.

use std::fmt;

use prost::Message;

use super::pending::credit_key;
use crate::{
    store::{Source, SourceId, StoreError, Transaction, transaction::Table},
    system::terminal::printable,
};

const WORKERS: &str = "barred-worker/";
const BUILDS: &str = "barred-build/";

/// Some sources, as an operator names them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Suspect {
    /// Every build that the worker has run.
    Worker(String),
    /// Every worker that has run the build.
    Build(String),
    Import(String),
}

impl Suspect {
    /// The reason for a ban that no audit has led to.
    pub const BY_OPERATOR: &str = "an operator revoked it";

    pub fn includes(&self, source: &Source) -> bool {
        match self {
            Self::Worker(name) => !source.is_import() && source.name == *name,
            Self::Build(build) => !source.is_import() && source.build == *build,
            Self::Import(name) => source.is_import() && source.name == *name,
        }
    }

    /// Those that include `source`: the one of its name, and that of its build if it has one.
    pub(super) fn of(source: &Source) -> (Self, Option<Self>) {
        match source.is_import() {
            true => (Self::Import(source.name.clone()), None),
            false => (Self::Worker(source.name.clone()), Some(Self::Build(source.build.clone()))),
        }
    }

    /// Where its ban is kept. An import has none: only an operator can bring it back.
    fn key(&self) -> Option<Vec<u8>> {
        match self {
            Self::Worker(name) => Some(format!("{WORKERS}{name}").into()),
            Self::Build(build) => Some(format!("{BUILDS}{build}").into()),
            Self::Import(_) => None,
        }
    }
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Worker(name) => write!(f, "the worker {}", printable(name)),
            Self::Build(build) => write!(f, "the build {}", printable(build)),
            Self::Import(name) => write!(f, "the import {}", printable(name)),
        }
    }
}

impl Transaction<'_> {
    /// Why `source` is barred, if it is.
    pub fn ban(&self, source: &Source) -> Result<Option<String>, StoreError> {
        let (name, build) = Suspect::of(source);
        for suspect in [name].iter().chain(&build) {
            if let Some(reason) = self.reason(suspect)? {
                return Ok(Some(format!("{suspect} is barred: {reason}")));
            }
        }
        Ok(None)
    }

    /// The number of `source`, for storing its results, unless it is barred.
    pub fn enrol(&mut self, source: &Source) -> Result<SourceId, StoreError> {
        match self.ban(source)? {
            Some(ban) => Err(StoreError::Unwelcome(ban)),
            None => self.source_id(source),
        }
    }

    pub(in crate::store) fn set_ban(&mut self, suspect: &Suspect, reason: &str) {
        if let Suspect::Worker(name) = suspect {
            self.delete(Table::Meta, credit_key(name));
        }
        if let Some(key) = suspect.key() {
            self.write(Table::Meta, key, reason.to_owned().encode_to_vec());
        }
    }

    /// Lifts the ban on `suspect`, and returns whether there was one. Nothing revoked comes back.
    pub fn readmit(&mut self, suspect: &Suspect) -> Result<bool, StoreError> {
        let was_barred = self.reason(suspect)?.is_some();
        suspect.key().into_iter().for_each(|key| self.delete(Table::Meta, key));
        Ok(was_barred)
    }

    /// The workers and the builds that are barred.
    pub(super) fn barred(&self) -> Result<Vec<Suspect>, StoreError> {
        let named = |prefix: &str, suspect: fn(String) -> Suspect| {
            let name =
                |(key, _): (Vec<u8>, _)| String::from_utf8_lossy(&key[prefix.len()..]).into();
            let rows = self.scan(Table::Meta, prefix.as_bytes());
            rows.map(|rows| Vec::from_iter(rows.into_iter().map(name).map(suspect)))
        };
        Ok([named(WORKERS, Suspect::Worker)?, named(BUILDS, Suspect::Build)?].concat())
    }

    pub(super) fn reason(&self, suspect: &Suspect) -> Result<Option<String>, StoreError> {
        suspect.key().map_or(Ok(None), |key| self.read_message(Table::Meta, key, Some))
    }
}
