//! Othello PGN: `[Tag "value"]` lines, then moves with comments and variations.

use super::{
    board,
    entry::{Found, Place},
    fault::{Fault, another_game, fault, quote},
    game::Game,
    lines::{LONGEST, Line, Lines},
    notes, obf,
    table::names::{Detail, key},
    transcript::Transcript,
    variations::Asides,
};
use crate::game::{Position, Size};

/// The values of `Variant` that keep the standard rules.
const STANDARD: [&str; 9] =
    ["", "?", "-", "othello", "reversi", "standard", "normal", "xot", "from position"];

const MOST_TAGS: usize = 200;

/// Whether `text` starts with a tag.
pub(super) fn starts(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('[').map(str::trim_start) else { return false };
    let after_name = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    after_name.len() < rest.len() && after_name.trim_start().starts_with(['"', '“'])
}

/// Reads the game whose first tag is on `first`. After a fault it still reads to the game's end.
pub(super) fn read(first: Line, lines: &mut Lines, size: Size) -> Found {
    let start = first.number;
    lines.put_back(first);
    let mut tags = Tags { size, start: None, result: None, details: Vec::new(), fault: None };
    tags.read(lines);
    let mut game = Game::new(tags.start.unwrap_or(Position::start(tags.size)));
    tags.details.sort_by_key(|it| it.0);
    tags.details.iter().for_each(|(detail, text)| notes::take(&mut game, *detail, text));
    let (mut fault, mut asides, mut bytes) = (tags.fault, Asides::default(), 0);
    let mut movetext = String::new();
    while let Some(line) = lines.next_if(|line| !starts(line.text())) {
        bytes += line.text().len();
        let (main, all) = asides.strip(line.text());
        let moves = Transcript::scan(&main);
        if fault.is_none() {
            movetext.push_str(&all);
            let too_long = || Err(fault!("the game is longer than the limit of 1 MiB"));
            let played = if bytes < LONGEST { moves.play(&mut game) } else { too_long() };
            fault = played.err().map(|fault| (Place::Line(line.number), Err(fault)));
        }
        if moves.is_closed() {
            break;
        }
    }
    game.read_variations(&movetext);
    let ending = if asides.is_open() {
        Err(fault!("a comment or variation in this game is never closed"))
    } else if game.written == 0 && tags.start.is_none() {
        Err(fault!("the game has tags but no moves"))
    } else {
        tags.result.unwrap_or_default().play(&mut game)
    };
    fault.unwrap_or((Place::Line(start), ending.map(|()| game.into())))
}

/// What the tags say about the game.
struct Tags {
    size: Size,
    start: Option<Position>,
    /// Only a result, and no moves.
    result: Option<Transcript>,
    details: Vec<(Detail, String)>,
    fault: Option<Found>,
}

impl Tags {
    fn read(&mut self, lines: &mut Lines) {
        // The tags of a game without moves end where one that no game has twice comes again.
        let mut seen = [("event", false), ("fen", false), ("black", false)];
        for count in 1.. {
            let Some(line) = lines.next_content_if(|line| starts(line.text())) else { return };
            if count > MOST_TAGS {
                let fault = fault!("the game has more than the limit of {MOST_TAGS} tags");
                self.fault = Some((Place::Line(line.number), Err(fault)));
                return;
            }
            let mut line = line.into_written(|text| split_tag(text).1.is_some());
            let text = line.text();
            let (name, value, length) = split_tag(text);
            if let Some((_, is_seen)) = seen.iter_mut().find(|(once, _)| *once == name)
                && std::mem::replace(is_seen, true)
            {
                return lines.put_back(line);
            }
            let taken = match value {
                Some(value) => self.take(&name, value.trim()),
                None => Err(fault!("the tag {} is never closed", quote(text))),
            };
            if let Err(fault) = taken {
                self.fault.get_or_insert((Place::Line(line.number), Err(fault)));
            }
            line.skip(length);
            lines.put_back(line);
        }
    }

    fn take(&mut self, name: &str, value: &str) -> Result<(), Fault> {
        let detail = Detail::of(&key(name)).map(|detail| match detail {
            Detail::Player(side) => Detail::Name(side),
            other => other,
        });
        if let Some(detail) = detail.filter(|&it| self.details.iter().all(|known| known.0 != it)) {
            self.details.push((detail, unescaped(value)));
        }
        match name {
            "fen" | "position" => self.start = Some(obf::parse(value, self.size)?.game.last()),
            "size" | "boardsize" => self.size = board::size(value)?,
            "variant" if value.starts_with(|c: char| c.is_ascii_digit()) => {
                self.size = board::size(value)?;
            }
            "variant" if !STANDARD.iter().any(|known| known.eq_ignore_ascii_case(value)) => {
                return Err(another_game(value));
            }
            "result" => {
                self.result = Transcript::parse(value).filter(|result| {
                    result.is_closed() && !result.has_placement() && !value.contains(['p', 'P'])
                });
            }
            _ => {}
        }
        Ok(())
    }
}

/// The lower-case name, the value and the length of the tag that starts `text`.
fn split_tag(text: &str) -> (String, Option<&str>, usize) {
    let (name, rest) =
        text.strip_prefix('[').unwrap_or_default().split_once(['"', '“']).unwrap_or_default();
    let name = name.trim().to_ascii_lowercase();
    let ends = rest.match_indices(['"', '”']).filter_map(|(end, mark)| {
        let after = rest[end + mark.len()..].trim_start().strip_prefix(']')?;
        Some((&rest[..end], text.len() - after.len()))
    });
    // A quote after a backslash, or a curly one, is a part of the value if a plain one follows.
    let is_plain = |&(value, _): &(&str, usize)| {
        let backslashes = value.len() - value.trim_end_matches('\\').len();
        backslashes % 2 == 0 && rest[value.len()..].starts_with('"')
    };
    let end = ends.clone().find(is_plain).or_else(|| ends.clone().next());
    (name, end.map(|(value, _)| value), end.map_or(text.len(), |(_, length)| length))
}

/// A tag's value without the backslash that comes before a quote or another backslash.
fn unescaped(value: &str) -> String {
    let (mut chars, mut text) = (value.chars().peekable(), String::new());
    while let Some(c) = chars.next() {
        text.push(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\')).unwrap_or(c));
    }
    text
}
