//! What stands on a line beside its entry: a name or numbers after it, a comment, a note.
//!
//! None of them may hide a mistyped part of the entry, so none may look like a board or like moves.

use super::{
    board,
    single::{holds_entry, squares},
    transcript::Transcript,
};

/// `text` up to its comment. The mark in a label such as `Game #2:` starts none.
pub(super) fn uncommented(text: &str) -> &str {
    let mark = |text: &str| [text.find(['%', '#']), text.find("//")].into_iter().flatten().min();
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

/// The move list in `text` without the name after it, as in `f5d6c3d3c4 Tiger`.
pub(super) fn without_name(text: &str) -> &str {
    let moves = Transcript::scan(text);
    let (list, name) = text.split_at(moves.end);
    let is_apart = list.ends_with("  ") || list.ends_with('\t');
    let is_word = |word: &str| word.len() > 2;
    let is_name = name.split(|c: char| !c.is_alphabetic()).any(is_word)
        && (is_apart || moves.placements() > 1 && name.split(' ').next().is_some_and(is_word))
        && squares(name) <= usize::from(is_apart)
        && !name.to_ascii_lowercase().contains(" to move")
        && Transcript::scan(list).has_placement();
    if is_name { list.trim_end().trim_end_matches(" -") } else { text }
}

/// `text` without the bare numbers that end it.
pub(super) fn without_numbers(mut text: &str) -> &str {
    while let Some((rest, last)) = text.rsplit_once([' ', '\t', ',', ';'])
        && (last.is_empty() || last.replace('−', "-").parse::<f64>().is_ok())
    {
        text = rest;
    }
    text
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
