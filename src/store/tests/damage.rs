//! Lost, cut and altered files: what opening says of them, and what a repair keeps.

use std::{ffi::OsString, thread, time::Duration};

use super::*;
use crate::store::engine::{integrity::Logs, watermark::Watermark};

type Files = BTreeMap<OsString, Vec<u8>>;

fn directory_of(files: &Files) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(directory.path().join(name), bytes).unwrap());
    directory
}

fn name_with(files: &Files, part: &str) -> OsString {
    files.keys().rfind(|name| name.to_string_lossy().contains(part)).unwrap().clone()
}

/// Makes `files` look like those of a release that kept no watermark.
fn as_format_2(files: &mut Files) {
    files.remove(&OsString::from("COMMITTED"));
    files.insert("OUTFLANK".into(), b"Outflank database, format 2\n".into());
}

/// Adds proofs by `worker` with their evidence, a hint and a job.
fn work(store: &Store, seed: u64, worker: &str) {
    let (mut txn, source) = (store.transaction(), Source::worker(worker, "b"));
    let id = txn.source_id(&source).unwrap();
    for root in naive::positions(seed, 6..=6).filter(|root| !root.is_over()).take(8) {
        grow(&mut txn, root, 2, &mut |leaf| Some((source.clone(), exact_proof(leaf))));
        txn.admit(&exact_proof(root), id).unwrap();
        txn.charge(&root, seed, 1).unwrap();
        txn.set_hint(&root, Hint::new(crate::search::Estimate { discs: 3, best: None }, 9));
    }
    let problems = vec![(1, Problem::lookup(Position::start(Size::Four), false))];
    txn.add_job(&Submission { request: worker.into(), problems, ..Default::default() }).unwrap();
    store.commit(txn).unwrap();
}

/// A database that is open, with one worker's proofs in table files and another's in the log.
fn in_use() -> Scratch {
    let Scratch(store, directory) = Scratch::new();
    work(&store, 1, "one");
    drop(store);
    let store = Store::open(directory.path()).unwrap();
    work(&store, 2, "two");
    Scratch(store, directory)
}

/// The files that a crash would leave, once the watermark has caught up with the log.
fn crashed(Scratch(_, directory): &Scratch) -> Files {
    loop {
        let files = files(directory.path());
        let log = &files[&name_with(&files, ".log")];
        let mark: serde_json::Value =
            serde_json::from_slice(&files[&name_with(&files, "COMMITTED")]).unwrap();
        if mark["logs"][0]["bytes"] == log.len() {
            return files;
        }
        thread::sleep(Duration::from_millis(20));
    }
}

fn closed(Scratch(store, directory): Scratch) -> Files {
    drop(store);
    files(directory.path())
}

fn backup(db: &Scratch) -> Files {
    let target = tempfile::tempdir().unwrap();
    upkeep::copy(&db.0, target.path()).unwrap();
    files(target.path())
}

fn repaired(path: &Path) -> (Scratch, Vec<String>) {
    let (before, target) = (files(path), tempfile::tempdir().unwrap());
    let report = Store::repair(path, target.path()).unwrap();
    assert!(files(path) == before);
    let db = Scratch(Store::open_existing(target.path()).unwrap(), target);
    assert_eq!((db.faults(), db.0.records().count() as u64), (vec![], report.positions));
    (db, report.losses)
}

