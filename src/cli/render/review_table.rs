//! A review for people.

use super::survey_table::signed;
use crate::{
    analysis::{Discs, Review, Step, TurningPoint, result_name},
    formats::Provenance,
    game::Color,
    system::terminal::printable,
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

/// The game's number, and its players and event as far as they are known.
pub fn heading(id: u64, Provenance { black, white, event, date, .. }: &Provenance) -> String {
    let name = |name: &Option<String>| printable(name.as_deref().unwrap_or("?")).to_string();
    let players = black.as_ref().or(white.as_ref());
    let players =
        players.map(|_| format!("{} (Black) against {} (White)", name(black), name(white)));
    let occasion = [event, date].into_iter().filter(|it| it.is_some()).map(name);
    match Vec::from_iter(players.into_iter().chain(occasion)).join(", ") {
        about if about.is_empty() => format!("Game {id}"),
        about => format!("Game {id}: {about}"),
    }
}

fn turning_point(turn: TurningPoint) -> String {
    let [played, better] = [turn.played, turn.better].map(|it| it.name(turn.position.size()));
    let ([from, to], side) = ([turn.from, turn.to].map(result_name), turn.position.side());
    let (number, mark) = (turn.number(), if turn.is_proven { "proven" } else { "likely" });
    format!(
        "The result turned at move {number} ({mark}): {side:?}'s {played} made a {from} a {to}; \
         {better} is better."
    )
}

/// What is said of a game with no turning point.
fn steady(review: &Review) -> String {
    let (first, advice) = &review.positions[0];
    match advice.score().signum() * if first.side() == Color::Black { 1 } else { -1 } {
        lead if lead == 0 || review.result().is_none_or(|it| it.signum() != lead) => {
            "No move was found to turn the result.".to_owned()
        }
        lead => {
            let loser = if lead > 0 { Color::White } else { Color::Black };
            let doubt = if advice.estimate.is_some() { "probably " } else { "" };
            format!("{loser:?} was {doubt}lost from the first position reviewed.")
        }
    }
}

/// A row for each move, with the value for Black after it, and then the totals.
pub fn page(id: u64, provenance: &Provenance, review: &Review) -> String {
    let (first, advice) = &review.positions[0];
    let start = if first.side() == Color::Black { advice.score() } else { -advice.score() };
    let start = format!("{}{}", mark(advice.estimate.is_some()), signed(start));
    let mut lines = vec![
        heading(id, provenance),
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
        (proven, None) => format!("{side:?} lost {proven} discs."),
        (proven, Some(more)) => {
            format!("{side:?} lost about {} discs, of which {proven} are proven.", proven + more)
        }
    }));
    lines.push(review.turning_point.map_or_else(|| steady(review), turning_point));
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
