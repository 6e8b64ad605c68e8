//! What the words around a diagram say: whose turn it is, and which symbol is whose.

use crate::{
    formats::board::{self, Side},
    game::Color,
};

/// The side that `word` names. A digit beside a diagram is a row's number or a count.
fn side(word: &str) -> Option<Side> {
    Side::from_word(word).filter(|_| word.parse::<u8>().is_err())
}

/// The sides that `text` says are to move, as in `White (O) to move` or `turn: X`.
pub(in crate::formats) fn sides(text: &str) -> Vec<Side> {
    if board::is_side(text) {
        return board::side(text).map(|(side, _)| side).into_iter().collect();
    }
    let words = text.split(|c: char| c.is_whitespace() || "|│:(),'’.=;!。、".contains(c));
    let words: Vec<_> = words.filter(|word| !["", "s", "is"].contains(word)).collect();
    let is =
        |index: usize, name: &str| words.get(index).is_some_and(|w| w.eq_ignore_ascii_case(name));
    let mut found = Vec::new();
    for index in 0..words.len() {
        let is_to_move = is(index, "to") && (is(index + 1, "move") || is(index + 1, "play"));
        if is_to_move || is(index, "turn") || is(index, "手番") {
            let before = words[..index].iter().rev().take(2).map_while(|word| side(word));
            let mut before: Vec<_> = before.collect();
            before.dedup_by_key(|side| matches!(side, Side::Named(_)));
            let after = words.get(index + 1 + usize::from(is_to_move)).and_then(|word| side(word));
            found.extend(after.filter(|_| before.is_empty()).into_iter().chain(before));
        }
        found.extend(side(words[index]).filter(|_| words[index].contains(['番', '先'])));
    }
    found
}

/// The symbols that `text` gives a colour, as in `Black (○)` or `O = Black`.
///
/// A name and a symbol pair up when they are neighbours. Across a count or a phrase such as
/// `to move` they need a bracket, since `Black to move, O: 18` says nothing of `O`.
pub(super) fn legend(text: &str) -> Vec<(char, Color)> {
    const LINKS: [&str; 11] = ["", "s", "is", "are", "as", "for", "plays", "discs", "-", "->", "→"];
    let is_alone = |c: char| c == '(' || !c.is_ascii() && board::cell(c).is_some();
    let spaced = |c: char| if is_alone(c) { [' ', c, ' '].to_vec() } else { vec![c] };
    let text: String = text.trim_end_matches('.').chars().flat_map(spaced).collect();
    let (mut pairs, mut last, mut is_far) = (Vec::new(), None, false);
    for word in text.split(|c: char| c.is_whitespace() || "|)[]=:,;'’\"`".contains(c)) {
        match (last, side(word)) {
            (Some(Side::Named(color)), Some(Side::Symbol(symbol, _)))
            | (Some(Side::Symbol(symbol, _)), Some(Side::Named(color)))
                if !is_far =>
            {
                pairs.push((symbol, color));
                last = None;
            }
            (_, Some(side)) => (is_far, last) = (is_far && last.is_none(), Some(side)),
            _ if word == "(" => is_far = false,
            _ if LINKS.iter().any(|link| link.eq_ignore_ascii_case(word)) => {}
            _ if board::is_filler(word) => is_far = true,
            _ if word.parse::<u8>().is_ok() => is_far = last.is_some(),
            _ => (last, is_far) = (None, false),
        }
    }
    pairs
}
