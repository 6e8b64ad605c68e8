//! Estimates and a book's games, for people.

use super::output;
use crate::{
    analysis::{Games, MoveAdvice, Opinion, Survey},
    game::{Bounds, Position, Size},
    system::terminal::printable,
};

pub fn signed(discs: i32) -> String {
    if discs == 0 { "0".to_owned() } else { format!("{discs:+}") }
}

/// Where `estimate` is from. `book` is the name of its book, if it has one.
fn origin(estimate: Opinion, book: Option<&str>) -> String {
    match book {
        _ if !estimate.is_from_book => {
            format!("depth {} at {}%", estimate.depth, estimate.percent())
        }
        Some(name) => format!("book {}", printable(name)),
        None => "book".to_owned(),
    }
}

/// An estimate in words.
pub fn describe(estimate: Opinion, book: Option<&str>, size: Size) -> String {
    let by = estimate.best.map_or(String::new(), |best| format!(" by {}", best.name(size)));
    let (score, origin) = (signed(estimate.score), origin(estimate, book));
    format!("about {score}{by}, give or take {:.1} (not proven: {origin})", estimate.error)
}

fn tally(Games { wins, draws, losses }: Games) -> String {
    let [wins, draws, losses] = [wins, draws, losses].map(output::count);
    format!("{wins} won, {draws} drawn, {losses} lost")
}

fn move_row(advice: &MoveAdvice, size: Size) -> String {
    let MoveAdvice { turn, bounds, estimate, games, book, .. } = advice;
    let proven = (*bounds != Bounds::unknown(size)).then(|| format!("proven {bounds}"));
    let (value, notes) = match *estimate {
        Some(it) => (
            format!("~{}", signed(it.score)),
            [Some(format!("±{:.1}", it.error)), Some(origin(it, book.as_deref())), proven],
        ),
        None if proven.is_some() => (bounds.to_string(), [Some("proven".to_owned()), None, None]),
        None => ("?".to_owned(), [None, None, None]),
    };
    let notes = Vec::from_iter(notes.into_iter().chain([games.map(tally)]).flatten()).join("  ");
    format!("{:<4} {value:>7}  {notes}", turn.name(size)).trim_end().to_owned()
}

/// What `survey` says of `position` besides its proven value, as labels and their lines.
pub fn lines(survey: &Survey, position: &Position) -> Vec<(&'static str, String)> {
    let (size, book) = (position.size(), survey.book.as_deref());
    let line = survey.line.as_ref().map(|line| Vec::from_iter(line.iter().map(|it| it.name(size))));
    let moves = survey.moves.iter().enumerate();
    let mut lines = Vec::new();
    lines.extend(survey.advice.estimate.map(|it| ("Estimate:", describe(it, book, size))));
    lines.extend(line.map(|names| ("Likely:", names.join(" "))));
    lines.extend(survey.games.map(|games| ("Games:", tally(games))));
    lines.extend(moves.map(|(at, it)| (if at == 0 { "Moves:" } else { "" }, move_row(it, size))));
    lines
}
