//! Counting, checking and copying, and what they do about damage.

use super::*;

fn grown() -> Scratch {
    let db = Scratch::new();
    for root in naive::positions(34, 7..=7).take(30) {
        db.grow(root, 3, &mut |leaf| Some((Source::worker("one", "b"), exact_proof(leaf))));
    }
    db
}

pub(super) fn copy(store: &Store, target: &Path) -> Result<(u64, u64), StoreError> {
    let mut draft = Draft::new(target)?;
    store.dump(|chunk| draft.add(chunk))?;
    draft.finish()
}

pub(super) fn pairs(store: &Store) -> Result<Vec<rocks::Pair>, StoreError> {
    Table::ALL.into_iter().flat_map(|table| store.scan(table, &[], None)).collect()
}

#[test]
fn the_stats_tells_the_kinds_of_bound_apart() {
    let db = Scratch::new();
    let mut positions = naive::positions(35, 9..=9).filter(|p| p.size() == Size::Eight);
    for (lower, upper) in [(0, 0), (0, 64), (2, 64), (-64, 0), (-2, 2)] {
        let position = positions.find(|position| !position.is_over()).unwrap();
        let best = position.children().next().map(|child| child.0);
        learn(&db.0, &Proof::new(position, bounds(lower, upper), best).unwrap(), "one").unwrap();
    }
    learn(&db.0, &opening(-16, -12, ""), "one").unwrap();
    learn(&db.0, &opening(-10, 16, "b1"), "two").unwrap_err();
    let stats = db.0.stats().unwrap();
    let Kinds { positions, exact, lower_only, upper_only, both, disputed, imported } = stats.all;
    assert_eq!(
        [positions, exact, lower_only, upper_only, both, disputed, imported],
        [6, 1, 2, 1, 1, 1, 0]
    );
    let layers = stats.layers.iter().map(|l| (l.size, l.empties, l.kinds.positions));
    assert_eq!(Vec::from_iter(layers), [(8, 9, 5), (4, 12, 1)]);
}

#[test]
fn the_check_finds_a_dispute_a_false_parent_an_illegal_move_and_a_lost_child() {
    let start = Position::start(Size::Four);
    let child = start.children().next().unwrap().1;
    type Harm<'a> = &'a dyn Fn(&mut Transaction);
    let harms: [(Harm, &str); 4] = [
        (&|txn| _ = txn.admit(&opening(0, 16, "b1"), SourceId::search(2)), "contradiction"),
        (
            &|txn| {
                txn.change(
                    Table::Facts,
                    key::Key::of(&start).bytes,
                    Some(vec![240, 244, 255, 0, 2]),
                )
            },
            "contradiction",
        ),
        (
            &|txn| txn.change(Table::Facts, key::Key::of(&child).bytes, Some(vec![0, 2, 0, 2, 2])),
            "damaged",
        ),
        (&|txn| txn.change(Table::Facts, key::Key::of(&child).bytes, None), "the moves that bound"),
    ];
    for (harm, words) in harms {
        let db = Scratch::new();
        db.grow(start, 1, &mut |leaf| Some((Source::worker("one", "b"), exact_proof(leaf))));
        assert_eq!(db.faults(), [""; 0]);
        let mut txn = db.0.transaction();
        harm(&mut txn);
        db.0.commit(txn).unwrap();
        let faults = db.faults();
        assert!(faults.iter().any(|fault| fault.contains(words)), "{words}: {faults:?}");
    }
}

#[test]
fn a_copy_has_every_record_and_overwrites_nothing() {
    let (db, place) = (grown(), tempfile::tempdir().unwrap());
    let reader = Store::open_to_read(db.1.path()).unwrap();
    fs::create_dir(place.path().join("empty")).unwrap();
    for (store, name) in [(&db.0, "new/inner"), (&reader, "empty")] {
        let target = place.path().join(name);
        assert_eq!(copy(store, &target).unwrap().0, db.facts().len() as u64);
        let before = files(&target);
        assert!(matches!(copy(store, &target), Err(StoreError::Occupied(_))));
        assert!(files(&target) == before);
        assert_eq!(pairs(&Store::open(&target).unwrap()).unwrap(), pairs(&db.0).unwrap());
    }
    drop(Draft::new(&place.path().join("abandoned")).unwrap());
    assert_eq!(fs::read_dir(place.path()).unwrap().count(), 2);
}

/// Whatever is done to a table file, a reader gets all of the truth or an error.
#[test]
fn a_flipped_byte_or_a_lost_table_file_is_an_error_and_never_another_answer() {
    let db = grown();
    db.0.compact().unwrap();
    let (truth, facts) = (pairs(&db.0).unwrap(), db.facts());
    let Scratch(store, directory) = db;
    drop(store);
    let is_table = |name: &std::ffi::OsString| name.to_string_lossy().ends_with(".sst");
    let tables = files(directory.path()).into_iter().filter(|file| is_table(&file.0));
    let (name, bytes) = tables.max_by_key(|file| file.1.len()).unwrap();
    let (file, mut noticed) = (directory.path().join(name), 0);
    for place in (0..bytes.len()).step_by(bytes.len() / 12) {
        let mut flipped = bytes.clone();
        flipped[place] ^= 4;
        fs::write(&file, flipped).unwrap();
        let read = Store::open_to_read(directory.path()).and_then(|store| {
            for (position, bounds, ..) in &facts {
                assert!(store.transaction().fact(position).map_or(true, |f| f.bounds == *bounds));
            }
            pairs(&store)
        });
        match read {
            Ok(read) => assert!(read == truth, "byte {place}"),
            Err(error) => noticed += u32::from(matches!(error, StoreError::Corrupt { .. })),
        }
    }
    assert!(noticed >= 10, "{noticed}");
    fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
    assert!(Store::open_to_read(directory.path()).is_err());
    fs::remove_file(&file).unwrap();
    assert!(Store::open_to_read(directory.path()).is_err());
    assert!(Store::open(directory.path()).is_err());
}
