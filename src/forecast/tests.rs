//! Forecasts beside the real cost of small proofs.

use std::{convert::Infallible, num::NonZeroUsize, time::Instant};

use super::*;
use crate::{
    game::{Bounds, Goal, Position, Score, Size, Symmetry, naive},
    search::{Control, Solver, SolverOptions, outlook},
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
        Sampler::new(&options(2)).unwrap().forecast(claims, limits, &mut known, &|_, _| {});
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

#[test]
fn forecasts_add_up_to_the_real_cost_and_most_intervals_hold_it() {
    let mut solver = Solver::new(&options(1)).unwrap();
    let (mut predicted, mut real, mut inside) = (0.0, 0.0, 0);
    for claim @ (position, goal) in claims().take(10) {
        let Forecast { nodes, nodes_low, nodes_high, .. } = forecast(&[claim], Limits::default());
        let spent = solver.solve(&position, goal, &Control::default()).nodes as f64;
        inside += u32::from((nodes_low..nodes_high).contains(&spent));
        (predicted, real) = (predicted + nodes, real + spent);
    }
    assert!(
        inside >= 7 && (0.5..2.0).contains(&(predicted / real)),
        "{inside}, {predicted} for {real}"
    );
}

#[test]
fn a_claim_that_is_asked_twice_is_counted_once_however_it_is_turned() {
    let (position, goal) = claims().next().unwrap();
    let board = Symmetry::TRANSPOSITION.of_board(position.board());
    let turned = Position::from_board(board, position.size(), position.side().other()).unwrap();
    let once = forecast(&[(position, goal)], Limits::default()).nodes;
    assert_eq!(forecast(&[(position, goal), (turned, goal)], Limits::default()).nodes, once);
}

#[test]
fn what_is_known_costs_nothing() {
    let claim @ (root, _) = claims().next().unwrap();
    let lost = Bounds::exact(Score::new(-64).unwrap());
    assert_eq!(forecast_given(&[claim], Limits::default(), |_| lost), Forecast::default());
    let below_root = |at: &Position| if *at == root { Bounds::unknown(at.size()) } else { lost };
    assert_eq!(forecast_given(&[claim], Limits::default(), below_root), Forecast::default());
}

#[test]
fn past_its_deadline_a_forecast_is_the_prediction_with_a_wide_interval() {
    let claim @ (position, goal) = claims().next().unwrap();
    let late = forecast(&[claim], Limits { deadline: Some(Instant::now()), ..Limits::default() });
    assert_eq!(late.nodes, outlook(&position, goal.beta()).nodes);
    assert!(late.nodes_high > 30.0 * late.nodes_low && late.core_seconds > 0.0, "{late:?}");
}
