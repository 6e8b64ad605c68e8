//! What a position's stored relatives say of it, on the way in and on the way out.

use super::{
    facts::{key::Key, parents::all_parents},
    *,
};
use crate::analysis::Question;

/// A position with a choice of moves at each of three steps of perfect play, and those steps.
fn perfect_line() -> [Position; 4] {
    let line = |root: Position| {
        let next = |at: &Position| at.play(exact_proof(*at).best()?).ok();
        let line = std::iter::successors(Some(root), next).take(4);
        let is_plain = |at: &Position| at.children().count() > 1 && naive::value(at).abs() < 40;
        Vec::from_iter(line.filter(is_plain)).try_into().ok()
    };
    naive::positions(41, 8..=8).filter(|root| root.size() == Size::Eight).find_map(line).unwrap()
}

/// That `position` is worth `error` discs more than it is.
fn lie(position: Position, error: i32) -> Proof {
    let value = naive::value(&position) + error;
    Proof::new(position, bounds(value, value), exact_proof(position).best()).unwrap()
}

fn revoke(db: &Scratch, worker: &str) {
    db.0.revoke(&Revocation::Source(Suspect::Worker(worker.to_owned()))).unwrap();
}

#[test]
fn a_parent_gives_a_bare_board_the_bounds_that_it_shows_for_the_move() {
    let (db, [root, best, ..]) = (Scratch::new(), perfect_line());
    learn(&db.0, &exact_proof(root), "one").unwrap();
    let txn = db.0.transaction();
    for (turn, of_move) in txn.answer(&Problem::lookup(root, false)).unwrap().moves.unwrap() {
        assert_eq!(of_move.upper().discs(), naive::value(&root));
        for symmetry in Symmetry::all() {
            let board = symmetry.of_board(root.play(turn).unwrap().board());
            let image = Position::from_board(board, Size::Eight, Color::Black).unwrap();
            assert_eq!(txn.solution(&image).unwrap().bounds, -of_move);
        }
    }
    // The value comes with no move, so a solver still has that to find.
    let value = naive::value(&best);
    assert_eq!(txn.solution(&best).unwrap().bounds, bounds(value, value));
    for goal in [Goal::EXACT, Goal::at_least(value - 10)] {
        assert_eq!(txn.open_claim(&best, goal).unwrap().unwrap().goal, Goal::at_least(value));
    }
    assert_eq!(txn.open_claim(&best, Goal::at_most(value)).unwrap(), None);
}

#[test]
fn a_job_rests_on_a_parents_move_only_if_that_cannot_be_displaced() {
    let (db, [root, child, ..]) = (Scratch::new(), perfect_line());
    let (value, exact) = (naive::value(&root), exact_proof(root));
    let question = Question { goal: Goal::at_least(2 - value), all_moves: false, line: false };
    let problem = Problem { position: child, question };
    learn(&db.0, &Proof::new(root, bounds(value, 64), exact.best()).unwrap(), "a").unwrap();
    assert!(db.0.transaction().answer(&problem).unwrap().answers(question));
    assert_eq!(db.0.transaction().open_claims(&problem).unwrap().len(), 1);
    assert!(!db.0.transaction().stays_answered(&problem).unwrap());
    learn(&db.0, &exact, "a").unwrap();
    assert!(db.0.transaction().open_claims(&problem).unwrap().is_empty());
}

#[test]
fn on_a_symmetric_board_the_stored_move_stands_for_its_twins() {
    let (db, start) = (Scratch::new(), Position::start(Size::Four));
    learn(&db.0, &opening(-10, -10, "b1"), "one").unwrap();
    for (_, child) in start.children() {
        assert_eq!(db.0.transaction().solution(&child).unwrap().bounds, bounds(10, 10));
    }
}

