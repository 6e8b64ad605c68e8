//! A player's summary for people. All but its positions are comments, so `solve` can read it.

use crate::{
    analysis::{Losses, Mistake, PlayerSummary},
    system::terminal::printable,
};

fn columns([phase, moves, mistakes, proven, estimated, each]: [&str; 6]) -> String {
    format!("# {phase:<8} {moves:>7} {mistakes:>9} {proven:>11} {estimated:>10} {each:>7}")
}

fn row((phase, losses): (&str, Losses)) -> String {
    let Losses { moves, mistakes, loss, estimated_loss } = losses;
    let each = format!("{:.2}", (loss + estimated_loss) as f64 / moves.max(1) as f64);
    let [a, b, c, d] = [moves, mistakes, loss, estimated_loss].map(|count| count.to_string());
    columns([phase, &a, &b, &c, &d, &each])
}

fn position(mistake: &Mistake) -> String {
    let Mistake { position, game, number, played, better, loss, proven } = mistake;
    let about = if *proven { "" } else { "about " };
    let better = better.as_ref().map_or(String::new(), |better| format!(" against {better}"));
    format!("{position}  # game {game}, move {number}: {played} lost {about}{loss}{better}")
}

pub fn page(summary: &PlayerSummary) -> String {
    let PlayerSummary { player, games, all, phases, thrown_away: thrown, worst } = summary;
    let mut lines = vec![
        format!("# {}: {games} game{}", printable(player), if *games == 1 { "" } else { "s" }),
        columns(["", "moves", "mistakes", "discs lost", "estimated", "a move"]),
    ];
    let phases =
        [("opening", phases.opening), ("midgame", phases.midgame), ("endgame", phases.endgame)];
    lines.extend(phases.into_iter().chain([("all", *all)]).map(row));
    lines.push(format!(
        "# Results thrown away: win to draw {}, win to loss {}, draw to loss {} ({} proven)",
        thrown.win_to_draw, thrown.win_to_loss, thrown.draw_to_loss, thrown.proven
    ));
    lines.extend(worst.first().map(|_| "# The worst positions:".to_owned()));
    lines.extend(worst.iter().map(position));
    lines.join("\n") + "\n"
}
