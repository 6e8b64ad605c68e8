//! The positions from which one move leads to a given one, and the moves that may end a game.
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
    let (position, choices) = (*position, possible_flips(position.board().opponent, square));
    choices.into_iter().filter_map(move |flips| parent_by(&position, square, flips))
}

/// The position that a disc on `square` turns into `position` by flipping `flips`, if that is legal.
pub(super) fn parent_by(position: &Position, square: u32, flips: u64) -> Option<(Move, Position)> {
    let (board, size, side) = (position.board(), position.size(), position.side().other());
    let before =
        Board { mover: board.opponent ^ flips ^ (1 << square), opponent: board.mover | flips };
    (flips != 0 && before.flips(square) == flips).then_some(())?;
    Move::placing(Some(square)).zip(Position::from_board(before, size, side))
}

/// The step of each axis, and the squares that have a neighbour on both sides along it.
const AXES: [(u32, u64); 4] = [(1, INNER), (8, u64::MAX), (7, INNER), (9, INNER)];
const INNER: u64 = 0x7e7e_7e7e_7e7e_7e7e;

/// Those of a player's `discs` that the last move may have placed: each begins a line of three.
pub(super) fn last_squares(discs: u64) -> u64 {
    AXES.into_iter().fold(0, |ends, (step, inner)| {
        let middles = discs & inner & discs << step & discs >> step;
        ends | middles << step | middles >> step
    })
}

/// The squares on a line with each square, and that one itself.
static LINES: [u64; 64] = {
    let (mut lines, mut at) = ([0; 64], 0_usize);
    while at < 64 * 64 {
        let (from, to) = (at / 64, at % 64);
        let (down, across) = ((from / 8).abs_diff(to / 8), (from % 8).abs_diff(to % 8));
        lines[from] |= ((down == 0 || across == 0 || down == across) as u64) << to;
        at += 1;
    }
    lines
};

/// Tells of most moves that the game goes on after them, without playing them.
///
/// It holds the opponent's discs that lie between a disc of the mover and an empty square. If one of
/// those is on no line with a move, then the move leaves all three as they are, and with them a legal move.
pub(super) struct Endings(u64);

impl Endings {
    pub fn of(position: &Position) -> Self {
        let (Board { mover, opponent }, empty) =
            (position.board(), position.board().empty(position.size()));
        Self(AXES.into_iter().fold(0, |all, (step, inner)| {
            all | opponent & inner & (mover << step & empty >> step | mover >> step & empty << step)
        }))
    }

    /// Those of the legal `squares` after which the game may be over.
    pub fn among(&self, squares: u64) -> u64 {
        bits(squares).fold(0, |all, at| all | u64::from(self.0 & !LINES[at as usize] == 0) << at)
    }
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

#[test]
fn no_last_square_and_no_ending_is_overlooked() {
    let (mut endings, mut spared) = (0, 0);
    for position in crate::game::naive::positions(7, 0..=64).take(20_000) {
        for (turn, child) in position.children() {
            let Move::Place(square) = turn else { continue };
            let may_end = Endings::of(&position).among(square.bit()) != 0;
            assert!(may_end || !child.is_over(), "{position}");
            endings += u32::from(child.is_over() && child.empties() > 0);
            spared += u32::from(!may_end);
            assert_ne!(last_squares(child.board().opponent) & square.bit(), 0, "{position}");
        }
    }
    assert!(endings > 10 && spared > 10_000, "{endings} {spared}");
}
