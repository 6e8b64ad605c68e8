mod chores;
mod combining;
mod damage;
mod neighbours;
mod packing;
mod revoking;
mod upkeep;

use std::{collections::BTreeMap, fs, path::Path};

use super::{
    engine::{integrity, rocks},
    facts::key,
    transaction::Table,
    *,
};
use crate::game::{Bounds, Color, Goal, Move, Position, Score, Size, Symmetry, naive};

fn bounds(lower: i32, upper: i32) -> Bounds {
    Bounds::new(Score::new(lower).unwrap(), Score::new(upper).unwrap()).unwrap()
}

fn exact_proof(position: Position) -> Proof {
    let value = naive::value(&position);
    let best = position.children().find(|(_, child)| -naive::value(child) == value);
    Proof::new(position, bounds(value, value), best.map(|best| best.0)).unwrap()
}

/// A claim about the start of 4x4, true or not.
fn opening(lower: i32, upper: i32, best: &str) -> Proof {
    let best = Move::from_name(best, Size::Four);
    Proof::new(Position::start(Size::Four), bounds(lower, upper), best).unwrap()
}

fn learn(store: &Store, proof: &Proof, worker: &str) -> Result<Bounds, StoreError> {
    let mut txn = store.transaction();
    let source = txn.source_id(&Source::worker(worker, "test")).unwrap();
    let learnt = txn.admit(proof, source);
    store.commit(txn).unwrap();
    learnt
}

/// A database in a directory that goes with it.
struct Scratch(Store, tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self(Store::open(directory.path()).unwrap(), directory)
    }

    /// Has `witness` speak of each position `plies` below `root`, and derives those above them.
    fn grow(
        &self,
        root: Position,
        plies: u32,
        witness: &mut impl FnMut(Position) -> Option<(Source, Proof)>,
    ) {
        let mut txn = self.0.transaction();
        grow(&mut txn, root, plies, witness);
        self.0.commit(txn).unwrap();
    }

    /// Every fact, with its sources in words.
    fn facts(&self) -> Vec<(Position, Bounds, Option<Move>, [String; 2])> {
        let txn = self.0.transaction();
        let describe = |(position, record)| {
            let fact = txn.undisputed(&position, record).unwrap();
            let sources = [fact.lower_source, fact.upper_source].map(|s| txn.describe_source(s));
            (position, fact.bounds, fact.best, sources)
        };
        self.0.records().map(Result::unwrap).map(describe).collect()
    }

    fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        self.0.check(|fault| faults.push(fault.to_string())).unwrap();
        faults
    }
}

fn grow(
    txn: &mut Transaction,
    position: Position,
    plies: u32,
    witness: &mut impl FnMut(Position) -> Option<(Source, Proof)>,
) {
    if plies == 0 {
        if let Some((source, proof)) = witness(position) {
            let source = txn.source_id(&source).unwrap();
            let _ = txn.admit(&proof, source);
        }
        return;
    }
    let mut moves = Vec::new();
    for (turn, child) in position.children() {
        grow(txn, child, plies - 1, witness);
        let known = txn.fact(&child).map_or(Bounds::unknown(child.size()), |fact| fact.bounds);
        moves.push((turn, -known));
    }
    Proof::of_moves(position, &moves).map(|proof| txn.admit(&proof, SourceId::DERIVED));
}

/// True bounds on `position` that are `slack` discs away from its value on each side.
fn loose_proof(position: Position, slack: i32) -> Proof {
    let (exact, most) = (exact_proof(position), i32::from(position.size().squares()));
    let value = exact.bounds().lower().discs();
    let loose = bounds((value - slack).max(-most), (value + slack).min(most));
    Proof::new(position, loose, exact.best()).unwrap()
}

fn files(directory: &Path) -> BTreeMap<std::ffi::OsString, Vec<u8>> {
    let files = fs::read_dir(directory).unwrap().map(Result::unwrap);
    // An open database writes this one for a moment now and then.
    let files = files.filter(|file| file.file_name() != "COMMITTED.new");
    files.map(|file| (file.file_name(), fs::read(file.path()).unwrap())).collect()
}

