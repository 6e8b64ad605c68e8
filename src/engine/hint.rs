//! The lines in which NBoard is told what moves are worth.

use crate::{
    analysis::{Advice, Analysis, MoveAdvice, Opinion, Survey},
    game::{Move, Position},
};

pub(super) fn name(turn: Move, on: &Position) -> String {
    if turn == Move::Pass { "PA".to_owned() } else { turn.name(on.size()).to_uppercase() }
}

/// How far the search of `position` went that gave this `estimate`, or else a proof.
fn depth(position: &Position, estimate: Option<Opinion>) -> String {
    match estimate {
        None => "100%".to_owned(),
        Some(it) if it.depth >= position.empties() && !it.is_from_book => {
            format!("{}%", it.percent())
        }
        Some(it) => it.depth.to_string(),
    }
}

fn line(is_from_book: bool, moves: &str, score: i32, depth: &str) -> String {
    format!("{} {moves} {score} 0 {depth}", if is_from_book { "book" } else { "search" })
}

/// The hint for the best move of `position`, unless the game is over.
pub(super) fn of_position(position: &Position, advice: &Advice) -> Option<String> {
    let is_from_book = advice.estimate.map_or(advice.proven.nodes == 0, |it| it.is_from_book);
    let best = name(advice.best()?, position);
    Some(line(is_from_book, &best, advice.score(), &depth(position, advice.estimate)))
}

/// The hints for the best `count` moves of `position`, of which the database had proven `known`.
///
/// Whenever a `search` line has another depth than the one before, NBoard deletes the earlier lines
/// except those of that last depth, which it greys. So the estimates all get the least of their depths,
/// and they and the proven values come as two groups, of which the best move's is the second.
pub(super) fn of_moves(
    position: &Position,
    survey: &Survey,
    known: &Analysis,
    count: usize,
) -> Vec<String> {
    let is_from_book = |it: &MoveAdvice| {
        let goes_on = position.play(it.turn).is_ok_and(|child| !child.is_over());
        let is_looked_up = goes_on && known.of_move(it.turn) == Some(it.bounds);
        it.estimate.map_or(is_looked_up, |it| it.is_from_book)
    };
    let mut moves = Vec::from_iter(survey.moves.iter().take(count));
    let searched = moves.iter().filter_map(|it| it.estimate).filter(|it| !it.is_from_book);
    let shallowest = searched.min_by_key(|it| (it.depth, it.percent()));
    let best_is_proven = moves.iter().find(|it| !is_from_book(it)).map(|it| it.estimate.is_none());
    moves.sort_by_key(|it| (!is_from_book(it), Some(it.estimate.is_none()) == best_is_proven));
    let hint = |it: &MoveAdvice| {
        let turns = [it.turn].into_iter().chain(it.reply).map(|turn| name(turn, position));
        let shown = if is_from_book(it) { it.estimate } else { it.estimate.and(shallowest) };
        line(is_from_book(it), &String::from_iter(turns), it.score(), &depth(position, shown))
    };
    moves.into_iter().map(hint).collect()
}

#[test]
fn nboard_keeps_every_hint_however_the_depths_of_the_moves_differ() {
    use crate::{
        analysis::{Book, NoBook},
        game::{Bounds, Score},
    };

    let position: Position = "f5d6c3d3c4f4f6".parse().unwrap();
    let (known, mut survey) =
        (NoBook.recall(&position).unwrap(), Survey::recall(&NoBook, &position).unwrap());
    // What NBoard shows: each move with its depth, and the depth that came last.
    let (mut shown, mut last) = (std::collections::HashMap::new(), String::new());
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        for it in &mut survey.moves {
            let (depth, confidence) = (random.u32(49..=53), [0.8, 0.95][random.usize(..2)]);
            let opinion = Opinion {
                score: 0,
                best: None,
                depth,
                confidence,
                error: 1.0,
                is_from_book: false,
            };
            it.estimate = random.bool().then_some(opinion);
            it.bounds = Bounds::new(Score::new(0).unwrap(), Score::new(0).unwrap()).unwrap();
        }
        for line in of_moves(&position, &survey, &known, 60) {
            let words = Vec::from_iter(line.split(' '));
            if words[4] != last {
                shown.retain(|_, depth| *depth == last);
                last = words[4].to_owned();
            }
            shown.insert(words[1].to_owned(), last.clone());
        }
        assert_eq!(shown.len(), survey.moves.len());
        assert_eq!(shown[&name(survey.moves[0].turn, &position)], last, "the best is not greyed");
    }
}
