//! The lasting record of revocations: how often each worker, build, import and position has been
//! revoked.
//!
//! A count only grows, so two databases agree by taking the greater, and no clock is involved. A
//! bound that was given under a lower count than today's has been revoked, wherever it has been
//! since.

use prost::Message;

use crate::{
    game::Position,
    store::{Source, SourceId, StoreError, Suspect, Table, Transaction, facts::key::Key},
};

/// What the key of every count starts with.
pub(in crate::store) const PREFIX: &[u8] = b"revoked/";

/// Something that can be revoked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::store) enum Subject {
    Source(Suspect),
    Position(Position),
}

impl Subject {
    fn key(&self) -> Vec<u8> {
        match self {
            Self::Source(Suspect::Worker(name)) => slot("worker", name.as_bytes()),
            Self::Source(Suspect::Build(name)) => slot("build", name.as_bytes()),
            Self::Source(Suspect::Import(name)) => slot("import", name.as_bytes()),
            Self::Position(position) => slot("position", &Key::of(position).bytes),
        }
    }

    fn parse(key: &[u8]) -> Option<Self> {
        let mut parts = key.strip_prefix(PREFIX)?.splitn(2, |&byte| byte == b'/');
        let (kind, name) = (parts.next()?, parts.next()?);
        let text = || String::from_utf8(name.to_vec()).ok();
        Some(match kind {
            b"worker" => Self::Source(Suspect::Worker(text()?)),
            b"build" => Self::Source(Suspect::Build(text()?)),
            b"import" => Self::Source(Suspect::Import(text()?)),
            b"position" => Self::Position(*Key::decode(name)?.position()),
            _ => return None,
        })
    }
}

fn slot(kind: &str, name: &[u8]) -> Vec<u8> {
    [PREFIX, kind.as_bytes(), b"/", name].concat()
}

/// One count, as it travels to another database.
#[derive(Clone, PartialEq, Eq, Message)]
pub(in crate::store) struct Tally {
    #[prost(bytes = "vec", tag = "1")]
    pub key: Vec<u8>,
    #[prost(uint64, tag = "2")]
    pub count: u64,
    /// Why the worker or the build is barred, if it still is.
    #[prost(string, optional, tag = "3")]
    pub ban: Option<String>,
}

impl Tally {
    pub fn subject(&self) -> Option<Subject> {
        Subject::parse(&self.key)
    }
}

impl Transaction<'_> {
    fn revocations(&self, subject: &Subject) -> Result<u64, StoreError> {
        Ok(self.number(&subject.key())?.unwrap_or(0))
    }

    pub(super) fn count_revocation(&mut self, subject: &Subject) -> Result<(), StoreError> {
        let count = self.revocations(subject)?.saturating_add(1);
        self.set_number(&subject.key(), count);
        Ok(())
    }

    /// How often the name of `source` has been revoked, and how often its build.
    pub(super) fn revocations_of_source(&self, source: &Source) -> Result<[u64; 2], StoreError> {
        let (count, (name, build)) =
            (|it| self.revocations(&Subject::Source(it)), Suspect::of(source));
        Ok([count(name)?, build.map_or(Ok(0), count)?])
    }

    pub(in crate::store) fn revocations_of_position(&self, key: &Key) -> Result<u64, StoreError> {
        Ok(self.number(&slot("position", &key.bytes))?.unwrap_or(0))
    }

    /// Whether the word of a search or an import has been revoked since it was given, or is barred.
    pub(in crate::store) fn is_revoked(&self, id: SourceId) -> Result<bool, StoreError> {
        let source = self.source(id.number)?;
        let [name, build] = self.revocations_of_source(&source)?;
        let is_outdated = source.name_revocations < name || source.build_revocations < build;
        Ok(is_outdated || name.max(build) > 0 && self.ban(&source)?.is_some())
    }

    /// The numbers of all such sources.
    pub(in crate::store) fn all_revoked(&self) -> Result<Vec<u64>, StoreError> {
        let mut revoked = Vec::new();
        for (id, _) in self.sources()? {
            revoked.extend(self.is_revoked(id)?.then_some(id.number));
        }
        Ok(revoked)
    }

    pub(in crate::store) fn has_revocations(&self) -> Result<bool, StoreError> {
        self.has_any(Table::Meta, PREFIX)
    }

    /// Every count. Formats up to 4 kept only the bans, each of which counts as one.
    pub(in crate::store) fn tallies(&self) -> Result<Vec<Tally>, StoreError> {
        let damaged = || StoreError::Damaged("a revocation".to_owned());
        let counted =
            self.scan(Table::Meta, PREFIX)?.into_iter().map(|(key, _)| Subject::parse(&key));
        let mut subjects: Vec<_> = counted.collect::<Option<_>>().ok_or_else(damaged)?;
        for subject in self.barred()?.into_iter().map(Subject::Source) {
            subjects.extend((self.revocations(&subject)? == 0).then_some(subject));
        }
        let tally = |subject: Subject| {
            let ban = if let Subject::Source(it) = &subject { self.reason(it)? } else { None };
            Ok(Tally { key: subject.key(), count: self.revocations(&subject)?.max(1), ban })
        };
        subjects.into_iter().map(tally).collect()
    }

    /// Raises our count to that of `tally`, with its ban. Returns its subject if that is news, and
    /// then the caller must withdraw what it covers.
    pub(in crate::store) fn raise_tally(
        &mut self,
        tally: &Tally,
    ) -> Result<Option<Subject>, StoreError> {
        let Some(subject) = tally.subject() else { return Ok(None) };
        if tally.count <= self.revocations(&subject)? {
            return Ok(None);
        }
        self.set_number(&subject.key(), tally.count);
        if let (Subject::Source(suspect), Some(reason)) = (&subject, &tally.ban) {
            self.set_ban(suspect, reason);
        }
        Ok(Some(subject))
    }
}
