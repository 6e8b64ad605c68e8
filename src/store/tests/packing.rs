//! Packed facts read as loose ones do, whatever has been written over them.

use super::*;
use crate::store::facts::{fact::Fact, key::Key};

/// The table of facts as it should read.
type Expected = BTreeMap<Vec<u8>, Vec<u8>>;

/// Gives about half of `keys` a new record, and deletes a quarter.
fn scribble(store: &Store, keys: &[Key], expected: &mut Expected, random: &mut fastrand::Rng) {
    let mut txn = store.transaction();
    let sources = ["a", "b", "c"].map(|name| txn.source_id(&Source::worker(name, "test")).unwrap());
    for key in keys {
        let (mut value, lower_source) = (Vec::new(), random.choice(sources).unwrap());
        Fact { lower_source, ..Fact::by_rules(key.position()) }.encode(key, &mut value);
        match random.u8(..4) {
            0 => {
                txn.change(Table::Facts, key.bytes.clone(), None);
                expected.remove(&key.bytes);
            }
            1 => {}
            _ => {
                txn.change(Table::Facts, key.bytes.clone(), Some(value.clone()));
                expected.insert(key.bytes.clone(), value);
            }
        }
    }
    store.commit(txn).unwrap();
}

fn assert_reads_as(store: &Store, keys: &[Key], expected: &Expected) {
    let all = store.scan(Table::Facts, &[], None).map(Result::unwrap);
    assert_eq!(Expected::from_iter(all.map(|(key, value)| (key.into(), value.into()))), *expected);
    assert_eq!(store.records().count(), expected.len());
    for (number, Key { bytes: key, .. }) in keys.iter().enumerate() {
        assert_eq!(store.read(Table::Facts, key).unwrap().as_ref(), expected.get(key));
        if number % 40 == 0 {
            let prefix = &key[..number % 3];
            let rows = expected.range(key.clone()..).take_while(|row| row.0.starts_with(prefix));
            let rows =
                Vec::from_iter(rows.take(200).map(|(key, value)| (key.clone(), value.clone())));
            assert_eq!(store.page(Table::Facts, prefix, key, 200).unwrap(), rows);
        }
    }
    assert_eq!(store.scan(Table::Facts, &[0xff], None).count(), 0);
}

fn some_keys() -> Vec<Key> {
    let positions = naive::positions(5, 7..=8).filter(|position| !position.is_over());
    positions.take(3000).map(|position| Key::of(&position)).collect()
}

#[test]
fn changes_and_deletions_outlast_packing_for_readers_backups_and_repairs() {
    let (Scratch(store, folder), keys) = (Scratch::new(), some_keys());
    let (mut expected, mut random) = (Expected::new(), fastrand::Rng::with_seed(1));
    let reader = Reader::open(folder.path(), Store::open_to_read).unwrap();
    for _ in 0..2 {
        scribble(&store, &keys, &mut expected, &mut random);
        assert_reads_as(&store, &keys, &expected);
        store.compact().unwrap();
        assert!(store.stored(Table::Facts, &[], &[], None).count() < expected.len() / 25);
        assert_reads_as(&store, &keys, &expected);
        reader
            .read(|store| {
                assert_reads_as(store, &keys, &expected);
                Ok(())
            })
            .unwrap();
    }
    scribble(&store, &keys, &mut expected, &mut random);
    let copies = tempfile::tempdir().unwrap();
    let [backup, repaired] = ["backup", "repaired"].map(|name| copies.path().join(name));
    let mut draft = Draft::new(&backup).unwrap();
    store.dump(|chunk| draft.add(chunk)).unwrap();
    assert_eq!(draft.finish().unwrap().0, expected.len() as u64);
    drop(store);
    assert_eq!(Store::repair(folder.path(), &repaired).unwrap().losses, [""; 0]);
    for path in [folder.path(), &backup, &repaired] {
        assert_reads_as(&Store::open(path).unwrap(), &keys, &expected);
    }
}

#[test]
fn packing_that_is_interrupted_again_and_again_changes_no_fact() {
    let (Scratch(mut store, folder), keys) = (Scratch::new(), some_keys());
    let (mut expected, mut random) = (Expected::new(), fastrand::Rng::with_seed(2));
    for commits in [4, 1, 3, 2] {
        scribble(&store, &keys, &mut expected, &mut random);
        let (mut from, mut facts) = (Vec::new(), store.facts_from(&[], &[], None).peekable());
        for _ in 0..commits {
            from = store.replace_with_packs(&from, &mut facts, 3).unwrap();
        }
        assert!(facts.next().is_some());
        drop(facts);
        drop(store);
        store = Store::open(folder.path()).unwrap();
        assert_reads_as(&store, &keys, &expected);
    }
}
