//! Boards on one line: the cells in any of the usual alphabets, then the side to move.

use super::fault::{Fault, fault, quote};
use crate::game::{Color, Position, Size};

/// The words that may surround the side to move, as in `Black to move` and `turn: O`.
const FILLERS: [&str; 12] =
    ["to", "move", "moves", "play", "plays", "turn", "side", "next", "is", "on", "s", "手番"];

const AMBIGUOUS_ZERO: &str = "`0` as a colour is ambiguous (Black in Egaroucid, White in Zebra); \
                              write X for Black and O for White";

/// What `symbol` means as a cell. The digits hold only where [`assemble`] allows them.
pub(super) fn cell(symbol: char) -> Option<Option<Color>> {
    match symbol {
        'X' | 'x' | '*' | 'B' | 'b' | '●' | '⬤' | '⚫' | '黒' | '0' => {
            Some(Some(Color::Black))
        }
        'O' | 'o' | 'W' | 'w' | '○' | '◯' | '〇' | '⚪' | '白' | '1' => {
            Some(Some(Color::White))
        }
        '-' | '.' | '_' | '·' | '・' | '･' | '∙' | '⋅' | '□' | '−' | '🟩' => {
            Some(None)
        }
        _ => None,
    }
}

fn size_of(cells: usize) -> Option<Size> {
    Size::from_width(cells.isqrt() as u8).filter(|size| cells == usize::from(size.squares()))
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | '/')
}

pub(super) fn is_filler(word: &str) -> bool {
    FILLERS.iter().any(|filler| filler.eq_ignore_ascii_case(word))
}

/// Whether `text` starts with something meant as a board, in cells or as a FEN, however mistyped.
pub(crate) fn resembles(text: &str) -> bool {
    const FEWEST: usize = 12;
    let head = text.chars().take_while(|c| !matches!(c, ';' | '='));
    let (cells, all) = (head.filter(|&c| !is_gap(c)).take(16))
        .fold((0, 0), |(cells, all), c| (cells + usize::from(cell(c).is_some()), all + 1));
    all >= FEWEST && cells * 5 >= all * 4 || resembles_fen(text)
}

/// The side to move as it was written.
#[derive(Clone, Copy, Debug)]
pub(super) enum Side {
    Named(Color),
    Symbol(char, Color),
}

impl Side {
    pub fn color(self) -> Color {
        let (Self::Named(color) | Self::Symbol(_, color)) = self;
        color
    }

    pub fn from_word(word: &str) -> Option<Self> {
        let mut chars = word.chars();
        match (chars.next()?, chars.next()) {
            (name @ ('黒' | '白'), None | Some('番' | 'の' | '先')) => {
                cell(name)?.map(Self::Named)
            }
            (symbol, None) => cell(symbol)?.map(|color| Self::Symbol(symbol, color)),
            _ if word.eq_ignore_ascii_case("black") => Some(Self::Named(Color::Black)),
            _ if word.eq_ignore_ascii_case("white") => Some(Self::Named(Color::White)),
            _ => None,
        }
    }
}

/// Reads the side to move with the words around it, and returns what follows.
pub(super) fn side(mut text: &str) -> Option<(Side, &str)> {
    let is_break = |c: char| is_gap(c) || matches!(c, ':' | '(' | ')' | '\'' | '’' | '.' | '=');
    let mut found = None;
    loop {
        let rest = text.trim_start_matches(is_break);
        let end = rest.find(|c| is_break(c) || c == ';').unwrap_or(rest.len());
        let word = &rest[..end];
        match Side::from_word(word) {
            Some(side) if found.is_none() => found = Some(side),
            _ if is_filler(word) => {}
            _ => return found.map(|side| (side, rest)),
        }
        text = &rest[end..];
    }
}

