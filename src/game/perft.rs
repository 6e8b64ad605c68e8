//! Counting the game tree, to check move generation.

use super::{Board, Position, Size, bits};

/// The leaves of the tree `depth` plies below `position`. A pass is a ply, and a game that ends
/// sooner is a leaf.
pub(crate) fn perft(position: &Position, depth: u32) -> u64 {
    leaves(position.board(), position.size(), depth)
}

fn leaves(board: Board, size: Size, depth: u32) -> u64 {
    let moves = board.moves(size);
    match depth {
        0 => 1,
        1 => moves.count_ones().max(1).into(),
        _ if moves != 0 => bits(moves)
            .map(|square| leaves(board.after(square, board.flips(square)), size, depth - 1))
            .sum(),
        _ if board.passed().moves(size) != 0 => leaves(board.passed(), size, depth - 1),
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_from_the_start_are_the_published_ones() {
        let expected = [1, 4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571284];
        for (depth, leaves) in (0..).zip(expected) {
            assert_eq!(perft(&Position::start(Size::Eight), depth), leaves);
        }
    }
}
