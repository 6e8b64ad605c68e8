//! Forecasts beside the real cost of small proofs.

use std::{
    collections::HashMap,
    convert::Infallible,
    num::NonZeroUsize,
    time::{Duration, Instant},
};

use super::*;
use crate::{
    game::{Bounds, Goal, Position, Score, Size, Symmetry, naive},
    plan::{NodeRange, Particle},
    search::{Control, Solution, Solver, SolverOptions, outlook},
};

fn options(threads: usize) -> SolverOptions {
    let threads = NonZeroUsize::new(threads).unwrap();
    SolverOptions { threads, hash_bytes: 16 << 20, ..SolverOptions::default() }
}

fn forecast_given(
    claims: &[(Position, Goal)],
    limits: Limits,
    mut known: impl FnMut(&Position) -> Bounds,
) -> Forecast {
    let mut known = |position: &Position| Ok::<_, Infallible>(known(position));
    let Ok(forecast) =
        Sampler::new(&options(2)).unwrap().forecast(claims, limits, &mut known, None, &|_, _| {});
    forecast
}

fn forecast(claims: &[(Position, Goal)], limits: Limits) -> Forecast {
    forecast_given(claims, limits, |position| Bounds::unknown(position.size()))
}

/// Claims that the mover gets 16 discs less than it seems to, and that cost some millions of nodes.
fn claims() -> impl Iterator<Item = (Position, Goal)> {
    let open =
        naive::positions(50, 22..=26).filter(|at| at.size() == Size::Eight && !at.must_pass());
    open.filter_map(|position| {
        let threshold = (outlook(&position, 0).discs as i32 - 16) & !1;
        let is_fit = (1e6..5e6).contains(&outlook(&position, threshold).nodes);
        is_fit.then_some((position, Goal::at_least(threshold)))
    })
}

/// They err upward, by about 2.5 times here, for the reasons that `docs/proofs.md` gives.
#[test]
fn forecasts_add_up_to_within_a_few_times_the_real_cost_and_half_of_the_intervals_hold_it() {
    let mut solver = Solver::new(&options(1)).unwrap();
    let (mut predicted, mut real, mut inside) = (0.0, 0.0, 0);
    for claim @ (position, goal) in claims().take(10) {
        let NodeRange { nodes, low, high } = forecast(&[claim], Limits::default()).cost;
        let spent = solver.solve(&position, goal, &Control::default()).nodes as f64;
        inside += u32::from((low..high).contains(&spent));
        (predicted, real) = (predicted + nodes, real + spent);
    }
    assert!(
        inside >= 5 && (0.5..4.0).contains(&(predicted / real)),
        "{inside}, {predicted} for {real}"
    );
}

#[test]
fn a_claim_that_is_asked_twice_is_counted_once_however_it_is_turned() {
    let (position, goal) = claims().next().unwrap();
    let board = Symmetry::TRANSPOSITION.of_board(position.board());
    let turned = Position::from_board(board, position.size(), position.side().other()).unwrap();
    let once = forecast(&[(position, goal)], Limits::default()).cost.nodes;
    assert_eq!(forecast(&[(position, goal), (turned, goal)], Limits::default()).cost.nodes, once);
}

#[test]
fn an_expansion_finds_the_transpositions_of_its_own_plies_and_gives_others_their_mean() {
    let (position, mut sharing) = (Position::start(Size::Eight), sharing::Sharing::new());
    let top = Particle { position, threshold: 20, holds: Some(false), weight: 7.0, nodes: 1e9 };
    assert_eq!(sharing.distinct(50), 1.0);
    let spent = sharing.measure(&mut Solver::new(&options(1)).unwrap(), top, 1e6);
    let shares = Vec::from_iter((0..60).rev().map(|empties| sharing.distinct(empties)));
    assert!(spent <= 1e6 && shares.iter().all(|share| (0.5..=1.0).contains(share)), "{shares:?}");
    assert!(shares[2..12].iter().any(|&share| share < 0.99), "{shares:?}");
    let mean = shares[0];
    assert!(mean < 1.0 && shares[30..].iter().all(|&share| share == mean), "{shares:?}");
    assert!(shares.iter().any(|&share| share > mean), "{shares:?}");
}