/// The symbols of the cells that start `text`, and what follows. They may be joined, or split
/// evenly into rows or single cells. Also returns the length of those parts.
fn symbols(text: &str) -> Result<(Vec<char>, usize, &str), Fault> {
    let (mut symbols, mut part, mut text) = (Vec::with_capacity(65), 0, text);
    loop {
        let rest = text.trim_start_matches(is_gap);
        let end = rest.find(|c| is_gap(c) || c == ';' || c == ':').unwrap_or(rest.len());
        let word = &rest[..end];
        let stray = word.chars().enumerate().find(|&(_, c)| cell(c).is_none());
        let length = word.chars().count();
        if symbols.is_empty() {
            part = length;
        }
        if let Some((index, c)) = stray.filter(|_| symbols.is_empty() || part > 5 && length == part)
        {
            let (number, c) = (symbols.len() + index + 1, quote(&c.to_string()));
            return Err(fault!("cell {number} of the board is {c}; write X, O or - for each cell"));
        }
        if length == 0 || length != part || stray.is_some() {
            return Ok((symbols, part, rest));
        }
        symbols.extend(word.chars());
        text = &rest[end..];
    }
}

/// Reads a board and its side to move, and returns what follows. `expected` is the size that
/// the user asked for; a board of another size is read all the same.
pub(super) fn parse(text: &str, expected: Size) -> Result<(Position, &str), Fault> {
    let (mut symbols, part, rest) = symbols(text)?;
    let count = symbols.len();
    if let Some(size) = size_of(count) {
        if ![1, size.width().into(), count].contains(&part) {
            return Err(fault!("the board has {} rows of {part} cells", count / part));
        }
        let (side, rest) = side(rest).ok_or_else(|| no_side(rest))?;
        return Ok((assemble(&symbols, side)?, rest));
    }
    // The side may be glued on. But a full board that is cut off must not pass for a small one.
    let is_whole = |size| size == Size::Eight || size == expected || rest.starts_with(';');
    if size_of(count.saturating_sub(1)).is_some_and(is_whole)
        && side(rest).is_none()
        && let Some(side) = symbols.pop().and_then(|last| Side::from_word(&last.to_string()))
    {
        let rest = rest.trim_start_matches("to move").trim_start_matches("to play");
        return Ok((assemble(&symbols, side)?, rest));
    }
    Err(wrong_count(count))
}

/// Reads a board as GGF writes it: its width, which may be left out, the cells and the side.
/// `outer` is the size that its record states.
pub(super) fn parse_sized(text: &str, outer: Option<Size>) -> Result<Position, Fault> {
    let split = text.split_once(char::is_whitespace).filter(|(word, _)| word.parse::<u8>().is_ok());
    let stated = split.map(|(width, _)| size(width)).transpose()?;
    let fits = |size| [stated, outer].into_iter().flatten().all(|stated| stated == size);
    match parse(split.map_or(text, |(_, cells)| cells), stated.unwrap_or_default())? {
        (position, "") if fits(position.size()) => Ok(position),
        _ => Err(fault!("the board in brackets is not of the size that is stated")),
    }
}

pub(super) fn no_side(found: &str) -> Fault {
    let advice = "add X (Black) or O (White) after the board, or give --side";
    match found.trim_matches([';', ' ']) {
        "" => fault!("no side to move: {advice}"),
        found => fault!("{} is not a side to move: {advice}", quote(found)),
    }
}

fn wrong_count(count: usize) -> Fault {
    match count {
        100 | 101 => unsupported_size(10),
        17 | 37 => fault!(
            "the board has {count} cells; if the last is a small board's side to move, put a space before it"
        ),
        _ => {
            fault!("the board has {count} cells; it needs 64 (or 36 or 16), then the side to move")
        }
    }
}

/// The size whose side a record gives as `width`.
pub(super) fn size(width: &str) -> Result<Size, Fault> {
    let width = width.trim();
    let side = width.split_once([':', 'x']).filter(|(a, b)| a == b).map_or(width, |(side, _)| side);
    let side: u8 = side.parse().map_err(|_| fault!("{} is not a board size", quote(width)))?;
    Size::from_width(side).ok_or_else(|| unsupported_size(side.into()))
}

