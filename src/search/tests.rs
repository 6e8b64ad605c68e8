//! The search against the array-board oracle: every kernel, layer and window, under every strain.

use std::{num::NonZeroUsize, ops::RangeInclusive, sync::Arc};

use rand::{Rng, RngCore, SeedableRng};
use rand_pcg::Pcg64;

use super::{limits::*, *};
use crate::{
    eval::{ErrorModel, Model, Weights},
    game::{Board, Bounds, Color, Goal, Position, Size, Symmetry, naive},
    kernel::{AnyKernel, KernelChoice},
};

fn solver(threads: usize, hash_bytes: u64, kernel: KernelChoice) -> Solver {
    let threads = NonZeroUsize::new(threads).unwrap();
    Solver::new(&SolverOptions { threads, hash_bytes, kernel }).unwrap()
}

fn every_kernel(hash_bytes: u64) -> Vec<Solver> {
    AnyKernel::supported().map(|kernel| solver(1, hash_bytes, kernel.choice())).collect()
}

fn solve(solver: &mut Solver, position: &Position, goal: Goal) -> Solution {
    solver.solve(position, goal, &Control::default())
}

/// The value by alpha-beta on the plain bitboard rules, which `game` tests against the array. It
/// reaches the layers that are too deep for the array itself.
fn reference(position: &Position) -> i32 {
    fn search(board: Board, size: Size, mut alpha: i32, beta: i32) -> i32 {
        let moves = crate::game::bits(board.moves(size));
        let mut children: Vec<_> = moves.map(|at| board.after(at, board.flips(at))).collect();
        if children.is_empty() && board.passed().moves(size) == 0 {
            return board.final_score(size).clamp(alpha, beta);
        } else if children.is_empty() {
            children.push(board.passed());
        }
        children.sort_by_key(|child| child.moves(size).count_ones());
        for child in children {
            alpha = alpha.max(-search(child, size, -beta, -alpha));
            if alpha >= beta {
                break;
            }
        }
        alpha
    }
    if position.empties() <= 9 {
        return naive::value(position);
    }
    search(position.board(), position.size(), -64, 64)
}

/// Positions with their values.
fn cases(seed: u64, empties: RangeInclusive<u32>, count: usize) -> Vec<(Position, i32)> {
    naive::positions(seed, empties)
        .take(count)
        .map(|position| (position, reference(&position)))
        .collect()
}

/// Checks that the bounds hold, and that the move is there when promised and reaches the lower one.
#[track_caller]
fn assert_true(
    solution: Solution,
    position: &Position,
    value: i32,
    value_of: &mut dyn FnMut(&Position) -> i32,
) {
    let (lower, upper) = (solution.bounds.lower().discs(), solution.bounds.upper().discs());
    assert!(lower <= value && value <= upper, "{position} is {value}, not {}", solution.bounds);
    match solution.best {
        Some(turn) => {
            assert!(-value_of(&position.play(turn).unwrap()) >= lower, "{position} {solution:?}")
        }
        None => assert!(
            position.is_over()
                || (lower < upper
                    && solution.bounds.lower() == Bounds::unknown(position.size()).lower()),
            "{position} {solution:?}"
        ),
    }
}

/// [`reference`], remembered.
fn oracle() -> impl FnMut(&Position) -> i32 {
    let mut values = std::collections::HashMap::new();
    move |position| *values.entry(*position).or_insert_with(|| reference(position))
}

fn goals_around(value: i32, rng: &mut Pcg64) -> [Goal; 6] {
    let alpha = rng.random_range(-66..66);
    [
        Goal::at_least(value + rng.random_range(-8..8)),
        Goal::WIN_DRAW_LOSS,
        Goal::window(alpha, alpha + rng.random_range(1..40)).unwrap(),
        Goal::at_most(value),
        Goal::at_least(value),
        Goal::EXACT,
    ]
}

fn check_goals(solvers: &mut [Solver], cases: &[(Position, i32)]) {
    let (mut rng, mut oracle) = (Pcg64::seed_from_u64(0), oracle());
    for (position, value) in cases {
        for solver in solvers.iter_mut() {
            for goal in goals_around(*value, &mut rng) {
                let solution = solve(solver, position, goal);
                assert!(goal.is_settled_by(solution.bounds), "{position} {goal:?}");
                assert_true(solution, position, *value, &mut oracle);
            }
        }
    }
}