/// Deletes, cuts and alters each file in turn.
fn harm_each_file(whole: &Files, seed: u64) {
    let (mut random, directory) = (fastrand::Rng::with_seed(seed), directory_of(whole));
    let intact = Scratch(Store::open(directory.path()).unwrap(), directory);
    let (truth, facts) = (upkeep::pairs(&intact.0).unwrap(), intact.facts());
    let mut refusals = 0;
    for (name, harm) in whole.keys().flat_map(|name| ["delete", "cut", "flip"].map(|h| (name, h))) {
        let mut harmed = whole.clone();
        let bytes = harmed.get_mut(name).unwrap();
        let place = random.usize(..bytes.len().max(1));
        match harm {
            "delete" => _ = harmed.remove(name),
            _ if bytes.is_empty() => continue,
            "cut" => bytes.truncate(place),
            _ => bytes[place] ^= 1 << random.u8(..8),
        }
        let (directory, case) = (directory_of(&harmed), format!("{harm} {name:?} at {place}"));
        let mut is_named = |error: StoreError| {
            refusals += 1;
            matches!(error, StoreError::Corrupt { .. } | StoreError::Newer { .. })
                || panic!("{case}: {error}")
        };
        let read = Store::open_to_read(directory.path()).and_then(|db| upkeep::pairs(&db));
        if read.is_err() && Store::require(directory.path()).is_ok() {
            let (salvaged, losses) = repaired(directory.path());
            let kept = salvaged.facts();
            assert!(kept == facts || !losses.is_empty(), "{case}");
            for (position, bounds, ..) in kept {
                let value = exact_proof(position).bounds();
                assert_eq!(bounds.intersect(value), Some(value), "{case}");
            }
        }
        assert!(read.map_or_else(&mut is_named, |read| read == truth), "{case}");
        let opened = Store::open(directory.path());
        assert!(opened.is_ok() || files(directory.path()) == harmed, "{case}");
        let written = opened.and_then(|db| upkeep::pairs(&db));
        assert!(written.map_or_else(&mut is_named, |read| read == truth), "{case}");
    }
    assert!(refusals > 30, "{refusals}");
}

#[test]
fn any_harm_to_a_closed_database_gives_the_same_records_or_an_error() {
    harm_each_file(&closed(in_use()), 1);
}

#[test]
fn any_harm_to_a_crashed_database_gives_the_same_records_or_an_error() {
    harm_each_file(&crashed(&in_use()), 2);
}

#[test]
fn any_harm_to_a_backup_gives_the_same_records_or_an_error() {
    harm_each_file(&backup(&in_use()), 3);
}

#[test]
fn a_closed_database_needs_no_log_and_a_crashed_one_does() {
    let db = in_use();
    let (truth, mut crashed) = (upkeep::pairs(&db.0).unwrap(), crashed(&db));
    let mut closed = closed(db);
    closed.remove(&name_with(&closed, ".log"));
    for open in [Store::open_to_read, Store::open] {
        assert!(upkeep::pairs(&open(directory_of(&closed).path()).unwrap()).unwrap() == truth);
    }
    crashed.remove(&name_with(&crashed, ".log"));
    for _with_and_without_a_watermark in 0..2 {
        let refusal = Store::open(directory_of(&crashed).path()).err().unwrap().to_string();
        assert!(refusal.contains(".log") && refusal.contains("is missing"), "{refusal}");
        as_format_2(&mut crashed);
    }
}

#[test]
fn a_log_that_is_deleted_under_a_writer_is_missed_after_a_crash_and_not_after_a_close() {
    let db = in_use();
    fs::remove_file(db.1.path().join(name_with(&files(db.1.path()), ".log"))).unwrap();
    let watermark = || Watermark::read(db.1.path()).unwrap();
    let before = watermark();
    work(&db.0, 3, "three");
    while watermark() == before {
        thread::sleep(Duration::from_millis(20));
    }
    let crashed = directory_of(&files(db.1.path()));
    assert!(matches!(Store::open(crashed.path()), Err(StoreError::Corrupt { .. })));
    let truth = upkeep::pairs(&db.0).unwrap();
    let closed = directory_of(&closed(db));
    assert!(upkeep::pairs(&Store::open(closed.path()).unwrap()).unwrap() == truth);
}