pub(super) fn unsupported_size(width: usize) -> Fault {
    fault!("a {width}x{width} board is another game: only 8x8, 6x6 and 4x4 are supported")
}

/// The position that `symbols` spell, unless they could be read in two ways.
pub(super) fn assemble(symbols: &[char], side: Side) -> Result<Position, Fault> {
    let side_symbol = if let Side::Symbol(symbol, _) = side { Some(symbol) } else { None };
    let discs = || symbols.iter().copied().chain(side_symbol).filter(|&c| cell(c) != Some(None));
    if discs().any(|c| c.is_ascii_digit())
        && !(discs().all(|c| c.is_ascii_digit()) && discs().any(|c| c == '1'))
    {
        return Err(match discs().any(|c| c == '0') {
            true => fault!("{AMBIGUOUS_ZERO}"),
            false => fault!("`1` is a colour only beside `0`; write X for Black and O for White"),
        });
    }
    // Two symbols for one colour mean that one of them is something else, such as a legal move.
    for color in [Color::Black, Color::White] {
        let mut own = symbols.iter().filter(|&&symbol| cell(symbol) == Some(Some(color)));
        if let Some((first, other)) = own.next().and_then(|a| Some((a, own.find(|&b| b != a)?))) {
            return Err(fault!(
                "the board has both `{first}` and `{other}`, which is ambiguous: \
                 either could be a {color:?} disc"
            ));
        }
    }
    let cells = Vec::from_iter(symbols.iter().map(|&symbol| cell(symbol).flatten()));
    Position::from_cells(&cells, side.color()).ok_or_else(|| wrong_count(cells.len()))
}

/// Whether `text` starts like Edax's FEN: eight rows of `p`, `P` and digits between slashes.
pub(super) fn resembles_fen(text: &str) -> bool {
    let rows = text.split_whitespace().next().unwrap_or_default();
    rows.matches('/').count() >= 5
        && rows.contains(['p', 'P'])
        && rows.chars().all(|c| c.is_ascii_digit() || matches!(c, 'p' | 'P' | '/'))
}

/// Reads Edax's FEN, which starts with row 8, and returns what follows.
pub(super) fn parse_fen(text: &str) -> Result<(Position, &str), Fault> {
    let (rows, rest) = text.trim().split_once(char::is_whitespace).ok_or_else(|| no_side(""))?;
    let mut symbols = Vec::new();
    for (index, row) in rows.rsplit('/').enumerate() {
        let disc = |c| vec![if c == 'p' { 'X' } else { 'O' }];
        let cells = |c: char| c.to_digit(10).map_or(disc(c), |gap| vec!['-'; gap as usize]);
        symbols.extend(row.chars().flat_map(cells));
        if symbols.len() != 8 * (index + 1) {
            return Err(fault!("row {} of the FEN does not have 8 cells", index + 1));
        }
    }
    let (side, rest) = side(rest).ok_or_else(|| no_side(rest))?;
    let is_counter = |c: char| c.is_ascii_digit() || c.is_whitespace();
    let rest = rest.strip_prefix("- -").map_or(rest, |rest| rest.trim_start_matches(is_counter));
    Ok((assemble(&symbols, side)?, rest))
}

/// The bytes at the start of `text` that are cells, with the gaps between them.
pub(super) fn cells_length(text: &str) -> usize {
    symbols(text)
        .map_or(0, |(_, _, rest)| text[..text.len() - rest.len()].trim_end_matches(is_gap).len())
}

/// Whether `text` is the cells of a board and nothing more.
pub(super) fn lacks_side(text: &str) -> bool {
    symbols(text)
        .is_ok_and(|(all, _, rest)| matches!(rest, "" | ";") && size_of(all.len()).is_some())
}

/// Whether `text` gives a side to move and nothing else.
pub(super) fn is_side(text: &str) -> bool {
    side(text).is_some_and(|(_, rest)| matches!(rest, "" | ";"))
}
