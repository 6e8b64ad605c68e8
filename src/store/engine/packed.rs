//! The table of facts, as its two kinds of record make it up.
//!
//! A fact is written *loose*, under its position's key. Compacting moves all facts into
//! [packs](crate::store::facts::pack), which take less space and are quicker to search. A loose record overrides
//! a packed one, and if it is empty the position has no fact. Both kinds are in one column family,
//! so a crash or a reader never sees a change to one without the other.

use std::{cmp::Ordering, iter, sync::atomic::Ordering::Relaxed};

use rocksdb::{Snapshot, WriteBatch};

use super::rocks::Pair;
use crate::store::{
    Store, StoreError,
    error::failure,
    facts::pack::{self, Pack},
    transaction::{InlinePair, Table},
};

/// The first byte of a pack's key, which no position's has. The key of its last record follows. It
/// speaks for the keys after the pack before it, up to that one.
const PACK: u8 = 0xff;

/// The packs that are written together.
const PACKS_PER_COMMIT: usize = 1 << 14;

fn pack_key(last: &[u8]) -> Vec<u8> {
    [&[PACK], last].concat()
}

/// The facts in the record of a pack, or `None` if it is no such record.
pub(in crate::store) fn unpack(key: &[u8], value: &[u8]) -> Option<Vec<InlinePair>> {
    Pack::open(key.strip_prefix(&[PACK])?, value)?.records()
}

pub(in crate::store) fn boxed((key, value): InlinePair) -> Pair {
    (key[..].into(), value[..].into())
}

fn damaged(key: &[u8]) -> StoreError {
    StoreError::Damaged(format!("the pack {key:02x?}"))
}

impl Store {
    /// Finds out whether there are any packs. While there are none, no lookup pays for them.
    pub(in crate::store) fn look_for_packs(&self) {
        // If the table cannot be read there, whoever needs that part is to meet the error.
        let has_packs = self.stored(Table::Facts, &[PACK], &[PACK], None).next().is_some();
        self.has_packs.store(has_packs, Relaxed);
    }

    /// Whether deleting a record of `table` takes an empty one in its place.
    pub(in crate::store) fn may_be_packed(&self, table: Table) -> bool {
        table == Table::Facts && self.has_packs.load(Relaxed)
    }

    /// The record of the position whose key is `key`, given its `loose` one.
    pub(in crate::store) fn loose_or_packed(
        &self,
        key: &[u8],
        loose: Option<Vec<u8>>,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        if loose.is_some() || !self.may_be_packed(Table::Facts) {
            return Ok(loose.filter(|value| !value.is_empty()));
        }
        let mut cursor = self.db.raw_iterator_cf(self.family(Table::Facts));
        cursor.seek(pack_key(key));
        match cursor.item() {
            Some((at, bytes)) => Pack::open(&at[1..], bytes)
                .and_then(|pack| pack.find(key))
                .ok_or_else(|| damaged(at)),
            None => cursor.status().map(|()| None).map_err(failure(&self.path)),
        }
    }