#[test]
fn a_torn_write_beyond_the_watermark_is_dropped_but_damage_before_it_is_an_error() {
    let db = Scratch::new();
    let mark = fs::read(db.1.path().join("COMMITTED")).unwrap();
    let (first, second) = (opening(-12, 4, "a2"), opening(-10, -10, "b1"));
    learn(&db.0, &first, "alice").unwrap();
    learn(&db.0, &second, "alice").unwrap();
    for is_torn in [true, false] {
        let mut crashed = files(db.1.path());
        crashed.insert("COMMITTED".into(), mark.clone());
        let log = crashed.get_mut(&name_with(&crashed, ".log")).unwrap();
        match is_torn {
            true => log.truncate(log.len() - 3),
            false => log[20] ^= 1,
        }
        let directory = directory_of(&crashed);
        for open in [Store::open_to_read, Store::open] {
            let stored =
                open(directory.path()).and_then(|db| db.transaction().fact(first.position()));
            assert_eq!(stored.ok().map(|fact| fact.bounds), is_torn.then_some(first.bounds()));
        }
    }
}

/// Earlier releases keep no watermark, and move a log into table files when they next open it.
#[test]
fn a_cut_manifest_is_found_without_a_watermark_and_a_file_left_by_a_crash_is_no_alarm() {
    let directory = directory_of(&crashed(&in_use()));
    let store = Store::open(directory.path()).unwrap();
    let (truth, mut whole) = (upkeep::pairs(&store).unwrap(), files(directory.path()));
    as_format_2(&mut whole);
    let (directory, manifest) = (directory_of(&whole), name_with(&whole, "MANIFEST"));
    for length in 0..whole[&manifest].len() {
        fs::write(directory.path().join(&manifest), &whole[&manifest][..length]).unwrap();
        if integrity::verify(directory.path(), Logs::Replay).is_ok() {
            let read = upkeep::pairs(&Store::open_to_read(directory.path()).unwrap());
            assert!(read.unwrap() == truth, "{length}");
        }
    }
    whole.insert("000999.sst".into(), b"half a table".to_vec());
    assert!(upkeep::pairs(&Store::open(directory_of(&whole).path()).unwrap()).unwrap() == truth);
}

#[test]
fn a_repair_keeps_every_record_without_a_manifest_and_revives_nothing_revoked() {
    // The table files of a backup, those of a writer, and a log.
    let directory = directory_of(&backup(&in_use()));
    let store = Store::open(directory.path()).unwrap();
    store.revoke(&Revocation::Source(Suspect::Worker("one".into()))).unwrap();
    let mut txn = store.transaction();
    txn.readmit(&Suspect::Worker("one".into())).unwrap();
    store.commit(txn).unwrap();
    drop(store);
    let db = Scratch(Store::open(directory.path()).unwrap(), directory);
    work(&db.0, 3, "three");
    let mut harmed = crashed(&db);
    harmed.remove(&name_with(&harmed, "MANIFEST"));
    let (salvaged, losses) = repaired(directory_of(&harmed).path());
    assert!(losses[0].contains("MANIFEST"), "{losses:?}");
    assert!(upkeep::pairs(&salvaged.0).unwrap() == upkeep::pairs(&db.0).unwrap());
    assert!(matches!(Store::repair(db.1.path(), Path::new("")), Err(StoreError::Locked(_))));
}

#[test]
fn a_repair_loses_only_the_block_that_is_bad() {
    let db = Scratch::new();
    let mut txn = db.0.transaction();
    let source = txn.source_id(&Source::worker("one", "b")).unwrap();
    // The bounds are made up, so no finished game may be near enough to contradict them.
    let is_open = |p: &Position| !p.is_over() && p.children().all(|(_, child)| !child.is_over());
    for position in naive::positions(5, 20..=50).filter(is_open).take(6000) {
        let most = i32::from(position.size().squares());
        txn.admit(&Proof::new(position, bounds(-most, most - 2), None).unwrap(), source).unwrap();
    }
    db.0.commit(txn).unwrap();
    let (all, whole) = (db.facts().len(), closed(db));
    let (name, bytes) = whole.iter().filter(|f| f.0 != "LOG").max_by_key(|f| f.1.len()).unwrap();
    for place in [10, bytes.len() / 2] {
        let mut harmed = whole.clone();
        harmed.get_mut(name).unwrap()[place] ^= 1;
        let (salvaged, losses) = repaired(directory_of(&harmed).path());
        // A record takes more than 12 bytes of a block's 4,096.
        assert!((all - 340..all).contains(&salvaged.facts().len()), "{place}");
        assert!(losses.len() == 1 && losses[0].contains("part of `facts`"), "{losses:?}");
    }
}

