//! An entry that fits in one line, cell or argument: `start`, a board or a move list.

use super::{
    board,
    entry::Item,
    fault::{Fault, fault, quote},
    game::Game,
    obf,
    transcript::Transcript,
};
use crate::game::{Board, Color, Position, Size};

/// Reads all of `text`. `size` is the board of `start` and of a move list.
pub(super) fn parse(text: &str, size: Size) -> Result<Item, Fault> {
    printed(text).map_or_else(|| parse_slowly(text, size), |found| Ok(Item::board(found, None)))
}

/// The 8x8 position that is printed as `text`. Long lists are spelt so, and need not go the
/// slow way.
pub(super) fn printed(text: &str) -> Option<Position> {
    let (cells, side) = text.as_bytes().split_first_chunk::<64>()?;
    let side = match side {
        b" X" | b" X;" => Color::Black,
        b" O" | b" O;" => Color::White,
        _ => return None,
    };
    let squares = |symbol: char| {
        cells.iter().rfold(0, |set, &cell| set << 1 | u64::from(cell == symbol as u8))
    };
    let board = Board { mover: squares(side.symbol()), opponent: squares(side.other().symbol()) };
    let is_whole = board.mover | board.opponent | squares('-') == u64::MAX;
    Position::from_board(board, Size::Eight, side).filter(|_| is_whole)
}

pub(super) fn parse_slowly(text: &str, size: Size) -> Result<Item, Fault> {
    if text.eq_ignore_ascii_case("start") {
        return Ok(Item::board(Position::start(size), None));
    }
    if let Some((side, cells)) = text.rsplit_once(char::is_whitespace)
        && board::lacks_side(cells)
        && board::is_side(side)
    {
        return obf::parse(&format!("{} {side}", cells.trim_end_matches(';')), size);
    }
    if is_board(text) {
        return obf::parse(text, size);
    }
    let moves = Transcript::scan(text);
    if !moves.has_placement() {
        return Err(match text {
            "" => fault!("there is no board or move list here"),
            _ if text.starts_with('#') => fault!(
                "{} is a spreadsheet's error: format the column of boards as text",
                quote(text)
            ),
            _ => fault!("{} is neither a board nor a move list", quote(text)),
        });
    }
    let mut game = Game::new(Position::start(size));
    moves.play(&mut game).map(|()| game.into())
}

/// Whether `text` is meant as a board, though it may be mistyped or far too short.
pub(super) fn is_board(text: &str) -> bool {
    let is_cell = |c: char| board::cell(c).is_some();
    let word = text.split_whitespace().next().unwrap_or_default();
    let is_stub = word.len() > 3 && word.chars().all(|c| is_cell(c) && !c.is_ascii_digit());
    is_stub || obf::resembles(text)
}

/// Whether `text` is meant as a list of moves, though it may be mistyped.
pub(super) fn is_move_list(text: &str) -> bool {
    let moves = Transcript::scan(text);
    !is_board(text) && (moves.placements() > 0 || moves.has_placement() && moves.is_whole())
}

/// Whether `text` is meant as an entry.
pub(super) fn is_entry(text: &str) -> bool {
    text.eq_ignore_ascii_case("start") || is_board(text) || is_move_list(text)
}

/// Whether `text` is plainly a board or a run of moves, and no word or number that looks like one.
pub(super) fn is_unmistakable(text: &str) -> bool {
    let is_number = text.chars().all(|c| c.is_ascii_digit() || c == '.');
    obf::resembles(text) && !is_number || Transcript::scan(text).placements() > 1
}

/// Whether `text` is or contains an entry, and so is no title or caption.
pub(super) fn holds_entry(text: &str) -> bool {
    let mut cells = text.split([',', ';', '\t', '|', '"', ':']).map(str::trim);
    is_entry(text) || cells.any(is_unmistakable) || text.split_whitespace().any(is_unmistakable)
}

/// The length of the label that starts `text`, as in `Tiger: f5d6c3d3c4` or `12. <board>`.
pub(super) fn label(text: &str) -> Option<usize> {
    let (name, rest) = text.split_once(':').or_else(|| text.split_once(char::is_whitespace))?;
    let (first, after_first) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let number = first.strip_suffix(['.', ')', ':']).unwrap_or(first);
    if number.len() < 8 && number.parse::<u32>().is_ok() && obf::resembles(after_first.trim()) {
        // Cells may be digits too, but then they come singly or in whole rows.
        let is_cells = number == first && number.chars().all(|c| board::cell(c).is_some());
        let is_like_next = after_first.split_whitespace().next().map(str::len) == Some(first.len());
        return (!(is_cells && is_like_next)).then_some(first.len());
    }
    let is_name = text[name.len()..].starts_with(':')
        && name.chars().any(char::is_alphabetic)
        && !name.split_whitespace().any(is_entry)
        && !is_entry(name)
        && board::side(name).is_none();
    (is_name && is_entry(rest.trim())).then_some(name.len() + 1)
}

/// Whether `text` is empty, or only a line drawn across the page.
pub(super) fn is_rule(text: &str) -> bool {
    let is_drawn = |stroke: char| text.chars().all(|c| c == stroke || "+|: ".contains(c));
    text.is_empty() || text.len() > 2 && "-=_~`*─".chars().any(is_drawn) && !board::lacks_side(text)
}