#[test]
fn a_fact_is_found_in_every_orientation_and_colouring_after_reopening() {
    let directory = tempfile::tempdir().unwrap();
    let proofs: Vec<_> = naive::positions(21, 0..=7).take(200).map(exact_proof).collect();
    let store = Store::open(directory.path()).unwrap();
    let mut txn = store.transaction();
    let source = txn.source_id(&Source::worker("one", "b")).unwrap();
    txn.admit_all(&proofs, source).unwrap();
    store.commit(txn).unwrap();
    drop(store);

    let store = Store::open(directory.path()).unwrap();
    for (proof, symmetry) in
        proofs.iter().flat_map(|proof| Symmetry::all().map(move |s| (proof, s)))
    {
        let board = symmetry.of_board(proof.position().board());
        let image = Position::from_board(board, proof.position().size(), Color::White).unwrap();
        let found = store.transaction().solution(&image).unwrap();
        assert_eq!(found.bounds, proof.bounds());
        let reached = found.best.map(|best| -naive::value(&image.play(best).unwrap()));
        assert_eq!(reached, (!image.is_over()).then_some(found.bounds.lower().discs()));
    }
}

#[test]
fn each_bound_keeps_its_own_source_and_the_lower_one_its_move() {
    let proofs = [opening(-12, 4, "a2"), opening(-10, 16, "b1"), opening(-16, -2, "")];
    for order in [[0, 1, 2], [2, 1, 0], [1, 0, 2], [1, 2, 0]] {
        let tables = MemoryTables::default();
        let mut txn = Transaction::new(&tables);
        // Enough sources that their numbers take two bytes.
        let sources: Vec<_> = (0..200)
            .map(|n| txn.source_id(&Source::worker(&n.to_string(), "b")).unwrap())
            .collect();
        assert_eq!(txn.source_id(&Source::worker("7", "b")).unwrap(), sources[7]);
        for index in order.into_iter().chain(order) {
            txn.admit(&proofs[index], sources[index * 90]).unwrap();
        }
        let fact = txn.fact(proofs[0].position()).unwrap();
        assert_eq!((fact.bounds, fact.best), (bounds(-10, -2), proofs[1].best()));
        assert_eq!((fact.lower_source, fact.upper_source), (sources[90], sources[180]));
    }
}

#[test]
fn a_dispute_is_kept_names_both_sources_and_blocks_every_answer_that_rests_on_it() {
    let directory = tempfile::tempdir().unwrap();
    let store = Store::open(directory.path()).unwrap();
    let start = Position::start(Size::Four);
    let child = start.children().next().unwrap().1;
    learn(&store, &exact_proof(child), "alice").unwrap();
    let lie = Proof::new(child, bounds(-16, 8), None).unwrap();
    let refusal = learn(&store, &lie, "bob").unwrap_err().to_string();
    assert!(refusal.contains("+10 according to the worker alice"), "{refusal}");
    assert!(refusal.contains("-16..+8 according to the worker bob"), "{refusal}");
    drop(store);

    let store = Store::open(directory.path()).unwrap();
    assert!(learn(&store, &exact_proof(child), "carol").unwrap_err().is_contradiction());
    assert_eq!(store.transaction().fact(&child).unwrap_err().to_string(), refusal);
    assert!(
        store.transaction().answer(&Problem::lookup(start, false)).unwrap_err().is_contradiction()
    );
}

#[test]
fn a_parent_that_its_children_contradict_has_no_answer() {
    let start = Position::start(Size::Four);
    for lie in [opening(-8, 16, "b1"), opening(-16, -12, "")] {
        let tables = MemoryTables::default();
        let mut txn = Transaction::new(&tables);
        let source = txn.source_id(&Source::worker("one", "b")).unwrap();
        txn.admit(&exact_proof(start.children().next().unwrap().1), source).unwrap();
        assert_eq!(txn.solution(&start).unwrap().bounds, bounds(-10, -10));
        assert!(txn.admit(&lie, source).unwrap_err().is_contradiction());
        assert!(txn.solution(&start).unwrap_err().is_contradiction());
    }
}

