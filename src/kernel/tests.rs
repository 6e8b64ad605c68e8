//! Every kernel that this CPU can run, against the plain rules.

use super::*;
use crate::game::{Position, naive};

fn check_moves(kernel: impl Kernel, position: &Position) {
    let (board, size) = (position.board(), position.size());
    let moves = board.moves(size);
    assert_eq!(kernel.moves(board, size), moves, "{position}");
    let wide = WideBoard::new(kernel, board);
    for square in bits(board.empty(size)) {
        let flips = board.flips(square);
        assert_eq!(kernel.flips(board, square), flips, "{position} at {square}");
        // The second search of flips reads every lane that the first wrote.
        let after = wide.after(kernel.widen(1 << square), kernel.wide_flips(wide, square));
        assert_eq!(after.narrow(), board.after(square, flips), "{position} at {square}");
        for reply in bits(after.narrow().empty(size)).take(3) {
            assert_eq!(kernel.wide_flips(after, reply).narrow(), after.narrow().flips(reply));
        }
    }
    if moves != 0 {
        let mut children = Children::<64>::new();
        kernel.expand(board, moves, size, &mut children);
        assert_eq!(children.len(), moves.count_ones() as usize);
        for (i, square) in bits(moves).enumerate() {
            let child = board.after(square, board.flips(square));
            let found = (children.square(i), children.board(i), children.replies(i));
            assert_eq!(found, (square, child, child.moves(size)), "{position}");
        }
    }
}

#[test]
fn moves_flips_and_children_match_the_rules() {
    for position in naive::positions(10, 0..=62).take(20_000) {
        for any in AnyKernel::supported() {
            with_kernel!(any, kernel => check_moves(kernel, &position));
        }
    }
}

#[test]
fn the_last_move_is_scored_as_the_rules_say() {
    for position in naive::positions(11, 1..=1).take(20_000) {
        let (board, size) = (position.board(), position.size());
        let score = last_move_score(board.mover, board.empty(size).trailing_zeros(), size);
        assert_eq!(score, naive::value(&position), "{position}");
    }
}

#[test]
fn four_empties_have_the_value_that_the_rules_give() {
    for position in naive::positions(13, 4..=4).take(50_000) {
        let (board, size) = (position.board(), position.size());
        for any in AnyKernel::supported() {
            let has_value = any.choice() == KernelChoice::Avx512 && board.moves(size) != 0;
            assert_eq!(
                with_kernel!(any, kernel => kernel.value_of_four(board, board.empty(size), size)),
                has_value.then(|| naive::value(&position)),
                "{position}"
            );
        }
    }
}

#[test]
fn open_lines_are_those_through_an_empty_square() {
    for position in naive::positions(12, 0..=20).take(3000) {
        let empty = position.board().empty(position.size());
        let expected: [u64; 4] = std::array::from_fn(|axis| {
            let rays = bits(empty).map(|square| &rays::RAYS[square as usize]);
            rays.fold(empty, |open, rays| open | rays.up[axis] | rays.down[axis])
        });
        for any in AnyKernel::supported() {
            assert_eq!(with_kernel!(any, kernel => kernel.open_lines(empty)), expected);
        }
    }
}

