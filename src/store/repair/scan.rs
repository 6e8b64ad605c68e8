//! Reading a table that has bad blocks.

use rocksdb::{DB, DBRawIterator};

use crate::store::{StoreError, transaction::Table};

/// No key of a position or a pack is longer, so a search from this many zeros can pass any first block.
const KEY_BYTES: usize = 18;

/// Gives `sink` the records of `table` that can be read, in order. Returns the cause of each gap.
pub(super) fn readable(
    db: &DB,
    table: Table,
    mut sink: impl FnMut(&[u8], &[u8]) -> Result<(), StoreError>,
) -> Result<Vec<String>, StoreError> {
    let Some(family) = db.cf_handle(table.name()) else { return Ok(Vec::new()) };
    let (mut cursor, mut last, mut gaps) = (db.raw_iterator_cf(family), Vec::new(), Vec::new());
    cursor.seek_to_first();
    loop {
        while let Some((key, value)) = cursor.item() {
            sink(key, value)?;
            key.clone_into(&mut last);
            cursor.next();
        }
        let Err(cause) = cursor.status() else { return Ok(gaps) };
        gaps.push(cause.into_string());
        let Some(key) = first_after_gap(&mut cursor, &last) else { return Ok(gaps) };
        cursor.seek(&key);
        // Should even that key fail now, the next search starts beyond it.
        last = key;
    }
}

/// The first key of a readable run after the gap that follows `last`.
///
/// A bad block does not say where it ends. So this seeks ever further ahead until it lands on a
/// record, and walks back from there to the gap.
fn first_after_gap(cursor: &mut DBRawIterator, last: &[u8]) -> Option<Vec<u8>> {
    let mut from = last.to_vec();
    from.resize(last.len().max(KEY_BYTES), 0);
    let from = &from;
    let mut further = (0..from.len()).rev().flat_map(|place| {
        (from[place]..=u8::MAX).skip(1).map(move |byte| [&from[..place], &[byte]].concat())
    });
    let _ = further.find(|target| {
        cursor.seek(target);
        cursor.status().is_ok()
    });
    if !cursor.valid() {
        cursor.seek_to_last();
    }
    let mut first = None;
    while let Some(key) = cursor.key().filter(|&key| key > last) {
        first = Some(key.to_vec());
        cursor.prev();
    }
    first
}
