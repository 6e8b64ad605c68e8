//! Keeping text from being run as a formula when a CSV file is opened in a spreadsheet.

use std::borrow::Cow;

/// Without it at the start of a CSV file, Excel reads UTF-8 in the system's old code page.
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Whether `text` starts as a formula does, perhaps behind apostrophes of its own.
fn needs_guard(text: &str) -> bool {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let start = text.trim_start_matches(['\'', ' ']);
    start.starts_with(['=', '+', '-', '@', '\t', '\r', '\n']) && !is_number
}

/// `text` as a cell: behind an apostrophe, if a spreadsheet would take it for a formula.
pub(super) fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The reverse of [`guarded`].
pub(super) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

#[test]
fn formulas_are_guarded_and_come_back_as_they_were() {
    for text in ["=1+1", "--XO X", "@SUM(A1)", "+a", " =a", "\t=a", "'=a", "-inf", "'-1"] {
        assert_eq!(guarded(text), format!("'{text}"));
        assert_eq!(unguarded(&guarded(text)), text);
    }
    for text in ["", "Ann", "-12", "+0.5", "'t Hart", "X--O X"] {
        assert_eq!((&*guarded(text), unguarded(text)), (text, text));
    }
}
