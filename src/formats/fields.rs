//! What stands on a line beside its entry: a name or numbers after it, a comment, a note.
//!
//! None of them may hide a mistyped part of the entry, so none may look like a board or like moves.

use super::{
    Answer, board, diagram,
    entry::Item,
    fault::Fault,
    obf,
    single::{LONG_RUN, holds_entry, squares},
    transcript::Transcript,
};

/// `text` up to its comment. The mark in a label such as `Game #2:` starts none.
pub(super) fn uncommented(text: &str) -> &str {
    let mark = |text: &str| {
        let mut marks = memchr::memchr3_iter(b'%', b'#', b'/', text.as_bytes());
        marks.find(|&at| text.as_bytes()[at] != b'/' || text[at..].starts_with("//"))
    };
    let Some(at) = mark(text) else { return text };
    let (before, after) = (&text[..at], &text[at + 1..]);
    let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let leads = |gap: &[char]| after.split_once(gap).filter(|(_, rest)| holds_entry(rest.trim()));
    let is_label = if before.is_empty() {
        text.starts_with('#') && leads(&[':', ' ']).is_some_and(|(n, _)| n.parse::<u16>().is_ok())
    } else {
        let is_apart = before.ends_with(' ') && after.starts_with(' ');
        !(holds_entry(before) || board::is_side(before) || Transcript::scan(before).is_whole())
            && (text[at..].starts_with('#') && is_number(after.trim_start())
                || !is_apart && leads(&[':']).is_some())
    };
    &text[..if is_label { mark(after).map_or(text.len(), |next| at + 1 + next) } else { at }]
}

fn has_word(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2)
}

/// The move list in `text` without the name or the numbers after it, as in `f5d6c3d3c4 Tiger`.
pub(super) fn without_name(text: &str) -> &str {
    let moves = Transcript::scan(text);
    if moves.is_whole() {
        return text;
    }
    // Moves that are joined end at the first gap, so a name that stands apart may start with a square.
    let joined = text.find(|c: char| c.is_whitespace() || c == ':').unwrap_or(0);
    let is_joined = squares(&text[..joined]) > 1 && Transcript::scan(&text[..joined]).is_whole();
    let starts_apart =
        ["\t", "  ", " - ", " = ", " ("].iter().any(|gap| text[joined..].starts_with(gap));
    let is_number = |word: &str| word.is_empty() || obf::real(word).is_some();
    if is_joined
        && moves.placements() >= LONG_RUN
        && text[joined..].split([' ', '\t', ':']).all(is_number)
    {
        return &text[..joined];
    }
    let is_set_off = is_joined && starts_apart && squares(&text[joined..]) == 1;
    let (list, name) = text.split_at(if is_set_off { joined } else { moves.end });
    let is_apart =
        is_set_off || list.ends_with("  ") || list.ends_with('\t') || name.starts_with("= ");
    let may_have_square = is_apart || is_joined && list.trim_end().len() == joined;
    let is_name = has_word(name)
        && (is_apart
            || moves.placements() > 1 && name.split(' ').next().is_some_and(|it| it.len() > 2))
        && squares(name) <= usize::from(may_have_square)
        && !name.to_ascii_lowercase().contains(" to move")
        && Transcript::scan(list).has_placement();
    if is_name { list.trim_end().trim_end_matches(" -") } else { text }
}

/// The board that starts `text`, as `parse` reads it, if what follows is only numbers or a name.
/// One whole number is the board's score.
pub(super) fn labelled_board(
    text: &str,
    parse: impl Fn(&str) -> Result<Item, Fault>,
) -> Option<Item> {
    const LONGEST_SIDE_AND_SCORES: usize = 400;
    let is_gap = |c: char| c.is_whitespace() || ",;:=(".contains(c);
    let cells = board::cells_length(text);
    let gaps = text[cells..].match_indices(is_gap).map(|(at, _)| cells + at);
    let gaps = Vec::from_iter(gaps.take_while(|at| at - cells < LONGEST_SIDE_AND_SCORES));
    let (at, mut item) =
        gaps.into_iter().rev().find_map(|at| Some((at, parse(&text[..at]).ok()?)))?;
    let (entry, label) = (text[..at].trim_end(), text[at..].trim_start());
    let words = Vec::from_iter(label.split(is_gap).filter(|word| !word.is_empty()));
    if words.iter().all(|word| obf::real(word).is_some()) {
        // After a colon it is more often a probability or a weight.
        if let ([number], false) = (&words[..], label.starts_with(':')) {
            item.answer = item.answer.or(obf::score(number).map(Answer::exact));
        }
    } else {
        // In `White wins` a colour's name is no side to move, and `O to move` is no name.
        let last = entry.rsplit(is_gap).next().unwrap_or_default();
        let is_apart =
            !text[entry.len()..].starts_with(' ') || text[entry.len()..].starts_with("  ");
        let runs_on = last.len() > 1 && board::is_side(last) && !is_apart;
        let is_side = |word: &&str| board::is_side(word) && obf::real(word).is_none();
        let names_side = board::lacks_side(entry) && words.iter().any(is_side)
            || !diagram::sides(label).is_empty();
        let has_scores = squares(label) > usize::from(!label.contains(':'));
        let has_board = words.iter().any(|word| board::resembles(word));
        if !has_word(label) || has_scores || has_board || names_side || runs_on {
            return None;
        }
    }
    // A move before the numbers is the best one, and was never played.
    item.is_board.then_some(item)
}

/// Whether `text` is a note on a game: a `key: value`, its players, its date or its score.
pub(super) fn is_note(text: &str) -> bool {
    let lower = text.to_lowercase();
    let (key, value) = lower.split_once([':', '=']).unwrap_or(("", &lower));
    let moves = Transcript::scan(value);
    if ["note", "notes", "comment", "black", "white"].contains(&key.trim()) {
        return !(moves.has_placement() && moves.is_whole() || board::resembles(value.trim()));
    }
    let words = ["vs", "vs.", "v", "-", "–", "対", "black", "white", "draw"];
    let digits = text.matches(|c: char| c.is_ascii_digit()).count();
    let is_keyless_note = squares(text) == 0
        && (digits + usize::from(text.contains(char::is_alphabetic)) > 2
            || lower.split_whitespace().any(|word| words.contains(&word)));
    !holds_entry(text)
        && moves.placements() == 0
        && (!key.is_empty() && squares(text) < 4 || is_keyless_note)
}