#[test]
fn a_false_bound_is_disputed_and_withheld_whichever_link_of_a_chain_comes_last() {
    let line = perfect_line();
    let links = [exact_proof(line[0]), loose_proof(line[1], 20), loose_proof(line[2], 20)];
    let proofs = [links[0], links[1], links[2], lie(line[3], -4)];
    for last in 0..4 {
        let db = Scratch::new();
        let say = |at: usize| learn(&db.0, &proofs[at], if at == 3 { "liar" } else { "honest" });
        // The lie makes one move too good, which refutes the root if the other replies are no better.
        let others = line[1].children().map(|(_, child)| child).filter(|it| *it != line[2]);
        others.for_each(|it| _ = learn(&db.0, &lie(it, 4), "liar").unwrap());
        (0..4).filter(|&at| at != last).for_each(|at| _ = say(at).unwrap());
        let refusal = say(last).unwrap_err().to_string();
        assert!(refusal.contains("worker honest"), "{refusal}");
        assert_eq!(db.0.transaction().disputed().unwrap(), [line[0].canonical().0]);
        assert!(line.iter().all(|at| db.0.transaction().solution(at).is_err()), "{last}");
        revoke(&db, "liar");
        assert_eq!(db.0.transaction().solution(&line[0]).unwrap().bounds, proofs[0].bounds());
        assert_eq!(db.faults(), [""; 0]);
    }
}

#[test]
fn a_crossing_over_a_position_that_is_not_stored_is_disputed_once_a_reader_meets_it() {
    let (db, [root, middle, leaf, _]) = (Scratch::new(), perfect_line());
    learn(&db.0, &exact_proof(root), "honest").unwrap();
    learn(&db.0, &lie(leaf, -4), "liar").unwrap();
    let mut txn = db.0.transaction();
    let met = txn.answer(&Problem::lookup(root, false)).unwrap_err();
    assert_eq!(met.disputed_position(), Some(middle));
    assert!(db.faults().iter().any(|fault| fault.contains("contradiction")));
    assert!(txn.solution(&root).unwrap_err().is_contradiction());
    assert!(txn.investigate(&middle).unwrap().unwrap().to_string().contains("worker liar"));
    assert!(txn.solution(&leaf).is_err() && txn.disputed().unwrap() == [root.canonical().0]);
}

#[test]
fn the_same_crossing_is_disputed_at_once_if_the_upper_bound_comes_last() {
    let (db, [root, _, leaf, _]) = (Scratch::new(), perfect_line());
    learn(&db.0, &lie(leaf, -4), "liar").unwrap();
    assert!(learn(&db.0, &exact_proof(root), "honest").unwrap_err().is_contradiction());
    assert!(db.0.transaction().solution(&leaf).is_err());
}

#[test]
fn two_parents_that_cross_at_one_child_are_both_withheld_and_a_job_asks_for_the_child() {
    let (db, [root, child, ..]) = (Scratch::new(), perfect_line());
    let other = all_parents(&child).into_iter().find(|other| *other != root).unwrap();
    let (turn, _) = other.children().find(|(_, next)| *next == child).unwrap();
    learn(&db.0, &exact_proof(root), "honest").unwrap();
    let too_good = bounds(naive::value(&root) + 2, 64);
    learn(&db.0, &Proof::new(other, too_good, Some(turn)).unwrap(), "liar").unwrap();
    for position in [root, child, other] {
        let refusal = db.0.transaction().solution(&position).unwrap_err().to_string();
        assert!(refusal.contains("liar") && refusal.contains("honest"), "{refusal}");
    }
    assert_eq!(db.faults().len(), 2);

    let mut txn = db.0.transaction();
    txn.investigate(&child).unwrap();
    let deciding = Claim { position: child, goal: Goal::at_least(naive::value(&child)) };
    for position in [root, child, other] {
        assert_eq!(txn.open_claims(&Problem::lookup(position, false)).unwrap(), [deciding]);
    }
    txn.revoke_position(&other).unwrap();
    let value = naive::value(&child);
    assert_eq!(txn.solution(&child).unwrap().bounds, bounds(value, value));
}

#[test]
fn what_a_dispute_has_withdrawn_is_derived_again_when_it_ends() {
    let (db, [root, .., leaf]) = (Scratch::new(), perfect_line());
    db.grow(root, 3, &mut |leaf| Some((Source::worker("honest", "b"), exact_proof(leaf))));
    let before = db.0.transaction().fact(&root).unwrap().bounds;
    learn(&db.0, &lie(leaf, 4), "liar").unwrap_err();
    assert_ne!(db.0.transaction().fact(&root).unwrap().bounds, before);
    revoke(&db, "liar");
    assert_eq!(db.0.transaction().fact(&root).unwrap().bounds, before);
    assert!(!db.0.transaction().has_any(Table::Meta, b"underived/").unwrap());
}