#[test]
fn the_last_moves_are_right_at_every_pivot() {
    let (mut solvers, mut oracle) = (every_kernel(1 << 16), oracle());
    for (position, value) in cases(30, 0..=UNSORTED_MAX + 1, 1500) {
        for solver in &mut solvers {
            for threshold in (-64..=66).step_by(2) {
                let solution = solve(solver, &position, Goal::at_least(threshold));
                assert!(Goal::at_least(threshold).is_settled_by(solution.bounds));
                assert_true(solution, &position, value, &mut oracle);
            }
        }
    }
}

#[test]
fn small_positions_are_right_in_every_window() {
    check_goals(&mut every_kernel(1 << 20), &cases(31, 0..=PRINCIPAL_MAX, 1200));
}

#[test]
fn the_deep_layers_are_right_with_roomy_tables_and_with_one_bucket() {
    let mut solvers = every_kernel(1 << 22);
    solvers.push(solver(1, 0, KernelChoice::Auto));
    solvers.push(solver(1, 4096, KernelChoice::Auto));
    check_goals(&mut solvers, &cases(32, PRINCIPAL_MAX + 1..=DEEP_MIN + 1, 120));
}

/// Positions large enough for selective passes and for threads, valued by one thread at leisure.
fn large_cases(seed: u64, count: usize) -> (Vec<(Position, i32)>, impl FnMut(&Position) -> i32) {
    let mut solver = solver(1, 1 << 24, KernelChoice::Auto);
    let mut value_of =
        move |position: &Position| solve(&mut solver, position, Goal::EXACT).bounds.lower().discs();
    let positions = naive::positions(seed, SPLIT_MIN + 1..=SPLIT_MIN + 3).take(count);
    (positions.map(|position| (position, value_of(&position))).collect(), value_of)
}

#[test]
fn selective_passes_leave_the_answer_alone() {
    let mut solver = solver(1, 1 << 22, KernelChoice::Auto);
    let mut oracle = oracle();
    for (position, value) in cases(33, SELECTIVE_MIN..=DEEP_MIN + 1, 100) {
        solver.estimate(&position, u64::MAX, &Control::default());
        assert_true(solver.known(&position), &position, value, &mut oracle);
        let solution = solve(&mut solver, &position, Goal::EXACT);
        assert_eq!(solution.bounds.value().unwrap().discs(), value, "{position}");
    }
}

#[test]
fn random_weights_change_no_answer() {
    let mut weights = Weights::untrained().unwrap();
    Pcg64::seed_from_u64(34).fill_bytes(bytemuck::bytes_of_mut(&mut weights[0]));
    // Sure of itself, so that it prunes all it can.
    weights[0].endgame_errors = ErrorModel([0.0; 4]);
    let weights = Arc::new(weights);
    let mut solvers = [1, 3]
        .map(|threads| solver(threads, 1 << 22, KernelChoice::Auto).with_weights(weights.clone()));
    check_goals(&mut solvers, &cases(34, 5..=DEEP_MIN, 60));
    let (cases, mut value_of) = large_cases(34, 8);
    for (i, (position, value)) in cases.into_iter().enumerate() {
        let solution = solve(&mut solvers[i % 2], &position, Goal::EXACT);
        assert!(solution.bounds.value().is_some());
        assert_true(solution, &position, value, &mut value_of);
    }
}

#[test]
fn threads_and_symmetries_change_no_answer() {
    let (cases, mut value_of) = large_cases(35, 48);
    let mut solvers = [(2, 1 << 22), (5, 1 << 12), (16, 1 << 20)]
        .map(|(n, bytes)| solver(n, bytes, KernelChoice::Auto));
    for (i, ((position, value), symmetry)) in
        cases.into_iter().zip(Symmetry::all().collect::<Vec<_>>().into_iter().cycle()).enumerate()
    {
        let turned = Position::from_board(
            symmetry.of_board(position.board()),
            position.size(),
            Color::White,
        )
        .unwrap();
        let solution = solve(&mut solvers[i % 3], &turned, Goal::EXACT);
        assert!(solution.bounds.value().is_some());
        assert_true(solution, &turned, value, &mut value_of);
    }
}

