//! Who played a game, when and from what opening, wherever a record says so: in tags, in the cells
//! of a row, or in notes such as `Black: Ann` above or below the moves.

use serde_json::Value;

use super::{
    Game, board, diagram, fields,
    lines::{Line, Lines},
    obf,
    provenance::known,
    single,
    table::{
        names::{Detail, key},
        nested,
    },
};
use crate::game::{Color, Position, Size};

/// The moves of an XOT opening, which are drawn from a list.
const XOT_MOVES: u32 = 8;
/// The most lines of notes that belong to one game.
const MOST_NOTES: usize = 50;

/// Tells `game` that `text` is its `detail`, unless it knows that already.
pub(super) fn take(game: &mut Game, detail: Detail, text: &str) {
    let is_xot = match detail {
        Detail::Xot => ["1", "10", "true", "yes"].contains(&&*key(text)),
        Detail::Event | Detail::Variant => {
            text.split(|c: char| !c.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case("xot"))
        }
        _ => false,
    };
    // A record that starts from a board has left its opening out.
    if is_xot && game.dealt() == 0 && game.positions()[0] == Position::start(Size::Eight) {
        game.deal(XOT_MOVES);
    }
    let about = &mut game.provenance;
    let (field, text) = match detail {
        Detail::Player(_) | Detail::Account(_) if is_data(text) => return,
        Detail::Name(side) | Detail::Player(side) | Detail::Account(side) => {
            let object = nested(text).filter(Value::is_object);
            let field = if side == Color::Black { &mut about.black } else { &mut about.white };
            (field, object.as_ref().map_or_else(|| known(text), name))
        }
        Detail::Players | Detail::Header => {
            let group = nested(text).filter(|it| it.is_object() || detail == Detail::Players);
            return grouped(group.unwrap_or_default()).for_each(|it| take(game, it.0, &it.1));
        }
        Detail::Event => (&mut about.event, known(text)),
        Detail::Date | Detail::Year => (&mut about.date, known(text)),
        Detail::Variant | Detail::Xot => return,
    };
    *field = field.take().or(text);
}

/// Whether `text`, under a name such as `black`, is a count, a bitboard or a list, and no player.
fn is_data(text: &str) -> bool {
    obf::real(text).is_some()
        || text.starts_with("0x")
        || nested(text).is_some_and(|it| it.is_array())
        || board::resembles(text)
}

/// The name of a player in JSON: a string, or an object.
fn name(player: &Value) -> Option<String> {
    let fields = ["name", "username", "displayName", "nickname", "id"];
    known(player.as_str().or_else(|| fields.iter().find_map(|it| player.get(it)?.as_str()))?)
}

/// The details in a `group`: an object's fields, or a list of two players, which has Black first
/// unless it gives their colours.
fn grouped(group: Value) -> impl Iterator<Item = (Detail, String)> {
    let stated = |player: &Value| {
        let word = ["color", "colour", "side"].iter().find_map(|key| player[key].as_str())?;
        Some(board::Side::from_word(word)?.color())
    };
    let details: Vec<_> = match group {
        Value::Array(list) if list.len() == 2 => {
            let listed = list.into_iter().zip([Color::Black, Color::White]);
            listed.map(|(it, side)| (Some(Detail::Name(stated(&it).unwrap_or(side))), it)).collect()
        }
        Value::Object(fields) => {
            fields.into_iter().map(|it| (Detail::of(&key(&it.0)), it.1)).collect()
        }
        _ => Vec::new(),
    };
    details.into_iter().filter(|it| !it.1.is_null()).filter_map(|(detail, value)| {
        Some((detail?, value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
    })
}

/// Whether `line` is a note, and no part of an entry.
pub(super) fn is_note(line: &Line) -> bool {
    let text = line.content();
    fields::is_note(text) && diagram::sides(text).is_empty()
}

/// What `line` says about a game, if it is a note: `Black: Ann`, perhaps with `White: Bob` after it,
/// or `Ann (B) 25:39 (W) Bob`.
pub(super) fn details(line: &Line) -> Vec<(Detail, String)> {
    let text = line.text().trim_end_matches(',');
    let may_be_note =
        (text.contains([':', '=', '(']) || text.contains(" - ")) && single::printed(text).is_none();
    if !may_be_note || !is_note(line) || diagram::is_caption(line) || diagram::starts_record(line) {
        return Vec::new();
    }
    if let Some(((black, _), (_, white))) = text.split_once("(B)").zip(text.split_once("(W)"))
        && !black.contains("(W)")
    {
        let named = [(Color::Black, black), (Color::White, white)];
        return named.map(|(side, name)| (Detail::Player(side), name.trim().to_owned())).into();
    }
    let lower = text.to_ascii_lowercase();
    let second = ["black:", "white:"].iter().filter_map(|word| lower.rfind(word)).max();
    let (first, second) = text.split_at(second.filter(|&at| text[..at].contains(':')).unwrap_or(0));
    let detail = |note: &str| {
        let (name, value) = note.split_once([':', '=']).or(note.split_once(" - "))?;
        Some((Detail::of(&key(name))?, value.trim_matches([' ', '\t', ',', ';', '"']).to_owned()))
    };
    [first, second].into_iter().filter_map(detail).collect()
}

/// Gives the notes of a text to the entries that they are about.
#[derive(Default)]
pub(super) struct Notes {
    /// What has been said about the entry to come.
    waiting: Vec<(Detail, String)>,
    /// Whether notes stand above their games here, as the first game shows.
    stand_above: Option<bool>,
}

impl Notes {
    /// Keeps what `line` says for the next entry, and tells whether it says anything.
    pub fn take_above(&mut self, line: &Line) -> bool {
        let details = details(line);
        let is_taken = !details.is_empty() && self.waiting.len() < MOST_NOTES;
        if is_taken {
            self.waiting.extend(details);
        }
        is_taken
    }

    /// Gives `game`, which has just been read, the notes above it, and takes those below it from
    /// `lines` if it `is_played`. A bad entry, which is `None`, takes its notes with it.
    pub fn attach(&mut self, game: Option<&mut Game>, is_played: bool, lines: &mut Lines) {
        let stand_above = *self.stand_above.get_or_insert(!self.waiting.is_empty());
        let mut found = std::mem::take(&mut self.waiting);
        let mut next = None;
        let mut is_below = |line: &Line| {
            next = Some(line.is_after_gap);
            is_note(line) && !diagram::starts_record(line) && next.take().is_some()
        };
        let below = std::iter::from_fn(|| lines.next_content_if(&mut is_below));
        let mut below = Vec::from_iter(below.take(if is_played { MOST_NOTES } else { 0 }));
        let paragraph = below.iter().rposition(|line| line.is_after_gap);
        let end = match next {
            Some(_) if stand_above => 0,
            // A paragraph that has an entry right below it is about that one.
            Some(false) => paragraph.unwrap_or(below.len()),
            _ => below.len(),
        };
        let theirs = below.split_off(end);
        below.retain(|line| {
            let before = found.len();
            found.extend(details(line));
            found.len() == before
        });
        lines.put_all_back([below, theirs].concat());
        if let Some(game) = game {
            found.sort_by_key(|it| it.0);
            found.iter().for_each(|(detail, text)| take(game, *detail, text));
        }
    }
}
