//! An entry that fits in one line, cell or argument: `start`, a board or a move list.

use super::{
    ReadOptions, board,
    entry::Item,
    fault::{Fault, fault, quote},
    game::Game,
    obf,
    transcript::Transcript,
    variations::{Asides, has_asides},
};
use crate::game::{Board, Color, Position, Size};

/// So many moves are a game, and not an opening that some prose mentions.
pub(super) const LONG_RUN: usize = 10;

/// Reads all of `text`. `size` is the board of `start` and of a move list.
pub(super) fn parse(text: &str, size: Size) -> Result<Item, Fault> {
    printed(text).map_or_else(|| parse_slowly(text, size), |found| Ok(Item::board(found, None)))
}

/// As [`parse`]. A board that states no side to move gets `side`, or else that of the `options`.
pub(super) fn parse_with(
    text: &str,
    side: Option<&str>,
    options: ReadOptions,
) -> Result<Item, Fault> {
    let default = options.side.map(|side| if side == Color::Black { "Black" } else { "White" });
    match side.or(default).filter(|_| board::lacks_side(text)) {
        Some(side) => parse(&format!("{} {side}", text.trim_end_matches(';')), options.size),
        None => parse(text, options.size),
    }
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
        // The product gathers the lowest bit of each byte of a row.
        let gather =
            |row: &[u8; 8]| u64::from_le_bytes(*row).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let matches = cells.map(|cell| u8::from(cell == symbol as u8));
        matches.as_chunks().0.iter().rfold(0, |set, row| set << 8 | gather(row))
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
    let (mut game, mut asides) = (Game::new(Position::start(size)), Asides::default());
    let main = has_asides(text, &game).then(|| asides.strip(text).0).filter(|_| !asides.is_open());
    let moves = Transcript::scan(main.as_deref().unwrap_or(text));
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
    moves.play(&mut game).map(|()| game.into())
}

/// Whether `text` is meant as a board, though it may be mistyped or far too short.
pub(super) fn is_board(text: &str) -> bool {
    let is_cell = |c: char| board::cell(c).is_some();
    let word = text.split_whitespace().next().unwrap_or_default();
    let is_stub = word.len() > 3 && word.chars().all(|c| is_cell(c) && !c.is_ascii_digit());
    is_stub || board::resembles(text)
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
    board::resembles(text) && !is_number || Transcript::scan(text).placements() > 1
}

/// Whether `text` is or contains an entry, and so is no title or caption.
pub(super) fn holds_entry(text: &str) -> bool {
    let mut cells = text.split([',', ';', '\t', '|', '"', ':']).map(str::trim);
    is_entry(text)
        || cells.any(is_unmistakable)
        || text.split_whitespace().any(is_unmistakable)
        || squares(text) >= LONG_RUN
        || label(text).is_some_and(|at| is_unmistakable(&text[at..]))
}

/// How many names of squares `text` contains, wherever they stand.
pub(super) fn squares(text: &str) -> usize {
    let is_square = |name: &&[u8]| matches!(name, [b'a'..=b'h' | b'A'..=b'H', b'1'..=b'8']);
    text.as_bytes().windows(2).filter(is_square).count()
}

/// The length of the words or marks before the entry in `text`, as in `Tiger: f5d6c3d3c4`,
/// `12. <board>` or `・f5d6`. The less they look like a label, the surer the entry must be.
pub(super) fn label(text: &str) -> Option<usize> {
    const LONGEST: usize = 200;
    let text = &text[..text.char_indices().nth(2 * LONGEST).map_or(text.len(), |(at, _)| at)];
    let is_board_at = |at: usize| board::parse(&text[at..], Size::Eight).is_ok();
    if printed(text).is_some() || is_board_at(0) {
        return None;
    } else if let found @ Some(_) = label_with_squares(text) {
        return found;
    } else if is_move_list(text) {
        return None;
    }
    let marks = text.char_indices().take(LONGEST).filter(|(_, c)| !c.is_ascii_alphanumeric());
    marks.map(|(at, mark)| at + mark.len_utf8()).find(|&at| {
        let (before, rest) = (&text[..at], text[at..].trim());
        let word = rest.split_whitespace().next().unwrap_or_default();
        let words = || before.split([' ', '\t', ',', ':', '(', ')']);
        let has_letters = before.contains(char::is_alphabetic);
        // Cells may be digits too, but then they come singly or in whole rows.
        let number = before.strip_suffix(' ').unwrap_or("-").trim_end_matches(['.', ')', ':']);
        let is_cells = before.len() == word.len() + 1 && before.trim_matches(['0', '1']) == " ";
        let is_number = number.len() < 8 && number.parse::<u32>().is_ok() && !is_cells;
        // Words that name a side may belong to the board, and a cell is no gap before it.
        let has_side = has_letters && board::is_side(before)
            || words().any(|w| w.len() > 1 && board::is_side(w));
        let is_named = has_letters
            && before.ends_with(':')
            && board::side(before).is_none()
            && !(has_side && board::lacks_side(rest));
        let is_apart = before.ends_with(|c: char| !c.is_ascii() || " \t:=)]".contains(c));
        let fewest = if has_letters && !is_unmistakable(word) { LONG_RUN } else { 2 };
        (is_named && is_entry(rest)
            || is_number && board::resembles(rest)
            || is_apart
                && !has_side
                && word.len() >= 36
                && (is_board_at(at) || board::lacks_side(rest))
            || Transcript::scan(rest).placements() >= fewest)
            && !(is_entry(before) || words().any(is_entry))
    })
}

/// The length of a label that names a few squares, as in `b7 Heron = f5f6`. It must be followed
/// by a whole entry: one that is set off from it, or too long to be the rest of a mistyped one.
fn label_with_squares(text: &str) -> Option<usize> {
    const MOST_SQUARES: usize = 4;
    let gaps = text.match_indices([' ', '\t', '=', ':', ',']).map(|(at, _)| at + 1);
    let mut gaps = gaps.take_while(|&at| squares(&text[..at]) <= MOST_SQUARES);
    gaps.find(|&at| {
        let (before, rest) = (&text[..at], &text[at..]);
        let is_set_off = before.trim_end().ends_with('=')
            || before.trim_end().strip_suffix(':').is_some_and(|it| !it.contains(':'))
            || before.ends_with('\t') && !Transcript::scan(before).is_whole();
        let is_whole = |item: Item| {
            let moves = item.game.positions().len() - 1;
            item.is_board && board::resembles(rest)
                || moves >= if is_set_off { 2 } else { LONG_RUN }
        };
        squares(before) > 0
            && !rest.starts_with([' ', '\t'])
            && !board::resembles(before)
            && (is_set_off || !Transcript::scan(before).is_whole())
            && (parse(rest, Size::Eight).is_ok_and(is_whole) || board::lacks_side(rest))
            && parse(text, Size::Eight).is_err()
    })
}

/// Whether `text` is empty, or only a line drawn across the page.
pub(super) fn is_rule(text: &str) -> bool {
    let is_frame = |c: char| matches!(c, '+' | '|' | ':' | ' ' | '─'..='╿');
    let is_drawn = |stroke: char| text.chars().all(|c| c == stroke || is_frame(c));
    text.is_empty() || text.len() > 2 && "-=_~`*".chars().any(is_drawn) && !board::lacks_side(text)
}