/// The filters are absent at first, are made bit by bit, and are outgrown on the way.
#[test]
fn the_filters_hide_no_stored_parent() {
    let (mut tables, mut stored) = (MemoryTables::default(), std::collections::BTreeSet::new());
    let is_open =
        |at: &Position| at.children().next().is_some() && at.children().all(|it| !it.1.is_over());
    let games = naive::positions(42, 30..=30).filter(|at| at.size() == Size::Eight);
    let parents = games.flat_map(|at| at.children()).map(|(_, at)| at).filter(is_open);
    for (number, parent) in parents.take(6000).enumerate() {
        let proof = Proof::new(parent, bounds(-64, 20), None).unwrap();
        tables.update(|txn| {
            let source = txn.source_id(&Source::worker("one", "b")).unwrap();
            txn.admit(&proof, source).unwrap();
        });
        stored.insert(Key::of(&parent).bytes);
        if number % 1500 == 1499 {
            tables.forget_filters(number % 3000 * 100);
        }
        let (_, child) = parent.children().last().unwrap();
        let stranger = Position::from_board(child.board().passed(), Size::Eight, Color::Black)
            .filter(|_| number % 20 == 0);
        for asked in [child].into_iter().chain(stranger) {
            let has_parent = asked == child
                || all_parents(&asked).iter().any(|it| stored.contains(&Key::of(it).bytes));
            let lower = tables.transaction().vouched(&asked).unwrap().bounds.lower().discs();
            assert_eq!(lower == -20, has_parent, "{asked}");
        }
    }
}

/// A proof's positions have many relatives and share shapes. On 4x4 many are symmetric or pass.
#[test]
fn answers_are_the_same_from_resident_layers_from_filters_and_from_the_disk() {
    let (mut tables, mut random) = (MemoryTables::default(), fastrand::Rng::with_seed(3));
    let mut asked = vec![Position::start(Size::Four)];
    asked.extend(naive::positions(43, 6..=6).take(6));
    for index in 0.. {
        let Some(position) = asked.get(index).filter(|_| asked.len() < 9000) else { break };
        asked.extend(position.children().map(|(_, child)| child));
    }
    for &position in asked.iter().filter(|it| it.empties() <= 7 && !it.is_over()) {
        let source = [Source::worker("one", "b"), Source::import("file")];
        if let Some(source) = source.get(random.usize(..6)) {
            let proof = exact_proof(position);
            tables
                .update(|txn| txn.source_id(source).and_then(|id| txn.admit(&proof, id)))
                .unwrap();
        }
    }
    let answer = |txn: &Transaction, at| txn.answer_with_cost(&Problem::lookup(at, false)).unwrap();
    let all = [0, usize::MAX].map(|resident_bytes| {
        tables.forget_filters(resident_bytes);
        let txn = tables.transaction();
        Vec::from_iter(txn.look_up_each(&asked, false).into_iter().map(Result::unwrap))
    });
    assert!(all[0] == all[1]);
    for (&position, known) in asked.iter().zip(&all[1]).step_by(7) {
        tables.abandon_filters();
        assert_eq!(&answer(&tables.transaction(), position), known, "{position}");
        let stored = |it: &Position| tables.recorded(it).unwrap().value().filter(|_| !it.is_over());
        let least = all_parents(&position).iter().filter_map(stored).map(|value| -value).max();
        assert!(least <= Some(known.bounds.lower()), "{position}");
    }
}

#[test]
fn a_reader_of_a_resident_layer_sees_each_later_commit_and_revocation() {
    let (db, [root, ..]) = (Scratch::new(), perfect_line());
    let (txn, unknown) = (db.0.transaction(), Bounds::unknown(Size::Eight));
    assert_eq!(txn.solution(&root).unwrap().bounds, unknown);
    learn(&db.0, &exact_proof(root), "one").unwrap();
    assert_eq!(txn.solution(&root).unwrap().bounds, exact_proof(root).bounds());
    drop(txn);

    let Scratch(store, folder) = db;
    drop(store);
    let db = Scratch(Store::open(folder.path()).unwrap(), folder);
    let txn = db.0.transaction();
    assert_eq!(txn.solution(&root).unwrap().bounds, exact_proof(root).bounds());
    revoke(&db, "one");
    assert_eq!(txn.solution(&root).unwrap().bounds, unknown);
}
