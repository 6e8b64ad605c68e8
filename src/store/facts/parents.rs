//! The positions from which one move leads to a given one.
//!
//! The database stores no links. To find a position's parents, it takes back every move that could
//! have led there. There are usually some hundreds.

use crate::game::{Board, Move, Position, bits};

const DIRECTIONS: [(i32, i32); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];

/// Every position that a disc on `square` turns into `position`, whether or not a game can reach it.
pub(super) fn parents_by(
    position: &Position,
    square: u32,
) -> impl Iterator<Item = (Move, Position)> + use<> {
    let (board, size, side) = (position.board(), position.size(), position.side().other());
    possible_flips(board.opponent, square).into_iter().filter_map(move |flips| {
        let mover = board.opponent ^ flips ^ (1 << square);
        let before = Board { mover, opponent: board.mover | flips };
        (flips != 0 && before.flips(square) == flips).then_some(())?;
        Move::placing(Some(square)).zip(Position::from_board(before, size, side))
    })
}

/// Every position that has `position` as a child.
pub(in crate::store) fn all_parents(position: &Position) -> Vec<Position> {
    let placed = bits(position.board().opponent).flat_map(|square| parents_by(position, square));
    parent_by_pass(position).into_iter().chain(placed.map(|(_, parent)| parent)).collect()
}

/// The position that leads to `position` by a pass, if the other side has no move.
pub(in crate::store) fn parent_by_pass(position: &Position) -> Option<Position> {
    Position::from_board(position.board().passed(), position.size(), position.side().other())
        .filter(Position::must_pass)
}

/// Each choice of flips for a move at `square` that left its player with `discs`. In each direction
/// it is a run of those discs that starts beside the square and has one more of them behind it.
fn possible_flips(discs: u64, square: u32) -> Vec<u64> {
    let mut choices = vec![0];
    for (down, right) in DIRECTIONS {
        let disc_at = |distance: i32| {
            let row = square as i32 / 8 + distance * down;
            let column = square as i32 % 8 + distance * right;
            let is_on_board = (0..8).contains(&row) && (0..8).contains(&column);
            is_on_board.then(|| discs & 1 << (8 * row + column)).filter(|&disc| disc != 0)
        };
        let (earlier, mut run) = (choices.len(), 0);
        for (disc, _behind) in
            (1..).map_while(|distance| disc_at(distance).zip(disc_at(distance + 1)))
        {
            run |= disc;
            choices.extend_from_within(..earlier);
            choices.iter_mut().rev().take(earlier).for_each(|choice| *choice |= run);
        }
    }
    choices
}

#[test]
fn a_position_is_among_the_parents_of_its_children_and_of_nothing_else() {
    let mut passes = 0;
    for position in crate::game::naive::positions(5, 0..=64)
        .take(150)
        .chain(crate::game::naive::positions(6, 1..=8).filter(Position::must_pass).take(5))
    {
        passes += usize::from(position.must_pass());
        for (_, child) in position.children() {
            assert!(all_parents(&child).contains(&position), "{position}");
        }
        for parent in all_parents(&position) {
            assert!(parent.children().any(|(_, child)| child == position), "{parent}");
        }
    }
    assert!(passes >= 5);
}
