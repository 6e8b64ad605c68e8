//! Reading the table that Edax prints. Only a complete, unselective search counts as an answer.

use super::{Cost, PeerError, Timing};
use crate::{
    game::{Bounds, Goal, Move, Position, Score, Size},
    system::terminal::printable,
};

/// The window of `goal` within Edax's range of -64 to 64.
pub(super) fn window(goal: Goal) -> (i32, i32) {
    let alpha = goal.alpha().clamp(-64, 63);
    (alpha, goal.beta().clamp(alpha + 1, 64))
}

/// The answers in `output`, one for each of `positions`.
pub(super) fn parse(
    output: &str,
    positions: &[Position],
    goal: Goal,
) -> Result<Vec<Timing>, PeerError> {
    let numbered = |line| {
        let (number, row) = str::split_once(line, '|')?;
        Some((number.trim().parse::<usize>().ok()?, row))
    };
    let rows: Vec<_> = output.lines().filter_map(numbered).collect();
    // Edax drops a board that it cannot read without a word, and numbers the rest on.
    if !rows.iter().map(|row| row.0).eq(1..=positions.len()) {
        return Err(PeerError::Count { answered: rows.len(), asked: positions.len() });
    }
    let read = |(&position, (_, row)): (&Position, (usize, &str))| {
        timing(row, &position, goal).map_err(|problem| PeerError::Answer {
            position,
            problem,
            row: printable(row.trim()),
        })
    };
    positions.iter().zip(rows).map(read).collect()
}

/// Reads `14  >+02   0:00.001   5848   5848000 g8 H8 h7`.
fn timing(row: &str, position: &Position, goal: Goal) -> Result<Timing, &'static str> {
    const UNREADABLE: &str = "cannot be read";
    let words: Vec<_> = row.split_whitespace().collect();
    let [depth, score, time, nodes, ref rest @ ..] = words[..] else { return Err(UNREADABLE) };
    if depth.contains('@') || depth.parse::<u32>().map_err(|_| UNREADABLE)? < position.empties() {
        return Err("is selective, not a proof");
    }
    let (mark, discs) = score.split_at(usize::from(score.starts_with(['<', '>'])));
    let score = discs.parse().ok().and_then(Score::new).ok_or(UNREADABLE)?;
    let ((alpha, beta), all) = (window(goal), Bounds::unknown(Size::Eight));
    let bounds = match mark {
        _ if position.is_over() => Some(Bounds::exact(score)),
        "<" => Bounds::new(all.lower(), score),
        ">" => Bounds::new(score, all.upper()),
        _ if score.discs() <= alpha => Bounds::new(all.lower(), score),
        _ if score.discs() >= beta => Bounds::new(score, all.upper()),
        _ => Some(Bounds::exact(score)),
    };
    let bounds =
        bounds.filter(|&bounds| goal.is_settled_by(bounds)).ok_or("does not settle the goal")?;
    let best = rest.iter().find(|word| word.parse::<u64>().is_err()).and_then(|name| {
        let is_pass = name.eq_ignore_ascii_case("pa") || name.eq_ignore_ascii_case("ps");
        if is_pass { Some(Move::Pass) } else { Move::from_name(name, Size::Eight) }
    });
    if best.is_some_and(|best| position.play(best).is_err()) && !position.is_over() {
        return Err("has an illegal move");
    }
    let best = best.filter(|_| {
        !position.is_over() && (bounds.lower() > all.lower() || bounds.value().is_some())
    });
    let cost = Cost {
        nodes: nodes.parse().map_err(|_| UNREADABLE)?,
        seconds: seconds(time).ok_or(UNREADABLE)?,
    };
    Ok(Timing { bounds, best, cost })
}

/// Reads `[[days:]hours:]minutes:seconds`.
fn seconds(time: &str) -> Option<f64> {
    let parts: Vec<_> =
        time.rsplit(':').map(|part| part.parse::<f64>().ok()).collect::<Option<_>>()?;
    let total: f64 =
        parts.iter().zip([1.0, 60.0, 3600.0, 86_400.0]).map(|(part, unit)| part * unit).sum();
    ((2..=4).contains(&parts.len()) && total.is_finite() && total >= 0.0).then_some(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(row: &str, goal: Goal) -> Result<(String, Option<String>, Cost), &'static str> {
        let timing = timing(row, &Position::start(Size::Eight), goal)?;
        Ok((timing.bounds.to_string(), timing.best.map(|best| best.name(Size::Eight)), timing.cost))
    }

    #[test]
    fn scores_bounds_and_times_are_read() {
        let cost = Cost { nodes: 500, seconds: 3723.5 };
        let row = "60   +02   1:02:03.500   500   12 f5 D6";
        assert_eq!(read(row, Goal::EXACT), Ok(("+2".into(), Some("f5".into()), cost)));
        let bounds = |row| read(row, Goal::WIN_DRAW_LOSS).map(|(bounds, best, _)| (bounds, best));
        assert_eq!(bounds("60 >+04 0:00.000 9 d3"), Ok(("+4..+64".into(), Some("d3".into()))));
        assert_eq!(bounds("60 <-04 0:00.000 9 d3"), Ok(("-64..-4".into(), None)));
        assert_eq!(bounds("60 +04 0:00.000 9"), Ok(("+4..+64".into(), None)));
    }

    #[test]
    fn anything_short_of_a_proof_is_refused() {
        for row in [
            "60@87% +02 0:01.000 5 5 f5",
            "21 +02 0:01.000 5 5 f5",
            "60 ?+02 0:01.000 5 5 f5",
            "60 >+02 0:01.000 5 5 f5",
            "60 +03 0:01.000 5 5 f5",
            "60 +02 0:01.000 5 5 a1",
            "60 +02 soon 5 5 f5",
            "60 +02",
        ] {
            assert!(read(row, Goal::EXACT).is_err(), "{row}");
        }
        let two = [Position::start(Size::Eight); 2];
        assert!(parse("  1| 60 +00 0:01.000 5 5 f5\n", &two, Goal::EXACT).is_err());
    }
}
