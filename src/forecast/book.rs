//! Letting an opening book say which moves a proof would try.

use crate::{
    game::Position,
    plan::{Plan, chance_of_lead, sort, unproven},
};

/// A book's score for the side to move and its standard deviation, in discs, if it has the position.
pub(crate) type Book = Box<dyn Fn(&Position) -> Option<(f64, f64)>>;

/// A book that errs by more discs than this knows no more than the plan's own lookahead.
const MOST_ERROR: f64 = 3.0;
/// None is taken to err by less, which leaves certainty to proofs.
const LEAST_ERROR: f64 = 0.5;

/// What `book` says of `position`, if that is worth heeding.
pub(super) fn score(book: &Book, position: &Position) -> Option<(f64, f64)> {
    book(position).filter(|&(_, error)| error <= MOST_ERROR)
}

/// Gives each move of the `plan` for `position` the chance of reaching `threshold` that follows from
/// `book`, and orders the moves again. The costs of each answer stay the model's.
pub(super) fn steer(plan: &mut Plan, position: &Position, threshold: i32, book: &Book) {
    let mut is_changed = false;
    for (turn, outlook) in plan.moves.iter_mut().filter(|(_, outlook)| outlook.nodes > 0.0) {
        let child = position.play(*turn).expect("a plan's moves are legal");
        let Some((discs, error)) = score(book, &child) else { continue };
        let chance = chance_of_lead(-discs - f64::from(threshold - 1), error.max(LEAST_ERROR));
        *outlook = outlook.with_chance(unproven(chance));
        is_changed = true;
    }
    if is_changed {
        sort(&mut plan.moves);
    }
}

#[test]
fn the_move_that_a_sure_book_prefers_is_tried_first() {
    use crate::plan::Outlook;
    let position: Position = "f5".parse().unwrap();
    let (favourite, child) = position.children().last().unwrap();
    for (error, is_heeded) in [(1.0, true), (8.0, false)] {
        let outlook = Outlook::new([1e9; 2], 0.5, 0.0);
        let moves = position.children().map(|(turn, _)| (turn, outlook)).collect();
        let mut plan = Plan { outlook, moves, effort: 0 };
        let book: Book = Box::new(move |at| Some((if *at == child { -2.0 } else { 6.0 }, error)));
        steer(&mut plan, &position, 0, &book);
        assert_eq!(plan.moves[0].0 == favourite && plan.moves[0].1.chance > 0.9, is_heeded);
    }
}
