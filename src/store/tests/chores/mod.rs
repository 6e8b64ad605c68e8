//! Random chores on real databases, with false sources, damage and kills among them. After each,
//! every kind of reader is asked, and compared with a simple model and with the others.

mod model;
mod readers;

use std::{num::NonZeroUsize, path::PathBuf};

use fastrand::Rng;

use super::*;
use crate::{
    analysis::Question,
    api::follower::Follower,
    schedule::rig::value,
    search::{Control, Solver, SolverOptions},
    store::archive::Archive,
};
use model::{Model, Revocable};

/// The events that the sequences are there to reach.
#[derive(Debug, Default)]
struct Reached(BTreeMap<&'static str, u64>);

impl Reached {
    fn note(&mut self, event: &'static str, count: u64) {
        *self.0.entry(event).or_default() += count;
    }
}

/// A database, and what it should hold.
struct Copy {
    store: Store,
    model: Model,
}

struct Sequence<'a> {
    random: Rng,
    solver: &'a mut Solver,
    reached: &'a mut Reached,
    /// The positions that the chores speak of, each after one of its parents.
    positions: Vec<Position>,
    main: Copy,
    /// A database that starts as a backup of the main one, and has chores of its own.
    other: Option<Copy>,
    names: u32,
    /// Declared last, so that the databases close before it goes.
    folder: tempfile::TempDir,
}

/// Some lines of play below a position near the end of a game, with all their siblings.
fn neighbourhood(seed: u64, random: &mut Rng) -> Vec<Position> {
    let root = naive::positions(seed, 5..=6).find(|root| root.children().count() > 1).unwrap();
    let mut positions = vec![root];
    for _ in 0..5 {
        let parent = positions[random.usize(positions.len() / 3..positions.len())];
        let children = parent.children().map(|(_, child)| child).filter(|child| !child.is_over());
        positions.extend(Vec::from_iter(children.filter(|child| !positions.contains(child))));
    }
    positions
}

