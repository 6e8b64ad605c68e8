//! The two kinds of run: one large proof on a sound cluster, and small ones on a failing one.

use std::{cell::RefCell, num::NonZeroUsize, rc::Rc, time::Duration};

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;

use super::{
    cluster::{Cluster, RunTotals, Setup, Slot},
    conduct::{Conduct, play_to},
    invariants::{self, Violation},
    model::FITTED,
    network::Faults,
    planted::Planted,
    world::{Values, World},
};
use crate::{
    analysis::Question,
    game::{Goal, Position, Size},
    schedule::UnitSizes,
    search::{Solver, SolverOptions},
    store::{Budget, Problem, Submission},
};

/// The nodes that one core is taken to search in a second.
const CORE_SPEED: f64 = 4e7;

/// One synthetic game, to be proved by clusters of different sizes.
pub(crate) struct Scale {
    problem: Problem,
    /// How long a full-sized unit should take, if sizes go by time.
    pub unit_time: Option<Duration>,
    seed: u64,
    world: Rc<RefCell<World>>,
}

impl Scale {
    pub fn new(position: Position, goal: Goal, seed: u64) -> Self {
        let problem =
            Problem { position, question: Question { goal, all_moves: false, line: false } };
        let world = World::new(Values::Planted(Planted::new(FITTED.child.clone(), seed)), seed);
        Self { problem, unit_time: None, seed, world: Rc::new(world.into()) }
    }

    /// Proves the root from nothing, with `workers` of one core each.
    pub fn run(&self, workers: usize, sizes: UnitSizes) -> Result<RunTotals, Violation> {
        let slot = Slot { name: "virtual".to_owned(), speed: CORE_SPEED, conduct: Conduct::Honest };
        let setup = Setup {
            jobs: vec![submission(0, 0, vec![self.problem])],
            slots: vec![slot; workers],
            audit: [0.0; 2],
            sizes,
            unit_time: self.unit_time,
            faults: Faults::default(),
            seed: self.seed,
        };
        Ok(Cluster::run(&setup, &self.world)?.0)
    }

    /// The positions that have been given a value so far, and those that break the minimax rule.
    pub fn planted_and_flaws(&self) -> (u64, u64) {
        match &self.world.borrow().values {
            Values::Planted(planted) => (planted.planted, planted.flaws),
            Values::Solved(..) => (0, 0),
        }
    }
}

/// Runs the jobs, the cluster and the faults that `seed` stands for.
pub(crate) fn with_faults(seed: u64) -> Result<RunTotals, Violation> {
    // The log of a run is full of errors that are meant to happen.
    let _silence = tracing::subscriber::set_default(tracing::subscriber::NoSubscriber::default());
    let (setup, world) = draw(seed);
    let (totals, disk) = Cluster::run(&setup, &world)?;
    invariants::certificates(&disk.transaction(), &mut world.borrow_mut())?;
    Ok(totals)
}

/// Real positions with their real values, cut into units small enough to make deep plans, for
/// workers slow enough that those units outlast leases.
pub(super) fn draw(seed: u64) -> (Setup, Rc<RefCell<World>>) {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let options = SolverOptions {
        threads: NonZeroUsize::MIN,
        hash_bytes: 1 << 18,
        ..SolverOptions::default()
    };
    let solver = Solver::new(&options).expect("a small table can be had");
    let world = World {
        cost_factor: pick(rng, &[1.0, 1.0, 1.0, 0.1, 10.0]),
        sight: pick(rng, &[1.0, 1.0, 1.0, 0.0, -1.0]),
        ..World::new(Values::Solved(Box::new(solver), Default::default()), seed)
    };
    let smallest = 1500.0 * world.cost_factor.sqrt();
    let sizes = UnitSizes { smallest, largest: smallest * pick(rng, &[2.0, 8.0]) };
    let audit = pick(rng, &[[0.0; 2], [0.0; 2], [0.5; 2], [0.5, 0.0], [1.0; 2], [1.0; 2]]);
    let slots = draw_slots(rng, audit != [0.0; 2], sizes);
    let [loss, repetition, delay] = [(); 3].map(|()| pick(rng, &[0.0, 0.02, 0.2]));
    let faults = Faults {
        loss,
        repetition,
        delay,
        torn_round: pick(rng, &[0.01, 0.03, 0.1]),
        mishaps: Some(Duration::from_secs(pick(rng, &[20, 60, 200]))),
        false_sync: 0.0,
        until: Duration::from_secs(3600),
    };
    // Jobs come from one game, so that their proofs overlap.
    let trunk = play_to(rng, Position::start(Size::Eight), 12);
    let job = |number| {
        let problems = (0..pick(rng, &[1, 1, 1, 2])).map(|_| problem(rng, trunk)).collect();
        let budget = match rng.random_range(0..12) {
            0 => Budget { deadline: Some(rng.random_range(0..300_000)), ..Budget::default() },
            1 => Budget { max_nodes: Some(rng.random_range(0..100_000)), ..Budget::default() },
            _ => Budget::default(),
        };
        Submission { budget, ..submission(number, rng.random_range(-1..=1), problems) }
    };
    let jobs = (0..1 + seed % 3).map(job).collect();
    (Setup { jobs, slots, audit, sizes, unit_time: None, faults, seed }, Rc::new(world.into()))
}

/// Workers of unequal speed. Up to two are faulty, and if anything may need confirming, at least
/// two are honest. Two faulty ones share a name, or else collude.
fn draw_slots(rng: &mut Pcg64, has_audits: bool, sizes: UnitSizes) -> Vec<Slot> {
    use Conduct::*;
    let errs_once = ErrsOnce(rng.random_range(0..12));
    let (conduct, names): (_, &[&str]) = match rng.random_range(0..8) {
        0..=1 => (Honest, &[]),
        2 => (errs_once, &["faulty"]),
        3 => (Lies, &["faulty"]),
        4 => (pick(rng, &[errs_once, Lies]), &["faulty", "faulty"]),
        5 => (LiesOnTheSide, &["faulty"]),
        6 => (if has_audits { Pads } else { errs_once }, &["faulty"]),
        _ => (Lies, &["faulty", "accomplice"]),
    };
    let fewest = if has_audits || !names.is_empty() { 2 } else { 1 };
    let honest = pick(rng, &[1, 2, 2, 3, 3, 5, 8, 16, 64]).max(fewest);
    let honest = (0..honest).map(|number| (format!("honest-{number}"), Honest));
    let all = names.iter().map(|&name| (name.to_owned(), conduct)).chain(honest);
    let slot = |(name, conduct)| Slot {
        name,
        conduct,
        speed: sizes.largest / rng.random_range(2.0..40.0),
    };
    all.map(slot).collect()
}

fn problem(rng: &mut Pcg64, trunk: Position) -> Problem {
    let (empties, threshold) = (rng.random_range(10..=12), rng.random_range(-20..=20));
    let goal =
        pick(rng, &[Goal::EXACT, Goal::EXACT, Goal::WIN_DRAW_LOSS, Goal::at_least(threshold)]);
    let question =
        Question { goal, all_moves: rng.random_ratio(1, 10), line: rng.random_ratio(1, 10) };
    Problem { position: play_to(rng, trunk, empties), question }
}

fn pick<T: Copy>(rng: &mut Pcg64, choices: &[T]) -> T {
    *choices.choose(rng).expect("there is a choice")
}

fn submission(number: u64, priority: i32, problems: Vec<Problem>) -> Submission {
    Submission {
        request: format!("job {number}"),
        priority,
        problems: (1..).zip(problems).collect(),
        ..Submission::default()
    }
}