#[test]
fn multiples_are_added_lane_by_lane_and_wrap() {
    let mut rng = fastrand::Rng::with_seed(14);
    for factor in [-1, 1, 2, i16::MIN, i16::MAX].repeat(100) {
        let [sum, term] = [(); 2].map(|()| [(); 16].map(|()| rng.u16(..)));
        let expected: [u16; 16] = std::array::from_fn(|lane| {
            (i64::from(sum[lane]) + i64::from(factor) * i64::from(term[lane])) as u16
        });
        for any in AnyKernel::supported() {
            let found = with_kernel!(any, kernel => kernel.add_multiple(sum, factor, &term));
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn bytes_are_added_to_lanes_and_wrap() {
    let mut rng = fastrand::Rng::with_seed(17);
    for _ in 0..500 {
        let (sum, term) = ([(); 8].map(|()| rng.i16(..)), [(); 8].map(|()| rng.i8(..)));
        let expected: [i16; 8] =
            std::array::from_fn(|lane| (i64::from(sum[lane]) + i64::from(term[lane])) as i16);
        for any in AnyKernel::supported() {
            assert_eq!(with_kernel!(any, kernel => kernel.add_eight(sum, &term)), expected);
        }
    }
}

#[test]
fn dot_products_leave_out_negative_units_and_wrap() {
    let mut rng = fastrand::Rng::with_seed(18);
    for _ in 0..500 {
        let [units, rows @ ..] = [(); 4].map(|()| [(); 16].map(|()| rng.i16(..)));
        let expected = rows.map(|row| {
            let positive = units.into_iter().zip(row).filter(|&(unit, _)| unit > 0);
            positive.map(|(unit, weight)| i64::from(unit) * i64::from(weight)).sum::<i64>() as i32
        });
        for any in AnyKernel::supported() {
            assert_eq!(with_kernel!(any, kernel => kernel.rectified_dots(units, &rows)), expected);
        }
    }
}

/// The discs that some order of placements flips, whichever side makes each.
fn ever_flipped(board: Board, size: Size) -> u64 {
    let placements = [board, board.passed()].into_iter().flat_map(|board| {
        bits(board.moves(size)).map(move |square| {
            let flips = board.flips(square);
            flips | ever_flipped(board.after(square, flips), size)
        })
    });
    placements.fold(0, |all, flips| all | flips)
}

#[test]
fn no_play_flips_a_stable_disc() {
    let mut found = 0;
    for position in naive::positions(13, 0..=6).take(1500) {
        let (board, size) = (position.board(), position.size());
        let safe = board.opponent & !ever_flipped(board, size);
        for any in AnyKernel::supported() {
            let stable = with_kernel!(any, kernel => stable_discs(kernel, board, size));
            assert_eq!(stable & !safe, 0, "{position}");
            assert_eq!(stable & size.corners(), board.opponent & size.corners(), "{position}");
            found += (stable & !size.corners()).count_ones();
        }
    }
    assert!(found > 5000);
}

#[test]
fn the_stable_discs_of_siblings_are_found_as_those_of_single_boards_are() {
    let mut found = 0;
    for position in
        naive::positions(16, 1..=16).filter(|at| !at.must_pass() && !at.is_over()).take(5000)
    {
        let (board, size) = (position.board(), position.size());
        let [own, other] = [board.passed(), board].map(|board| stable_discs(Portable, board, size));
        let wanted = own.count_ones() + 2;
        for (any, (known, steps)) in AnyKernel::supported().flat_map(|any| {
            [(0, 64), (own | other, 64), (own | other, 0), (0, 2)].map(|how| (any, how))
        }) {
            let query = StableQuery { empty: board.empty(size), known, steps, wanted };
            let mut children = Children::<16>::new();
            let places = with_kernel!(any, kernel => {
                kernel.play_all(board, board.moves(size), &mut children);
                kernel.find_stable(&mut children, query, size)
            });
            assert_eq!(places & !children.places(), 0);
            for i in 0..children.len() {
                let (stable, all) =
                    (children.stable(i), stable_discs(Portable, children.board(i), size));
                let least = if steps == 64 { all } else { known & own };
                assert_eq!((stable & !all, least & !stable), (0, 0), "{any:?}: {position}");
                assert_eq!(places >> i & 1 == 1, stable.count_ones() >= wanted);
            }
            found += places.count_ones();
        }
    }
    assert!(found > 5000);
}

#[test]
fn an_impossible_allocation_is_an_error() {
    assert!(Pages::<u64>::new(usize::MAX / 4).is_err());
    assert!(Pages::<u64>::new(usize::MAX / 32).is_err());
}

/// Every filling of every line through every square, with discs at random elsewhere. With `full`,
/// that square alone is empty.
fn every_line(size: Size, full: bool, mut check: impl FnMut(Board, u32)) {
    let (mut rng, states) = (fastrand::Rng::with_seed(15), if full { 2u32 } else { 3 });
    for (square, axis) in bits(size.mask()).flat_map(|square| (0..4).map(move |a| (square, a))) {
        let rays = &rays::RAYS[square as usize];
        let line = (rays.up[axis] | rays.down[axis]) & size.mask();
        for mut filling in 0..states.pow(line.count_ones()) {
            let (elsewhere, colours) = (size.mask() & !line & !(1 << square), rng.u64(..));
            let mut sets = [elsewhere & colours, elsewhere & !colours, 0];
            for at in bits(line) {
                sets[(filling % states) as usize] |= 1 << at;
                filling /= states;
            }
            check(Board { mover: sets[0], opponent: sets[1] }, square);
        }
    }
}

/// The flips found by walking out from `square`, a step at a time.
fn walked_flips(board: Board, square: u32) -> u64 {
    let mut flips = 0;
    for (down, right) in [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)] {
        let mut ray = (1..)
            .map(|n| (square as i32 / 8 + n * down, square as i32 % 8 + n * right))
            .take_while(|(row, column)| (0..8).contains(row) && (0..8).contains(column))
            .map(|(row, column)| 1u64 << (8 * row + column));
        let run: u64 = ray.clone().take_while(|at| board.opponent & at != 0).sum();
        if ray.nth(run.count_ones() as usize).is_some_and(|at| board.mover & at != 0) {
            flips |= run;
        }
    }
    flips
}

#[test]
fn every_filling_of_every_line_is_flipped_as_by_walking_it() {
    let (size, mut children) = (Size::Eight, Children::<8>::new());
    every_line(size, false, |board, square| {
        let flips = walked_flips(board, square);
        let (moves, child) = (board.moves(size), board.after(square, flips));
        assert_eq!((board.flips(square), moves >> square & 1 == 1), (flips, flips != 0));
        for any in AnyKernel::supported() {
            let found = with_kernel!(any, kernel => {
                kernel.expand(board, 1 << square, size, &mut children);
                let wide = kernel.wide_flips(WideBoard::new(kernel, board), square).narrow();
                (kernel.flips(board, square), wide, kernel.moves(board, size), children.board(0))
            });
            assert_eq!(found, (flips, flips, moves, child), "{any:?}: {board:x?} at {square}");
        }
    });
}

fn check_last_move(board: Board, square: u32, size: Size) {
    let expected = match [board, board.passed()].map(|board| walked_flips(board, square)) {
        [0, 0] => board.final_score(size),
        [0, flips] => board.passed().after(square, flips).final_score(size),
        [flips, _] => -board.after(square, flips).final_score(size),
    };
    assert_eq!(last_move_score(board.mover, square, size), expected, "{board:x?} at {square}");
}

#[test]
fn the_last_move_is_scored_for_every_line_and_for_the_most_flips() {
    for size in [Size::Four, Size::Six, Size::Eight] {
        every_line(size, true, |board, square| check_last_move(board, square, size));
    }
    // The edges against all the rest: d4 flips 19 discs.
    let (edges, d4) = (!Size::Six.mask(), 27);
    let board = Board { mover: edges, opponent: !edges ^ (1 << d4) };
    assert_eq!(walked_flips(board, d4).count_ones(), 19);
    check_last_move(board, d4, Size::Eight);
    check_last_move(board.passed(), d4, Size::Eight);
}
