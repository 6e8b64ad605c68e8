//! Making text that others chose safe to show.

use std::borrow::Cow;

/// Whether `c` can reorder or break a line, though it is no control character.
pub(crate) fn is_directional(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with everything escaped that could command a terminal or reorder a line.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || is_directional(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// `text` with its lines and tabs, but nothing that could command a terminal or reorder a line. The
/// escapes are JSON's, so a JSON text still means the same.
pub(crate) fn harmless(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() && !matches!(c, '\n' | '\t') || is_directional(c);
    let escaped =
        |c: char| if is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    // With no early exit, many bytes are tested at once.
    let is_plain = text.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte));
    if !is_plain && text.contains(is_unsafe) {
        String::from_iter(text.chars().map(escaped)).into()
    } else {
        text.into()
    }
}

#[test]
fn harmless_text_keeps_only_its_lines_and_tabs() {
    assert_eq!(harmless("é,\x1b[2J\r\u{9b}\t\n"), "é,\\u001b[2J\\u000d\\u009b\t\n");
}
