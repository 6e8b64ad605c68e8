//! A line that starts with a board: bare, with OBF scores, or with moves played from it.

use super::{
    Answer, board,
    entry::Item,
    fault::{Fault, fault, quote},
    game::Game,
    transcript::Transcript,
};
use crate::game::{Move, Size};

/// Edax's score for "not known".
const UNKNOWN: i32 = -127;

/// Reads a line without its comment.
pub(super) fn parse(text: &str, size: Size) -> Result<Item, Fault> {
    // GGF's `BO[8 <board>]` is copied with more or less of what surrounds the board.
    let bracketed = text.trim_start_matches("BO").strip_prefix('[').and_then(|t| t.split_once(']'));
    let (position, rest) = match bracketed {
        Some((inside, after)) => (board::parse_sized(inside.trim(), None)?, after),
        None if board::resembles_fen(text) => board::parse_fen(text)?,
        None => board::parse(text, size)?,
    };
    let rest = rest.trim_matches(|c: char| c.is_whitespace() || matches!(c, ';' | ','));
    if rest.is_empty() || rest.contains(':') || score(rest).is_some() {
        return Ok(Item::board(position, answer(rest, position.size())?));
    }
    let allowed = "only scores (`a2:+38;`), moves or a comment after `%` can";
    let moves = Transcript::parse(rest).filter(Transcript::has_placement);
    let moves =
        moves.ok_or_else(|| fault!("{} follows the side to move, where {allowed}", quote(rest)))?;
    let mut game = Game::new(position);
    moves.play(&mut game).map(|()| game.into())
}

/// A whole number with or without a sign, also as a spreadsheet writes it (`4.0`, `−4`, `2E+1`).
pub(super) fn score(text: &str) -> Option<i32> {
    let text = text.trim().replace('−', "-");
    if let Some(number) = real(&text).filter(|it| text.contains("E+") && it.fract() == 0.0) {
        return i16::try_from(number as i64).ok().map(i32::from);
    }
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((&text, ""));
    let is_whole = fraction.len() < 3 && fraction.bytes().all(|digit| digit == b'0');
    whole.parse::<i16>().ok().filter(|_| is_whole).map(i32::from)
}

/// A number with or without a fraction, also as a spreadsheet writes it (`−0,5`). Words that Rust
/// takes for numbers, such as `Nan`, are none.
pub(super) fn real(text: &str) -> Option<f64> {
    let number: f64 = text.trim().replace('−', "-").replace(',', ".").parse().ok()?;
    number.is_finite().then_some(number)
}

fn answer(text: &str, size: Size) -> Result<Option<Answer>, Fault> {
    let (mut moves, mut best, mut is_complete) = (Vec::new(), None, true);
    for field in text.split(';').map(str::trim).filter(|field| !field.is_empty()) {
        let malformed = || fault!("{} is not a move and its score, like `a2:+38;`", quote(field));
        let (name, discs) = field.split_once(':').unwrap_or(("--", field));
        let discs = score(discs).ok_or_else(malformed)?;
        let turn = match name.trim().to_ascii_lowercase().as_str() {
            "--" => None,
            "pa" | "ps" => Some(Move::Pass),
            name => Some(Move::from_name(name, size).ok_or_else(malformed)?),
        };
        if discs == UNKNOWN {
            is_complete &= turn.is_none();
        } else {
            best = best.max(Some(discs));
            moves.extend(turn.map(|turn| (turn, discs)));
        }
    }
    let highest = |best: i32| if is_complete { best } else { best.max(size.squares().into()) };
    Ok(best.map(|best| Answer { value: best..=highest(best), moves }))
}
