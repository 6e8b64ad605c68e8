//! What comes before a file's first entry: titles, and the header of a table.

use super::{
    diagram,
    fault::quote,
    lines::{Line, Lines},
    pgn, single,
    table::{self, Table},
    tree,
};
use crate::game::Size;

/// More lines of prose than this are no titles, but a file of some other kind.
const MOST_TITLES: usize = 20;

/// Reads up to the first entry, and returns the table that it belongs to, if any.
///
/// A title cannot be told from a hopelessly broken first entry, so each gets a warning. Lines
/// that no entry follows are left in `lines`, to be reported as bad entries.
pub(super) fn read(lines: &mut Lines, size: Size, name: &str) -> Option<Table> {
    let (mut titles, mut comment) = (Vec::<Line>::new(), None);
    let first = loop {
        let Some(line) = lines.next() else { break None };
        let (text, is_header) = (line.content(), table::is_header(line.text()));
        let header = titles.last().map(Line::text).filter(|title| table::is_header(title));
        if diagram::starts(text) || tree::starts(line.text()) || pgn::starts(line.text()) {
            // The line above a diagram is its caption, and may give the side to move.
            let caption = titles.pop_if(|_| diagram::starts(text));
            warn(&titles, name);
            [Some(line), caption].into_iter().flatten().for_each(|line| lines.put_back(line));
            return None;
        } else if is_header && text.is_empty() {
            comment = Some(line);
        } else if is_header || table::is_position_name(text) {
            titles.push(line);
        } else if line.ends_script()
            || header.is_some_and(|header| table::is_row_of(header, &line))
            || !single::is_rule(text) && (line.is_formula_error() || single::holds_entry(text))
        {
            break Some(line);
        } else if !single::is_rule(text) && !text.starts_with("sep=") {
            titles.push(line);
        }
        if titles.len() > MOST_TITLES {
            break None;
        }
    };
    let Some(first) = first else {
        titles.pop_if(|title| table::is_header(title.text()));
        titles.into_iter().rev().for_each(|title| lines.put_back(title));
        return None;
    };
    let titled = titles.last().and_then(|header| Table::with_header(header, &first, size));
    if titled.is_some() {
        titles.pop();
    }
    let table = titled
        .or_else(|| Table::with_header(comment.as_ref()?, &first, size))
        .or_else(|| Table::without_header(&first, size));
    warn(&titles, name);
    if let Some(warning) = table.as_ref().and_then(Table::warning) {
        tracing::warn!("{name}: {warning}");
    }
    lines.put_back(first);
    table
}

fn warn(titles: &[Line], name: &str) {
    for title in titles.iter().filter(|title| !table::is_position_name(title.content())) {
        let (number, text) = (title.number, quote(title.text()));
        tracing::warn!("{name}, line {number}: taking {text} for a title");
    }
}
