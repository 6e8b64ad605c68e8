//! Imports and merges.

use fastrand::Rng;

use super::*;

/// The merge of `parts` in that order, and its faults.
fn merged(parts: &[&Scratch]) -> (Scratch, Intake, Vec<String>) {
    let (all, mut intake, mut faults) = (Scratch::new(), Intake::default(), Vec::new());
    for part in parts {
        all.0.merge(&part.0, &mut intake, |fault| faults.push(fault)).unwrap();
    }
    (all, intake, faults)
}

fn assert_same(one: &Scratch, other: &Scratch) {
    let (one, other) = (one.facts(), other.facts());
    one.iter().zip(&other).for_each(|(one, other)| assert_eq!(one, other));
    assert_eq!(one.len(), other.len());
}

fn import(db: &Scratch, proofs: &[Proof]) -> (Intake, Vec<String>) {
    let (mut import, mut faults) = (Import::new(&db.0, vec![Source::import("file")]), Vec::new());
    (1..).zip(proofs).for_each(|(line, proof)| import.push((0, line), proof).unwrap());
    (import.finish(|_, fault| faults.push(fault.to_string())).unwrap(), faults)
}

#[test]
fn the_order_of_merging_changes_no_bound_move_or_source() {
    let roots = Vec::from_iter(naive::positions(33, 7..=8).take(12));
    let parts = ["one", "two", "three"].map(|name| {
        let (db, mut random) = (Scratch::new(), Rng::with_seed(name.as_bytes()[1].into()));
        for &root in &roots {
            db.grow(root, random.u32(2..=4), &mut |leaf| {
                let sources = [Source::import(name), Source::worker(name, "b")];
                let source = sources[random.usize(..5).min(1)].clone();
                Some((source, loose_proof(leaf, 2 * random.i32(0..2))))
            });
        }
        db
    });
    let [a, b, c] = &parts;
    assert_same(&merged(&[a]).0, a);
    let (first, _, faults) = merged(&[a, b, c]);
    assert_eq!((faults, first.faults()), (vec![], vec![]));
    assert!(first.facts().len() > a.facts().len());
    for order in [&[c, b, a][..], &[b, a, c, a, b]] {
        assert_same(&merged(order).0, &first);
    }
}

#[test]
fn a_merge_disputes_a_contradiction_and_leaves_out_all_that_was_derived_from_it() {
    let start = Position::start(Size::Four);
    let leaf = start.children().next().unwrap().1.children().next().unwrap().1;
    let (ours, theirs) = (Scratch::new(), Scratch::new());
    learn(&ours.0, &exact_proof(leaf), "honest").unwrap();
    theirs.grow(start, 2, &mut |position| {
        let best = position.children().next().map(|child| child.0);
        Some((Source::worker("liar", "b"), Proof::new(position, bounds(16, 16), best).unwrap()))
    });
    assert_eq!(theirs.0.transaction().fact(&start).unwrap().bounds, bounds(16, 16));
    let (all, intake, faults) = merged(&[&ours, &theirs]);
    assert!(intake.contradictions > 0 && faults[0].contains("liar"), "{faults:?}");
    assert!(all.0.transaction().fact(&leaf).unwrap_err().is_contradiction());
    assert!(all.0.transaction().fact(&start).unwrap().bounds.lower().discs() < 16);

    // Not even a readmission lets what was revoked come back.
    let liar = Suspect::Worker("liar".to_owned());
    all.0.revoke(&Revocation::Source(liar.clone())).unwrap();
    let (mut txn, mut intake) = (all.0.transaction(), Intake::default());
    assert_eq!(txn.fact(&leaf).unwrap().bounds, exact_proof(leaf).bounds());
    txn.readmit(&liar).and_then(|_| all.0.commit(txn)).unwrap();
    all.0.merge(&theirs.0, &mut intake, drop).unwrap();
    let is_clean =
        |db: &Scratch| !format!("{:?}", db.facts()).contains("liar") && db.faults().is_empty();
    assert!(intake.revoked > 0 && is_clean(&all), "{intake:?}");
    theirs.0.merge(&all.0, &mut intake, drop).unwrap();
    assert!(intake.revocations == 1 && is_clean(&theirs), "{intake:?}");
}

#[test]
fn what_rests_on_an_import_is_marked_until_we_prove_it() {
    let (db, start) = (Scratch::new(), Position::start(Size::Four));
    let is_imported = |position| {
        db.0.transaction().answer(&Problem::lookup(position, false)).unwrap().is_imported
    };
    db.grow(start, 3, &mut |leaf| Some((Source::import("file"), exact_proof(leaf))));
    assert!(db.0.transaction().fact(&start).unwrap().is_imported() && is_imported(start));
    db.grow(start, 3, &mut |leaf| Some((Source::worker("ours", "b"), exact_proof(leaf))));
    assert!(!is_imported(start));
    assert_eq!(db.0.stats().unwrap().all.imported, 0);
}

#[test]
fn an_import_that_contradicts_a_position_a_child_a_parent_or_itself_opens_a_dispute() {
    let start = Position::start(Size::Four);
    let child = start.children().next().unwrap().1;
    let of_child = Proof::imported(child, bounds(-16, 4), None).unwrap();
    let of_start = opening(-16, -12, "");
    let cases = [(child, of_child), (child, of_start), (start, of_child)];
    for ((known, lie), is_ours) in cases.into_iter().flat_map(|case| [(case, true), (case, false)])
    {
        let (db, truth) = (Scratch::new(), exact_proof(known));
        if is_ours {
            learn(&db.0, &truth, "ours").unwrap();
        }
        let before = db.0.transaction().solution(&start).unwrap();
        let (intake, faults) = import(&db, &[truth, lie]);
        assert!(intake.contradictions > 0 && faults[0].contains("the import file"), "{faults:?}");
        assert!([start, child].iter().all(|at| db.0.transaction().solution(at).is_err()));
        db.0.revoke(&Revocation::Source(Suspect::Import("file".to_owned()))).unwrap();
        assert_eq!(db.0.transaction().solution(&start).unwrap(), before);

        // The same name may be used again.
        let added = u64::from(!is_ours);
        assert_eq!(
            import(&db, &[truth]).0,
            Intake { added, known: 1 - added, ..Intake::default() }
        );
        assert_eq!(db.0.transaction().fact(&known).unwrap().is_imported(), !is_ours);
    }
}

