//! Text input: tells what each record is from its first line, and hands it to its parser.

use std::sync::Arc;

use super::{
    entry::{Found, Item, Place},
    fault::Fault,
    game::Game,
    lines::Lines,
    obf,
    transcript::Transcript,
};
use crate::game::{Position, Size};

/// The records of a text.
pub(super) struct Records {
    lines: Lines,
    size: Size,
}

impl Records {
    pub fn new(lines: Lines, size: Size, _file: Option<Arc<str>>) -> Self {
        Self { lines, size }
    }
}

impl Iterator for Records {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        for line in &mut self.lines {
            let text = line.text.split(['%', '#']).next().unwrap_or_default().trim();
            if !text.is_empty() {
                return Some((Place::Line(line.number), single(text, self.size)));
            }
        }
        self.lines.take_fault().map(|(line, fault)| (Place::Line(line), Err(fault)))
    }
}

/// Reads `start`, a board or a move list.
pub(super) fn single(text: &str, size: Size) -> Result<Item, Fault> {
    if text.eq_ignore_ascii_case("start") {
        return Ok(Item::board(Position::start(size), None));
    }
    if obf::resembles(text) {
        return obf::parse(text, size);
    }
    let mut game = Game::new(Position::start(size));
    let moves = Transcript::parse(text)?;
    if !moves.has_placement() {
        return Err(super::fault::fault!("this is neither a board nor a move list"));
    }
    moves.play(&mut game).map(|()| game.into())
}
