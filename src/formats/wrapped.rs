//! Move lists in a file, where a line may be a game of its own or carry on the one above.
//!
//! The rules decide: almost no line is legal both from the start and as a continuation.

use super::{
    diagram,
    entry::{Found, Place},
    fault::{Fault, fault},
    fields,
    game::Game,
    lines::{LONGEST, Line, Lines},
    single,
    transcript::Transcript,
    variations::{Asides, has_asides},
};
use crate::game::{Position, Size};

/// A move may be broken across this many lines in a row: every move of a game.
const MOST_BREAKS: usize = 64;

/// A game as far as it has been read.
struct Reading {
    game: Game,
    /// The first fault, and its line.
    fault: Option<Found>,
    is_wrapped: bool,
    /// From the first line on that has PGN's comments or variations.
    asides: Option<Asides>,
    /// Its moves with their variations.
    movetext: String,
}

/// A line of a file, on the assumption that it carries a game on.
struct Onward {
    /// Without a name after it, or comments and variations.
    list: String,
    movetext: String,
    asides: Option<Asides>,
}

impl Reading {
    fn onward(&self, line: &Line) -> Onward {
        let is_pgn = || has_asides(line.content(), &self.game).then(Asides::default);
        // JSON and SGF start as a comment and a variation do.
        let is_own = self.is_in_aside() || !diagram::starts_record(line);
        let mut asides = is_own.then(|| self.asides.clone().or_else(is_pgn)).flatten();
        let (list, movetext) = match &mut asides {
            Some(asides) => asides.strip(line.text()),
            None => {
                let list = fields::without_name(line.content());
                (list.to_owned(), list.replace(['(', ')'], " ") + " ")
            }
        };
        Onward { list, movetext, asides }
    }

    fn is_in_aside(&self) -> bool {
        self.asides.as_ref().is_some_and(Asides::is_open)
    }

    fn take(&mut self, Onward { movetext, asides, .. }: Onward) {
        self.asides = asides;
        if self.movetext.len() < LONGEST {
            self.movetext.push_str(&movetext);
        }
    }
}

/// Reads the game that starts at `first`. `is_list` is whether the file has shown that it holds a
/// game to a line.
pub(super) fn read(first: Line, lines: &mut Lines, size: Size, is_list: &mut bool) -> Found {
    let place = Place::Line(first.number);
    let game = Game::new(Position::start(size));
    let mut reading =
        Reading { game, fault: None, is_wrapped: false, asides: None, movetext: String::new() };
    let first = mend(first, lines);
    let onward = reading.onward(&first);
    *is_list |= onward.asides.is_none() && onward.list.len() < first.content().len();
    let (mut at, mut moves) = (place, Transcript::scan(&onward.list));
    reading.take(onward);
    loop {
        if reading.fault.is_none() {
            reading.fault = moves.play(&mut reading.game).err().map(|fault| (at, Err(fault)));
        }
        if moves.is_closed() {
            break;
        }
        let Some(line) = lines.next_content() else { break };
        let (after_gap, line) = (line.is_after_gap, mend(line, lines));
        let onward = reading.onward(&line);
        (at, moves) = (Place::Line(line.number), Transcript::scan(&onward.list));
        let is_aside =
            reading.is_in_aside() || onward.asides.is_some() && onward.list.trim().is_empty();
        let goes_on = || continues(&reading, onward.list.trim(), &moves, after_gap, *is_list);
        match if is_aside { Ok(true) } else { goes_on() } {
            Ok(true) => {
                reading.is_wrapped = true;
                reading.take(onward);
            }
            Ok(false) => {
                *is_list |= !reading.is_wrapped && !after_gap && moves.placements() > 0;
                lines.put_back(line);
                break;
            }
            Err(fault) => reading.fault = Some((at, Err(fault))),
        }
    }
    if reading.is_in_aside() {
        return (place, Err(fault!("a comment or variation in this game is never closed")));
    }
    reading.game.read_variations(&reading.movetext);
    reading.fault.unwrap_or((place, Ok(reading.game.into())))
}

/// Whether the line `text`, which holds `moves`, carries on the game `above`.
fn continues(
    above: &Reading,
    text: &str,
    moves: &Transcript,
    after_gap: bool,
    is_list: bool,
) -> Result<bool, Fault> {
    if single::is_board(text) || diagram::starts(text) || single::is_rule(text) {
        return Ok(false);
    }
    if !moves.has_placement() {
        // A pass, a result or a move number on a line of its own; or a typing error inside a
        // game, whose first part must not then be taken for the whole.
        let is_damaged = above.is_wrapped
            && !after_gap
            && !above.game.last().is_over()
            && !text.contains(':')
            && !fields::is_note(text)
            && text.split_whitespace().any(single::is_move_list);
        return Ok(moves.is_whole() || is_damaged);
    }
    let attempt = |mut game: Game| {
        let before = game.last().empties();
        (moves.play(&mut game).is_ok(), before - game.last().empties())
    };
    let (is_new, played_anew) = attempt(Game::new(Position::start(above.game.last().size())));
    let (is_onward, played_on) = attempt(above.game.clone());
    let is_numbered_on = moves.first_number.is_some_and(|number| number > 1);
    let is_inside = !above.game.last().is_over()
        && (above.is_wrapped && !after_gap || is_numbered_on && moves.placements() <= 2);
    Ok(match (is_onward && above.fault.is_none(), is_new) {
        _ if moves.first_number == Some(1) => false,
        (true, false) => true,
        (false, true) => above.fault.is_some() && is_inside && played_anew <= 2,
        (false, false) => is_inside && played_anew < 2 || played_on > played_anew + 2,
        (true, true) if is_inside || after_gap || is_list => is_inside,
        (true, true) => Err(fault!(
            "this line is ambiguous: it could start a game or carry on the one above; \
             join the two lines, or put a blank line between them"
        ))?,
    })
}

/// `line` with those after it joined on, for as long as it breaks off in the middle of a move.
fn mend(mut line: Line, lines: &mut Lines) -> Line {
    for _ in 0..MOST_BREAKS {
        let text = line.content();
        let before = text.strip_suffix(|c: char| matches!(c, 'a'..='h' | 'A'..='H'));
        let is_broken = text == line.text().trim_end()
            && text.len() < 1000
            && before.is_some_and(|it| {
                !it.ends_with(char::is_alphabetic) && Transcript::scan(it).is_whole()
            });
        let goes_on = |next: &Line| next.text().starts_with(|c: char| c.is_ascii_digit());
        let Some(next) = is_broken.then(|| lines.next_content_if(goes_on)).flatten() else { break };
        line.append("", &next);
    }
    line
}
