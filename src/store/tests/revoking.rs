use fastrand::Rng;

use super::*;

/// A guess at the value of `position`, stated as exact.
fn lie(position: Position, random: &mut Rng) -> Option<Proof> {
    let value = 2 * random.i32(-8..=8);
    Proof::new(position, bounds(value, value), position.children().next().map(|c| c.0)).ok()
}

#[test]
fn revoking_a_liar_leaves_only_true_bounds_and_all_that_the_others_proved() {
    for (seed, root) in (0..).zip(naive::positions(31, 7..=7).take(15)) {
        let (db, mut random, mut honest) = (Scratch::new(), Rng::with_seed(seed), Vec::new());
        let (liar, suspect) = match seed % 3 {
            0 => (Source::worker("liar", "good"), Suspect::Worker("liar".to_owned())),
            1 => (Source::worker("honest", "bad"), Suspect::Build("bad".to_owned())),
            _ => (Source::import("liar"), Suspect::Import("liar".to_owned())),
        };
        for _ in 0..4 {
            db.grow(root, 4, &mut |position| {
                if random.u8(..4) == 0 {
                    return Some((liar.clone(), lie(position, &mut random)?));
                }
                honest.push(loose_proof(position, 2 * random.i32(0..3)));
                Some((Source::worker("honest", "good"), *honest.last()?))
            });
        }
        if db
            .0
            .revoke(&Revocation::Source(suspect))
            .is_err_and(|e| matches!(e, StoreError::UnknownSource(_)))
        {
            continue;
        }
        assert_eq!(db.faults(), [""; 0]);
        for (position, known, best, sources) in db.facts() {
            let value = naive::value(&position);
            assert!((known.lower().discs()..=known.upper().discs()).contains(&value));
            let reached = best.map(|best| -naive::value(&position.play(best).unwrap()));
            assert!(reached.is_none_or(|reached| reached >= known.lower().discs()));
            assert!(sources.iter().all(|s| *s != liar.to_string() && !s.contains("import")));
        }
        for proof in honest {
            let known = db.0.transaction().fact(proof.position()).unwrap().bounds;
            assert_eq!(known.intersect(proof.bounds()), Some(known));
        }
    }
}

#[test]
fn an_interrupted_revocation_turns_readers_away_and_is_finished_by_the_next_writer() {
    let (db, start) = (Scratch::new(), Position::start(Size::Four));
    db.grow(start, 2, &mut |leaf| Some((Source::worker("one", "b"), exact_proof(leaf))));
    let mut txn = db.0.transaction();
    txn.begin_revocation(&Suspect::Worker("one".to_owned()), "a test").unwrap();
    db.0.commit(txn).unwrap();
    let Scratch(store, directory) = db;
    drop(store);
    assert!(matches!(Store::open_to_read(directory.path()), Err(StoreError::Revoking(_))));
    let db = Scratch(Store::open(directory.path()).unwrap(), directory);
    assert_eq!(db.facts(), []);
    let mut txn = db.0.transaction();
    assert!(txn.ban(&Source::worker("one", "another")).unwrap().unwrap().contains("a test"));
    assert!(matches!(txn.enrol(&Source::worker("one", "b")), Err(StoreError::Unwelcome(_))));
    assert!(txn.readmit(&Suspect::Worker("one".to_owned())).unwrap());
    assert_eq!(txn.ban(&Source::worker("one", "b")).unwrap(), None);
}

#[test]
fn a_finished_job_runs_again_for_the_entries_that_lost_their_answers() {
    let db = Scratch::new();
    let positions = Vec::from_iter(naive::positions(32, 5..=5).filter(|p| !p.is_over()).take(3));
    let question = crate::analysis::Question { goal: Goal::EXACT, all_moves: false, line: false };
    let problems = (0..).zip(positions.iter().map(|&position| Problem { position, question }));
    let job = Submission { problems: problems.collect(), ..Submission::default() };
    let mut txn = db.0.transaction();
    let id = txn.add_job(&job).unwrap();
    for (index, worker) in (0..).zip(["one", "two", "one"]) {
        let entry = txn.entry(id, index).unwrap();
        let source = txn.source_id(&Source::worker(worker, "b")).unwrap();
        txn.admit(&exact_proof(entry.problem.position), source).unwrap();
        txn.set_entry(id, index, &Entry { effort: Some(Effort::default()), ..entry });
    }
    let mut job = Job { answered: 3, first_open: 3, ..txn.job(id).unwrap().unwrap() };
    job.set_state(JobState::Done);
    txn.set_job(id, &job);
    db.0.commit(txn).unwrap();

    let revoked = db.0.revoke(&Revocation::Source(Suspect::Worker("two".to_owned()))).unwrap();
    assert_eq!((revoked.positions, revoked.jobs), (1, vec![id]));
    let job = db.0.transaction().job(id).unwrap().unwrap();
    assert_eq!((job.state(), job.answered, job.first_open), (JobState::Running, 2, 1));
    assert!(db.0.transaction().entry(id, 1).unwrap().effort.is_none());
}