#[test]
fn an_import_ends_at_its_thousandth_contradiction() {
    let db = Scratch::new();
    let is_plain = |at: &Position| at.size() == Size::Eight && !at.is_over();
    let mut import = Import::new(&db.0, vec![Source::import("file")]);
    for position in naive::positions(38, 30..=30).filter(is_plain).take(1200) {
        for (lower, upper) in [(-64, 0), (2, 64)] {
            import
                .push((0, 1), &Proof::imported(position, bounds(lower, upper), None).unwrap())
                .unwrap();
        }
    }
    assert!(matches!(import.finish(|_, _| {}), Err(StoreError::Overwhelmed(1000))));
    assert_eq!(db.0.transaction().disputed().unwrap().len(), 1000);
}

#[test]
fn a_large_import_goes_past_the_log_and_tightens_what_is_there() {
    let db = Scratch::new();
    let positions =
        naive::positions(37, 20..=50).filter(|p| p.size() == Size::Eight && !p.is_over());
    let positions = positions.flat_map(|p| p.children()).flat_map(|(_, p)| p.children());
    // A game that ends within two moves would contradict the bounds, which are made up.
    let goes_on = |p: &Position| p.children().any(|(_, next)| !next.is_over());
    let is_open = |p: &Position| !p.is_over() && p.children().all(|(_, next)| goes_on(&next));
    let positions = positions.filter(|(_, p)| is_open(p)).map(|(_, p)| p.canonical().0);
    let positions = std::collections::BTreeSet::from_iter(positions.take(80_000));
    for upper in [8, 2] {
        let proof = |&position| Proof::new(position, bounds(-64, upper), None).unwrap();
        let (intake, _) = import(&db, &Vec::from_iter(positions.iter().map(proof)));
        assert_eq!(intake.added, positions.len() as u64);
    }
    let reader = Store::open_to_read(db.1.path()).unwrap();
    let stored = reader.records().map(|found| found.unwrap().1.fact.bounds);
    assert!(positions.len() > 1 << 16 && stored.eq(positions.iter().map(|_| bounds(-64, 2))));
}

#[test]
fn costs_add_up_once_even_if_one_database_began_as_a_copy_of_the_other() {
    let start = Position::start(Size::Four);
    let charged = |runs: &[(u64, u64)]| {
        let db = Scratch::new();
        let mut txn = db.0.transaction();
        let source = txn.source_id(&Source::worker("one", "b")).unwrap();
        for &(run, nodes) in runs {
            txn.charge(&start, run, nodes).unwrap();
            txn.count_unit(source, run, nodes).unwrap();
        }
        db.0.commit(txn).unwrap();
        db
    };
    let (original, copy) = (charged(&[(7, 100), (7, 20)]), charged(&[(7, 100), (3, 5)]));
    let (all, ..) = merged(&[&original, &copy, &original]);
    assert_eq!(all.0.transaction().total_nodes(&start).unwrap(), 125);
    let source = &all.0.stats().unwrap().sources[0];
    assert_eq!((source.units, source.nodes), (3, 125));
}

#[test]
fn two_databases_that_revoke_one_name_each_have_made_two_revocations() {
    let (ours, theirs, lie) = (Scratch::new(), Scratch::new(), opening(-16, -12, ""));
    for db in [&ours, &theirs] {
        import(db, &[lie]);
        db.0.revoke(&Revocation::Source(Suspect::Import("file".to_owned()))).unwrap();
    }
    import(&theirs, &[lie]);
    let (all, intake, _) = merged(&[&ours, &theirs]);
    assert_eq!((intake.revoked, all.facts()), (1, vec![]));
}

#[test]
fn what_a_readmitted_worker_has_proved_is_kept_in_either_order_of_merging() {
    let (db, worker) = (Scratch::new(), Suspect::Worker("one".to_owned()));
    learn(&db.0, &opening(-16, -12, ""), "one").unwrap();
    db.0.revoke(&Revocation::Source(worker.clone())).unwrap();
    let (barred, mut txn) = (merged(&[&db]).0, db.0.transaction());
    txn.readmit(&worker).and_then(|_| db.0.commit(txn)).unwrap();
    learn(&db.0, &opening(-10, -10, "b1"), "one").unwrap();
    for order in [[&barred, &db], [&db, &barred]] {
        assert_same(&merged(&order).0, &db);
    }
}

#[test]
fn a_dispute_crosses_the_network_and_is_a_dispute_on_the_other_side() {
    let db = Scratch::new();
    learn(&db.0, &opening(-10, -10, "b1"), "one").unwrap();
    learn(&db.0, &opening(-16, -12, ""), "two").unwrap_err();
    let mut tables = MemoryTables::default();
    let deliver = |parcel: Parcel| {
        let parcel = Parcel::parse(&prost::Message::encode_to_vec(&parcel)).unwrap();
        tables.update(|txn| txn.merge(&parcel, None)).map(|taken| taken.merged)
    };
    db.0.send(&mut Intake::default(), drop, deliver).unwrap();
    assert_eq!(tables.transaction().disputed().unwrap().len(), 1);
}