    /// As [`records_from`](Self::records_from), for the table of facts.
    pub(in crate::store) fn facts_from<'a>(
        &'a self,
        prefix: &[u8],
        from: &[u8],
        snapshot: Option<&'a Snapshot<'a>>,
    ) -> impl Iterator<Item = Result<Pair, StoreError>> + use<'a> {
        self.inline_facts_from(prefix, from, snapshot).map(|pair| pair.map(boxed))
    }

    /// The same, with no allocation for a packed fact.
    pub(in crate::store) fn inline_facts_from<'a>(
        &'a self,
        prefix: &[u8],
        from: &[u8],
        snapshot: Option<&'a Snapshot<'a>>,
    ) -> Box<dyn Iterator<Item = Result<InlinePair, StoreError>> + 'a> {
        let loose = self.stored(Table::Facts, prefix, from, snapshot);
        let is_loose =
            |pair: &Result<Pair, _>| !pair.as_ref().is_ok_and(|it| it.0.starts_with(&[PACK]));
        let inline =
            |(key, value): Pair| -> InlinePair { (key.into_vec().into(), value.into_vec().into()) };
        let mut loose = loose.take_while(is_loose).map(move |pair| pair.map(inline)).peekable();
        // The least key that the next pack speaks for.
        let (mut least, prefix) = (from.to_vec(), prefix.to_vec());
        let mut packs = Some(self.stored(Table::Facts, &[PACK], &pack_key(from), snapshot));
        let mut records = Vec::new().into_iter();
        let packed = iter::from_fn(move || {
            loop {
                if let Some(record) = records.next() {
                    return Some(Ok(record));
                }
                let unpacked = packs.as_mut()?.next()?.and_then(|(key, value)| {
                    let mut all = unpack(&key, &value).ok_or_else(|| damaged(&key))?;
                    all.drain(..all.partition_point(|record| *record.0 < *least));
                    let wanted = all.partition_point(|record| record.0.starts_with(&prefix));
                    least = [&key[1..], &[0]].concat();
                    Ok((wanted, all))
                });
                match unpacked {
                    Ok((wanted, mut all)) => {
                        packs.take_if(|_| wanted < all.len());
                        all.truncate(wanted);
                        records = all.into_iter();
                    }
                    Err(error) => return packs.take().map(|_| Err(error)),
                }
            }
        });
        let is_fact = |pair: &Result<InlinePair, _>| !pair.as_ref().is_ok_and(|it| it.1.is_empty());
        if loose.peek().is_none() {
            return Box::new(packed.filter(is_fact));
        }

        let mut packed = packed.peekable();
        let mut has_failed = false;
        let merged = iter::from_fn(move || {
            let order = match (loose.peek(), packed.peek()) {
                _ if has_failed => return None,
                (Some(Ok(a)), Some(Ok(b))) => a.0.cmp(&b.0),
                (Some(Err(_)), _) | (_, None) => Ordering::Less,
                _ => Ordering::Greater,
            };
            let older = if order.is_ge() { packed.next() } else { None };
            let next = if order.is_le() { loose.next() } else { older };
            has_failed = matches!(next, Some(Err(_)));
            next
        });
        Box::new(merged.filter(is_fact))
    }

    /// Moves every fact into new packs. Nothing else may write facts meanwhile. If it is
    /// interrupted, the table reads as it did before.
    pub(in crate::store) fn pack_facts(&self) -> Result<(), StoreError> {
        let mut from = Vec::new();
        let mut facts = self.facts_from(&[], &[], None).peekable();
        while from != [PACK] {
            from = self.replace_with_packs(&from, &mut facts, PACKS_PER_COMMIT)?;
        }
        self.look_for_packs();
        Ok(())
    }

    /// Puts the next of `facts` in up to `most` packs, in place of all records from the key `from` to
    /// the last of them. Returns the key at which to go on, which is [`PACK`] at the end.
    pub(in crate::store) fn replace_with_packs(
        &self,
        from: &[u8],
        facts: &mut iter::Peekable<impl Iterator<Item = Result<Pair, StoreError>>>,
        most: usize,
    ) -> Result<Vec<u8>, StoreError> {
        let mut packs = Vec::new();
        while packs.len() < most && facts.peek().is_some() {
            let mut records = Vec::with_capacity(pack::RECORDS);
            while let Some(next) =
                facts.next_if(|next| next.as_ref().map_or(true, |it| pack::has_room(&records, it)))
            {
                records.push(next?);
            }
            let last = &records[records.len() - 1].0;
            packs.push((pack_key(last), pack::encode(&records).map_err(|_| damaged(last))?));
        }
        let end = match packs.last().filter(|_| facts.peek().is_some()) {
            Some((key, _)) => [&key[1..], &[0]].concat(),
            None => vec![PACK],
        };
        let (mut batch, family) = (WriteBatch::default(), self.family(Table::Facts));
        batch.delete_range_cf(family, from, &end);
        batch.delete_range_cf(family, pack_key(from), pack_key(&end));
        packs.into_iter().for_each(|(key, pack)| batch.put_cf(family, key, pack));
        self.has_packs.store(true, Relaxed);
        self.write_batch(batch).map(|()| end)
    }
}
