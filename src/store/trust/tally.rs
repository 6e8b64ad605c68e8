//! The lasting record of revocations: for each worker, build, import and position, a random id for
//! each time that it has been revoked.
//!
//! The ids only accumulate, so two databases agree by taking their union, and no clock is involved.
//! A bound stands only if every one of them had been made when it was given.

use std::{
    collections::BTreeSet,
    hash::{BuildHasher, RandomState},
};

use prost::Message;

use crate::{
    game::Position,
    store::{Source, SourceId, StoreError, Suspect, Table, Transaction, facts::key::Key},
};

/// What the key of every list of ids starts with.
pub(in crate::store) const PREFIX: &[u8] = b"revoked/";

/// The id of a revocation that a format up to 4 made. Such a format kept only the bans.
const OLD_BAN: u64 = 0;

/// The stored value: ids, in order.
#[derive(Message)]
pub(in crate::store) struct Ids {
    #[prost(fixed64, repeated, tag = "1")]
    pub ids: Vec<u64>,
}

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

/// The revocations of one subject, as they travel to another database.
#[derive(Clone, PartialEq, Eq, Message)]
pub(in crate::store) struct Tally {
    #[prost(bytes = "vec", tag = "1")]
    pub key: Vec<u8>,
    #[prost(fixed64, repeated, tag = "2")]
    pub ids: Vec<u64>,
    /// Why the worker or the build is barred, if it still is.
    #[prost(string, optional, tag = "3")]
    pub ban: Option<String>,
}

impl Tally {
    pub fn subject(&self) -> Option<Subject> {
        Subject::parse(&self.key)
    }

    /// The same without an old ban. The other database may have lifted that since, with no record
    /// of it, and would lose all that the worker has proved afterwards.
    pub fn for_merging(mut self) -> Option<Self> {
        self.ids.retain(|&id| id != OLD_BAN);
        Some(self).filter(|tally| !tally.ids.is_empty())
    }
}

impl Transaction<'_> {
    fn revocations(&self, key: Vec<u8>) -> Result<Vec<u64>, StoreError> {
        Ok(self.read_message(Table::Meta, key, |it: Ids| Some(it.ids))?.unwrap_or_default())
    }

    /// Adds `ids` to those under `key`. Returns whether any is new.
    fn add_revocations(&mut self, key: Vec<u8>, more: &[u64]) -> Result<bool, StoreError> {
        let known = self.revocations(key.clone())?;
        let ids = Vec::from_iter(BTreeSet::from_iter(known.iter().chain(more).copied()));
        let is_news = ids != known;
        if is_news {
            self.write(Table::Meta, key, Ids { ids }.encode_to_vec());
        }
        Ok(is_news)
    }

    pub(super) fn record_revocation(&mut self, subject: &Subject) -> Result<(), StoreError> {
        let id = RandomState::new().hash_one(()).max(OLD_BAN + 1);
        self.add_revocations(subject.key(), &[id]).map(drop)
    }

    /// The revocations of the name and the build of `source`, in order.
    pub(super) fn revocations_of_source(&self, source: &Source) -> Result<Vec<u64>, StoreError> {
        let ((name, build), mut ids) = (Suspect::of(source), Vec::new());
        for suspect in [name].into_iter().chain(build) {
            ids.extend(self.revocations(Subject::Source(suspect).key())?);
        }
        ids.sort_unstable();
        Ok(ids)
    }

    /// How often the position has been revoked. A merge brings the other database's revocations
    /// first, so that database has known all of ours exactly if its count is the same.
    pub(in crate::store) fn revocations_of_position(&self, key: &Key) -> Result<u64, StoreError> {
        Ok(self.revocations(slot("position", &key.bytes))?.len() as u64)
    }

    /// Whether the word of a search or an import has been revoked since it was given.
    pub(in crate::store) fn is_revoked(&self, id: SourceId) -> Result<bool, StoreError> {
        let source = self.source(id.number)?;
        Ok(self.revocations_of_source(&source)?.iter().any(|id| !source.revocations.contains(id)))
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

    /// Every revocation, with one for each ban that an earlier format has left.
    pub(in crate::store) fn tallies(&self) -> Result<Vec<Tally>, StoreError> {
        let mut keys =
            BTreeSet::from_iter(self.scan(Table::Meta, PREFIX)?.into_iter().map(|row| row.0));
        keys.extend(self.barred()?.into_iter().map(|suspect| Subject::Source(suspect).key()));
        let tally = |key: Vec<u8>| {
            let subject =
                Subject::parse(&key).ok_or(StoreError::Damaged("a revocation".to_owned()))?;
            let ban = if let Subject::Source(it) = &subject { self.reason(it)? } else { None };
            let ids = Some(self.revocations(key.clone())?).filter(|ids| !ids.is_empty());
            Ok(Tally { key, ids: ids.unwrap_or(vec![OLD_BAN]), ban })
        };
        keys.into_iter().map(tally).collect()
    }

    /// Adds the revocations of `tally`, with its ban. Returns its subject if any is new, and then the
    /// caller must withdraw what they cover.
    pub(in crate::store) fn add_tally(
        &mut self,
        tally: &Tally,
    ) -> Result<Option<Subject>, StoreError> {
        let Some(subject) = tally.subject() else { return Ok(None) };
        if !self.add_revocations(subject.key(), &tally.ids)? {
            return Ok(None);
        }
        if let (Subject::Source(suspect), Some(reason)) = (&subject, &tally.ban) {
            self.set_ban(suspect, reason);
        }
        Ok(Some(subject))
    }
}
