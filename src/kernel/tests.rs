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
fn an_impossible_allocation_is_an_error() {
    assert!(Pages::<u64>::new(usize::MAX / 4).is_err());
    assert!(Pages::<u64>::new(usize::MAX / 32).is_err());
}