#[test]
fn a_damaged_record_is_an_error_and_never_a_value() {
    let start = Position::start(Size::Four);
    let records: [&[u8]; 7] = [
        &[],
        &[0, 0, 255, 1],
        &[1, 2, 255, 0, 1],
        &[4, 2, 255, 1, 1],
        &[0, 18, 255, 1, 1],
        &[0, 2, 0, 1, 1],
        &[0, 2, 255, 1, 1, 9],
    ];
    for record in records {
        let mut tables = MemoryTables::default();
        let key = key::Key::of(&start).bytes;
        tables.update(|txn| txn.change(Table::Facts, key, Some(record.to_vec())));
        let found = tables.transaction().fact(&start);
        assert!(matches!(found, Err(StoreError::Damaged(_))), "{record:?}");
    }
}

#[test]
fn the_open_part_of_a_claim_has_the_same_thresholds() {
    let position = Position::start(Size::Eight);
    for (alpha, beta) in [(-65, 65), (-1, 1), (3, 4), (4, 5), (-64, -63), (63, 64), (-7, 12)] {
        let goal = Goal::window(alpha, beta).unwrap();
        for known in [bounds(-64, 64), bounds(0, 64), bounds(-64, 4), bounds(2, 4), bounds(4, 4)] {
            let rest = Claim { position, goal }.beyond(known);
            let open = rest.map(|rest| rest.goal.open_thresholds(bounds(-64, 64)));
            assert_eq!(open, Some(goal.open_thresholds(known)).filter(|open| !open.is_empty()));
        }
    }
}

#[test]
fn a_repeated_request_makes_one_job() {
    let tables = MemoryTables::default();
    let mut txn = Transaction::new(&tables);
    let problems = vec![(9, Problem::lookup(Position::start(Size::Six), true))];
    let named =
        Submission { request: "r".to_owned(), priority: -3, problems, ..Submission::default() };
    let unnamed = Submission { request: String::new(), ..named.clone() };
    let ids = [&named, &unnamed, &named, &unnamed].map(|job| txn.add_job(job).unwrap());
    assert_eq!(ids, [1, 2, 1, 3]);
}

#[test]
fn a_reader_beside_a_writer_sees_what_is_committed_and_a_second_writer_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let writer = Store::open(directory.path()).unwrap();
    let proof = opening(-10, -10, "b1");
    learn(&writer, &proof, "alice").unwrap();
    let before = files(directory.path());
    let reader = Store::open_to_read(directory.path()).unwrap();
    assert_eq!(reader.transaction().fact(proof.position()).unwrap().bounds, proof.bounds());
    assert!(matches!(Store::open(directory.path()), Err(StoreError::Locked(_))));
    assert!(files(directory.path()).keys().eq(before.keys()));
}

#[test]
fn what_is_missing_foreign_or_newer_is_refused_and_left_untouched() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name| directory.path().join(name);
    assert!(matches!(Store::open_to_read(&path("missing")), Err(StoreError::Missing(_))));
    assert!(!path("missing").exists());
    fs::write(path("file"), "text").unwrap();
    assert!(matches!(Store::open(&path("file")), Err(StoreError::File(_))));

    drop(rocksdb::DB::open_default(path("other")).unwrap());
    drop(Store::open(&path("newer")).unwrap());
    fs::write(path("newer").join("OUTFLANK"), "Outflank database, format 99\n").unwrap();
    for (name, advice) in [("other", "not an Outflank database"), ("newer", "upgrade Outflank")] {
        let before = files(&path(name));
        for open in [Store::open, Store::open_to_read] {
            let refusal = open(&path(name)).err().unwrap().to_string();
            assert!(refusal.contains(advice), "{refusal}");
        }
        assert!(files(&path(name)) == before);
    }
}

#[test]
fn an_interrupted_creation_is_finished_but_a_database_that_lost_a_file_is_not_replaced() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("OUTFLANK"), "").unwrap();
    learn(&Store::open(directory.path()).unwrap(), &opening(-10, -10, "b1"), "alice").unwrap();
    fs::remove_file(directory.path().join("CURRENT")).unwrap();
    assert!(matches!(Store::open(directory.path()), Err(StoreError::Corrupt { .. })));
    assert!(!directory.path().join("CURRENT").exists());
}