impl Sequence<'_> {
    fn new_path(&mut self) -> PathBuf {
        self.names += 1;
        self.folder.path().join(self.names.to_string())
    }

    fn position(&mut self) -> Position {
        self.positions[self.random.usize(..self.positions.len())]
    }

    /// One or both bounds of a position: true ones, or else those of a value that it does not have.
    fn statement(&mut self, is_true: bool) -> Proof {
        let position = self.position();
        let most = i32::from(position.size().squares());
        let error = if is_true { 0 } else { self.random.choice([-12, -4, -2, 2, 4, 12]).unwrap() };
        let stated = value(&position) + error;
        let mut slack = || self.random.choice([0, 0, 0, 2, 6, 200]).unwrap();
        let [lower, upper] = [stated - slack(), stated + slack()].map(|it| it.clamp(-most, most));
        let mut moves = Vec::from_iter(position.children());
        self.random.shuffle(&mut moves);
        let best = moves.iter().find(|(_, child)| !is_true || -value(child) >= lower);
        Proof::new(position, bounds(lower, upper), best.map(|best| best.0)).unwrap()
    }

    /// The database that the next chore is done in.
    fn any(&mut self) -> &mut Copy {
        let is_other = self.random.u8(..4) == 0;
        self.other.as_mut().filter(|_| is_other).unwrap_or(&mut self.main)
    }

    /// A worker reports, and then a coordinator derives what follows.
    fn report(&mut self, name: &str) {
        let proofs = [(); 3].map(|()| self.statement(name == "honest"));
        let above =
            Vec::from_iter(self.positions.iter().rev().filter(|_| self.random.bool()).copied());
        let Copy { store, model } = self.any();
        let mut txn = store.transaction();
        let Ok(source) = txn.enrol(&Source::worker(name, "b")) else { return };
        for proof in proofs {
            model.add(Revocable::Name(name.to_owned()), proof);
            tolerate(txn.admit(&proof, source));
        }
        above.iter().for_each(|position| tolerate(txn.derive(position)));
        store.commit(txn).unwrap();
    }

    fn solve(&mut self) {
        let (all_moves, line) = (self.random.bool(), self.random.bool());
        let goal = self.random.choice([Goal::EXACT, Goal::WIN_DRAW_LOSS]).unwrap();
        let (position, question) = (self.position(), Question { goal, all_moves, line });
        let mut archive = Archive::new(&self.main.store);
        let found = archive.analyse(self.solver, &position, question, &Control::default());
        match found {
            Ok(found) => assert!(found.answers(question)),
            Err(error) => {
                assert!(error.is_contradiction(), "{error}");
                // It is not forgotten: it has opened a dispute, or every check finds it again.
                let has_disputes = !self.main.store.transaction().disputed().unwrap().is_empty();
                let mut faults = 0;
                self.main.store.check(|_| faults += 1).unwrap();
                assert!(has_disputes || faults > 0, "{error}");
                self.reached.note("a solve met a contradiction", 1);
            }
        }
    }

    fn import(&mut self, name: &str) {
        let mut proofs = [(); 3].map(|()| self.statement(name == "true.csv"));
        if self.random.bool() {
            proofs = proofs.map(|it| Proof::imported(*it.position(), it.bounds(), None).unwrap());
        }
        let Copy { store, model } = self.any();
        let mut import = Import::new(store, vec![Source::import(name)]);
        for (line, proof) in (1..).zip(proofs) {
            model.add(Revocable::Name(name.to_owned()), proof);
            import.push((0, line), &proof).unwrap();
        }
        let intake = import.finish(|_, _| {}).unwrap();
        self.reached.note("an import opened a dispute", intake.contradictions);
    }

    fn merge(&mut self) {
        let Some(other) = &mut self.other else { return self.back_up() };
        let (into, from) = match self.random.u8(..4) {
            0 => (other, &self.main),
            _ => (&mut self.main, &*other),
        };
        let mut intake = Intake::default();
        into.store.merge(&from.store, &mut intake, drop).unwrap();
        into.model.merge(&from.model);
        self.reached.note("a merge opened a dispute", intake.contradictions);
        self.reached.note("a merge left revoked bounds out", intake.revoked);
        self.reached.note("a merge brought a revocation", intake.revocations);
    }

    fn revoke(&mut self) {
        let (position, kind, readmits) = (self.position(), self.random.u8(..3), self.random.bool());
        let (liar, file) = ("liar".to_owned(), "false.csv".to_owned());
        let (revocation, subject) = match kind {
            0 => (Revocation::Source(Suspect::Worker(liar.clone())), Revocable::Name(liar.clone())),
            1 => (Revocation::Source(Suspect::Import(file.clone())), Revocable::Name(file)),
            _ => (Revocation::Positions(vec![position]), Revocable::position(&position)),
        };
        let Copy { store, model } = self.any();
        let disputes = store.transaction().disputed().unwrap().len();
        match store.revoke(&revocation) {
            Err(StoreError::UnknownSource(_)) => return,
            revoked => revoked.map(|_| model.revoke(subject)).unwrap(),
        }
        let mut txn = store.transaction();
        let settled = disputes.saturating_sub(txn.disputed().unwrap().len());
        if readmits {
            txn.readmit(&Suspect::Worker(liar)).unwrap();
        }
        store.commit(txn).unwrap();
        self.reached.note("a revocation ended a dispute", settled as u64);
    }

    fn back_up(&mut self) {
        let path = self.new_path();
        upkeep::copy(&self.main.store, &path).unwrap();
        self.other =
            Some(Copy { store: Store::open(&path).unwrap(), model: self.main.model.clone() });
    }

    /// Puts the closed database at `path` in the place of the main one.
    fn replace(mut self, path: &Path) -> Self {
        let home = self.main.store.path.clone();
        drop(self.main.store);
        fs::remove_dir_all(&home).and_then(|()| fs::rename(path, &home)).unwrap();
        self.main.store = Store::open(&home).unwrap();
        self
    }

    fn restore(mut self) -> Self {
        let path = self.new_path();
        let Some(other) = &self.other else { return self };
        upkeep::copy(&other.store, &path).unwrap();
        self.main.model = other.model.clone();
        self.reached.note("a restore", 1);
        self.replace(&path)
    }

    /// The files that a kill would leave now.
    fn remains(&mut self) -> PathBuf {
        let (path, home) = (self.new_path(), &self.main.store.path);
        self.main.store.db.wait_for_compact(&Default::default()).unwrap();
        fs::create_dir(&path).unwrap();
        for (name, bytes) in files(home) {
            fs::write(path.join(name), bytes).unwrap();
        }
        path
    }

    /// Kills the writer, perhaps some way into a revocation.
    fn kill(mut self) -> Self {
        let mut txn = self.main.store.transaction();
        if self.random.bool() && txn.begin_revocation(&Suspect::Worker("liar".into()), "").is_ok() {
            Sweep::default().step(&mut txn, self.random.usize(..60)).unwrap();
            self.main.model.revoke(Revocable::Name("liar".into()));
            self.reached.note("a kill in a revocation", txn.is_revoking().unwrap().into());
        }
        self.main.store.commit(txn).unwrap();
        let remains = self.remains();
        self.replace(&remains)
    }

    /// Kills the writer, loses or cuts one of RocksDB's files, and repairs the rest.
    fn repair(mut self) -> Self {
        let (remains, repaired) = (self.remains(), self.new_path());
        let mut victims = files(&remains);
        let is_rocks = |name: &str| [".sst", ".log", "MANIFEST"].iter().any(|it| name.contains(it));
        victims.retain(|name, bytes| is_rocks(&name.to_string_lossy()) && !bytes.is_empty());
        let (name, bytes) = self.random.choice(victims).unwrap();
        match self.random.u8(..3) {
            0 => fs::remove_file(remains.join(name)).unwrap(),
            1 if name.to_string_lossy().ends_with(".sst") => {
                fs::write(remains.join(name), &bytes[..bytes.len() / 2]).unwrap();
            }
            _ => {}
        }
        let losses = Store::repair(&remains, &repaired).unwrap().losses;
        if !losses.is_empty() {
            self.main.model.excuse_losses();
            self.reached.note("a repair with losses", 1);
        }
        self.replace(&repaired)
    }

    /// The first two add bounds, so that the others have something to work on.
    fn chore(mut self, number: usize) -> Self {
        if number == 2 && self.random.bool() {
            self.back_up();
        }
        match self.random.u8(..if number < 2 { 12 } else { 24 }) {
            0..3 => self.report("honest"),
            3..6 => self.report("liar"),
            6..8 => self.solve(),
            8..10 => self.import("true.csv"),
            10..12 => self.import("false.csv"),
            12..16 => self.revoke(),
            16..19 => self.merge(),
            19 => self.back_up(),
            20 => self.main.store.compact().unwrap(),
            21 => return self.restore(),
            22 => return self.kill(),
            _ => return self.repair(),
        }
        self
    }
}