#[test]
fn a_repair_names_lost_sources_and_jobs_and_restores_facts_from_evidence() {
    let db = in_use();
    let files_of = |tables: &[&str]| {
        db.0.flush().unwrap();
        let mut live = db.0.db.live_files().unwrap();
        live.retain(|file| tables.contains(&&*file.column_family_name));
        Vec::from_iter(live.iter().map(|file| OsString::from(&file.name[1..])))
    };
    let without = |tables: &[&str]| {
        let lost = files_of(tables);
        let mut harmed = files(db.1.path());
        harmed.retain(|name, _| !lost.contains(name));
        repaired(directory_of(&harmed).path())
    };
    assert_eq!(without(&["sources"]).0.facts(), db.facts());
    assert_eq!(without(&["default"]).0.0.transaction().last_job().unwrap(), 2);
    let (nameless, losses) = without(&["default", "sources"]);
    assert!(losses.iter().any(|loss| loss.contains("the worker lost-2")), "{losses:?}");
    assert!(
        nameless.0.revoke(&Revocation::Source(Suspect::Worker("lost-2".into()))).unwrap().positions
            > 0
    );
    assert!(without(&["jobs"]).1.contains(&"job 2 is lost; submit it again".to_owned()));
    assert_eq!(without(&["facts"]).0.facts().len(), 16);
}

#[test]
fn a_reader_is_refused_only_while_another_host_writes() {
    let Scratch(writer, directory) = in_use();
    let reader = Reader::open(directory.path(), Store::open_to_read).unwrap();
    work(&writer, 3, "three");
    let move_away = || fs::write(directory.path().join("WRITER"), "node7\nits-kernel\n").unwrap();
    move_away();
    for refusal in [reader.read(|_| Ok(())).err(), Store::open_to_read(directory.path()).err()] {
        assert!(matches!(refusal, Some(StoreError::OtherHost { host, .. }) if host == "node7"));
    }
    drop(writer);
    move_away();
    assert!(Store::open_to_read(directory.path()).is_ok());
}

#[test]
fn a_watermark_that_is_lost_or_spoilt_is_damage() {
    let whole = crashed(&in_use());
    for spoilt in [None, Some(vec![0; 200]), Some(Vec::new())] {
        let mut harmed = whole.clone();
        harmed.remove(&OsString::from("COMMITTED"));
        harmed.extend(spoilt.map(|bytes| ("COMMITTED".into(), bytes)));
        let directory = directory_of(&harmed);
        let refusal = Store::open(directory.path()).err().unwrap().to_string();
        assert!(refusal.contains("COMMITTED is"), "{refusal}");
        let (salvaged, losses) = repaired(directory.path());
        assert!(losses.len() == 1 && salvaged.facts() == in_use().facts(), "{losses:?}");
    }
}

#[test]
fn a_revocation_outlasts_the_loss_of_every_table_file_that_it_wrote() {
    let whole = closed(in_use());
    let directory = directory_of(&whole);
    let db = Scratch(Store::open(directory.path()).unwrap(), directory);
    let is_second = |fact: &(_, _, _, [String; 2])| fact.3[0].contains("two");
    let position = db.facts().into_iter().find(is_second).unwrap().0;
    db.0.revoke(&Revocation::Source(Suspect::Worker("one".into()))).unwrap();
    db.0.revoke(&Revocation::Positions(vec![position])).unwrap();
    let (facts, mut harmed) = (db.facts(), closed(db));
    harmed.retain(|name, _| !name.to_string_lossy().ends_with(".sst") || whole.contains_key(name));
    let (salvaged, losses) = repaired(directory_of(&harmed).path());
    assert!(!losses.is_empty() && salvaged.facts() == facts, "{losses:?}");
    assert!(salvaged.0.transaction().ban(&Source::worker("one", "b")).unwrap().is_some());
}
