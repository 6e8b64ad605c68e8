//! What the names of columns mean, in every kind of table. Each list holds [`key`]s.

use crate::{formats::board, game::Color};

/// The keys that one column may have, the preferred one first.
pub(in crate::formats) type Names = &'static [&'static str];

pub(super) const POSITION: Names = &[
    "position",
    "positions",
    "board",
    "boards",
    "obf",
    "fen",
    "moves",
    "movelist",
    "transcript",
    "kifu",
    "game",
    "games",
];
/// Those of [`POSITION`] that hold moves, which may follow a [`DEALT`] opening.
pub(super) const MOVES: Names = &["moves", "movelist", "transcript", "kifu"];
/// Othello Quest's name for the opening that the players were given.
pub(super) const DEALT: Names = &["startpos"];
pub(super) const SIDE: Names = &["side", "sidetomove", "tomove", "turn"];
pub(super) const ALPHA: Names = &["alpha"];
pub(super) const BETA: Names = &["beta"];
pub(super) const RESULT: Names = &["result"];
pub(super) const LOWER: Names = &["lower", "lowerbound", "scorelowerbound"];
pub(super) const UPPER: Names = &["upper", "upperbound", "scoreupperbound"];
pub(in crate::formats) const VALUE: Names = &["value"];
pub(in crate::formats) const SCORE: Names = &["score"];

/// The words for a side, and those that make it the one to move, from the surest.
const PLAYERS: [&str; 8] = ["", "side", "turn", "手番", "player", "mover", "colour", "color"];
const TO_MOVE: [&[&str]; 2] =
    [&["tomove", "toplay", "stm"], &["next", "current", "active", "whose"]];

/// A name without case, spacing or punctuation.
pub(in crate::formats) fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `name` is that of a column of positions or games.
pub(in crate::formats) fn is_position_name(name: &str) -> bool {
    name.len() < 20 && POSITION.contains(&&*key(name))
}

/// Whether `names` are the columns of our own result records.
pub(super) fn are_records(names: &[String]) -> bool {
    let ours = ["id", "position", "empties", "lower", "upper", "nodes", "settled"];
    ours.iter().all(|ours| names.iter().any(|name| name == ours))
}

/// How surely `cell`, in the column with `key`, is the side to move: 0 is the surest. A `player`
/// may be the one who moved last, so a `next_player` goes before it.
pub(super) fn side_rank(key: &str, cell: &str) -> Option<usize> {
    let (is_side, number) = (board::is_side(cell), cell.parse::<u32>().ok());
    let names_side = |word: &&str| {
        key.contains(word)
            && (is_side && number.is_none() || PLAYERS.contains(&&*key.replace(word, "")))
    };
    match TO_MOVE.iter().position(|words| words.iter().any(names_side)) {
        _ if cell.is_empty() || number > Some(1) => None,
        None if key.is_empty() => (is_side && number.is_none()).then_some(4),
        None => PLAYERS.iter().position(|&player| player == key).map(|at| 2 + at / 4),
        rank => rank,
    }
}

/// What a column, or a note such as `Black: Ann`, says about a game. Of several that say the same
/// thing, the least counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::formats) enum Detail {
    /// A player's name, whatever it looks like.
    Name(Color),
    /// A player, unless it is a count of discs or a bitboard.
    Player(Color),
    /// A player's account, unless it is a number.
    Account(Color),
    /// Both players, in JSON.
    Players,
    /// A JSON object of further details.
    Header,
    Event,
    Date,
    Year,
    Variant,
    /// Whether the game has an XOT opening.
    Xot,
}

impl Detail {
    /// What stands under `key`.
    pub fn of(key: &str) -> Option<Self> {
        const COLOURS: [(Color, [&str; 4]); 2] = [
            (Color::Black, ["black", "noir", "schwarz", "黒"]),
            (Color::White, ["white", "blanc", "weiss", "白"]),
        ];
        const FILLERS: [&str; 9] =
            ["players", "player", "user", "full", "nick", "display", "joueur", "engine", "番"];
        let is_ours = key.starts_with("source");
        let key = key.trim_start_matches("source");
        let Some((side, rest)) = COLOURS.iter().find_map(|(side, words)| {
            let word = words.iter().find(|word| key.contains(*word))?;
            Some((*side, key.replacen(word, "", 1)))
        }) else {
            return match key {
                "pb" => Some(Self::Player(Color::Black)),
                "pw" => Some(Self::Player(Color::White)),
                "players" => Some(Self::Players),
                "header" | "headers" | "meta" | "metadata" | "info" | "tags" => Some(Self::Header),
                "event" | "eventname" | "tournament" | "tournamentname" => Some(Self::Event),
                "date" => Some(Self::Date),
                "year" => Some(Self::Year),
                "variant" | "opening" | "rule" | "rules" | "mode" => Some(Self::Variant),
                "xot" | "isxot" => Some(Self::Xot),
                _ => None,
            };
        };
        match &*FILLERS.iter().fold(rest, |rest, word| rest.replace(word, "")) {
            "" if is_ours => Some(Self::Name(side)),
            "" => Some(Self::Player(side)),
            "name" | "sname" => Some(Self::Name(side)),
            "id" => Some(Self::Account(side)),
            _ => None,
        }
    }
}