#[test]
fn a_stopped_search_claims_and_stores_nothing_unproven() {
    let (cases, mut value_of) = large_cases(36, 12);
    let mut stops = 0;
    for (i, (position, value)) in cases.into_iter().enumerate() {
        let mut solver = solver(1 + i % 3, 1 << 22, KernelChoice::Auto);
        for budget in (0..).map(|round| round * round * 5_000) {
            let solution = solver.solve(&position, Goal::EXACT, &Control::with_budget(budget));
            assert_true(solution, &position, value, &mut value_of);
            for (_, child) in position.children() {
                assert_true(solver.known(&child), &child, value_of(&child), &mut value_of);
            }
            if solution.bounds.value().is_some() {
                break;
            }
            stops += 1;
        }
    }
    assert!(stops > 24, "only {stops} stops");
}

#[test]
fn a_hopeless_search_ends_at_its_budget_or_when_cancelled() {
    let start = Position::start(Size::Eight);
    let mut solver = solver(2, 1 << 22, KernelChoice::Auto);
    let solution = solver.solve(&start, Goal::EXACT, &Control::with_budget(1_000_000));
    assert_eq!(solution.bounds, Bounds::unknown(Size::Eight));
    assert!((1_000_000..1_500_000).contains(&solution.nodes), "{solution:?}");

    let control = Control::default();
    std::thread::scope(|scope| {
        let search = scope.spawn(|| solver.solve(&start, Goal::WIN_DRAW_LOSS, &control));
        while control.nodes() == 0 {
            std::thread::yield_now();
        }
        control.cancel();
        assert_eq!(search.join().unwrap().bounds, Bounds::unknown(Size::Eight));
    });
}

#[test]
fn the_same_discs_on_boards_of_two_sizes_do_not_share_an_entry() {
    let mut solver = solver(1, 1 << 22, KernelChoice::Auto);
    let small = Position::start(Size::Four);
    assert_eq!(solve(&mut solver, &small, Goal::EXACT).bounds.value().unwrap().discs(), -10);
    for (_, child) in small.children() {
        let large = Position::from_board(child.board(), Size::Six, Color::White).unwrap();
        assert_eq!(solver.known(&large).bounds, Bounds::unknown(Size::Six));
    }
    assert!(
        small
            .children()
            .any(|(_, child)| solver.known(&child).bounds != Bounds::unknown(Size::Four))
    );
}

#[test]
fn an_empty_board_is_a_draw() {
    let empty = Position::from_cells(&[None; 64], Color::Black).unwrap();
    let solution = solve(&mut solver(1, 0, KernelChoice::Auto), &empty, Goal::EXACT);
    assert_eq!((solution.bounds.value().unwrap().discs(), solution.best), (0, None));
}

/// A change that is meant to alter the search is measured with `outflank bench`, and then updates
/// these counts. Only the AVX-512 kernel solves four empties in lockstep.
#[test]
fn one_thread_always_searches_the_same_nodes() {
    let (mut counts, mut expected) = (Vec::new(), Vec::new());
    for mut solver in every_kernel(1 << 22) {
        let positions = naive::positions(37, 18..=20).take(6);
        counts.push(positions.map(|at| solve(&mut solver, &at, Goal::EXACT).nodes).sum::<u64>());
        expected.push(if solver.kernel() == KernelChoice::Avx512 {
            24_616_997
        } else {
            28_277_327
        });
    }
    assert_eq!(counts, expected);
}

#[test]
fn a_forced_wipe_out_is_cheap_however_far_from_the_end() {
    // The evaluation sees the first coming, and thinks the others lost.
    for (position, value) in [
        ("f5f4e3f6d3c3c4c5d6f3e6c6", -64),
        ("----------X--X----X-X---XXXXO-----XOOO---XXXXX------X--------X-- X", 64),
        ("-------------------X--OX-X-XX-O--XXXXXO--X--X-O------X--------X- X", 64),
    ] {
        let position: Position = position.parse().unwrap();
        let mut solver = solver(1, 1 << 22, KernelChoice::Auto);
        let solution = solver.solve(&position, Goal::EXACT, &Control::with_budget(1_000_000));
        assert_eq!(solution.bounds.value().map(|score| score.discs()), Some(value), "{position}");
    }
}
