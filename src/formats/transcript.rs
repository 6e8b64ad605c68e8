//! Move lists in any case, spacing and numbering, with passes written or not.

use std::cmp::Ordering;

use super::{
    board::{self, Side},
    fault::{Fault, fault, quote},
    game::Game,
};
use crate::game::{Color, Move, Square};

/// The longer spellings come first.
const PASSES: [&str; 8] = ["passes", "passed", "pass", "パス", "@@@@", "pa", "ps", "--"];

/// The words that may stand between a colour and its move.
const VERBS: [&str; 7] = ["plays", "played", "move", "moves", "moved", "at", "s"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token {
    /// A column and a row from 0, which the board may not have.
    Place(u8, u8),
    Pass,
    /// A hyphen on its own: a pass where one is forced, and elsewhere a separator.
    Hyphen,
    /// The closing result, with Black's and White's discs if it gives them.
    Result(Option<(i32, i32)>),
    /// The closing result as Black's lead.
    Lead(i32),
    /// The closing `1/2-1/2`.
    Draw,
}

/// A stretch of a move list, not yet checked against the rules.
#[derive(Clone, Debug, Default)]
pub(super) struct Transcript {
    tokens: Vec<Token>,
    /// The colour of each move, or of none.
    sides: Vec<Color>,
    /// Whether the colours are written as signs.
    is_signed: bool,
    /// Where the word starts that stopped the reading, or else the length of the text.
    pub end: usize,
    /// The move number that it starts with. Writers count in several ways, so the rest are ignored.
    pub first_number: Option<u32>,
    /// What stopped the reading, if it did not reach the end.
    fault: Option<Fault>,
}

impl Transcript {
    /// Reads all of `text`, which must be moves and nothing else.
    pub fn parse(text: &str) -> Option<Self> {
        Some(Self::scan_with(text, false)).filter(Self::is_whole)
    }

    /// Reads as much of `text` as it can. [`play`](Self::play) reports what it could not.
    pub fn scan(text: &str) -> Self {
        let plain = Self::scan_with(text, false);
        if plain.is_whole() {
            return plain;
        }
        // Colours count only if every move has one, since a lone `b` is half a move.
        let coloured = Self::scan_with(text, true);
        let moves = coloured.tokens.iter().filter(|t| matches!(t, Token::Place(..) | Token::Pass));
        let count = coloured.sides.len();
        let fits = count == moves.count() && count > usize::from(!coloured.is_whole());
        if fits { coloured } else { Self::of_row(text).unwrap_or(plain) }
    }

    /// The move or two in a table's row that also has a number or a colour, as `12,Ann,f5,0:03` does.
    fn of_row(text: &str) -> Option<Self> {
        let cells = text.split([',', ';', '\t', '|']).map(|cell| cell.trim_matches([' ', '"']));
        cells
            .clone()
            .find(|cell| cell.parse::<f32>().is_ok() || cell.len() > 1 && board::is_side(cell))?;
        let mut tokens = Vec::new();
        for (cell, moves) in cells.map(|cell| (cell, Self::scan_with(cell, false))) {
            match moves.tokens[..] {
                [token] if moves.is_whole() && !moves.is_closed() => tokens.push(token),
                _ if moves.placements() > 0 || board::resembles(cell) => return None,
                _ => {}
            }
        }
        matches!(tokens.len(), 1 | 2).then(|| Self { tokens, end: text.len(), ..Self::default() })
    }

    fn scan_with(text: &str, has_colours: bool) -> Self {
        let is_gap = |c: char| {
            !c.is_ascii_alphanumeric() && (c.is_whitespace() || ",;.:()[]|/>→–…、".contains(c))
        };
        let mut this = Self::default();
        let mut rest = text.trim_start_matches(is_gap);
        while !rest.is_empty() {
            let starts_word = !text[..text.len() - rest.len()].ends_with(char::is_alphanumeric);
            if starts_word {
                this.end = text.len() - rest.len();
            }
            let colour =
                has_colours.then(|| this.sign(rest).or_else(|| this.colour(rest))).flatten();
            let Some(length) = colour.or_else(|| this.token(rest, starts_word)) else {
                let word = rest.split(is_gap).next().unwrap_or(rest);
                this.fault = Some(fault!("{} is not a move", quote(word)));
                return this;
            };
            rest = rest[length..].trim_start_matches(is_gap);
        }
        Self { end: text.len(), ..this }
    }

    /// Takes the sign that starts `text` in Logistello's games, and returns the length that it
    /// covers. Before a move it is the colour, and after the last one it starts Black's lead.
    fn sign(&mut self, text: &str) -> Option<usize> {
        let side = match text.as_bytes() {
            [b'+', ..] => Color::Black,
            [b'-', ..] if self.is_signed || self.tokens.is_empty() => Color::White,
            _ => return None,
        };
        if let [_, b'a'..=b'h' | b'A'..=b'H', b'1'..=b'8', ..] = text.as_bytes() {
            self.sides.push(side);
            self.is_signed = true;
            return Some(1);
        }
        let mut numbers = text.split_whitespace().map(str::parse::<i8>);
        let lead =
            numbers.next()?.ok().filter(|_| self.is_signed && numbers.all(|it| it.is_ok()))?;
        self.tokens.push(Token::Lead(lead.into()));
        Some(text.len())
    }

    /// Takes the colour that starts `text`, or a word that goes with one, and returns its length.
    fn colour(&mut self, text: &str) -> Option<usize> {
        let first = text.chars().next().filter(|c| !c.is_ascii_digit() && text != "*")?;
        let letters = text.bytes().take(8).take_while(u8::is_ascii_alphabetic).count();
        // The last letter before a digit is a move's, as in `Bf5`.
        let is_glued = text[letters..].starts_with(|c: char| c.is_ascii_digit());
        let length = if letters == 0 { first.len_utf8() } else { letters - usize::from(is_glued) };
        let side = Side::from_word(&text[..length]).map(Side::color);
        self.sides.extend(side);
        let is_verb = VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(&text[..length]));
        (side.is_some() || is_verb || matches!(first, '\'' | '’')).then_some(length)
    }

    /// Takes the token that starts `text`, and returns its length.
    fn token(&mut self, text: &str, starts_word: bool) -> Option<usize> {
        let bytes = text.as_bytes();
        let digits = |from: usize| bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
        let starts = |word: &&str| {
            text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let (token, length) = match *bytes {
            _ if self.is_closed() => return None,
            [b'P' | b'p', b'@', b'a'..=b'h' | b'A'..=b'H', ..] => return Some(2),
            [column, row @ b'1'..=b'9', ..] if column.is_ascii_alphabetic() => {
                // In `f5d62.c3` the 2 numbers a move; in `a10` the digits are one row.
                let after = 1 + digits(1);
                if after > 2 && !(text[after..].starts_with('.') && after + 1 < text.len()) {
                    return None;
                }
                (Token::Place(column.to_ascii_lowercase() - b'a', row - b'1'), 2)
            }
            _ if text.starts_with("1/2-1/2") => (Token::Draw, 7),
            [b'*', ..] => (Token::Result(None), 1),
            [b'0'..=b'9', ..] => {
                let end = digits(0);
                let number: u16 = text[..end].parse().ok().filter(|&number| number <= 128)?;
                if bytes.get(end) == Some(&b'-') && digits(end + 1) > 0 {
                    let length = end + 1 + digits(end + 1);
                    let white: u16 = text[end + 1..length].parse().ok()?;
                    (Token::Result(Some((number.into(), white.into()))), length)
                } else {
                    return self.number(number, &text[end..], starts_word).then_some(end);
                }
            }
            _ => match PASSES.into_iter().find(starts) {
                Some(pass) => (Token::Pass, pass.len()),
                None if bytes[0] != b'-' => return None,
                None if starts_word => (Token::Hyphen, 1),
                None => return Some(1),
            },
        };
        self.tokens.push(token);
        Some(length)
    }

    /// Takes a move number, unless it may be a mangled move: a bare one must be followed by more.
    fn number(&mut self, number: u16, after: &str, starts_word: bool) -> bool {
        if self.tokens.is_empty() {
            self.first_number.get_or_insert(number.into());
        }
        after.starts_with(['.', ')', ':'])
            || starts_word
                && after.starts_with(char::is_whitespace)
                && !after.trim_start().is_empty()
    }

    /// Whether it names a square.
    pub fn has_placement(&self) -> bool {
        self.tokens.iter().any(|token| matches!(token, Token::Place(..)))
    }

    /// How many squares of the full board it names.
    pub fn placements(&self) -> usize {
        self.tokens.iter().filter(|token| matches!(token, Token::Place(..8, ..8))).count()
    }

    /// Whether all of the text was read.
    pub fn is_whole(&self) -> bool {
        self.fault.is_none()
    }

    /// Whether it ends with a result, after which no move can come.
    pub fn is_closed(&self) -> bool {
        matches!(self.tokens.last(), Some(Token::Result(_) | Token::Lead(_) | Token::Draw))
    }

    /// Plays it on in `game`, up to the first fault.
    pub fn play(&self, game: &mut Game) -> Result<(), Fault> {
        let (size, mut sides) = (game.last().size(), self.sides.iter().copied());
        let all = i32::from(size.squares());
        for &token in &self.tokens {
            if let Token::Result(Some((black, white))) = token {
                game.result = Some(format!("{black}-{white}"));
            }
            match token {
                Token::Hyphen if !game.last().must_pass() => {}
                Token::Hyphen => game.play(Move::Pass)?,
                Token::Pass => game.play_as(sides.next(), Move::Pass)?,
                Token::Place(column, row) => {
                    let square = Square::new(size, column, row).ok_or_else(|| {
                        let (column, row) = (char::from(b'a' + column), row + 1);
                        fault!("move {}, {column}{row}, is off the {size} board", game.written + 1)
                    })?;
                    game.play_as(sides.next(), Move::Place(square))?;
                }
                // Some sites leave out the empty squares. A sum below 4 is of points, as in `1-0`.
                Token::Result(Some((black, white))) if (4..=all).contains(&(black + white)) => {
                    let left_out = if black + white < all { game.last().empties() } else { 0 };
                    game.claim_result(black - white + left_out as i32 * (black - white).signum());
                }
                Token::Lead(lead) => {
                    game.note_winner(lead.cmp(&0));
                    let count = |side| game.last().cells().filter(|&it| it == Some(side)).count();
                    let on_board = count(Color::Black) as i32 - count(Color::White) as i32;
                    let left_out = if lead == on_board { game.last().empties() } else { 0 };
                    game.claim_result(lead + left_out as i32 * lead.signum());
                }
                Token::Draw => game.note_winner(Ordering::Equal),
                Token::Result(_) => {}
            }
        }
        match &self.fault {
            Some(fault) => Err(fault!("at move {}, {fault}", game.written + 1)),
            None => Ok(()),
        }
    }
}
