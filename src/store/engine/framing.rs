//! Where the records of a log or a manifest end. RocksDB's `db/log_format.h` gives the framing: blocks
//! of fragments, each of which starts with a checksum, a length and a kind.

const BLOCK: usize = 32 << 10;
const HEADER: usize = 7;
/// The kinds of fragment that end a record.
const FULL: u8 = 1;
const LAST: u8 = 4;

/// How many of `bytes` are whole records. They begin with a record, at `offset` in their file.
pub(in crate::store) fn whole_records(bytes: &[u8], offset: u64) -> usize {
    let (mut next, mut whole) = (0, 0);
    loop {
        // The end of a block is left empty if no header fits there.
        let room = BLOCK - ((offset + next as u64) % BLOCK as u64) as usize;
        next += if room < HEADER { room } else { 0 };
        let Some(&[.., low, high, kind]) = bytes.get(next..next + HEADER) else { return whole };
        next += HEADER + usize::from(u16::from_le_bytes([low, high]));
        if next <= bytes.len() && matches!(kind, FULL | LAST) {
            whole = next;
        }
    }
}

#[test]
fn records_end_where_rocksdb_ended_them() {
    let directory = tempfile::tempdir().unwrap();
    let db = rocksdb::DB::open_default(directory.path()).unwrap();
    let name = super::files::logs(directory.path()).unwrap().pop_last().unwrap().1;
    let (log, mut start) = (directory.path().join(name), 0);
    // The first leaves too little of its block for a header, and the third spans several blocks.
    for length in [BLOCK - 28, 5, 3 * BLOCK, 0, 100] {
        db.put("k", vec![7; length]).unwrap();
        let added = &std::fs::read(&log).unwrap()[start..];
        assert!(start > 0 || (1..HEADER).contains(&(BLOCK - added.len())));
        assert_eq!(whole_records(added, start as u64), added.len());
        assert!((0..added.len()).all(|cut| whole_records(&added[..cut], start as u64) == 0));
        start += added.len();
    }
    assert_eq!(whole_records(&std::fs::read(&log).unwrap(), 0), start);
}
