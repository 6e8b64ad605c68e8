//! A review for people.

use super::survey_table::signed;
use crate::{
    analysis::{Discs, Review, Step, result_name},
    game::Color,
};

/// The longest bar beside a loss. It has a mark for every two discs.
const BAR: usize = 16;

fn columns([number, side, played, value, best, loss, bar]: [&str; 7]) -> String {
    let row = format!("{number:>4} {side:<5} {played:>6} {value:>9} {best:>5} {loss:>4}  {bar}");
    row.trim_end().to_owned()
}

fn mark(is_estimate: bool) -> &'static str {
    if is_estimate { "~" } else { "" }
}

fn row(step: Step) -> String {
    let (size, side, loss) = (step.position.size(), step.position.side(), step.loss());
    let for_black = if side == Color::Black { step.score } else { -step.score };
    let is_estimate = matches!(loss, Discs::Estimated(_));
    let (is_mistake, best) = (step.is_mistake(), step.better().map(|best| best.name(size)));
    let best = best
        .map_or(String::new(), |best| format!("{}{best}", mark(step.advice.estimate.is_some())));
    columns([
        &step.number().to_string(),
        &format!("{side:?}"),
        &step.played.name(size),
        &format!("{}{}", mark(step.bounds.value().is_none()), signed(for_black)),
        &best,
        &if is_mistake { format!("{}{}", mark(is_estimate), loss.count()) } else { String::new() },
        &(if is_estimate { "-" } else { "#" }).repeat((loss.count() as usize / 2).min(BAR)),
    ])
}

/// A mistake in words.
fn mistake(step: Step) -> String {
    let (size, side) = (step.position.size(), step.position.side());
    let (number, played, loss) = (step.number(), step.played.name(size), step.loss().count());
    let loss = match step.loss_error() {
        Some(error) => format!("about {loss} (give or take {error:.1})"),
        None => loss.to_string(),
    };
    let better = step.better().map_or(String::new(), |it| format!("; {} is better", it.name(size)));
    format!("  move {number}: {side:?}'s {played} lost {loss}{better}")
}

/// A row for each move, with the value for Black after it, and then the totals.
pub(super) fn page(id: u64, review: &Review) -> String {
    let (first, advice) = &review.positions[0];
    let start = if first.side() == Color::Black { advice.score() } else { -advice.score() };
    let start = format!("{}{}", mark(advice.estimate.is_some()), signed(start));
    let mut lines = vec![
        format!("Game {id}"),
        columns(["#", "side", "played", "for Black", "best", "lost", ""]),
        columns(["", "", "", &start, "", "", ""]),
    ];
    lines.extend(review.steps().map(row));
    lines.push(String::new());
    if let Some(discs) = review.result() {
        let winner = if discs > 0 { Color::Black } else { Color::White };
        lines.push(match discs {
            0 => "The game was drawn.".to_owned(),
            _ => format!("{winner:?} won by {}.", discs.abs()),
        });
    }
    lines.extend([Color::Black, Color::White].map(|side| match review.lost_by(side) {
        (proven, 0) => format!("{side:?} lost {proven} discs."),
        (proven, more) => format!("{side:?} lost {proven} discs, and an estimated {more} more."),
    }));
    lines
        .push(review.turning_point().map_or("No move was found to turn the result.".into(), |step| {
        let ([from, to], played) =
            (step.results().map(result_name), step.played.name(first.size()));
        let (number, side) = (step.number(), step.position.side());
        let doubt = if step.has_proven_results() { "" } else { " (estimated)" };
        format!(
            "The result turned at move {number}: {side:?}'s {played} made a {from} a {to}{doubt}."
        )
    }));
    let mistakes = review.largest_mistakes();
    lines.extend(mistakes.first().map(|_| "The largest mistakes:".to_owned()));
    lines.extend(mistakes.into_iter().map(mistake));
    if review.positions.iter().any(|(_, advice)| advice.estimate.is_some()) {
        lines.push("A ~ marks an estimate; the other figures are proven.".to_owned());
        lines.push("An estimated loss counts only if it is beyond its error.".to_owned());
    }
    if review.positions.iter().any(|(_, advice)| advice.proven.is_imported) {
        lines.push("Some figures rest on imported values.".to_owned());
    }
    lines.join("\n") + "\n"
}
