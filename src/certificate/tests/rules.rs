//! The verifier's rules beside the solver's.

use super::*;
use crate::{
    certificate::rules::Grid,
    game::{Color, Symmetry},
};

pub fn grid(position: &Position) -> Grid {
    let black = Grid::new(position.to_string().split_once(' ').unwrap().0.as_bytes()).unwrap();
    if position.side() == Color::Black { black } else { black.swapped() }
}

#[test]
fn moves_and_scores_agree_with_the_bitboards() {
    for position in naive::positions(21, 0..=64).take(2000) {
        let ours = grid(&position).moves().into_iter().map(|(turn, next)| (turn.to_string(), next));
        let theirs = position.children().map(|(turn, next)| (turn.name(next.size()), grid(&next)));
        assert!(ours.eq(theirs), "{position}");
        assert_eq!(grid(&position).final_score(), position.final_score().map(Score::discs));
        assert_eq!(claim::position(&grid(&position), position.side()), position);
    }
}

#[test]
fn the_canonical_board_is_the_least_text_of_the_eight() {
    for position in naive::positions(22, 0..=64).take(500) {
        let image = |symmetry: Symmetry| {
            let board = symmetry.of_board(position.board());
            grid(&Position::from_board(board, position.size(), Color::Black).unwrap()).to_string()
        };
        let least = Symmetry::all().map(image).min();
        assert_eq!(Some(grid(&position).canonical().to_string()), least);
    }
}