fn tolerate<T>(outcome: Result<T, StoreError>) {
    facts::admit::crossing(outcome).unwrap();
}

/// Names the seed of a sequence that fails.
struct Running(u64);

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the seed is {}", self.0);
        }
    }
}

fn run(seeds: impl Iterator<Item = u64>, chores: usize) -> Reached {
    let options =
        SolverOptions { threads: NonZeroUsize::MIN, hash_bytes: 1 << 18, ..Default::default() };
    let (mut solver, mut reached) = (Solver::new(&options).unwrap(), Reached::default());
    for seed in seeds {
        let (_running, mut random) = (Running(seed), Rng::with_seed(seed));
        let (folder, positions) = (tempfile::tempdir().unwrap(), neighbourhood(seed, &mut random));
        let home = folder.path().join("main");
        let main = Copy { store: Store::open(&home).unwrap(), model: Model::default() };
        let follower = Follower::open(&home, Source::worker("page", "b")).unwrap();
        let (solver, reached) = (&mut solver, &mut reached);
        let mut sequence =
            Sequence { random, solver, reached, positions, main, other: None, names: 0, folder };
        for number in 0..chores {
            sequence = sequence.chore(number);
            readers::compare(&sequence.main, &follower, &sequence.positions, sequence.reached);
        }
    }
    reached
}

#[test]
fn no_chore_lets_a_reader_give_a_refuted_bound_or_differ_from_another() {
    // In the last two, a false bound crosses what was said of a parent that is in dispute.
    let reached = run((0..60).chain([332, 476]), 10);
    // Here a merge leaves out the bound that had displaced a true one.
    run(6582..6583, 7);
    assert!(reached.0.len() == 12 && reached.0.values().all(|&count| count > 0), "{reached:#?}");
}

/// `CHORE_SEEDS=500..600` chooses other seeds.
#[test]
#[ignore = "it takes half an hour of CPU time, and more for its syncs"]
fn the_same_holds_for_ten_thousand_sequences() {
    let seeds = std::env::var("CHORE_SEEDS").unwrap_or("0..10000".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let reached = run(first.parse().unwrap()..end.parse().unwrap(), 7);
    println!("{reached:#?}");
    assert!(reached.0["a false bound was given, with nothing to refute it"] > 0);
}