/// A pilot whose notes are in memory, and which is cut off once it has proved `most` leaves.
struct Desk {
    solver: Solver,
    notes: HashMap<String, Vec<u8>>,
    /// The leaves that it has proved, with their nodes.
    proved: Vec<(Position, f64)>,
    most: usize,
}

impl Desk {
    fn new(most: usize) -> Self {
        let solver = Solver::new(&options(1)).unwrap();
        Self { solver, notes: HashMap::new(), proved: Vec::new(), most }
    }

    fn run(&mut self, claim: (Position, Goal), limits: Limits) -> Result<Forecast, ()> {
        let mut known = |position: &Position| Ok(Bounds::unknown(position.size()));
        let mut sampler = Sampler::new(&options(2)).unwrap();
        sampler.forecast(&[claim], limits, &mut known, Some(self), &|_, _| {})
    }
}

impl Pilot<()> for Desk {
    fn prove(
        &mut self,
        position: &Position,
        goal: Goal,
        control: &Control,
    ) -> Result<Solution, ()> {
        if self.proved.len() == self.most {
            return Err(());
        }
        let solution = self.solver.solve(position, goal, control);
        self.proved.push((*position, solution.nodes as f64));
        Ok(solution)
    }

    fn earlier(&self) -> Duration {
        Duration::ZERO
    }

    fn read(&self, key: &str) -> Result<Option<Vec<u8>>, ()> {
        Ok(self.notes.get(key).cloned())
    }

    fn write(&mut self, key: &str, note: Vec<u8>) -> Result<(), ()> {
        assert!(self.notes.insert(key.to_owned(), note).is_none(), "{key} is searched twice");
        Ok(())
    }
}

#[test]
fn a_pilot_has_its_prover_solve_a_claim_that_fits_its_time_and_gives_the_real_cost() {
    let deadline = Instant::now().checked_add(Duration::from_secs(100_000));
    let (claim, mut desk) = (claims().next().unwrap(), Desk::new(usize::MAX));
    let forecast = desk.run(claim, Limits { deadline, ..Limits::default() }).unwrap();
    assert_eq!(desk.proved, [(claim.0.canonical().0, forecast.cost.nodes)]);
}

#[test]
fn a_pilot_that_is_cut_off_goes_on_with_the_same_sample_and_repeats_no_search() {
    let (claim, mut desk) = (claims().next().unwrap(), Desk::new(3));
    assert_eq!(desk.run(claim, Limits::default()), Err(()));
    desk.most = usize::MAX;
    let (resumed, leaves) = (desk.run(claim, Limits::default()).unwrap(), desk.proved.len());
    assert!(
        leaves > 3
            && desk.proved[..3]
                .iter()
                .all(|&leaf| !desk.proved[3..].iter().any(|it| it.0 == leaf.0))
    );

    // With every search noted, the price is the same, even when there is no time left.
    let notes = desk.notes.len();
    let again = desk.run(claim, Limits { deadline: Some(Instant::now()), ..Limits::default() });
    assert!((again.unwrap().cost.nodes / resumed.cost.nodes - 1.0).abs() < 1e-9, "{again:?}");
    assert_eq!((desk.notes.len(), desk.proved.len()), (notes, leaves));
}

#[test]
fn what_is_known_costs_nothing() {
    let claim @ (root, _) = claims().next().unwrap();
    let lost = Bounds::exact(Score::new(-64).unwrap());
    assert_eq!(forecast_given(&[claim], Limits::default(), |_| lost), Forecast::default());
    let below_root = |at: &Position| if *at == root { Bounds::unknown(at.size()) } else { lost };
    // Only the lookahead at the root is left.
    let rest = forecast_given(&[claim], Limits::default(), below_root).cost.nodes;
    assert!(rest < forecast(&[claim], Limits::default()).cost.nodes / 10.0, "{rest}");
}

#[test]
fn past_its_deadline_a_forecast_is_the_prediction_with_a_wide_interval() {
    let claim @ (position, goal) = claims().next().unwrap();
    let late = forecast(&[claim], Limits { deadline: Some(Instant::now()), ..Limits::default() });
    assert_eq!(late.cost.nodes, outlook(&position, goal.beta()).nodes);
    assert!(late.cost.high > 30.0 * late.cost.low && late.core_seconds > 0.0, "{late:?}");
}
